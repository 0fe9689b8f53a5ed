//! A user's program, written against the second release of marble 0.1.0 (commit d1b0cb7), which
//! added `Service`, `Answer` and boards from code. It has to keep building and passing, so it is
//! never edited: a later release adds a file beside it.

use std::collections::HashSet;
use std::error::Error;

use embassy_futures::block_on;
use embedded_io::ErrorKind;
use marble_core::{
    Answer, Board, BoardError, Bookmark, Direction, Limit, Parser, Piece, Position, Problem,
    Question, Solver, Tile, board,
};
use marble_firmware::protocol::{Frame, Reply, Request};
use marble_firmware::{Inbox, LineFault, Service};

const TEXT: &str = "5 5\n#####\n#R..#\n#B#.#\n##.O#\n#####\n";
static LEVEL: Board = board!(TEXT);

#[test]
fn an_editor_builds_boards_from_code() -> Result<(), Box<dyn Error>> {
    let rows: Vec<_> = TEXT.lines().skip(1).map(str::as_bytes).collect();
    let symbol = |at: Position| char::from(rows[usize::from(at.row)][usize::from(at.column)]);
    let built = Board::from_fn(5, 5, |at| Tile::from_symbol(symbol(at)).unwrap())?;
    assert_eq!(built, LEVEL);

    const CORNER: Tile = LEVEL.tile(Position::new(1, 1));
    assert_eq!((CORNER.symbol(), CORNER.piece()), ('R', Some(Piece::Red)));
    let is_open = |tile| match tile {
        Tile::Wall => false,
        Tile::Floor | Tile::Hole | Tile::Red | Tile::Blue => true,
    };
    assert!(is_open(CORNER) && CORNER.to_string() == "R");

    let edited = LEVEL.with_tile(Position::new(1, 2), Tile::Wall)?;
    assert_eq!(Solver::new().min_tilts(&edited, Limit::None), None);
    let error = LEVEL.with_tile(LEVEL.hole(), Tile::Blue).unwrap_err();
    assert!(matches!(
        error,
        BoardError::Occupied {
            piece: Piece::Hole,
            ..
        }
    ));
    assert_eq!(error.position(), Some(LEVEL.hole()));
    let too_small = Board::from_fn(2, 2, |_| Tile::Wall);
    assert_eq!(too_small, Err(BoardError::BadSize));

    assert_eq!(
        Board::parse_line(TEXT.replace('\n', "/").as_bytes())?,
        LEVEL
    );
    let two = TEXT.repeat(2);
    let mut unread = two.as_bytes();
    assert_eq!(Parser::new().feed_slice(&mut unread)?, Some(LEVEL));
    assert_eq!(unread, TEXT.as_bytes());
    Ok(())
}

#[test]
fn a_judge_keeps_answers_as_values() -> Result<(), Box<dyn Error>> {
    let mut solver = Solver::new();
    let mut solve = |question: Question| -> Answer<Vec<Direction>> {
        question.solve(&LEVEL, &mut solver).map_path(Vec::from_iter)
    };
    let path = solve(Question::new(Problem::ShortestPath));
    assert_eq!(path.tilts(), Some(2));
    let others = HashSet::from([
        solve(Question::new(Problem::Solvable)),
        solve(Question::default()),
        solve(Question::default().with_limit(Limit::Tilts(1))),
    ]);
    let expected = [Answer::Solvable(true), Answer::Tilts(2), Answer::NoSolution];
    assert_eq!(others, HashSet::from(expected));

    let mut text = String::new();
    path.write(" ", &mut text)?;
    assert_eq!(text, "2 RD");

    let mut path = solver.shortest_path(&LEVEL, Limit::None).ok_or("no path")?;
    assert_eq!(path.next(), Some(Direction::Right));
    let bookmark: Bookmark = path.pause();
    assert!(Solver::new().resume(&LEVEL, bookmark).eq([Direction::Down]));
    Ok(())
}

/// Hands over `input`, and collects the replies through a small buffer.
fn exchange(service: &mut Service<'_>, mut input: &[u8]) -> String {
    let (mut solver, mut output, mut buffer) = (Solver::new(), Vec::<u8>::new(), [0; 7]);
    loop {
        while let length @ 1.. = service.reply(&mut solver, &mut buffer) {
            output.extend(&buffer[..length]);
        }
        if input.is_empty() {
            return String::from_utf8(output).unwrap();
        }
        input = &input[service.receive(input)..];
    }
}

#[test]
fn a_firmware_drives_the_service_through_buffers() {
    fn can_be_shared(_: &(impl Send + Sync + Unpin)) {}

    let mut service = const { Service::new("mine").with_buffer(Inbox::CAPACITY) };
    can_be_shared(&service);
    assert_eq!(exchange(&mut service, TEXT.as_bytes()), "2\r\n");

    let hello = format!("{}\n", Frame::new(7, Request::Hello));
    let reply = exchange(&mut service, hello.as_bytes());
    let reply = Frame::<Reply>::parse(reply.trim_end().as_bytes()).unwrap();
    assert_eq!((reply.sequence, reply.body.window()), (7, 5));

    let request = Frame::new(7, Request::Solve(Question::default(), LEVEL));
    assert!(
        request
            .to_string()
            .starts_with("@7 solve 13460 10 5 5/#####/#R..#/#B#.#/##.O#/#####/ *")
    );

    assert_eq!(exchange(&mut service, &TEXT.as_bytes()[..12]), "");
    assert!(!service.is_idle());
    assert!(service.receive_fault(LineFault::Overrun));
    assert!(exchange(&mut service, &TEXT.as_bytes()[13..]).starts_with("error: overrun"));
    assert!(service.is_idle());

    service.report_crash();
    assert_eq!(service.receive(b"version\n"), 0);
    assert!(exchange(&mut service, b"").starts_with("error: the firmware crashed"));
}

#[test]
fn a_firmware_serves_over_embedded_io() -> Result<(), ErrorKind> {
    let name = String::from("borrowed");
    let (mut service, mut solver) = (Service::new(&name), Solver::new());

    let mut output = [0; 3];
    service.serve(&mut solver, TEXT.as_bytes(), output.as_mut_slice())?;
    assert_eq!(&output, b"2\r\n");

    let mut output = [0; 3];
    let (mut rx, mut tx) = (TEXT.as_bytes(), output.as_mut_slice());
    fn can_be_spawned<F: Future + Send>(future: F) -> F {
        future
    }
    block_on(can_be_spawned(service.serve_async(
        &mut solver,
        &mut rx,
        &mut tx,
    )))?;
    assert_eq!(&output, b"2\r\n");

    let full: &mut [u8] = &mut [];
    assert!(service.serve(&mut solver, TEXT.as_bytes(), full).is_err());
    Ok(())
}
