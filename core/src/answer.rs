//! The answer to a [`Question`](crate::Question), and its text.

use core::fmt::{self, Write};

use crate::Direction;
use crate::decimal::Decimal;

/// What a problem asks for. `P` holds the tilts of a path: the solver gives a lazy
/// [`Path`](crate::Path), and [`Self::map_path`] keeps them in something else.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[must_use]
#[non_exhaustive]
pub enum Answer<P> {
    /// `1` or `0`: whether any solution is within the limit.
    Solvable(bool),
    /// `-1`: no solution is within the limit.
    NoSolution,
    /// The fewest tilts.
    Tilts(u16),
    /// The fewest tilts, and then those tilts.
    Path(u16, P),
}

impl<P> Answer<P> {
    /// The fewest tilts, if the answer tells them.
    #[must_use]
    pub const fn tilts(&self) -> Option<u16> {
        match self {
            Self::Solvable(_) | Self::NoSolution => None,
            Self::Tilts(tilts) | Self::Path(tilts, _) => Some(*tilts),
        }
    }

    /// The same answer with its path converted by `convert`, for instance collected into a `Vec`.
    ///
    /// ```
    /// use marble_core::Direction::{Down, Right};
    /// use marble_core::{Answer, Problem, Question, Solver, board};
    ///
    /// let board = board!("5 5\n#####\n#R..#\n#B#.#\n##.O#\n#####");
    /// let answer = Question::new(Problem::ShortestPath)
    ///     .solve(&board, &mut Solver::new())
    ///     .map_path(Vec::from_iter);
    ///
    /// assert_eq!(answer, Answer::Path(2, vec![Right, Down]));
    /// ```
    pub fn map_path<Q>(self, convert: impl FnOnce(P) -> Q) -> Answer<Q> {
        match self {
            Self::Solvable(is_solvable) => Answer::Solvable(is_solvable),
            Self::NoSolution => Answer::NoSolution,
            Self::Tilts(tilts) => Answer::Tilts(tilts),
            Self::Path(tilts, path) => Answer::Path(tilts, convert(path)),
        }
    }

    /// Writes what the problem prints. Where there are two lines, `separator` stands between
    /// them; nothing follows the last.
    ///
    /// # Errors
    /// Only those of `out`.
    pub fn write(self, separator: &str, out: &mut dyn Write) -> fmt::Result
    where
        P: IntoIterator<Item = Direction>,
    {
        match self {
            Self::Solvable(true) => out.write_str("1"),
            Self::Solvable(false) => out.write_str("0"),
            Self::NoSolution => out.write_str("-1"),
            Self::Tilts(tilts) => Decimal(tilts.into()).write(out),
            Self::Path(tilts, path) => {
                Decimal(tilts.into()).write(out)?;
                out.write_str(separator)?;
                path.into_iter()
                    .try_for_each(|tilt| out.write_char(tilt.letter()))
            }
        }
    }
}
