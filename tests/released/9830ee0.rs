//! A user's program, written against marble 0.1.0. It has to keep building and passing, so it is
//! never edited: a later release adds a file beside it.

use std::convert::Infallible;
use std::error::Error;

use embedded_hal::digital::{self, OutputPin};
use embedded_hal_nb::{nb, serial};
use marble_core::{
    Board, Cell, Direction, Limit, Location, Outcome, ParseError, Parser, Path, Piece, Position,
    Solver, board,
};
use marble_firmware::protocol::{BAUD_RATE, CANCEL, Frame, Reply, Request, RequestError};
use marble_firmware::{Feeder, Inbox, LineFault, Problem, Question, Reader, Server};

const TEXT: &str = "5 5\n#####\n#R..#\n#B#.#\n##.O#\n#####\n";
static LEVEL: Board = board!(TEXT);

#[test]
fn a_game_draws_plays_and_hints() -> Result<(), Box<dyn Error>> {
    const SIZE: (u8, u8) = (LEVEL.rows(), LEVEL.columns());
    assert_eq!((SIZE, Board::MIN_SIDE, Board::MAX_SIDE), ((5, 5), 3, 10));
    assert_eq!(TEXT.parse::<Board>()?.to_string(), TEXT);
    let holes = LEVEL.cells().filter(|&(_, cell)| match cell {
        Cell::Wall | Cell::Floor => false,
        Cell::Hole => true,
    });
    assert!(holes.eq([(LEVEL.hole(), LEVEL.cell(Position { row: 3, column: 3 }))]));
    assert_eq!(LEVEL.with_marbles(LEVEL.red(), LEVEL.blue()), Some(LEVEL));

    let mut solver = const { Solver::new() };
    let path: Path<'_> = solver.shortest_path(&LEVEL, Limit::None).ok_or("no path")?;
    assert_eq!(path.len(), 2);
    assert_eq!(path.map(Direction::letter).collect::<String>(), "RD");
    assert_eq!(solver.min_tilts(&LEVEL, Limit::Tilts(1)), None);

    let mut board = LEVEL;
    loop {
        match board.tilt(solver.best_tilt(&board, Limit::None).ok_or("no hint")?) {
            Outcome::Rolled(next) => board = next,
            Outcome::Won { blue } => break assert_eq!(blue.to_string(), "(2, 1)"),
            Outcome::Lost { red } => panic!("lost, with red at {red:?}"),
        }
    }
    assert_eq!(Direction::from_letter('l'), Some(Direction::ALL[0]));
    Ok(())
}

#[test]
fn an_editor_places_its_errors() {
    let mut parser = const { Parser::new() };
    for byte in "3 5\n#####\n#R.O#\n#####".bytes() {
        assert_eq!(parser.feed(byte), Ok(None));
    }
    assert_eq!(parser.size(), Some((3, 5)));
    let error = parser.finish().unwrap_err();
    let ParseError::MissingPiece { at, piece, .. } = error else {
        panic!("{}", error.reason());
    };
    assert_eq!((at, piece), (Location { line: 4, column: 6 }, Piece::Blue));
    assert_eq!(error.location(), at);
    assert!(matches!(
        Board::parse(b"2 2"),
        Err(ParseError::TooSmall { .. })
    ));
}

#[test]
fn a_judge_prints_answers() -> Result<(), Box<dyn Error>> {
    let mut printed = Vec::new();
    for &problem in Problem::ALL {
        assert_eq!(Problem::from_number(problem.number()), Some(problem));
        let mut question = Question::new(problem).with_limit(Limit::None);
        question.limit = question.problem.limit();
        let mut text = format!("{problem}: ");
        let tilts = question.answer(&LEVEL, &mut Solver::default(), "/", &mut text)?;
        assert_eq!(tilts, Some(2));
        printed.push(text);
    }
    assert_eq!(
        printed[..4],
        ["13459: 1", "13460: 2", "15644: 2/RD", "15653: 2"]
    );
    Ok(())
}

/// A firmware keeps these in a struct, or hands them to its interrupt.
struct Device<'a> {
    feeder: Feeder<'a>,
    reader: Reader<'a>,
    server: Server<'a, &'a mut Uart, Led>,
}

#[test]
fn a_firmware_serves_a_client() {
    fn crosses_to_an_interrupt(_: &impl Send) {}

    let (mut inbox, mut solver) = const { (Inbox::new(), Solver::new()) };
    let request = Frame::new(7, Request::Solve(Question::default(), LEVEL));
    let mut uart = Uart(Vec::new());
    {
        let (feeder, reader) = inbox.split();
        let server = Server::new("mine", &mut solver, &mut uart, Led);
        let mut device = Device {
            feeder,
            reader,
            server,
        };
        crosses_to_an_interrupt(&device);
        device.feeder.push(Ok(CANCEL));
        device
            .feeder
            .drain(&mut Uart(format!("{request}\n{TEXT}").into()));
        device.feeder.push(Err(LineFault::Overrun));
        device.server.serve(&mut device.reader);
        assert!(device.reader.is_empty());
        device.server.report_crash();
    }

    let said = String::from_utf8(uart.0).unwrap();
    let lines: Vec<_> = said.split_terminator("\r\n").collect();
    let Frame { sequence, body, .. } = Frame::<Reply>::parse(lines[0].as_bytes()).unwrap();
    assert_eq!((sequence, body, lines[1]), (7, Reply::Answer(b"2"), "2"));
    assert!(lines.len() == 4 && lines[2..].iter().all(|line| line.starts_with("error: ")));
    assert_eq!(BAUD_RATE, 115_200);
    assert!(RequestError::UnknownVerb.source().is_none());
}

struct Uart(Vec<u8>);

impl serial::ErrorType for Uart {
    type Error = Infallible;
}

impl serial::Read for Uart {
    fn read(&mut self) -> nb::Result<u8, Infallible> {
        let byte = (!self.0.is_empty()).then(|| self.0.remove(0));
        byte.ok_or(nb::Error::WouldBlock)
    }
}

impl serial::Write for Uart {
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
