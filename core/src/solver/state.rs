//! What the search tells apart.
//!
//! Where a tilt leaves a marble depends on its lane, and not on where in the lane it lies. And
//! after a tilt, only the two tilts across it can lead anywhere new. So a state is the two
//! parallel lanes that the marbles roll along next.

use super::lane::Lane;

/// The lanes of both marbles, in 16 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct State {
    pub(super) red: Lane,
    pub(super) blue: Lane,
}

impl State {
    /// The marbles in two different lanes.
    pub(super) const fn new(red: Lane, blue: Lane) -> Self {
        Self { red, blue }
    }

    /// The marbles in any two lanes; `red_first` if red is the further left or up.
    pub(super) fn of(red: Lane, blue: Lane, red_first: bool) -> Self {
        if red != blue {
            return Self::new(red, blue);
        }
        rarely();
        let shared = Lane::shared(red.axis());
        if red_first {
            Self::new(red, shared)
        } else {
            Self::new(shared, blue)
        }
    }
}

/// Marks a branch as the unusual one, which keeps its work out of the usual one.
#[cold]
pub(super) const fn rarely() {}
