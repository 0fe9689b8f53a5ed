//! The parser's fast path, for rows that have arrived whole, are valid and hold no spaces.
//!
//! It changes the draft board exactly as the state machine would, in a fraction of the time. It
//! never reports an error. It stops in front of any other row, and the state machine then reads
//! that row from its start.

use crate::grid::{CellIndex, SIDE};
use crate::{Board, Cell, Position, Tile};

/// Takes rows that end in the byte `ending` from `text`, starting with the row of index `row`.
/// Returns the index of the first row that it did not take.
pub(super) const fn read_rows(text: &mut &[u8], ending: u8, mut row: u8, draft: &mut Board) -> u8 {
    let (length, mut unread) = (draft.columns() as usize + 1, *text);
    while let Some(([Tile::WALL, inner @ .., Tile::WALL, end], rest)) =
        unread.split_at_checked(length)
        && *end == ending
        && read_row(inner, row as usize, draft)
    {
        (row, unread) = (row.wrapping_add(1), rest);
    }
    *text = unread;
    row
}

/// Reads the cells between a row's two side walls, and tells whether the row is valid.
///
/// A row that is given up leaves no pieces in the draft, or the state machine would report them
/// as duplicates when it reads the row again.
const fn read_row(text: &[u8], row: usize, draft: &mut Board) -> bool {
    // This refuses no row that would pass below, but it lets the compiler drop the bounds checks.
    if row >= SIDE || text.len() >= SIDE {
        return false;
    }
    let rows = draft.rows() as usize;
    // The top and bottom rows are all wall, and every piece must come before the bottom one.
    if row == 0 || row + 1 >= rows {
        return is_all_wall(text)
            && (row == 0 || row + 1 == rows && draft.missing_piece().is_none());
    }
    let mut column = text.len();
    while column > 0 {
        let byte = text[column - 1];
        if byte == Tile::FLOOR {
            draft.set_cell(CellIndex(row * SIDE + column), Cell::Floor);
        } else if byte != Tile::WALL && !read_piece(byte, row, column, draft) {
            draft.forget_pieces(row as u8);
            return false;
        }
        column -= 1;
    }
    true
}

#[cold] // Only three cells hold a piece, so the loop over a row is laid out for the others.
const fn read_piece(byte: u8, row: usize, column: usize, draft: &mut Board) -> bool {
    match Tile::from_symbol(byte as char) {
        Some(tile) => draft
            .place(Position::new(row as u8, column as u8), tile)
            .is_ok(),
        None => false,
    }
}

const fn is_all_wall(mut text: &[u8]) -> bool {
    while let [Tile::WALL, rest @ ..] = text {
        text = rest;
    }
    text.is_empty()
}
