//! Finds the shortest way to win.
//!
//! - `lanes` says what a state of the search is, and where a tilt leads from one.
//! - `search` counts the fewest tilts, breadth first, with the help of `visited`.
//! - `path` finds the tilts themselves, by searching again after each one.

mod lanes;
mod path;
mod search;
mod visited;

use core::fmt;
use core::hint::black_box;

use crate::{Board, Direction};
pub use path::{Bookmark, Path};
pub use search::Part;
use search::Search;

/// The most tilts that a solution may take. It displays as the number, or as `none`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Limit {
    /// At most this many. Problem 13460 allows 10.
    Tilts(u16),
    /// Any number.
    None,
}

impl Limit {
    const fn most_tilts(self) -> u16 {
        match self {
            Self::Tilts(tilts) => tilts,
            // A shortest solution repeats no state, and a board has fewer than 10^4 states.
            Self::None => u16::MAX,
        }
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tilts(tilts) => tilts.fmt(f),
            Self::None => f.pad("none"),
        }
    }
}

/// Finds shortest solutions. It is only working memory: nothing carries over from board to board.
///
/// Together with the stack that a call uses, it takes about 2,650 bytes. [`Solver::new`] is `const`
/// and all zeros, so a solver in a `static` costs no flash.
///
/// ```
/// use marble_core::{Limit, Solver, board};
///
/// let board = board!("5 5\n#####\n#R..#\n#B#.#\n##.O#\n#####");
/// let mut solver = Solver::new();
///
/// assert_eq!(solver.min_tilts(&board, Limit::None), Some(2));
/// assert_eq!(solver.min_tilts(&board, Limit::Tilts(1)), None);
/// ```
#[derive(Clone)]
pub struct Solver(Search);

impl Solver {
    /// A solver, ready for any board.
    #[must_use]
    pub const fn new() -> Self {
        Self(Search::new())
    }

    /// The fewest tilts that win, or `None` if no solution is within `limit`.
    ///
    /// On a Cortex-M0 at opt-level 3, no board takes 300,000 instructions with a limit of 10, nor a
    /// million with any limit.
    #[must_use]
    pub fn min_tilts(&mut self, board: &Board, limit: Limit) -> Option<u16> {
        Some(self.shortest_path(board, limit)?.tilts_left())
    }

    /// The first tilt of a shortest solution: a hint. It takes at most two searches.
    #[must_use]
    pub fn best_tilt(&mut self, board: &Board, limit: Limit) -> Option<Direction> {
        self.shortest_path(board, limit)?.next()
    }

    /// The tilts of a shortest solution, or `None` if no solution is within `limit`.
    ///
    /// ```
    /// use marble_core::{Direction, Limit, Solver, board};
    ///
    /// let board = board!("5 5\n#####\n#R..#\n#B#.#\n##.O#\n#####");
    /// let mut solver = Solver::new();
    /// let path = solver.shortest_path(&board, Limit::None).unwrap();
    ///
    /// assert_eq!(path.len(), 2);
    /// assert_eq!(path.map(Direction::letter).collect::<String>(), "RD");
    /// ```
    #[must_use]
    pub fn shortest_path(&mut self, board: &Board, limit: Limit) -> Option<Path<'_>> {
        let search = self.search();
        search.lanes.load(board);
        let starts = search.lanes.starts(board);
        let solution = search.solve(&starts, limit.most_tilts())?;
        Some(Path {
            solver: self,
            bookmark: Bookmark::new(starts, solution),
        })
    }

    /// The rest of a path of `board` that was [paused](Path::pause). The solver may have done
    /// other work since. If `board` is not the one that the path
    /// was found for, the tilts mean nothing.
    ///
    /// ```
    /// use marble_core::{Direction, Limit, Solver, board};
    ///
    /// let board = board!("5 5\n#####\n#R..#\n#B#.#\n##.O#\n#####");
    /// let mut solver = Solver::new();
    /// let mut path = solver.shortest_path(&board, Limit::None).unwrap();
    /// assert_eq!(path.next(), Some(Direction::Right));
    /// let bookmark = path.pause();
    ///
    /// assert_eq!(solver.min_tilts(&board!("3 5\n#####\n#ROB#\n#####"), Limit::None), Some(1));
    /// assert!(solver.resume(&board, bookmark).eq([Direction::Down]));
    /// ```
    pub fn resume(&mut self, board: &Board, bookmark: Bookmark) -> Path<'_> {
        self.search().lanes.load(board);
        Path {
            solver: self,
            bookmark,
        }
    }

    /// The working memory, at an address that the compiler can't know. Every use goes through this.
    ///
    /// With LTO, the address of a program's only `static` solver is a constant. The compiler then
    /// gives it no register, and loads it and each field's offset again and again in the inner
    /// loops. On a Cortex-M0 that makes a search up to 15% slower.
    fn search(&mut self) -> &mut Search {
        black_box(&mut self.0)
    }
}

impl Default for Solver {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Solver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Solver").finish_non_exhaustive()
    }
}

#[cfg(feature = "defmt")]
impl defmt::Format for Solver {
    fn format(&self, f: defmt::Formatter<'_>) {
        defmt::write!(f, "Solver {{ .. }}");
    }
}
