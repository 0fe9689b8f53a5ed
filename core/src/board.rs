//! The board type, and the methods that read it.

mod draft;
mod edit;
mod packed;

use core::fmt::{self, Write};

use crate::grid::{CELLS, CellIndex, SIDE};
use crate::{Cell, Position, Tile};
pub use edit::BoardError;
pub use packed::{PackedBoard, packed_bit_len};

/// A walled grid of up to 10x10 cells, with one hole and both marbles on it.
///
/// Every `Board` is valid. It comes from text ([`board!`](crate::board!), [`Board::parse`],
/// [`Parser`](crate::Parser), `FromStr`), from tiles ([`Board::from_fn`]) or from another board,
/// and it displays as its text.
///
/// ```
/// use marble_core::{Board, Cell, Position};
///
/// let text = "3 5\n#####\n#ROB#\n#####\n";
/// let board: Board = text.parse()?;
///
/// assert_eq!((board.rows(), board.columns()), (3, 5));
/// assert_eq!(board.red(), Position::new(1, 1));
/// assert_eq!(board.cell(Position::new(1, 2)), Cell::Hole);
/// assert_eq!(board.to_string(), text);
/// # Ok::<(), marble_core::ParseError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(align(4))] // This lets a Cortex-M0 copy a board word by word, several times as fast.
pub struct Board {
    /// The cells beyond `rows` and `columns` are wall, so the search need not know the size.
    cells: [[Cell; SIDE]; SIDE],
    rows: u8,
    columns: u8,
    red: Position,
    blue: Position,
    hole: Position,
}

impl Board {
    /// The fewest rows or columns that a board has.
    pub const MIN_SIDE: u8 = 3;

    /// The most rows or columns that a board has.
    pub const MAX_SIDE: u8 = SIDE as u8;

    /// The number of rows, border included.
    #[must_use]
    pub const fn rows(&self) -> u8 {
        self.rows
    }

    /// The number of columns, border included.
    #[must_use]
    pub const fn columns(&self) -> u8 {
        self.columns
    }

    /// Where the red marble lies.
    #[must_use]
    pub const fn red(&self) -> Position {
        self.red
    }

    /// Where the blue marble lies.
    #[must_use]
    pub const fn blue(&self) -> Position {
        self.blue
    }

    /// Where the hole is.
    #[must_use]
    pub const fn hole(&self) -> Position {
        self.hole
    }

    /// The cell at `position`. Everything beyond the board is wall.
    #[must_use]
    pub const fn cell(&self, position: Position) -> Cell {
        if position.column < Self::MAX_SIDE {
            self.cell_at(CellIndex::of(position))
        } else {
            Cell::Wall
        }
    }

    /// The marble at `position`, or else the cell.
    #[must_use]
    pub const fn tile(&self, position: Position) -> Tile {
        if position.is(self.red) {
            Tile::Red
        } else if position.is(self.blue) {
            Tile::Blue
        } else {
            Tile::of(self.cell(position))
        }
    }

    /// Every position with its cell, row by row.
    pub fn cells(&self) -> impl Iterator<Item = (Position, Cell)> {
        (0..self.rows)
            .flat_map(|row| (0..self.columns).map(move |column| Position::new(row, column)))
            .map(|position| (position, self.cell(position)))
    }

    pub(crate) const fn cell_at(&self, index: CellIndex) -> Cell {
        if index.0 < CELLS {
            self.cells.as_flattened()[index.0]
        } else {
            Cell::Wall
        }
    }

    pub(crate) const fn is_side(cells: u8) -> bool {
        matches!(cells, Self::MIN_SIDE..=Self::MAX_SIDE)
    }
}

impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{} {}", self.rows, self.columns)?;
        for row in 0..self.rows {
            for column in 0..self.columns {
                f.write_char(self.tile(Position::new(row, column)).symbol())?;
            }
            f.write_char('\n')?;
        }
        Ok(())
    }
}
