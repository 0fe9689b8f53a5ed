//! What can be asked about a board, and how the answer is written.

use core::fmt::{self, Write};

use marble_core::{Board, Limit, Solver};

use crate::digits::write_decimal;

/// One of the Baekjoon problems about the puzzle. It displays as its number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Problem {
    /// 13459: `1` if ten tilts can win, or `0`.
    Solvable,
    /// 13460: the fewest tilts, up to ten, or `-1`.
    #[default]
    FewestTilts,
    /// 15644: as 13460, and then the tilts.
    ShortestPath,
    /// 15653: the fewest tilts with no limit, or `-1`.
    Unlimited,
}

impl Problem {
    /// Every problem.
    pub const ALL: &[Self] = &[
        Self::Solvable,
        Self::FewestTilts,
        Self::ShortestPath,
        Self::Unlimited,
    ];

    /// Its number on Baekjoon.
    #[must_use]
    pub const fn number(self) -> u16 {
        match self {
            Self::Solvable => 13459,
            Self::FewestTilts => 13460,
            Self::ShortestPath => 15644,
            Self::Unlimited => 15653,
        }
    }

    /// The problem with this number.
    #[must_use]
    pub fn from_number(number: u16) -> Option<Self> {
        Self::ALL.iter().copied().find(|it| it.number() == number)
    }

    /// The limit that its statement sets.
    #[must_use]
    pub const fn limit(self) -> Limit {
        match self {
            Self::Unlimited => Limit::None,
            _ => Limit::Tilts(10),
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_decimal(f, self.number().into())
    }
}

/// A problem, with its own limit or another.
///
/// ```
/// use marble_core::{Solver, board};
/// use marble_firmware::{Problem, Question};
///
/// let board = board!("5 5\n#####\n#R..#\n#B#.#\n##.O#\n#####");
/// let mut answer = String::new();
/// Question::new(Problem::ShortestPath).answer(&board, &mut Solver::new(), "\n", &mut answer)?;
///
/// assert_eq!(answer, "2\nRD");
/// # Ok::<(), core::fmt::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Question {
    /// What to print.
    pub problem: Problem,
    /// How many tilts a solution may take.
    pub limit: Limit,
}

impl Question {
    /// The problem as its statement asks it.
    #[must_use]
    pub const fn new(problem: Problem) -> Self {
        Self {
            problem,
            limit: problem.limit(),
        }
    }

    /// The same problem with another limit.
    #[must_use]
    pub const fn with_limit(self, limit: Limit) -> Self {
        Self { limit, ..self }
    }

    /// Solves `board`, writes what the problem prints and gives the fewest tilts. Where there
    /// are two lines, `separator` stands between them; nothing follows the last.
    ///
    /// # Errors
    /// Only those of `out`.
    pub fn answer(
        self,
        board: &Board,
        solver: &mut Solver,
        separator: &str,
        out: &mut dyn Write,
    ) -> Result<Option<u16>, fmt::Error> {
        let (tilts, path) = if self.problem == Problem::ShortestPath {
            let path = solver.shortest_path(board, self.limit);
            (path.as_ref().map(|path| path.len() as u16), path)
        } else {
            (solver.min_tilts(board, self.limit), None)
        };
        match (self.problem, tilts) {
            (Problem::Solvable, Some(_)) => out.write_str("1")?,
            (Problem::Solvable, None) => out.write_str("0")?,
            (_, Some(tilts)) => write_decimal(out, tilts.into())?,
            (_, None) => out.write_str("-1")?,
        }
        if let Some(mut path) = path {
            out.write_str(separator)?;
            path.try_for_each(|tilt| out.write_char(tilt.letter()))?;
        }
        Ok(tilts)
    }
}

impl Default for Question {
    fn default() -> Self {
        Self::new(Problem::default())
    }
}
