//! A cell's number: `row * 10 + column`, whatever the board's size.

/// The side of the fixed grid that holds every board.
pub(crate) const SIDE: usize = 10;

/// The number of cells in that grid.
pub(crate) const SPOTS: usize = SIDE * SIDE;

/// A cell's number, below [`SPOTS`].
pub(crate) type Spot = usize;
