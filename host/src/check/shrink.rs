//! Makes a board smaller for as long as the solver stays wrong on it in the same way.

use std::mem::discriminant;
use std::time::{Duration, Instant};

use marble_core::{Board, Tile};

use super::{Fault, Judge};
use crate::base::failure::Result;
use crate::puzzle::edit::{self, Size};

/// Shrinking gets at least this long, however short the time-out for one board is.
const MIN_TIME: Duration = Duration::from_secs(5);

/// Replaces `fault` by each smaller one that it finds, so that a failure loses none of them. It
/// first finds out whether the solver read the board at all, and records that in `fault`.
///
/// So that a slow solver still gets its verdict soon, it tries no new board once it has taken
/// `timeout`, the time that one board is allowed.
pub fn shrink(judge: &mut Judge<'_>, fault: &mut Fault, timeout: Duration) -> Result {
    fault.is_input_unread = judge.ignores_its_input(fault)?;
    // A program that never saw the board fails alike on every other.
    if fault.is_input_unread {
        return Ok(());
    }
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
            if let Some(smaller) = judge.try_board(&candidates[index], fault.encoding)?
                && is_same_kind(&smaller, fault)
            {
                (*fault, position) = (smaller, index);
                continue 'rounds;
            }
        }
        return Ok(());
    }
}

/// Whether `smaller` shows the mistake that `fault` does. A run that no longer reads its board
/// fails for another reason, as Python does once its script has been removed.
fn is_same_kind(smaller: &Fault, fault: &Fault) -> bool {
    discriminant(&smaller.verdict) == discriminant(&fault.verdict)
        && (smaller.response.has_touched_input || !fault.response.has_touched_input)
}

/// Every board that has one row less, one column less, or a wall in place of one floor cell.
fn smaller(board: Board) -> Vec<Board> {
    let narrower = edit::without_each_row(edit::transposed(&board)).map(|it| edit::transposed(&it));
    let floor = Size::of(&board)
        .inside()
        .filter(|&at| board.tile(at) == Tile::Floor);
    let walled = floor.filter_map(|at| board.with_tile(at, Tile::Wall).ok());
    edit::without_each_row(board)
        .chain(narrower)
        .chain(walled)
        .collect()
}
