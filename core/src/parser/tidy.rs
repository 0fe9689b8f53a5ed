//! A short cut for the usual text: LF endings, and nothing spare.
//!
//! It accepts only what the cursor would read as the same board, in a fraction of the time. It
//! gives up on anything else and never says why, which is the cursor's job.

use super::pieces::{missing_piece, place};
use crate::spot::{SIDE, SPOTS, Spot};
use crate::{Board, Cell};

/// Reads `text` into an empty `board`, and tells whether that worked.
pub(super) const fn read(text: &[u8], board: &mut Board) -> bool {
    let Some(text) = read_side(text, b' ', &mut board.rows) else {
        return false;
    };
    let Some(mut text) = read_side(text, b'\n', &mut board.columns) else {
        return false;
    };
    let (rows, columns) = (board.rows as usize, board.columns as usize);
    let mut row = 0;
    while let Some(([b'#', inner @ .., b'#'], [b'\n', rest @ ..])) = text.split_at_checked(columns)
    {
        let is_fine = if row == 0 || row + 1 >= rows {
            is_all_wall(inner)
        } else {
            read_cells(inner, board, row * SIDE)
        };
        if !is_fine {
            return false;
        }
        text = rest;
        row += 1;
    }
    text.is_empty() && row == rows && missing_piece(board).is_none()
}

#[inline(never)]
const fn read_side<'a>(text: &'a [u8], separator: u8, side: &mut u8) -> Option<&'a [u8]> {
    let (value, end, rest) = match text {
        [b'1', b'0', end, rest @ ..] => (10, *end, rest),
        [digit @ b'3'..=b'9', end, rest @ ..] => (*digit - b'0', *end, rest),
        _ => return None,
    };
    *side = value;
    if end == separator { Some(rest) } else { None }
}

/// Reads the cells that follow the wall at `wall`.
#[inline(never)] // On its own it fits the Cortex-M0's eight registers.
const fn read_cells(text: &[u8], board: &mut Board, wall: Spot) -> bool {
    if wall > SPOTS - SIDE || text.len() >= SIDE {
        return false;
    }
    let mut column = text.len();
    while column > 0 {
        let byte = text[column - 1];
        if byte == b'.' {
            board.cells.as_flattened_mut()[wall + column] = Cell::Floor;
        } else if byte != b'#' && !place(board, byte, wall + column) {
            return false;
        }
        column -= 1;
    }
    true
}

const fn is_all_wall(mut text: &[u8]) -> bool {
    while let [b'#', rest @ ..] = text {
        text = rest;
    }
    text.is_empty()
}
