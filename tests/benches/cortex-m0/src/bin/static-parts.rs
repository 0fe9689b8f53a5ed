//! Times the parts of the search on a solver whose address is a constant, as it is in
//! `one-caller.rs`. They have their own image, because each would be one more caller there.
//!
//! The image reads boards from the UART, each ended by a NUL, and answers each as [`time_parts`] does.
//!
//! `tests/benches/chip/static_images.rs` is the host's end.

#![no_std]
#![no_main]

use marble_chip::{receive_text, time_parts};
use marble_core::Solver;

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut SOLVER: Solver = Solver::new();

    marble_chip::start();
    loop {
        let mut buffer = [0; 256];
        time_parts(SOLVER, receive_text(&mut buffer));
    }
}
