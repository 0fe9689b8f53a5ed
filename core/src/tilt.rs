//! The rules of a tilt.

use core::fmt;

use crate::spot::{SIDE, Spot};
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
        let stride = stride(direction);
        let (red, blue) = (self.red as Spot, self.blue as Spot);
        match (self.roll(red, stride), self.roll(blue, stride)) {
            (Some(red_stop), Some(blue_stop)) if red_stop == blue_stop => {
                let short = red_stop.wrapping_add_signed(-stride);
                let red_is_behind = (red < blue) == (stride > 0);
                Outcome::Rolled(if red_is_behind {
                    self.with_marbles_at(short, blue_stop)
                } else {
                    self.with_marbles_at(red_stop, short)
                })
            }
            (Some(red), Some(blue)) => Outcome::Rolled(self.with_marbles_at(red, blue)),
            (None, Some(blue)) => Outcome::Won {
                blue: Position::of(blue),
            },
            (Some(red), None) => Outcome::Lost {
                red: Some(Position::of(red)),
            },
            (None, None) => Outcome::Lost { red: None },
        }
    }

    /// Where a marble would stop if it were alone, unless it falls.
    const fn roll(&self, mut spot: Spot, stride: isize) -> Option<Spot> {
        loop {
            let next = spot.wrapping_add_signed(stride);
            match self.cell_at(next) {
                Cell::Wall => return Some(spot),
                Cell::Hole => return None,
                Cell::Floor => spot = next,
            }
        }
    }
}

/// What one cell's travel adds to a spot.
const fn stride(direction: Direction) -> isize {
    match direction {
        Direction::Left => -1,
        Direction::Right => 1,
        Direction::Up => -(SIDE as isize),
        Direction::Down => SIDE as isize,
    }
}
