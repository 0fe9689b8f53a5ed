//! The breadth-first search for the fewest tilts.
//!
//! It expands one level of states at a time, and normally keeps each in a small ring queue. A level
//! that fills more than half of the queue could overflow it, so that level is *swept*: its
//! successors become marks in the spare half of the visited set, and a scan finds them again. That
//! is slower, but no board can be too large for it.
//!
//! A state is expanded once, or twice if it is a start. The bounds on instructions in
//! `tests/benches/chip/bound.rs` rest on that, and on the capacity of the queue.

mod part;

use heapless::Deque;

use super::lanes::{End, Lane, Lanes, State};
use super::visited::Visited;
use crate::grid::Axis;
pub use part::Part;

/// With room for this many states, a search never sweeps its first seven levels, nor more than 16.
const QUEUE_CAPACITY: usize = 256;

/// What a search knows about a shortest solution.
#[derive(Clone, Copy)]
pub(super) struct Solution {
    pub(super) tilts: u16,
    pub(super) first_axis: Axis,
}

impl Solution {
    /// The tilts of a shortest solution alternate between the axes, so the axis of the last one tells
    /// that of the first.
    fn new(tilts: u16, last_axis: Axis) -> Self {
        let first_axis = match (last_axis, tilts % 2) {
            (Axis::Horizontal, 1) | (Axis::Vertical, 0) => Axis::Horizontal,
            _ => Axis::Vertical,
        };
        Self { tilts, first_axis }
    }
}

/// All the memory that a search works in. Only the tests choose another `CAPACITY`, of 2 or more.
#[derive(Clone)]
pub(super) struct Search<const CAPACITY: usize = QUEUE_CAPACITY> {
    pub(super) lanes: Lanes,
    visited: Visited,
    queue: Deque<State, CAPACITY>,
}

impl<const CAPACITY: usize> Search<CAPACITY> {
    pub(super) const fn new() -> Self {
        Self {
            lanes: Lanes::new(),
            visited: Visited::new(),
            queue: Deque::new(),
        }
    }

    /// A shortest solution from either of `starts`, if it has no more than `limit` tilts.
    pub(super) fn solve(&mut self, starts: &[State], limit: u16) -> Option<Solution> {
        self.queue.clear();
        for &start in starts {
            if self.lanes.can_win(start) {
                return (limit > 0).then_some(Solution::new(1, start.red.axis()));
            }
            // A start is not added to the visited set: meeting it again costs less than adding it.
            self.queue.push_back(start).ok()?;
        }
        self.visited.clear();
        self.solve_from_queue(limit)
    }

    /// Whether `state` can be won in at most `limit` tilts.
    pub(super) fn wins_within(&mut self, state: State, limit: u16) -> bool {
        state.blue != Lane::FALLEN && self.solve(&[state], limit).is_some()
    }

    /// [`Self::solve`] for the starts in the queue, from which one tilt does not win.
    fn solve_from_queue(&mut self, limit: u16) -> Option<Solution> {
        let mut was_swept = false;
        // Each round finds the states that are `depth` tilts away, from which one more tilt may win.
        for depth in 1..limit {
            if was_swept {
                self.fill_queue_from_marks();
            }
            if self.queue.is_empty() {
                break;
            }
            let is_swept = self.queue.len() > CAPACITY / 2;
            let winning_axis = if is_swept {
                self.sweep_level(was_swept)
            } else {
                expand_level(&self.lanes, &mut self.visited, &mut self.queue)
            };
            if let Some(axis) = winning_axis {
                return Some(Solution::new(depth + 1, axis));
            }
            was_swept = is_swept;
        }
        None
    }

    /// Like [`expand_level`], but it marks the next level and queues none of it. If the current
    /// level `was_marked` too, the states that did not fit the queue are still marked.
    #[cold]
    #[inline(never)]
    fn sweep_level(&mut self, was_marked: bool) -> Option<Axis> {
        if !was_marked {
            self.visited.clear_marks();
        }
        // The scan takes only states that are both marked and visited. So it never takes one that this
        // loop has marked, which becomes visited only when its level is the current one.
        let mut scan = Visited::SCAN_START;
        while let Some(state) =
            (self.queue.pop_front()).or_else(|| self.visited.take_marked(&mut scan))
        {
            for end in End::BOTH {
                let next = self.lanes.tilt_not_inlined(state, end);
                if self.visited.mark_if_new(next) && self.lanes.can_win(next) {
                    return Some(next.red.axis());
                }
            }
        }
        None
    }

