//! How long a solution may be.

use core::fmt;

/// The most tilts that a solution may take. It displays as the number, or as `none`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Limit {
    /// At most this many. Baekjoon 13460 allows 10.
    Tilts(u16),
    /// Any number.
    None,
}

impl Limit {
    pub(super) const fn most_tilts(self) -> u16 {
        match self {
            Self::Tilts(tilts) => tilts,
            // A shortest solution repeats no state, and a board has fewer than 10^4.
            Self::None => u16::MAX,
        }
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Tilts(tilts) => tilts.fmt(f),
            Self::None => f.pad("none"),
        }
    }
}
