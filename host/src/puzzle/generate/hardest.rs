//! A timed search, on every core, for the board with the longest solution.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use marble_core::Board;

use super::anneal::Annealer;
use super::nth_rng;
use crate::puzzle::edit::Size;

/// Runs start afresh, because each settles into one family of boards. This is about as long as
/// one keeps improving.
const LONGEST_RUN: Duration = Duration::from_secs(30);

const STEPS_PER_CLOCK_CHECK: u32 = 2000;

/// The hardest board found in `time`, with its fewest tilts. `report` hears how it goes: the time
/// so far, and the record.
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
