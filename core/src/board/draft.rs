//! Builds a board step by step, for the parser and for [`Board::from_fn`].
//!
//! A `Board` that is under construction is called a draft. It starts as all wall, and is valid once
//! it has a valid size and no piece is missing. A draft must never leave this crate before that.

use crate::grid::{CELLS, CellIndex, SIDE};
use crate::{Board, Cell, Piece, Position, Tile};

/// The position of a piece that has not been placed. No piece can really stand in a corner.
const UNPLACED: Position = Position::new(0, 0);

impl Board {
    /// An empty draft.
    pub(crate) const BLANK: Self = Self {
        cells: [[Cell::Wall; SIDE]; SIDE],
        rows: 0,
        columns: 0,
        red: UNPLACED,
        blue: UNPLACED,
        hole: UNPLACED,
    };

    pub(crate) const fn set_size(&mut self, rows: u8, columns: u8) {
        (self.rows, self.columns) = (rows, columns);
    }

    /// Whether `at` is inside the border. Only there may a tile be anything but wall.
    pub(crate) const fn is_inside(&self, at: Position) -> bool {
        at.row > 0
            && at.column > 0
            && at.row < self.rows.saturating_sub(1)
            && at.column < self.columns.saturating_sub(1)
    }

    /// Puts a tile inside the border. It fails if the tile is a piece that has been placed already.
    pub(crate) const fn place(&mut self, at: Position, tile: Tile) -> Result<(), Piece> {
        self.set_cell(CellIndex::of(at), tile.cell());
        let Some(piece) = tile.piece() else {
            return Ok(());
        };
        let home = match piece {
            Piece::Red => &mut self.red,
            Piece::Blue => &mut self.blue,
            Piece::Hole => &mut self.hole,
        };
        if home.row != UNPLACED.row {
            return Err(piece);
        }
        *home = at;
        Ok(())
    }

    /// Sets a cell, if it is in the grid.
    pub(crate) const fn set_cell(&mut self, index: CellIndex, cell: Cell) {
        if index.0 < CELLS {
            self.cells.as_flattened_mut()[index.0] = cell;
        }
    }

    /// Removes the pieces that have been placed in `row`, so that the row can be read again.
    pub(crate) const fn forget_pieces(&mut self, row: u8) {
        const fn forget(piece: &mut Position, row: u8) {
            if piece.row == row {
                *piece = UNPLACED;
            }
        }
        forget(&mut self.red, row);
        forget(&mut self.blue, row);
        forget(&mut self.hole, row);
    }

    pub(crate) const fn is_placed(&self, piece: Piece) -> bool {
        let home = match piece {
            Piece::Red => self.red,
            Piece::Blue => self.blue,
            Piece::Hole => self.hole,
        };
        home.row != UNPLACED.row
    }

    pub(crate) const fn missing_piece(&self) -> Option<Piece> {
        if !self.is_placed(Piece::Red) {
            Some(Piece::Red)
        } else if !self.is_placed(Piece::Blue) {
            Some(Piece::Blue)
        } else if !self.is_placed(Piece::Hole) {
            Some(Piece::Hole)
        } else {
            None
        }
    }
}
