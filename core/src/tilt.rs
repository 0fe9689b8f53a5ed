//! The rules of a tilt.

use core::fmt;

use crate::{Board, Cell, Direction, Position};

/// How a tilt ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Outcome {
    /// Neither marble fell, and this is the board now. They may not have moved.
    Rolled(Board),
    /// Red fell and blue did not.
    Won {
        /// Where blue stopped.
        blue: Position,
    },
    /// Blue fell.
    Lost {
        /// Where red stopped, unless it fell too.
        red: Option<Position>,
    },
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Rolled(_) => "neither marble falls",
            Self::Won { .. } => "red falls",
            Self::Lost { red: Some(_) } => "blue falls",
            Self::Lost { red: None } => "both marbles fall",
        })
    }
}

impl Board {
    /// Rolls both marbles until neither can move.
    ///
    /// ```
    /// use marble_core::{Direction, Outcome, board};
    ///
    /// let board = board!("3 7\n#######\n#.B.RO#\n#######");
    ///
    /// let left = board!("3 7\n#######\n#BR..O#\n#######");
    /// assert_eq!(board.tilt(Direction::Left), Outcome::Rolled(left));
    /// assert_eq!(board.tilt(Direction::Right), Outcome::Lost { red: None });
    /// ```
    #[must_use = "this returns the tilted board and leaves `self` as it was"]
    pub const fn tilt(&self, direction: Direction) -> Outcome {
        let (red, blue) = (self.red(), self.blue());
        match (
            self.roll(red, blue, direction),
            self.roll(blue, red, direction),
        ) {
            (Some(red), Some(blue)) => Outcome::Rolled(self.rolled_to(red, blue)),
            (None, Some(blue)) => Outcome::Won { blue },
            (red, None) => Outcome::Lost { red },
        }
    }

    /// Where a marble stops, unless it falls. If the `other` is in front, that is a cell short.
    const fn roll(&self, from: Position, other: Position, tilt: Direction) -> Option<Position> {
        let (mut short, mut stop, mut is_behind) = (from, from, false);
        loop {
            let next = stop.towards(tilt);
            match self.cell(next) {
                Cell::Wall => return Some(if is_behind { short } else { stop }),
                Cell::Hole => return None,
                Cell::Floor => (short, stop) = (stop, next),
            }
            is_behind |= next.is(other);
        }
    }
}
