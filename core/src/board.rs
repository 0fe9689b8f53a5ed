//! A valid board, and how to look at it.

use core::fmt::{self, Write};

use crate::message::Message;
use crate::spot::{SIDE, SPOTS, Spot};

/// What a marble can meet. The marbles themselves lie on [`Cell::Floor`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Cell {
    /// `#`: stops a marble.
    Wall,
    /// `.`: lets it roll.
    Floor,
    /// `O`: swallows it.
    Hole,
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char(match self {
            Self::Wall => '#',
            Self::Floor => '.',
            Self::Hole => 'O',
        })
    }
}

/// A cell's place on a board, counted from 0 at the top left. It displays as `(row, column)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Position {
    /// Rows from the top.
    pub row: u8,
    /// Columns from the left.
    pub column: u8,
}

impl Position {
    /// The position at `row` and `column`.
    #[must_use]
    pub const fn new(row: u8, column: u8) -> Self {
        Self { row, column }
    }

    pub(crate) const fn of(spot: Spot) -> Self {
        // In eight bits the division compiles to a multiplication.
        Self::new(spot as u8 / SIDE as u8, spot as u8 % SIDE as u8)
    }

    const fn spot(self) -> Spot {
        self.row as usize * SIDE + self.column as usize
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Message::new("(%, %)", &[self.row.into(), self.column.into()]).fmt(f)
    }
}

/// A walled grid of up to 10x10 cells, with one hole and both marbles on it.
///
/// Every `Board` is valid. It comes from text ([`board!`](crate::board!), [`Board::parse`],
/// [`Parser`](crate::Parser), `FromStr`) or from another board, and it displays as that text.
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
// With the first cell at offset 3, a `Result`'s tag hides in it and the error beside it is
// word-aligned, so parsing needs no `memcpy`: 700 bytes of flash on a Cortex-M0.
#[repr(C, align(4))]
pub struct Board {
    pub(crate) rows: u8,
    pub(crate) columns: u8,
    pub(crate) hole: u8,
    /// Wall beyond `rows` and `columns`, so that the search never looks at the size.
    pub(crate) cells: [[Cell; SIDE]; SIDE],
    pub(crate) red: u8,
    pub(crate) blue: u8,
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
        Position::of(self.red as Spot)
    }

    /// Where the blue marble lies.
    #[must_use]
    pub const fn blue(&self) -> Position {
        Position::of(self.blue as Spot)
    }

    /// Where the hole is.
    #[must_use]
    pub const fn hole(&self) -> Position {
        Position::of(self.hole as Spot)
    }

    /// The cell at `position`. Everything beyond the board is wall.
    #[must_use]
    pub const fn cell(&self, position: Position) -> Cell {
        if position.column < Self::MAX_SIDE {
            self.cell_at(position.spot())
        } else {
            Cell::Wall
        }
    }

    /// Every position with its cell, row by row.
    pub fn cells(&self) -> impl Iterator<Item = (Position, Cell)> {
        (0..self.rows)
            .flat_map(|row| (0..self.columns).map(move |column| Position::new(row, column)))
            .map(|position| (position, self.cell(position)))
    }

    /// The same board with the marbles elsewhere, or `None` unless those are two floor cells.
    ///
    /// ```
    /// use marble_core::{Position, board};
    ///
    /// let board = board!("3 6\n######\n#R.BO#\n######");
    /// let swapped = board.with_marbles(board.blue(), board.red());
    ///
    /// assert_eq!(swapped, Some(board!("3 6\n######\n#B.RO#\n######")));
    /// assert_eq!(board.with_marbles(Position::new(0, 0), board.blue()), None);
    /// ```
    #[must_use]
    pub const fn with_marbles(&self, red: Position, blue: Position) -> Option<Self> {
        match (self.cell(red), self.cell(blue)) {
            (Cell::Floor, Cell::Floor) if red.spot() != blue.spot() => {
                Some(self.with_marbles_at(red.spot(), blue.spot()))
            }
            _ => None,
        }
    }

    pub(crate) const fn with_marbles_at(&self, red: Spot, blue: Spot) -> Self {
        Self {
            red: red as u8,
            blue: blue as u8,
            ..*self
        }
    }

    pub(crate) const fn cell_at(&self, spot: Spot) -> Cell {
        if spot < SPOTS {
            self.cells.as_flattened()[spot]
        } else {
            Cell::Wall
        }
    }
}

impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Message::new("% %\n", &[self.rows.into(), self.columns.into()]).fmt(f)?;
        for (position, cell) in self.cells() {
            if position == self.red() {
                f.write_char('R')?;
            } else if position == self.blue() {
                f.write_char('B')?;
            } else {
                cell.fmt(f)?;
            }
            if position.column == self.columns - 1 {
                f.write_char('\n')?;
            }
        }
        Ok(())
    }
}
