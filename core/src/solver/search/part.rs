//! Runs one part of the search alone, so that a benchmark can time it. No firmware links this.

use core::ops::Range;

use crate::{Board, Solver};

/// What is done to a level that holds only start states.
#[derive(Clone, Copy, Debug)]
pub enum Part {
    /// It is expanded in the queue.
    Expand,
    /// It is swept.
    Sweep,
    /// It is moved from the marks into the queue.
    Unmark,
    /// It is repeated until it fills the queue, so the search itself sweeps it and unmarks the next.
    Overflow,
}

impl Part {
    /// Makes a level of those starts of `board` that are in `axes`: 0 is the horizontal start, and 1
    /// the vertical one.
    pub fn prepare(self, solver: &mut Solver, board: &Board, axes: Range<usize>) {
        let search = solver.search();
        search.lanes.load(board);
        search.queue.clear();
        search.visited.clear();
        search.visited.clear_marks();
        for &start in search.lanes.starts(board).get(axes).unwrap_or_default() {
            match self {
                Self::Expand | Self::Sweep => _ = search.queue.push_back(start),
                Self::Unmark => _ = search.visited.mark_if_new(start),
                Self::Overflow => while search.queue.push_back(start).is_ok() {},
            }
        }
    }

    /// Does this to the level that [`Self::prepare`] has made.
    #[inline(never)]
    pub fn run(self, solver: &mut Solver) {
        let search = solver.search();
        match self {
            Self::Expand => _ = search.solve_from_queue(2),
            Self::Sweep => _ = search.sweep_level(false),
            Self::Unmark => search.fill_queue_from_marks(),
            Self::Overflow => _ = search.solve_from_queue(3),
        }
    }
}
