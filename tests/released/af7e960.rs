//! A user's program, written against marble 0.1.1 (commit af7e960), which added level packs,
//! animation, packed requests and output that stays in the service. It has to keep building and
//! passing, so it is never edited: a later release adds a file beside it.

use std::collections::HashSet;
use std::convert::Infallible;
use std::error::Error;
use std::fmt::Debug;

use embedded_hal::digital::{self, OutputPin};
use embedded_hal_nb::{nb, serial};
use marble_core::{
    Board, Bookmark, Cell, Direction, Limit, Piece, Position, Problem, Question, Solver, Tile,
    boards,
};
use marble_firmware::protocol::{Frame, Reply, Request, RequestError};
use marble_firmware::{Inbox, LineFault, Server, Service};

static LEVELS: &[Board] =
    boards!("5 5\n#####\n#R..#\n#B#.#\n##.O#\n#####\n\n4 6\n######\n#R.O.#\n#B...#\n######\n",);

#[test]
fn a_game_animates_a_level_of_its_pack() {
    const NEXT: Position = Position::new(1, 1).towards(Direction::Right);
    const ENDS: (Position, Position) = LEVELS[1].roll_ends(Direction::Right);
    assert_eq!((LEVELS.len(), NEXT), (2, Position::new(1, 2)));
    assert_eq!(ENDS, (LEVELS[1].hole(), Position::new(2, 4)));

    let corner = Position::default();
    assert_eq!(corner, Position::new(0, 0));
    assert_eq!(LEVELS[0].cell(corner.towards(Direction::Up)), Cell::Wall);
    assert_eq!(Tile::from(Cell::Hole), Tile::Hole);
    assert_eq!(Tile::from(Piece::Blue), Tile::Blue);
}

#[test]
fn a_game_compares_and_hashes_its_bookmarks() {
    let mut solver = Solver::new();
    let mut after = |tilts| -> Bookmark {
        let mut path = solver.shortest_path(&LEVELS[0], Limit::None).unwrap();
        assert_eq!(path.by_ref().take(tilts).count(), tilts);
        path.pause()
    };
    assert_eq!(HashSet::from([after(0), after(1), after(0)]).len(), 2);
}

#[test]
fn a_board_on_one_line_may_have_spaces_or_slashes() -> Result<(), Box<dyn Error>> {
    for line in [
        "5 5 ##### #R..# #B#.# ##.O# #####",
        "5 5##### #R..# #B#.# ##.O# #####",
        "5 5 / ##### / #R..# / #B#.# / ##.O# / #####",
        "5\t5 ##### #\tR\t.\t.\t# #B#.#\t ##.O# #####",
    ] {
        assert_eq!(Board::parse_line(line.as_bytes())?, LEVELS[0]);
    }
    Ok(())
}

/// Sends a line, and takes the reply two bytes at a time.
fn ask(service: &mut Service<'_>, line: &str) -> Vec<u8> {
    let (mut solver, mut reply) = (Solver::new(), Vec::new());
    let line = format!("{line}\n");
    assert_eq!(service.receive(line.as_bytes()), line.len());
    loop {
        let output: Vec<u8> = service.output(&mut solver).into();
        if output.is_empty() {
            return reply.trim_ascii_end().into();
        }
        service.consume(0);
        assert_eq!(service.output(&mut solver), output);
        let taken = output.len().min(2);
        reply.extend(&output[..taken]);
        service.consume(taken);
    }
}

#[test]
fn a_client_packs_its_boards_for_a_device_that_offers_it() {
    let mut service = Service::new("my board");
    assert!(format!("{service:?}").starts_with("Service"));

    let hello = Frame::new(42, Request::Hello);
    let line = ask(&mut service, &hello.packed().to_string());
    let reply = Frame::<Reply>::parse(&line).unwrap();
    assert!(reply.body.offers_packed() && !Reply::Answer(b"form=packed").offers_packed());
    assert!(String::from_utf8_lossy(&line).contains(" my board "));

    // The packed form outlives the frame that it was made from.
    let packed = {
        let question = Question::new(Problem::ShortestPath);
        Frame::new(43, Request::Solve(question, LEVELS[0])).packed()
    };
    assert_eq!(packed.to_string(), "@43 packed 15644 10 SAISQB *f347fa91");
    let line = ask(&mut service, &packed.to_string());
    let answer = Frame::<Reply>::parse(&line).unwrap();
    assert_eq!(answer, Frame::new(43, Reply::Answer(b"2 RD")));

    assert_eq!(HashSet::from([reply, answer, reply]).len(), 2);
    assert_eq!(HashSet::from([hello, hello]).len(), 1);
}

#[test]
fn a_client_sorts_the_errors_that_it_meets() {
    let reason = |error| match error {
        RequestError::BadPackedBoard { reason, .. } => Some(reason),
        _ => None,
    };
    let errors = HashSet::from([RequestError::TooLong, RequestError::UnknownVerb]);
    assert_eq!(errors.into_iter().find_map(reason), None);

    let faults = HashSet::from([LineFault::Unknown, LineFault::BufferFull]);
    assert!(faults.contains(&serial::ErrorKind::Other.into()));
    let kind = serial::Error::kind(&LineFault::BufferFull);
    assert_eq!(kind, serial::ErrorKind::Overrun);
}

#[test]
fn a_firmware_converts_its_own_errors_and_logs_its_server() {
    fn logged(value: &impl Debug) -> String {
        format!("{value:?}")
    }

    let (mut inbox, mut solver, mut tx) = (Inbox::default(), Solver::new(), Tx(Vec::new()));
    assert!(!logged(&inbox).is_empty() && !logged(&inbox.split()).is_empty());

    let mut server = Server::new("mine", &mut solver, &mut tx, Led).with_buffer(Inbox::CAPACITY);
    assert!(logged(&server).starts_with("Server"));
    server.serve(&mut Rx(Some(RingFull)));
    assert_eq!(
        tx.0,
        format!("error: {}\r\n", LineFault::BufferFull).as_bytes()
    );
}

/// An error of the user's own driver. Its conversion says more than its kind does.
#[derive(Debug)]
struct RingFull;

impl serial::Error for RingFull {
    fn kind(&self) -> serial::ErrorKind {
        serial::ErrorKind::Other
    }
}

impl From<RingFull> for LineFault {
    fn from(_: RingFull) -> Self {
        Self::BufferFull
    }
}

struct Rx(Option<RingFull>);

impl serial::ErrorType for Rx {
    type Error = RingFull;
}

impl serial::Read for Rx {
    fn read(&mut self) -> nb::Result<u8, RingFull> {
        Err(self.0.take().ok_or(nb::Error::WouldBlock)?.into())
    }
}

/// Neither this nor the LED implements `Debug`.
struct Tx(Vec<u8>);

impl serial::ErrorType for Tx {
    type Error = Infallible;
}

impl serial::Write for Tx {
    fn write(&mut self, byte: u8) -> nb::Result<(), Infallible> {
        self.0.push(byte);
        Ok(())
    }

    fn flush(&mut self) -> nb::Result<(), Infallible> {
        Ok(())
    }
}

struct Led;

impl digital::ErrorType for Led {
    type Error = Infallible;
}

impl OutputPin for Led {
    fn set_low(&mut self) -> Result<(), Infallible> {
        Ok(())
    }

    fn set_high(&mut self) -> Result<(), Infallible> {
        Ok(())
    }
}
