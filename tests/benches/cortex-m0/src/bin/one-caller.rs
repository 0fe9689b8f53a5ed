//! Times the smallest program that a user would write: one `static` solver, and one call of it.
//!
//! With LTO the solver's address is a constant here, so the compiler may build another search than
//! it does for `bench.rs`. Keep it so: add no second call, and no `black_box` on the solver.
//!
//! The image reads boards from the UART, each ended by a NUL. For each board it writes, as
//! little-endian words, three words for every limit in [`LIMITS`]: the answer, the TIMER0 ticks from
//! text to answer, and the bytes of stack used.
//!
//! `tests/benches/chip/static_images.rs` is the host's end.

#![no_std]
#![no_main]

use core::hint::black_box;

use marble_chip::{measure, receive_text, send};
use marble_core::{Board, Limit, Solver};

/// A limit of 1 expands no level, so it times the set-up alone.
const LIMITS: [Limit; 2] = [Limit::Tilts(1), Limit::Tilts(10)];

#[inline(never)]
fn count(solver: &mut Solver, text: &[u8], limit: Limit) -> Option<u16> {
    solver.min_tilts(Board::parse(text).as_ref().ok()?, limit)
}

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut SOLVER: Solver = Solver::new();

    marble_chip::start();
    loop {
        let mut buffer = [0; 256];
        let text = receive_text(&mut buffer);
        // The compiler can't see how many limits there are, so it can't make a call for each.
        for &limit in black_box(LIMITS.as_slice()) {
            let (tilts, ticks, stack) = measure(0, || count(SOLVER, text, limit));
            for word in [tilts.map_or(u32::MAX, u32::from), ticks, stack] {
                send(word);
            }
        }
    }
}
