//! An image that holds only `PackedBoard::unpack` and the runtime routines that it calls, so that its
//! size is the most that unpacking adds to a program. It is linked and measured, but never run.

#![no_std]
#![no_main]

use core::hint::black_box;

use marble_core::{PackedBoard, board};

static LEVEL: PackedBoard = board!("3 5\n#####\n#ROB#\n#####").pack();

#[unsafe(no_mangle)]
extern "C" fn _start() {
    black_box(&black_box(&LEVEL).unpack());
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {}
}
