//! Calls the core's whole public API, `Debug` aside, on values that the compiler can't see.
//!
//! The panic handler calls a function that does not exist, so this image links only if no panic
//! is reachable. It is never run.

#![no_std]
#![no_main]

use core::error::Error;
use core::fmt::{self, Display, Write};
use core::hash::{Hash, Hasher};
use core::hint::black_box;

use marble_core::{
    Answer, Board, BoardError, Boards, Bookmark, Cell, Direction, Limit, Location, Outcome,
    PackedBoard, ParseError, Parser, Piece, Position, Problem, Question, Solver, Tile,
};

#[unsafe(no_mangle)]
extern "C" fn _start() {
    board(any());
    packed_board(any());
    parser(any());
    solver(any(), any());
    question(*any(), any(), any());
    black_box((
        Tile::from_symbol(*any()),
        any::<Tile>().symbol(),
        any::<Tile>().piece(),
    ));
    black_box(any::<BoardError>().position());
    let error: &ParseError = any();
    black_box((error.location(), error.source()));
    display(&error.reason());
    black_box((Direction::from_letter(*any()), any::<Direction>().letter()));
    black_box((
        Position::new(*any(), *any()).towards(*any()),
        Position::default(),
    ));
    black_box((Tile::from(*any::<Cell>()), Tile::from(*any::<Piece>())));
    black_box(any::<Bookmark>() == any());
    any::<Bookmark>().hash(&mut Sink);

    value::<Board>();
    value::<Outcome>();
    value::<ParseError>();
    value::<BoardError>();
    value::<Problem>();
    value::<Tile>();
    value::<Cell>();
    value::<Piece>();
    ordered::<Direction>();
    ordered::<Limit>();
    ordered::<Location>();
    ordered::<Position>();
}

fn board(board: &Board) {
    black_box((
        Board::parse(any::<&[u8]>()).ok(),
        Board::parse_line(any::<&[u8]>()).ok(),
        any::<&str>().parse::<Board>().ok(),
    ));
    black_box(&Board::parse_all(any::<&[u8]>()));
    black_box((any::<Boards<'_>>().next(), &any::<Boards<'_>>().clone()));
    black_box((board.rows(), board.columns(), board.cell(*any())));
    black_box((board.red(), board.blue(), board.hole()));
    black_box((board.with_marbles(*any(), *any()), board.tilt(*any())));
    black_box((board.tile(*any()), board.with_tile(*any(), *any()).ok()));
    black_box(Board::from_fn(*any(), *any(), |_| *any()).ok());
    black_box(board.roll_ends(*any()));
    black_box(board.pack());
    for cell in board.cells() {
        black_box(cell);
    }
}

fn packed_board(packed: &PackedBoard) {
    black_box((packed.unpack(), packed.to_bytes(), packed == any()));
    black_box(PackedBoard::from_bytes(*any()));
    packed.hash(&mut Sink);
}

fn parser(parser: &mut Parser) {
    black_box((
        Parser::new(),
        Parser::default(),
        parser.clone(),
        parser == any(),
    ));
    black_box((
        parser.feed(*any()).ok(),
        parser.feed_slice(any()).ok(),
        parser.size(),
        parser.has_read(*any()),
        parser.finish().ok(),
    ));
}

fn solver(solver: &mut Solver, board: &Board) {
    black_box((Solver::new(), Solver::default(), solver.clone()));
    black_box((
        solver.min_tilts(board, *any()),
        solver.best_tilt(board, *any()),
    ));
    if let Some(mut path) = solver.shortest_path(board, *any()) {
        let path = black_box(&mut path);
        black_box((path.len(), path.size_hint(), path.next()));
    }
    black_box(solver.resume(board, *any()).pause());
}

fn question(question: Question, solver: &mut Solver, board: &Board) {
    let problem: Problem = *any();
    black_box((
        problem.number(),
        problem.limit(),
        Problem::from_number(*any()),
    ));
    black_box((
        Question::new(problem).with_limit(*any()),
        Question::default(),
    ));
    let answer: Answer<_> = black_box(question.solve(board, solver));
    black_box(answer.tilts());
    black_box(
        answer
            .map_path(black_box)
            .write(any::<&str>(), &mut Sink)
            .ok(),
    );
}

fn value<T: Clone + Display + Eq + Hash + 'static>() {
    let value: &T = any();
    black_box((value.clone(), value == any()));
    value.hash(&mut Sink);
    display(value);
}

fn ordered<T: Clone + Display + Hash + Ord + 'static>() {
    value::<T>();
    black_box(T::cmp(any(), any()));
}

fn display(value: &impl Display) {
    black_box(write!(Sink, "{value}").is_ok());
    black_box(write!(Sink, "{value:*^7.3}").is_ok());
}

/// Returns a reference to a value that the compiler knows nothing about, so that no branch which
/// depends on the value is optimised away.
fn any<T>() -> &'static mut T {
    // SAFETY: the image is linked, but never run.
    unsafe { &mut *black_box(core::ptr::dangling_mut()) }
}

/// A writer and hasher whose input can't be optimised away, and whose writes may fail.
struct Sink;

impl Write for Sink {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        black_box(text);
        *any()
    }
}

impl Hasher for Sink {
    fn finish(&self) -> u64 {
        *any()
    }

    fn write(&mut self, bytes: &[u8]) {
        black_box(bytes);
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    unsafe extern "C" {
        safe fn marble_core_can_panic() -> !;
    }
    marble_core_can_panic()
}
