//! The breadth-first search for the fewest tilts.
//!
//! It normally keeps each level of states in a small ring queue. If that fills, the search starts
//! again as a *sweep*, which keeps each level as marks in the spare half of the visited set and
//! finds its states by scanning for them. The sweep is two or three times slower, but no board can
//! be too large for it.
//!
//! Both must return the same count for every board, and both expand a state at most once. The
//! bound on instructions in `docs/figures.md` rests on that.

use heapless::Deque;

use super::lanes::{End, Lane, Lanes, State};
use super::visited::Visited;
use crate::grid::Axis;

/// This is more than any known board needs. A board that needs more is only slower.
const QUEUE_CAPACITY: usize = 200;

/// The queue has filled, which says nothing about the board's answer.
struct QueueFull;

/// What a search knows about a shortest solution.
#[derive(Clone, Copy)]
pub(super) struct Solution {
    pub(super) tilts: u16,
    /// The axis of the first tilt. It is horizontal if that is as good.
    pub(super) first_axis: Axis,
}

impl Solution {
    /// The solution that reaches `last` in `depth` tilts, and wins with one more. Its tilts alternate
    /// between the axes, so the axis of the last one tells that of the first.
    fn ending_at(last: State, depth: u16) -> Self {
        let first_axis = match (last.red.axis() as u16 ^ depth) % 2 {
            0 => Axis::Horizontal,
            _ => Axis::Vertical,
        };
        Self {
            tilts: depth + 1,
            first_axis,
        }
    }
}

/// All the memory that a search works in. Only the tests choose another `CAPACITY`.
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

    /// A shortest solution from either of `starts`, if it has no more than `limit` tilts. If they
    /// differ, the horizontal start comes first.
    pub(super) fn solve(&mut self, starts: [State; 2], limit: u16) -> Option<Solution> {
        if let Some(&start) = starts.iter().find(|&&start| self.lanes.can_win(start)) {
            return (limit > 0).then_some(Solution::ending_at(start, 0));
        }
        let (visited, queue) = (&mut self.visited, &mut self.queue);
        search_with_queue(&self.lanes, visited, queue, starts, limit)
            .unwrap_or_else(|QueueFull| self.sweep(starts, limit))
    }

    /// Whether `state` can be won in at most `limit` tilts.
    pub(super) fn wins_within(&mut self, state: State, limit: u16) -> bool {
        state.blue != Lane::FALLEN && self.solve([state; 2], limit).is_some()
    }

    /// [`Self::solve`] without the queue, for `starts` from which one tilt does not win.
    #[cold]
    #[inline(never)]
    pub(super) fn sweep(&mut self, starts: [State; 2], limit: u16) -> Option<Solution> {
        let Self { lanes, visited, .. } = self;
        visited.clear_with_marks();
        for start in starts {
            visited.mark_if_new(start);
        }
        for depth in 1..limit {
            if !visited.insert_marked() {
                break;
            }
            // The queue meets the solutions that start horizontally first, and a scan may not.
            let mut second_best = None;
            let mut scan = Visited::SCAN_START;
            while let Some(state) = visited.take_marked(&mut scan) {
                for end in End::BOTH {
                    let next = lanes.tilt_out_of_line(state, end);
                    if visited.mark_if_new(next) && lanes.can_win(next) {
                        let solution = Solution::ending_at(next, depth);
                        if solution.first_axis == Axis::Horizontal {
                            return Some(solution);
                        }
                        second_best = Some(solution);
                    }
                }
            }
            if second_best.is_some() {
                return second_best;
            }
        }
        None
    }
}

/// [`Search::solve`] for `starts` from which one tilt does not win.
#[inline(never)] // As a function it has all the registers, which saves a slow board 3%.
fn search_with_queue<const CAPACITY: usize>(
    lanes: &Lanes,
    visited: &mut Visited,
    queue: &mut Deque<State, CAPACITY>,
    starts: [State; 2],
    limit: u16,
) -> Result<Option<Solution>, QueueFull> {
    visited.clear();
    queue.clear();
    // The starts are not added to the visited set: meeting one again costs less than adding it.
    for start in starts {
        queue.push_back(start).or(Err(QueueFull))?;
    }
    // Each round finds the states that are `depth` tilts away, from which one more tilt may win.
    for depth in 1..limit {
        // The queue holds exactly one level here, so a state need not carry its depth.
        for _ in 0..queue.len() {
            let Some(state) = queue.pop_front() else {
                break;
            };
            for end in End::BOTH {
                let next = lanes.tilt(state, end);
                if visited.insert(next) {
                    if lanes.can_win(next) {
                        return Ok(Some(Solution::ending_at(next, depth)));
                    }
                    queue.push_back(next).or(Err(QueueFull))?;
                }
            }
        }
        if queue.is_empty() {
            break;
        }
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    extern crate std;
    use std::vec::Vec;

    use super::*;
    use crate::solver::path::Bookmark;
    use crate::{Board, Direction, Position, Tile};

    /// The longest solution, the slowest search and the longest queue that are known.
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

    /// A shortest path, and whether the queue filled on the way to its length.
    fn solve<const CAPACITY: usize>(board: &Board, limit: u16) -> (Option<Vec<Direction>>, bool) {
        let mut search = Search::<CAPACITY>::new();
        search.lanes.load(board);
        let starts = search.lanes.starts(board);
        let (visited, queue) = (&mut search.visited, &mut search.queue);
        let was_full = search_with_queue(&search.lanes, visited, queue, starts, limit).is_err();
        let path = search.solve(starts, limit).map(|solution| {
            let mut bookmark = Bookmark::new(starts, solution);
            core::iter::from_fn(|| bookmark.next(&mut search)).collect()
        });
        (path, was_full)
    }

    /// The test suite holds the search to the reference solver, and this holds the sweep to it.
    #[test]
    fn a_full_queue_changes_no_count_and_no_path() {
        let mut overflows = 0;
        for board in records().chain(hard_boards()) {
            for limit in [u16::MAX, 10] {
                let (expected, _) = solve::<QUEUE_CAPACITY>(&board, limit);
                // One slot can't hold the start, and four fill in the middle of a search.
                assert_eq!(
                    solve::<1>(&board, limit),
                    (expected.clone(), true),
                    "{board}"
                );
                let (path, was_full) = solve::<4>(&board, limit);
                assert_eq!(path, expected, "{board}");
                overflows += usize::from(was_full);
            }
        }
        assert!(
            overflows > 500,
            "only {overflows} searches filled the queue"
        );
    }

    #[test]
    fn no_known_board_fills_the_real_queue() {
        for board in records().chain(hard_boards()) {
            assert!(!solve::<QUEUE_CAPACITY>(&board, u16::MAX).1, "{board}");
        }
    }
}
