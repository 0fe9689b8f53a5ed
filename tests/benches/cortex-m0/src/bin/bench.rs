//! Times the core on QEMU's micro:bit.
//!
//! The image reads boards from the UART, each ended by a NUL. For each board it writes, as
//! little-endian words, the size of a `Solver` and then three words for every job in [`JOBS`]: the
//! answer, the TIMER0 ticks from text to answer, and the bytes of stack used. The words of
//! [`time_parts`] come last.
//!
//! `tests/benches/chip/bench_image.rs` is the host's end, and must list them in the same order.

#![no_std]
#![no_main]

use core::hint::black_box;

use marble_chip::{receive_text, send, time_parts};
use marble_core::{Board, Limit, Solver};

type Job = fn(&mut Solver, &[u8], Limit) -> Option<u16>;

/// The jobs that are timed on each board. The first does nothing, so it measures the overhead of
/// the measurement.
const JOBS: [(Job, Limit); 8] = [
    (|_, _, _| None, Limit::None),
    (parse, Limit::None),
    (count, Limit::Tilts(10)),
    (count, Limit::None),
    (path, Limit::Tilts(10)),
    (path, Limit::None),
    (hint, Limit::None),
    (count, Limit::Tilts(1)),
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
        let mut buffer = [0; 256];
        let text = receive_text(&mut buffer);
        send(size_of::<Solver>() as u32);
        for (job, limit) in JOBS {
            let job = black_box(job);
            let (tilts, ticks, stack) = marble_chip::measure(0, || job(SOLVER, text, limit));
            for word in [tilts.map_or(u32::MAX, u32::from), ticks, stack] {
                send(word);
            }
        }
        time_parts(SOLVER, text);
    }
}
