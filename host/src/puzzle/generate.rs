//! Makes boards: random ones, ones with a given optimum, and the hardest that can be found.

mod anneal;
mod hardest;

use std::collections::{HashSet, VecDeque};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use fastrand::Rng;
use marble_core::{Board, Limit, Solver};
use rayon::prelude::*;

use super::edit::{self, Size};
use anneal::Annealer;
pub use hardest::hardest;

/// One attempt at a number of tilts takes at most this many steps.
const MAX_STEPS: u32 = 200_000;

/// The search gives up after this much work without a new board: some ten seconds of one core.
/// It counts work and not time, so that the same seed always gives the same boards.
const MAX_WORK_PER_BOARD: u64 = 6_000_000;

/// What an attempt costs besides its steps.
const ATTEMPT_COST: u64 = 30;

/// What kind of board is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    Any,
    /// Its shortest solution has exactly this many tilts.
    Tilts(u16),
    Unsolvable,
}

/// Boards for a goal, until no new one can be found. Unless the goal is `Any`, all are distinct.
///
/// Attempt number N depends only on the seed and N, and the results are taken in that order. So
/// threads change the speed and nothing else.
pub struct Boards {
    goal: Goal,
    size: Size,
    seed: u64,
    attempts: u64,
    results: VecDeque<(Option<Board>, u32)>,
    /// A hash of each board so far, which takes far less memory than the board. If two boards
    /// ever share a hash, the second is skipped, so no board can come twice.
    seen: HashSet<u64>,
}

impl Boards {
    pub fn new(goal: Goal, size: Size, seed: u64) -> Self {
        Self {
            goal,
            size,
            seed,
            attempts: 0,
            results: VecDeque::new(),
            seen: HashSet::new(),
        }
    }

    fn next_result(&mut self) -> Option<(Option<Board>, u32)> {
        if self.results.is_empty() {
            // Batches start small, in case one board is all that is wanted.
            let threads = rayon::current_num_threads() as u64;
            let most = if matches!(self.goal, Goal::Tilts(_)) {
                4 * threads
            } else {
                4096
            };
            let batch = self.attempts..self.attempts + self.attempts.min(most).max(threads);
            self.attempts = batch.end;
            let attempt = |number| attempt(self.goal, self.size, &mut nth_rng(self.seed, number));
            self.results = batch.into_par_iter().map(attempt).collect();
        }
        self.results.pop_front()
    }
}

impl Iterator for Boards {
    type Item = Board;

    fn next(&mut self) -> Option<Board> {
        let mut work = 0;
        while work < MAX_WORK_PER_BOARD {
            let (board, steps) = self.next_result()?;
            if let Some(board) = board
                && (self.goal == Goal::Any || self.seen.insert(hash(&board)))
            {
                return Some(board);
            }
            work += ATTEMPT_COST + u64::from(steps);
        }
        None
    }
}

/// The hasher has fixed keys, so that the seed alone decides which boards are given.
fn hash(board: &Board) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(board)
}

/// One try for a board, and the steps that it took.
pub fn attempt(goal: Goal, size: Size, rng: &mut Rng) -> (Option<Board>, u32) {
    let Goal::Tilts(wanted) = goal else {
        let is_solvable = |board: &Board| Solver::new().min_tilts(board, Limit::None).is_some();
        let board = Some(edit::random(size, rng));
        return (
            board.filter(|board| goal == Goal::Any || !is_solvable(board)),
            0,
        );
    };
    let mut annealer = Annealer::new(size, rng.fork());
    for step in 0..MAX_STEPS {
        if let Some((board, tilts)) = annealer.step(wanted, f64::from(step) / f64::from(MAX_STEPS))
            && tilts == wanted
        {
            return (Some(board), step);
        }
    }
    (None, MAX_STEPS)
}

/// The `number`th random stream of a seed. Neighbouring seeds share none.
pub fn nth_rng(seed: u64, number: u64) -> Rng {
    let mix = |value| Rng::with_seed(value).u64(..);
    Rng::with_seed(mix(mix(seed) ^ number))
}
