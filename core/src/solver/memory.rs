//! All that a search works in.

use heapless::Deque;

use super::lane::Lane;
use super::lanes::Lanes;
use super::search::{QueueFull, search};
use super::state::State;
use super::sweep::sweep;
use super::visited::Visited;

/// More than any known board needs. One that needs more is only slower.
const QUEUE_CAPACITY: usize = 200;

/// Only the tests choose another `CAPACITY`.
#[derive(Clone)]
pub(super) struct Memory<const CAPACITY: usize = QUEUE_CAPACITY> {
    pub(super) lanes: Lanes,
    visited: Visited,
    queue: Deque<State, CAPACITY>,
}

impl<const CAPACITY: usize> Memory<CAPACITY> {
    pub(super) const fn new() -> Self {
        Self {
            lanes: Lanes::new(),
            visited: Visited::new(),
            queue: Deque::new(),
        }
    }

    /// The fewest tilts that win from either of `starts`.
    pub(super) fn tilts_from(&mut self, starts: [State; 2], limit: u16) -> Option<u16> {
        if starts.iter().any(|&start| self.lanes.can_win(start)) {
            return (limit > 0).then_some(1);
        }
        search(
            &self.lanes,
            &mut self.visited,
            &mut self.queue,
            starts,
            limit,
        )
        .unwrap_or_else(|QueueFull| self.sweep(starts, limit))
    }

    /// What the search does after its queue has filled, for the benchmark.
    pub(super) fn sweep(&mut self, starts: [State; 2], limit: u16) -> Option<u16> {
        sweep(&self.lanes, &mut self.visited, starts, limit)
    }

    pub(super) fn wins_within(&mut self, state: State, limit: u16) -> bool {
        state.blue != Lane::FALLEN && self.tilts_from([state; 2], limit).is_some()
    }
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
        let mut memory = Memory::<CAPACITY>::new();
        memory.lanes.load(board);
        let starts = memory.lanes.starts(board);
        let (visited, queue) = (&mut memory.visited, &mut memory.queue);
        let was_full = search(&memory.lanes, visited, queue, starts, limit).is_err();
        let path = memory.tilts_from(starts, limit).map(|tilts| {
            let mut bookmark = Bookmark::new(&mut memory, board, tilts);
            core::iter::from_fn(|| bookmark.next(&mut memory)).collect()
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
