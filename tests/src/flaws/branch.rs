//! Many solvers have a copy of their code for each direction, and within that, a copy for each marble
//! that may be in front. A slip in one copy shows far less often than a slip in all of them.

use marble_core::Direction;

use super::maze::{Colour, State};

/// One of those copies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Branch {
    pub(super) tilt: Direction,
    /// The marble that is in front, or `None` if one copy serves for both.
    pub(super) front: Option<Colour>,
}

impl Branch {
    pub(super) const fn of_direction(tilt: Direction) -> Self {
        Self { tilt, front: None }
    }

    pub(super) fn all() -> impl Iterator<Item = Self> {
        let fronts = [None, Some(Colour::Red), Some(Colour::Blue)];
        let branches_of = move |tilt| fronts.map(|front| Self { tilt, front });
        Direction::ALL.into_iter().flat_map(branches_of)
    }

    /// Whether this is the code that plays `tilt` from `state`.
    pub(super) fn is_taken(self, state: State, tilt: Direction) -> bool {
        self.tilt == tilt && self.front.is_none_or(|front| front == state.front(tilt))
    }
}
