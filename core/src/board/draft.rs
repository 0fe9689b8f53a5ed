//! A draft: a board under construction, from text or from tiles.

use crate::spot::{SIDE, SPOTS, Spot};
use crate::{Board, Cell, Piece, Position, Tile};

/// Where a piece is until it has appeared. None can stand in a corner.
const UNSEEN: Position = Position::new(0, 0);

/// A draft is all wall at first. It is a valid board once it has a valid size and no piece is
/// missing, and it never leaves this crate before that.
impl Board {
    pub(crate) const BLANK: Self = Self {
        cells: [[Cell::Wall; SIDE]; SIDE],
        rows: 0,
        columns: 0,
        red: UNSEEN,
        blue: UNSEEN,
        hole: UNSEEN,
    };

    pub(crate) const fn set_size(&mut self, rows: u8, columns: u8) {
        (self.rows, self.columns) = (rows, columns);
    }

    /// Whether `at` is within the border, where alone a tile may be other than wall.
    pub(crate) const fn is_inside(&self, at: Position) -> bool {
        at.row > 0
            && at.column > 0
            && at.row < self.rows.saturating_sub(1)
            && at.column < self.columns.saturating_sub(1)
    }

    /// Puts a tile inside the border. Fails with a piece that stands elsewhere already.
    pub(crate) const fn place(&mut self, at: Position, tile: Tile) -> Result<(), Piece> {
        self.set_cell(Spot::at(at), tile.cell());
        let Some(piece) = tile.piece() else {
            return Ok(());
        };
        let home = match piece {
            Piece::Red => &mut self.red,
            Piece::Blue => &mut self.blue,
            Piece::Hole => &mut self.hole,
        };
        if home.row != UNSEEN.row {
            return Err(piece);
        }
        *home = at;
        Ok(())
    }

    /// Sets a cell, if it is in the grid.
    pub(crate) const fn set_cell(&mut self, spot: Spot, cell: Cell) {
        if spot.0 < SPOTS {
            self.cells.as_flattened_mut()[spot.0] = cell;
        }
    }

    /// Takes the pieces in a row off again.
    pub(crate) const fn forget_pieces(&mut self, row: u8) {
        const fn forget(piece: &mut Position, row: u8) {
            if piece.row == row {
                *piece = UNSEEN;
            }
        }
        forget(&mut self.red, row);
        forget(&mut self.blue, row);
        forget(&mut self.hole, row);
    }

    pub(crate) const fn missing_piece(&self) -> Option<Piece> {
        if self.red.row == UNSEEN.row {
            Some(Piece::Red)
        } else if self.blue.row == UNSEEN.row {
            Some(Piece::Blue)
        } else if self.hole.row == UNSEEN.row {
            Some(Piece::Hole)
        } else {
            None
        }
    }
}
