//! The marbles and the hole of a board that is being read: one of each.

use crate::spot::{SIDE, SPOTS, Spot};
use crate::{Board, Cell, Piece};

/// A piece that has not appeared. None can stand on spot 0, a corner.
const UNSEEN: u8 = 0;

/// All wall, and not yet a board.
pub(super) const EMPTY: Board = Board {
    rows: 0,
    columns: 0,
    red: UNSEEN,
    blue: UNSEEN,
    hole: UNSEEN,
    cells: [[Cell::Wall; SIDE]; SIDE],
};

pub(super) const fn piece_for(byte: u8) -> Option<Piece> {
    match byte | 0x20 {
        b'r' => Some(Piece::Red),
        b'b' => Some(Piece::Blue),
        lower if lower == b'o' || byte == b'0' => Some(Piece::Hole),
        _ => None,
    }
}

/// Puts floor or a piece at `spot`. Fails if `byte` is neither, or the piece is there already.
#[inline(never)]
pub(super) const fn place(board: &mut Board, byte: u8, spot: Spot) -> bool {
    if spot >= SPOTS {
        return false;
    }
    let cell = &mut board.cells.as_flattened_mut()[spot];
    *cell = Cell::Floor;
    let place = match piece_for(byte) {
        Some(Piece::Red) => &mut board.red,
        Some(Piece::Blue) => &mut board.blue,
        Some(Piece::Hole) => {
            *cell = Cell::Hole;
            &mut board.hole
        }
        None => return byte == b'.',
    };
    core::mem::replace(place, spot as u8) == UNSEEN
}

#[inline(never)]
pub(super) const fn missing_piece(board: &Board) -> Option<Piece> {
    match board {
        Board { red: UNSEEN, .. } => Some(Piece::Red),
        Board { blue: UNSEEN, .. } => Some(Piece::Blue),
        Board { hole: UNSEEN, .. } => Some(Piece::Hole),
        _ => None,
    }
}
