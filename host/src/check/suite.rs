//! The boards that a solver is tried on.
//!
//! The built-in ones are in three files, where each board's title says why it is there.

use std::sync::LazyLock;

use marble_core::Board;

use crate::input::reader::{BoardReader, Entry};
use crate::puzzle::generator::{self, Goal};
use crate::puzzle::variation::Size;

/// Eight boards that between them catch every common mistake in a solver of 13460. All but one are
/// small, so even a solver that is too slow for much shrinking gets a report that is easy to read.
const OPENING: &str = include_str!("suite/opening.txt");

/// Boards that were searched for against the flawed solvers of `tests/src/flaws.rs`, the strongest
/// first. Most flaws have several, because a real solver differs from the models and may get past
/// one. The program `choose-boards` in `tests` adds to this file.
const SEARCHED: &str = include_str!("suite/searched.txt");

/// Boards at the edges of what is valid, which overflow arrays, queues, beams and counters that are
/// too small.
const EXTREMES: &str = include_str!("suite/extremes.txt");

/// The boards that every check tries, in their order.
pub fn built_in() -> &'static [Board] {
    static BOARDS: LazyLock<Vec<Board>> =
        LazyLock::new(|| [OPENING, SEARCHED, EXTREMES].map(boards_in).concat());
    &BOARDS
}

fn boards_in(text: &str) -> Vec<Board> {
    let entries = BoardReader::new(text.as_bytes()).expect("reading from memory can't fail");
    let boards = entries.map(|entry| match entry {
        Ok(Entry::Board(board, _)) => board,
        _ => panic!("a built-in board is damaged"),
    });
    boards.collect()
}

/// An endless run of boards that depends only on `seed`. A third of them need exactly 10 or 11
/// tilts, because there a count that is off by one changes even the yes or no of problem 13459.
pub fn generated(seed: u64) -> impl Iterator<Item = Board> {
    (0..).filter_map(move |number| {
        let mut rng = generator::nth_rng(seed, number);
        let (goal, min_side) = match number % 6 {
            0 => (Goal::Any, 3),
            1 => (Goal::Tilts(10), 7),
            2 => (Goal::Unsolvable, 4),
            3 => (Goal::Tilts(11), 7),
            4 => (Goal::Tilts(rng.u16(2..10)), 6),
            _ => (Goal::Tilts(rng.u16(12..30)), 9),
        };
        let mut side = || rng.u8(min_side..=Board::MAX_SIDE);
        let size = Size::new(side(), side())?;
        generator::attempt(goal, size, &mut rng).0
    })
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn each_built_in_board_is_there_once_and_has_a_title() {
        let boards = built_in();
        assert_eq!(HashSet::<&Board>::from_iter(boards).len(), boards.len());

        let paragraphs = [OPENING, SEARCHED, EXTREMES].join("\n");
        let is_titled = |paragraph: &&str| paragraph.starts_with(char::is_alphabetic);
        let titles = paragraphs.split("\n\n").filter(is_titled).count();
        assert_eq!(titles, boards.len());
    }
}
