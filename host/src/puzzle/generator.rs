//! Makes boards: random ones, ones with a given optimum, and the hardest that can be found.

mod anneal;

use std::collections::{HashSet, VecDeque};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use fastrand::Rng;
use marble_core::{Board, Limit, Solver};
use rayon::prelude::*;

use super::variation::{self, Size};
use anneal::Annealer;

/// An attempt at a board with a given number of tilts ends after this many annealing steps.
const MAX_STEPS: u32 = 200_000;

/// The search gives up after this many steps without a new board, which is some ten seconds of one
/// core. It counts steps and not time, so that the same seed always gives the same boards.
const MAX_WORK_PER_BOARD: u64 = 6_000_000;

/// What it costs to start an attempt, counted in steps.
const ATTEMPT_COST: u64 = 30;

/// The search for the hardest board starts afresh after this long. An annealing run settles into
/// one family of boards, and has stopped improving by about then.
const LONGEST_RUN: Duration = Duration::from_secs(30);

const STEPS_PER_CLOCK_CHECK: u32 = 2000;

/// What kind of board is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// Any valid board.
    Any,
    /// A board whose shortest solution has exactly this many tilts.
    Tilts(u16),
    /// A board that no number of tilts can win.
    Unsolvable,
}

/// Yields boards for a goal, until no new one can be found. Unless the goal is `Any`,
/// all are distinct.
///
/// Attempt number N depends only on the seed and N, and the results are taken in that order. So
/// threads change the speed and nothing else.
pub struct Boards {
    goal: Goal,
    size: Size,
    seed: u64,
    /// How many attempts have been made, which is also the number of the next.
    attempts: u64,
    /// The results of the latest parallel batch of attempts that have not been taken yet.
    results: VecDeque<(Option<Board>, u32)>,
    /// A hash of each board so far, which takes far less memory than the board. If two boards
    /// ever share a hash, the second is skipped, so no board can come twice.
    seen: HashSet<u64>,
}

impl Boards {
    /// Starts a search. No work is done until the first board is asked for.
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

/// Makes one attempt at a board for `goal`. Returns the board, if any, and the steps that it took.
pub fn attempt(goal: Goal, size: Size, rng: &mut Rng) -> (Option<Board>, u32) {
    let Goal::Tilts(wanted) = goal else {
        let is_solvable = |board: &Board| Solver::new().min_tilts(board, Limit::None).is_some();
        let board = Some(variation::random(size, rng));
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

/// Searches on every core, for `time`, for the board with the longest solution, and returns it with
/// its fewest tilts. `report` is called now and then with the time so far and the best count.
pub fn hardest(
    size: Size,
    seed: u64,
    time: Duration,
    report: impl Fn(Duration, u16) + Sync,
) -> Option<(Board, u16)> {
    let start = Instant::now();
    let runs = time.div_duration_f64(LONGEST_RUN).ceil().max(1.0);
    let record = Mutex::new(None::<(Board, u16)>);

    rayon::broadcast(|thread| {
        let mut rng = nth_rng(seed, thread.index() as u64);
        let (mut annealer, mut run) = (Annealer::new(size, rng.fork()), 0.0);
        loop {
            let progress = start.elapsed().div_duration_f64(time).min(1.0) * runs;
            if progress.floor() > run {
                (annealer, run) = (Annealer::new(size, rng.fork()), progress.floor());
            }
            let tried = (0..STEPS_PER_CLOCK_CHECK)
                .filter_map(|_| annealer.step(u16::MAX, progress.fract()));
            let best = tried.max_by_key(|&(_, tilts)| tilts);

            let mut record = record.lock().unwrap_or_else(PoisonError::into_inner);
            *record = best
                .into_iter()
                .chain(*record)
                .max_by_key(|&(_, tilts)| tilts);
            report(start.elapsed(), record.map_or(0, |(_, tilts)| tilts));
            if start.elapsed() >= time {
                return;
            }
        }
    });
    record.into_inner().unwrap_or_else(PoisonError::into_inner)
}

/// The `number`th random generator of a seed. Both are mixed, so that generator 1 of seed 0 is not
/// generator 0 of seed 1.
pub fn nth_rng(seed: u64, number: u64) -> Rng {
    let mix = |value| Rng::with_seed(value).u64(..);
    Rng::with_seed(mix(mix(seed) ^ number))
}
