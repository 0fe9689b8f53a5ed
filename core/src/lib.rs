//! The two-marble tilt puzzle: a board, its text form, its rules and a shortest-path search.
//!
//! A red and a blue marble lie in a small walled maze that has one hole. Tilting the board left,
//! right, up or down rolls both until they stop. Red must fall into the hole, and blue must not. In
//! a board's text, `#` is wall, `.` floor, `O` the hole, `R` the red marble and `B` the blue one.
//!
//! Nothing here allocates, panics or does I/O, and a [`Board`] is valid by construction, so
//! solving has no error case.
//!
//! ```
//! use marble_core::{Board, Direction, Limit, Outcome, Solver};
//!
//! let board = Board::parse(b"4 5\n#####\n#R.O#\n#B..#\n#####\n")?;
//! let mut solver = Solver::new();
//!
//! assert_eq!(solver.min_tilts(&board, Limit::Tilts(10)), Some(1));
//! assert_eq!(solver.best_tilt(&board, Limit::None), Some(Direction::Right));
//! assert!(matches!(board.tilt(Direction::Right), Outcome::Won { .. }));
//! # Ok::<(), marble_core::ParseError>(())
//! ```
//!
//! | to | use |
//! |---|---|
//! | keep levels in flash, checked at compile time | [`board!`], [`boards!`], [`packed_boards!`] |
//! | store a board in 11 bytes | [`Board::pack`], [`PackedBoard`] |
//! | read a board, whole or a byte at a time | [`Board::parse`], [`Parser`] |
//! | read a level pack at run time | [`Board::parse_all`] |
//! | build or edit one in code | [`Board::from_fn`], [`Board::with_tile`] |
//! | draw it | [`Board::tile`] |
//! | play it | [`Board::tilt`] |
//! | animate a tilt | [`Board::roll_ends`], [`Position::towards`] |
//! | solve it, or give a hint | [`Solver`] |
//! | answer one of the Baekjoon problems | [`Question`], [`Answer`] |
//!
//! The `defmt` feature implements `defmt::Format` for the public types.

#![no_std]
#![forbid(unsafe_code)]
#![deny(missing_docs, missing_debug_implementations)]

mod answer;
mod board;
mod decimal;
mod direction;
mod grid;
mod parser;
mod position;
mod problem;
mod solver;

mod tile;
mod tilt;

pub use answer::Answer;
pub use board::{Board, BoardError, PackedBoard};
pub use direction::Direction;
pub use parser::{Boards, Location, ParseError, Parser};
pub use position::Position;
pub use problem::{Problem, Question};
pub use solver::{Bookmark, Limit, Path, Solver};
pub use tile::{Cell, Piece, Tile};
pub use tilt::Outcome;

/// Not part of the API: what [`board!`], the firmware, the `marble` command and the benchmarks
/// need.
#[doc(hidden)]
pub mod __private {
    pub use crate::board::packed_bit_len;
    pub use crate::decimal::Decimal;
    pub use crate::parser::{Message, OneLine, ParsedPack, most_boards, pack_boards};
    pub use crate::solver::Part;
}