    /// Makes the marked level the current one, and moves as much of it into the queue as fits. If any
    /// is left, the queue is full, so that level is swept too.
    #[cold]
    #[inline(never)]
    fn fill_queue_from_marks(&mut self) {
        self.visited.insert_marked();
        let mut scan = Visited::SCAN_START;
        while !self.queue.is_full()
            && let Some(state) = self.visited.take_marked(&mut scan)
        {
            _ = self.queue.push_back(state);
        }
    }
}

/// Replaces the level in `queue` with the next one. If one tilt wins from a state of that, it stops
/// and returns the tilt's axis. The queue must be at most half full, so that no push can fail.
#[inline(never)] // As a function it has all the registers, which saves a slow board 3%.
fn expand_level<const CAPACITY: usize>(
    lanes: &Lanes,
    visited: &mut Visited,
    queue: &mut Deque<State, CAPACITY>,
) -> Option<Axis> {
    // The queue holds exactly one level here, so a state need not carry its depth.
    for _ in 0..queue.len() {
        let state = queue.pop_front()?;
        for end in End::BOTH {
            let next = lanes.tilt(state, end);
            if visited.insert(next) {
                if lanes.can_win(next) {
                    return Some(next.red.axis());
                }
                queue.push_back(next).ok()?;
            }
        }
    }
    None
}

#[cfg(test)]
mod tests {
    extern crate std;
    use std::vec::Vec;

    use super::*;
    use crate::solver::path::Bookmark;
    use crate::{Board, Outcome, Position, Tile};

    /// Boards with long solutions and wide levels.
    fn records() -> impl Iterator<Item = Board> {
        let texts = include_str!("records.txt").split("\n\n");
        texts.map(|text| text.parse().unwrap())
    }

    /// The record boards with the red marble on each floor cell in turn, and each of those again
    /// with the blue marble moved. They have long solutions, short ones and none.
    fn hard_boards() -> Vec<Board> {
        let moved = |board: Board, marble| {
            let cells = (0..100).map(|cell| Position::new(cell / 10, cell % 10));
            cells.filter_map(move |cell| board.with_tile(cell, marble).ok())
        };
        let starts = records().flat_map(|board| moved(board, Tile::Red));
        starts
            .flat_map(|board| moved(board, Tile::Blue).step_by(16))
            .collect()
    }

    /// The fewest tilts, after a check that a path of so many wins.
    fn solve<const N: usize>(search: &mut Search<N>, board: &Board, limit: u16) -> Option<u16> {
        search.lanes.load(board);
        let starts = search.lanes.starts(board);
        let solution = search.solve(&starts, limit)?;
        let (mut bookmark, mut outcome) =
            (Bookmark::new(starts, solution), Outcome::Rolled(*board));
        while let Some(tilt) = bookmark.next(search) {
            let Outcome::Rolled(rolled) = outcome else {
                panic!("the path goes on after {outcome:?} on {board}");
            };
            outcome = rolled.tilt(tilt);
        }
        assert!(matches!(outcome, Outcome::Won { .. }), "{board}");
        Some(solution.tilts)
    }

    /// The test suite holds the search to the reference solver, and this holds the sweep to it.
    #[test]
    fn a_small_queue_changes_no_count() {
        // The searches are used again and again, so each finds the marks that the last one left.
        let mut real = Search::<QUEUE_CAPACITY>::new();
        let mut small = (Search::<2>::new(), Search::<5>::new(), Search::<16>::new());
        for board in records().chain(hard_boards()) {
            for limit in [u16::MAX, 10] {
                let counts = [
                    solve(&mut small.0, &board, limit),
                    solve(&mut small.1, &board, limit),
                    solve(&mut small.2, &board, limit),
                ];
                assert_eq!(counts, [solve(&mut real, &board, limit); 3], "{board}");
            }
        }
    }
}
