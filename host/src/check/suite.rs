//! The boards that a solver is tried on.

use marble_core::{Board, Limit, Solver};

use crate::input::reader::{BoardReader, Entry};
use crate::puzzle::generator::{self, Goal};
use crate::puzzle::variation::{self, Size};

/// Boards that test each rule and the limit. Each comes in all eight orientations, which catches a
/// mistake that shows in only one direction, or only when tilts are tried in a certain order.
///
/// They come first as `suite.txt` has them. Its first eight boards were chosen, and turned, so that
/// between them they catch every common mistake; a test holds them to that.
pub fn built_in() -> Vec<Board> {
    let entries = BoardReader::new(include_bytes!("suite.txt").as_slice())
        .into_iter()
        .flatten();
    let mut turned: Vec<_> = entries
        .filter_map(|entry| match entry {
            Ok(Entry::Board(board, _)) => Some(board),
            _ => None,
        })
        .collect();
    let mut boards = Vec::new();
    // Transposing and flipping by turns goes through all eight orientations.
    for turn in [variation::transposed, variation::flipped].repeat(4) {
        for board in &mut turned {
            if !boards.contains(board) {
                boards.push(*board);
            }
            *board = turn(board);
        }
    }
    boards
}

/// A few built-in boards on which the four problems have different answers. The longest solution
/// is among them, because only that tells a solver with no limit from one whose limit is too high.
pub fn distinguishing() -> Vec<Board> {
    let mut solver = Solver::new();
    let with_tilts = |board| (solver.min_tilts(&board, Limit::None), board);
    let boards = Vec::from_iter(built_in().into_iter().map(with_tilts));
    let longest = boards.iter().filter_map(|&(tilts, _)| tilts).max();
    [longest, Some(11), Some(10), Some(1), None]
        .into_iter()
        .filter_map(|wanted| boards.iter().find(|&&(tilts, _)| tilts == wanted))
        .map(|&(_, board)| board)
        .collect()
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
    use super::*;

    #[test]
    fn every_entry_of_the_suite_is_a_board() {
        let entries: Vec<_> = BoardReader::new(include_bytes!("suite.txt").as_slice())
            .unwrap()
            .collect();
        assert!(
            entries
                .iter()
                .all(|entry| matches!(entry, Ok(Entry::Board(..))))
        );
        assert!(built_in().len() > 6 * entries.len());
        assert_eq!(distinguishing().len(), 5);
    }
}
