//! What the search tells apart.
//!
//! A *lane* is a run of floor in a row or a column. Where a tilt leaves a marble depends on its
//! lane, and not on where in the lane it lies. And after a tilt, only the two tilts across it
//! can lead anywhere new. So a state is the two parallel lanes that the marbles roll along next.

use crate::Position;
use crate::spot::{SIDE, Spot};

/// A lane's number. A line of ten cells has room for five lanes, so the 20 lines have 100.
///
/// The tens are its row or column. Lanes in rows are even, and lanes in columns odd.
pub(super) type Lane = usize;

/// How many lane numbers there are.
pub(super) const LANES: usize = 100;

/// No lane: a wall or the hole. The number belongs to the first row, which is wall.
pub(super) const NO_LANE: Lane = 0;

/// No lane of its own: the marble shares the other's, and is the further right or down. This
/// number and the next belong to the last row and column, which are wall.
pub(super) const SHARED: Lane = 90;

/// No lane any more: the marble fell.
pub(super) const FALLEN: Lane = 2 * LANES;

/// The lane in a row that starts at `spot`.
pub(super) const fn row_lane(spot: Spot) -> Lane {
    spot & !1
}

/// The lane in a column that starts at `spot`.
pub(super) const fn column_lane(spot: Spot) -> Lane {
    let Position { row, column } = Position::of(spot);
    row_lane(column as usize * SIDE + row as usize) + 1
}

/// 0 for a lane in a row, 1 for one in a column.
pub(super) const fn axis(lane: Lane) -> usize {
    lane % 2
}

/// The cell in which two lanes cross.
pub(super) const fn crossing(one: Lane, other: Lane) -> Spot {
    // In eight bits the divisions compile to multiplications.
    let (one_line, other_line) = ((one as u8 / 10) as usize, (other as u8 / 10) as usize);
    match axis(one) {
        0 => one_line * SIDE + other_line,
        _ => other_line * SIDE + one_line,
    }
}

/// The lanes of both marbles, in 16 bits.
#[derive(Clone, Copy, Debug)]
pub(super) struct State {
    red: u8,
    blue: u8,
}

impl State {
    /// The marbles in two different lanes.
    pub(super) const fn new(red: Lane, blue: Lane) -> Self {
        Self {
            red: red as u8,
            blue: blue as u8,
        }
    }

    /// The marbles in any two lanes; `red_first` if red is the further left or up.
    #[inline(always)]
    pub(super) const fn of(red: Lane, blue: Lane, red_first: bool) -> Self {
        if red != blue {
            return Self::new(red, blue);
        }
        rarely();
        let shared = SHARED + axis(red);
        if red_first {
            Self::new(red, shared)
        } else {
            Self::new(shared, blue)
        }
    }

    pub(super) const fn red(self) -> Lane {
        self.red as Lane
    }

    pub(super) const fn blue(self) -> Lane {
        self.blue as Lane
    }
}

/// Marks a branch as the unusual one, which keeps its work out of the usual one.
#[cold]
pub(super) const fn rarely() {}
