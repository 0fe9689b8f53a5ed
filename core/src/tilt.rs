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
        f.pad(match self {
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
        let (red, blue) = self.roll_ends(direction);
        match (red.is(self.hole()), blue.is(self.hole())) {
            (false, false) => Outcome::Rolled(self.rolled_to(red, blue)),
            (true, false) => Outcome::Won { blue },
            (false, true) => Outcome::Lost { red: Some(red) },
            (true, true) => Outcome::Lost { red: None },
        }
    }

    /// Where the red marble's roll ends in this tilt, and where the blue one's does. A marble that
    /// falls ends at the [hole](Self::hole).
    ///
    /// To animate a tilt, step each marble [towards](Position::towards) `direction` until it has
    /// reached its end.
    ///
    /// ```
    /// use marble_core::{Direction, Position, board};
    ///
    /// let board = board!("4 6\n######\n#R.O.#\n#B...#\n######");
    /// let (red, blue) = board.roll_ends(Direction::Right);
    ///
    /// assert_eq!((red, blue), (board.hole(), Position::new(2, 4)));
    /// ```
    #[must_use]
    pub const fn roll_ends(&self, direction: Direction) -> (Position, Position) {
        let (red, blue) = (self.red(), self.blue());
        (
            self.roll(red, blue, direction),
            self.roll(blue, red, direction),
        )
    }

    /// Where the marble at `from` ends. If it passes the `other` marble's start, that marble is in
    /// front and takes the last cell, so this one stops a cell short. In the hole there is room
    /// for both.
    const fn roll(&self, from: Position, other: Position, direction: Direction) -> Position {
        let (mut previous, mut current, mut is_behind) = (from, from, false);
        loop {
            let next = current.towards(direction);
            match self.cell(next) {
                Cell::Wall => return if is_behind { previous } else { current },
                Cell::Hole => return next,
                Cell::Floor => (previous, current) = (current, next),
            }
            is_behind |= next.is(other);
        }
    }
}
