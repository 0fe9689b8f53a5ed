//! A cell's place on a board.

use core::fmt;

use crate::Direction;

/// A cell's place on a board, counted from 0 at the top left. It displays as `(row, column)`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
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

    /// The same as `==`, which a `const fn` can't call.
    pub(crate) const fn is(self, other: Self) -> bool {
        self.row == other.row && self.column == other.column
    }

    /// The neighbouring position in `direction`: the next one that a marble rolls to.
    ///
    /// A step up from row 0, or left from column 0, wraps round to 255. That is beyond every
    /// board, and so reads as wall.
    ///
    /// ```
    /// use marble_core::{Direction, Position};
    ///
    /// assert_eq!(Position::new(2, 3).towards(Direction::Up), Position::new(1, 3));
    /// ```
    #[must_use]
    pub const fn towards(self, direction: Direction) -> Self {
        let Self { row, column } = self;
        match direction {
            Direction::Left => Self::new(row, column.wrapping_sub(1)),
            Direction::Right => Self::new(row, column.wrapping_add(1)),
            Direction::Up => Self::new(row.wrapping_sub(1), column),
            Direction::Down => Self::new(row.wrapping_add(1), column),
        }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {})", self.row, self.column)
    }
}
