//! Times the core on QEMU's micro:bit.
//!
//! The image reads boards from the UART, each ended by a NUL. For each board it writes, as
//! little-endian words, the size of a `Solver` and then three words for every job in [`JOBS`]: the
//! answer, the TIMER0 ticks from text to answer, and the bytes of stack used.
//!
//! `tests/benches/chip/bench_image.rs` is the host's end. Its `Job` enum must list the jobs in the
//! same order.

#![no_std]
#![no_main]

use core::hint::black_box;

use marble_chip::{receive, send};
use marble_core::{Board, Limit, Solver};

type Job = fn(&mut Solver, &[u8], Limit) -> Option<u16>;

/// The jobs that are timed on each board. The first does nothing, so it measures the overhead of
/// the measurement.
const JOBS: [(Job, Limit); 14] = [
    (|_, _, _| None, Limit::None),
    (parse, Limit::None),
    (count, Limit::Tilts(10)),
    (count, Limit::None),
    (path, Limit::Tilts(10)),
    (path, Limit::None),
    (hint, Limit::None),
    (sweep::<false, true>, Limit::Tilts(10)),
    (sweep::<false, true>, Limit::None),
    // The remaining jobs differ by single steps of the search, so the differences between their
    // times give the cost of a step.
    (count, Limit::Tilts(1)),
    (count, Limit::Tilts(2)),
    (sweep::<false, true>, Limit::Tilts(2)),
    (sweep::<false, false>, Limit::Tilts(2)),
    (sweep::<true, true>, Limit::Tilts(2)),
];

fn parse(_: &mut Solver, text: &[u8], _: Limit) -> Option<u16> {
    black_box(&Board::parse(text));
    None
}

fn count(solver: &mut Solver, text: &[u8], limit: Limit) -> Option<u16> {
    solver.min_tilts(Board::parse(text).as_ref().ok()?, limit)
}

fn path(solver: &mut Solver, text: &[u8], limit: Limit) -> Option<u16> {
    let path = solver.shortest_path(Board::parse(text).as_ref().ok()?, limit)?;
    Some(path.map(black_box).fold(0, |tilts, _| tilts + 1))
}

/// Runs the sweep, which is the search that takes over when the queue is full. `A` and `B` choose
/// the two start states: `false` is the horizontal one, and `true` the vertical one.
fn sweep<const A: bool, const B: bool>(
    solver: &mut Solver,
    text: &[u8],
    limit: Limit,
) -> Option<u16> {
    solver.__sweep(Board::parse(text).as_ref().ok()?, limit, [A, B])
}

/// Returns 1 if there is a hint.
fn hint(solver: &mut Solver, text: &[u8], limit: Limit) -> Option<u16> {
    let tilt = solver.best_tilt(Board::parse(text).as_ref().ok()?, limit);
    tilt.map(black_box).and(Some(1))
}

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut SOLVER: Solver = Solver::new();

    marble_chip::start();
    loop {
        let mut text = [0; 256];
        let mut len = 0;
        while let byte @ 1.. = receive() {
            text[len] = byte;
            len += 1;
        }
        send(size_of::<Solver>() as u32);
        for (job, limit) in JOBS {
            for word in measure(job, SOLVER, &text[..len], limit) {
                send(word);
            }
        }
    }
}

/// Runs `job`, and returns its answer (`u32::MAX` for none), its ticks and its bytes of stack.
#[inline(never)]
fn measure(job: Job, solver: &mut Solver, text: &[u8], limit: Limit) -> [u32; 3] {
    let job = black_box(job);
    let (tilts, ticks, stack) = marble_chip::measure(|| job(solver, text, limit));
    [tilts.map_or(u32::MAX, u32::from), ticks, stack]
}
