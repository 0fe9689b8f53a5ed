//! An image that holds only the parser and the search, so that its size is their size. It is linked
//! and measured, but never run.

#![no_std]
#![no_main]

use core::hint::black_box;

use marble_core::{Board, Limit, Solver};

/// The benchmark checks that this lands in `.bss`.
static mut SOLVER: Solver = Solver::new();

#[unsafe(no_mangle)]
extern "C" fn _start() {
    // SAFETY: nothing else refers to the static.
    let solver = unsafe { &mut *black_box(&raw mut SOLVER) };
    if let Ok(board) = &Board::parse(black_box(&[])) {
        black_box(solver.min_tilts(board, black_box(Limit::None)));
        if let Some(path) = solver.shortest_path(board, black_box(Limit::None)) {
            for tilt in path {
                black_box(tilt);
            }
        }
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {}
}
