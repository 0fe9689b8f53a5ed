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
use core::ptr::with_exposed_provenance_mut;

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

    // Enable the UART, and let the timer count 32 bits at the full 16 MHz.
    UART_ENABLE.write(4);
    TIMER_BITMODE.write(3);
    TIMER_PRESCALER.write(0);
    for task in [UART_START_RX, UART_START_TX, TIMER_START] {
        task.write(1);
    }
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
///
/// The free stack is filled with a pattern first. The lowest word that no longer holds the pattern
/// shows how deep the job went.
#[inline(never)]
fn measure(job: Job, solver: &mut Solver, text: &[u8], limit: Limit) -> [u32; 3] {
    const PAINT: u32 = 0xc5c5_c5c5;
    const PAINTED_BYTES: usize = 4096;

    let job = black_box(job);
    let top = cortex_m::register::msp::read() as usize;
    let painted = || (top - PAINTED_BYTES..top).step_by(4).map(Address);
    for word in painted() {
        word.write(PAINT);
    }
    let start = ticks();
    let tilts = job(solver, text, limit);
    let elapsed = ticks().wrapping_sub(start);
    let deepest = painted().find(|word| word.read() != PAINT);
    let stack = deepest.map_or(0, |word| top - word.0);
    [tilts.map_or(u32::MAX, u32::from), elapsed, stack as u32]
}

fn ticks() -> u32 {
    TIMER_CAPTURE.write(1);
    TIMER_CAPTURED.read()
}

fn receive() -> u8 {
    await_event(UART_RX_READY);
    UART_RXD.read() as u8
}

fn send(word: u32) {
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
