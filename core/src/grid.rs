//! The fixed 10x10 grid that holds every board, whatever the board's own size.

use crate::Position;

/// The side of the grid.
pub(crate) const SIDE: usize = 10;

/// The number of cells in the grid.
pub(crate) const CELLS: usize = SIDE * SIDE;

/// A cell's index in the grid: `row * 10 + column`. An index that has been stepped off the top or
/// the bottom of the grid is [`CELLS`] or more.
#[derive(Clone, Copy)]
pub(crate) struct CellIndex(pub(crate) usize);

/// The direction of a row, or that of a column.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Axis {
    Horizontal,
    Vertical,
}

impl CellIndex {
    pub(crate) const fn of(position: Position) -> Self {
        Self(position.row as usize * SIDE + position.column as usize)
    }

    /// The neighbour to the left, or the one above.
    pub(crate) const fn previous(self, axis: Axis) -> Self {
        Self(self.0.wrapping_sub(axis.stride()))
    }

    /// The neighbour to the right, or the one below.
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
