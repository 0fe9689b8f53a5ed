//! A cell's number in the fixed grid, whatever the board's size.

use crate::Position;

/// The side of the fixed grid that holds every board.
pub(crate) const SIDE: usize = 10;

/// The number of cells in that grid.
pub(crate) const SPOTS: usize = SIDE * SIDE;

/// `row * 10 + column`. One that has left the grid is [`SPOTS`] or more.
#[derive(Clone, Copy)]
pub(crate) struct Spot(pub(crate) usize);

/// A row's way through the grid, or a column's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Axis {
    Horizontal,
    Vertical,
}

impl Spot {
    pub(crate) const fn at(position: Position) -> Self {
        Self(position.row as usize * SIDE + position.column as usize)
    }

    /// The neighbour to the left, or above.
    pub(crate) const fn previous(self, axis: Axis) -> Self {
        Self(self.0.wrapping_sub(axis.stride()))
    }

    /// The neighbour to the right, or below.
    pub(crate) const fn next(self, axis: Axis) -> Self {
        Self(self.0.wrapping_add(axis.stride()))
    }
}

impl Axis {
    const fn stride(self) -> usize {
        match self {
            Self::Horizontal => 1,
            Self::Vertical => SIDE,
        }
    }
}
