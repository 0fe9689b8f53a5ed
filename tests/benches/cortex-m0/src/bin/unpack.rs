//! Times `PackedBoard::unpack` on QEMU's micro:bit.
//!
//! The image reads boards from the UART, each ended by a NUL. For each board it writes two words:
//! the TIMER0 ticks of a measurement of nothing, and those of unpacking the board.
//!
//! `tests/benches/chip/packing.rs` is the host's end.

#![no_std]
#![no_main]

use core::hint::black_box;

use marble_chip::{measure, receive_text, send};
use marble_core::{Board, PackedBoard};

const JOBS: [fn(&PackedBoard); 2] = [|_| {}, |packed| _ = black_box(&packed.unpack())];

#[cortex_m_rt::entry]
fn main() -> ! {
    marble_chip::start();
    loop {
        let mut buffer = [0; 256];
        let board = Board::parse(receive_text(&mut buffer)).expect("a valid board");
        let packed = board.pack();
        assert!(packed.unpack() == board);
        for job in JOBS.map(black_box) {
            let ((), ticks, _) = measure(0, || job(&packed));
            send(ticks);
        }
    }
}
