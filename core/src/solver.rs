//! The shortest way to win.
//!
//! - `lane`, `state`: what the search tells apart, which is the lane that each marble lies in.
//! - `lanes`: where a tilt leads from a state.
//! - `search`: the breadth-first search, over `visited` and a ring queue.
//! - `sweep`: its stand-in, should the queue fill.
//! - `memory`: what they work in.
//! - `path`: the tilts themselves, by searching again.

mod lane;
mod lanes;
mod limit;
mod memory;
mod path;
mod search;
mod state;
mod sweep;
mod visited;

use core::fmt;

use crate::{Board, Direction};
pub use limit::Limit;
use memory::Memory;
pub use path::{Bookmark, Path};

/// Working memory for finding shortest solutions; nothing carries over from board to board.
///
/// With the stack that a call borrows, it takes under 2.5 KiB. [`Solver::new`] is `const`
/// and all zeros, so in a `static` it costs no flash.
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
pub struct Solver(Memory);

impl Solver {
    /// A solver, ready for any board.
    #[must_use]
    pub const fn new() -> Self {
        Self(Memory::new())
    }

    /// The fewest tilts that win, or `None` if no solution is within `limit`.
    #[must_use]
    pub fn min_tilts(&mut self, board: &Board, limit: Limit) -> Option<u16> {
        self.0.lanes.load(board);
        self.0
            .tilts_from(self.0.lanes.starts(board), limit.most_tilts())
    }

    /// Not part of the API: lets the benchmark force the search that takes over from a full queue.
    /// Each of `axes` picks a start state: `false` the horizontal one, and `true` the vertical.
    #[doc(hidden)]
    #[must_use]
    pub fn __sweep(&mut self, board: &Board, limit: Limit, axes: [bool; 2]) -> Option<u16> {
        self.0.lanes.load(board);
        let starts = self.0.lanes.starts(board);
        let starts = axes.map(|is_vertical| starts[usize::from(is_vertical)]);
        self.0.sweep(starts, limit.most_tilts())
    }

    /// The first tilt of a shortest solution: a hint.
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
        let tilts = self.min_tilts(board, limit)?;
        Some(Path::new(self, board, tilts))
    }

    /// The rest of a path of `board` that was [paused](Path::pause). The solver may have done
    /// other work since. With another board, the tilts mean nothing.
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
        self.0.lanes.load(board);
        Path {
            solver: self,
            bookmark,
        }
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
