//! A *lane* is a run of floor in a row or a column.

use crate::spot::{Axis, SIDE, Spot};

/// How many lane numbers there are. A line of ten cells has room for five lanes, so the 20 lines
/// have 100.
pub(super) const LANES: usize = 100;

/// A lane's number. The tens are its row or column. Lanes in rows are even, and lanes in columns
/// odd. Numbers that belong to the border, where no lane can be, serve as sentinels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Lane(u8);

impl Lane {
    /// No lane: a wall or the hole.
    pub(super) const NONE: Self = Self(0);

    /// The first and the last lane that a marble can be in.
    pub(super) const LOWEST: Self = Self::in_row(Spot(SIDE + 1));
    pub(super) const HIGHEST: Self = Self::shared(Axis::Vertical);

    /// No lane any more: the marble fell.
    pub(super) const FALLEN: Self = Self(u8::MAX);

    /// Real lanes are numbered below this.
    pub(super) const REAL: usize = 90;

    /// No lane of its own: the marble shares the other's, and is the further right or down.
    pub(super) const fn shared(axis: Axis) -> Self {
        Self(Self::REAL as u8 + axis as u8)
    }

    /// The lane in a row that starts at `spot`.
    pub(super) const fn in_row(spot: Spot) -> Self {
        Self(spot.0 as u8 & !1)
    }

    /// The lane in a column that starts at `spot`.
    pub(super) const fn in_column(spot: Spot) -> Self {
        let (row, column) = (spot.0 / SIDE, spot.0 % SIDE);
        Self(Self::in_row(Spot(column * SIDE + row)).0 + 1)
    }

    pub(super) const fn numbered(number: u8) -> Self {
        Self(number)
    }

    pub(super) const fn index(self) -> usize {
        self.0 as usize
    }

    pub(super) const fn axis(self) -> Axis {
        match self.0 % 2 {
            0 => Axis::Horizontal,
            _ => Axis::Vertical,
        }
    }

    pub(super) const fn is_real(self) -> bool {
        self.index() < Self::REAL
    }

    /// Whether either is [`Self::FALLEN`], in one test.
    pub(super) const fn either_is_fallen(self, other: Self) -> bool {
        (self.0 | other.0) & FALLEN_BIT != 0
    }

    /// The cell in which it crosses `other`.
    pub(super) const fn crossing(self, other: Self) -> Spot {
        let (line, other_line) = ((self.0 / 10) as usize, (other.0 / 10) as usize);
        Spot(match self.axis() {
            Axis::Horizontal => line * SIDE + other_line,
            Axis::Vertical => other_line * SIDE + line,
        })
    }
}

const FALLEN_BIT: u8 = 0x80;

const _: () = {
    let last_floor = Spot(SIDE * SIDE - SIDE - 2);
    assert!(Lane::NONE.0 < Lane::LOWEST.0);
    assert!(Lane::in_row(last_floor).is_real() && Lane::in_column(last_floor).is_real());
    assert!(matches!(
        Lane::shared(Axis::Vertical).axis(),
        Axis::Vertical
    ));
    assert!(Lane::HIGHEST.index() < LANES);
    assert!(LANES <= FALLEN_BIT as usize && Lane::FALLEN.0 & FALLEN_BIT != 0);
};
