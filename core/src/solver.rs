//! The shortest way to win.
//!
//! - `state`: what the search tells apart, which is the lane that each marble lies in.
//! - `lanes`: where a tilt leads from a state.
//! - `search`: the breadth-first search, over `visited` and a ring queue.
//! - `sweep`: its stand-in, should the queue fill.
//! - `path`: the tilts themselves, by searching again.

mod lanes;
mod limit;
mod path;
mod search;
mod state;
mod sweep;
mod visited;

use core::fmt;

use heapless::Deque;

use crate::{Board, Direction};
use lanes::Lanes;
pub use limit::Limit;
pub use path::Path;
use search::{QueueFull, search};
use state::{FALLEN, State};
use sweep::sweep;
use visited::Visited;

/// More than any known board needs. One that needs more is only slower.
const QUEUE_CAPACITY: usize = 200;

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
pub struct Solver {
    lanes: Lanes,
    visited: Visited,
    queue: Deque<State, QUEUE_CAPACITY>,
}

impl Solver {
    /// A solver, ready for any board.
    #[must_use]
    pub const fn new() -> Self {
        Self {
            lanes: Lanes::new(),
            visited: Visited::new(),
            queue: Deque::new(),
        }
    }

    /// The fewest tilts that win, or `None` if no solution is within `limit`.
    #[must_use]
    pub fn min_tilts(&mut self, board: &Board, limit: Limit) -> Option<u16> {
        let starts = self.lanes.load(board);
        self.tilts_from(starts, limit.most_tilts())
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
        let starts = self.lanes.load(board);
        let tilts = self.tilts_from(starts, limit.most_tilts())?;
        Some(Path::new(self, starts, tilts))
    }

    /// Not part of the API: [`Self::min_tilts`] with a queue so short that tests can fill it.
    /// It also tells whether the queue did fill.
    #[doc(hidden)]
    pub fn __min_tilts_with_queue<const CAPACITY: usize>(
        &mut self,
        board: &Board,
        limit: Limit,
    ) -> (Option<u16>, bool) {
        let starts = self.lanes.load(board);
        let (lanes, visited, limit) = (&self.lanes, &mut self.visited, limit.most_tilts());
        let queue = &mut Deque::<_, CAPACITY>::new();
        let is_full = search(lanes, visited, queue, starts, limit).is_err();
        (solve(lanes, visited, queue, starts, limit), is_full)
    }

    #[inline(never)]
    fn wins_within(&mut self, state: State, limit: u16) -> bool {
        state.blue() != FALLEN && self.tilts_from([state; 2], limit).is_some()
    }

    #[inline(never)]
    fn tilts_from(&mut self, starts: [State; 2], limit: u16) -> Option<u16> {
        solve(
            &self.lanes,
            &mut self.visited,
            &mut self.queue,
            starts,
            limit,
        )
    }
}

/// The fewest tilts that win from either of `starts`.
fn solve<const CAPACITY: usize>(
    lanes: &Lanes,
    visited: &mut Visited,
    queue: &mut Deque<State, CAPACITY>,
    starts: [State; 2],
    limit: u16,
) -> Option<u16> {
    search(lanes, visited, queue, starts, limit)
        .unwrap_or_else(|QueueFull| sweep(lanes, visited, starts, limit))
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
