//! Makes a board smaller for as long as the solver stays wrong on it in the same way.

use std::mem::discriminant;
use std::time::{Duration, Instant};

use marble_core::{Board, Tile};

use super::judge::{Fault, Judge};
use crate::base::failure::Result;
use crate::puzzle::variation::{self, Size};

/// Shrinking gets at least this long, however short the time-out for one board is.
const MIN_TIME: Duration = Duration::from_secs(5);

/// Replaces `fault` by each smaller one that it finds, so that a failure loses none of them.
///
/// So that a slow solver still gets its verdict soon, it tries no new board once it has taken
/// `timeout`, the time that one board is allowed.
pub fn shrink(judge: &mut Judge<'_>, fault: &mut Fault, timeout: Duration) -> Result {
    let start = Instant::now();
    // Each round starts at the candidate that worked in the round before. The earlier candidates
    // have just been tried on nearly the same board, so they come last.
    let mut position = 0;
    'rounds: loop {
        let candidates = smaller(fault.board);
        for offset in 0..candidates.len() {
            if start.elapsed() > timeout.max(MIN_TIME) {
                break;
            }
            let index = (position + offset) % candidates.len();
            if let Some(smaller) = judge.try_board(&candidates[index])?
                && is_same_kind(&smaller, fault)
            {
                (*fault, position) = (smaller, index);
                continue 'rounds;
            }
        }
        return Ok(());
    }
}

/// Whether `smaller` shows the mistake that `fault` does. A crash with another exit status has
/// another cause, as when Python finds that its script has been removed.
fn is_same_kind(smaller: &Fault, fault: &Fault) -> bool {
    discriminant(&smaller.verdict) == discriminant(&fault.verdict)
        && smaller.response.abnormal_end == fault.response.abnormal_end
}

/// Every board that has one row less, one column less, or a wall in place of one floor cell.
fn smaller(board: Board) -> Vec<Board> {
    let narrower = variation::without_each_row(variation::transposed(&board))
        .map(|it| variation::transposed(&it));
    let floor = Size::of(&board)
        .inside()
        .filter(|&at| board.tile(at) == Tile::Floor);
    let walled = floor.filter_map(|at| board.with_tile(at, Tile::Wall).ok());
    variation::without_each_row(board)
        .chain(narrower)
        .chain(walled)
        .collect()
}
