//! The four Baekjoon problems, which ask different questions about the same board.

use core::fmt;

use crate::{Answer, Board, Limit, Path, Solver};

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

    /// The problem's number, as Baekjoon gave it.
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

    /// The limit that the problem's statement sets.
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
        self.number().fmt(f)
    }
}

/// A problem, with its own limit or another.
///
/// ```
/// use marble_core::{Answer, Problem, Question, Solver, board};
///
/// let board = board!("5 5\n#####\n#R..#\n#B#.#\n##.O#\n#####");
/// let mut solver = Solver::new();
///
/// let answer = Question::new(Problem::FewestTilts).solve(&board, &mut solver);
/// assert!(matches!(answer, Answer::Tilts(2)));
///
/// let mut text = String::new();
/// Question::new(Problem::ShortestPath).solve(&board, &mut solver).write("\n", &mut text)?;
/// assert_eq!(text, "2\nRD");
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

    /// Solves `board`.
    pub fn solve<'a>(self, board: &Board, solver: &'a mut Solver) -> Answer<Path<'a>> {
        match (self.problem, solver.shortest_path(board, self.limit)) {
            (Problem::Solvable, path) => Answer::Solvable(path.is_some()),
            (_, None) => Answer::NoSolution,
            (Problem::ShortestPath, Some(path)) => Answer::Path(path.tilts_left(), path),
            (_, Some(path)) => Answer::Tilts(path.tilts_left()),
        }
    }
}

impl Default for Question {
    fn default() -> Self {
        Self::new(Problem::default())
    }
}
