//! What the images that run on QEMU's micro:bit share: its UART, and a measure of time and stack.

#![no_std]

use core::ops::Range;
use core::ptr::with_exposed_provenance_mut;

use marble_core::__private::Part;
use marble_core::{Board, Solver};

/// The parts of the search that are timed on each board, each with every one of [`AXES`].
const PARTS: [Part; 4] = [Part::Expand, Part::Sweep, Part::Unmark, Part::Overflow];

/// The horizontal start, the vertical one, and both.
const AXES: [Range<usize>; 3] = [0..1, 1..2, 0..2];

/// Enables the UART, and lets the timer count 32 bits at the full 16 MHz.
pub fn start() {
    UART_ENABLE.write(4);
    TIMER_BITMODE.write(3);
    TIMER_PRESCALER.write(0);
    for task in [UART_START_RX, UART_START_TX, TIMER_START] {
        task.write(1);
    }
}

/// Runs `job`, and returns its result, its TIMER0 ticks and its bytes of stack. The job should make
/// one call that can't be inlined, or its own frame would go uncounted.
///
/// The free stack is filled with a pattern first. The lowest word that no longer holds the pattern
/// shows how deep the job went. The first `spared` bytes get no pattern, so no job is seen to use less.
#[inline(always)]
pub fn measure<T>(spared: usize, job: impl FnOnce() -> T) -> (T, u32, u32) {
    const PAINT: u32 = 0xc5c5_c5c5;
    const PAINTED_BYTES: usize = 4096;

    let top: usize;
    // SAFETY: this only reads the stack pointer. A function that did so would add its own frame.
    unsafe { core::arch::asm!("mov {}, sp", out(reg) top) };
    let (bottom, mut address) = (top - PAINTED_BYTES, top - spared);
    while address > bottom {
        address -= 4;
        Address(address).write(PAINT);
    }
    let start = ticks();
    let result = job();
    let elapsed = ticks().wrapping_sub(start);
    while address < top - spared && Address(address).read() == PAINT {
        address += 4;
    }
    (result, elapsed, (top - address) as u32)
}

#[inline(always)]
fn ticks() -> u32 {
    TIMER_CAPTURE.write(1);
    TIMER_CAPTURED.read()
}

/// Runs each of the search's parts on the board in `text`, and sends the ticks and the stack of each run.
pub fn time_parts(solver: &mut Solver, text: &[u8]) {
    let board = Board::parse(text).expect("a valid board");
    for part in PARTS {
        for axes in AXES {
            part.prepare(solver, &board, axes);
            let ((), ticks, stack) = measure(0, || part.run(solver));
            send(ticks);
            send(stack);
        }
    }
}

/// Waits for a text from the UART, which a NUL ends.
pub fn receive_text(buffer: &mut [u8]) -> &[u8] {
    let mut len = 0;
    while let byte @ 1.. = receive() {
        buffer[len] = byte;
        len += 1;
    }
    &buffer[..len]
}

/// Waits for a byte from the UART.
pub fn receive() -> u8 {
    await_event(UART_RX_READY);
    UART_RXD.read() as u8
}

/// Sends a word over the UART, lowest byte first.
pub fn send(word: u32) {
    for byte in word.to_le_bytes() {
        UART_TXD.write(byte.into());
        await_event(UART_TX_READY);
    }
}

fn await_event(event: Address) {
    while event.read() == 0 {}
    event.write(0);
}

/// The address of a register, or of free stack.
#[derive(Clone, Copy)]
struct Address(usize);

const UART_START_RX: Address = Address(0x4000_2000);
const UART_START_TX: Address = Address(0x4000_2008);
const UART_RX_READY: Address = Address(0x4000_2108);
const UART_TX_READY: Address = Address(0x4000_211c);
const UART_ENABLE: Address = Address(0x4000_2500);
const UART_RXD: Address = Address(0x4000_2518);
const UART_TXD: Address = Address(0x4000_251c);
const TIMER_START: Address = Address(0x4000_8000);
const TIMER_CAPTURE: Address = Address(0x4000_8040);
const TIMER_BITMODE: Address = Address(0x4000_8508);
const TIMER_PRESCALER: Address = Address(0x4000_8510);
const TIMER_CAPTURED: Address = Address(0x4000_8540);

impl Address {
    #[inline(always)]
    fn read(self) -> u32 {
        // SAFETY: every `Address` is a register or a word below the stack pointer, so it is mapped
        // and aligned, and no Rust value lives there.
        unsafe { with_exposed_provenance_mut::<u32>(self.0).read_volatile() }
    }

    #[inline(always)]
    fn write(self, value: u32) {
        // SAFETY: the address is mapped and aligned, and no Rust value lives there. No interrupt is
        // enabled, so nothing else uses the free stack.
        unsafe { with_exposed_provenance_mut::<u32>(self.0).write_volatile(value) }
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    cortex_m::asm::udf()
}
