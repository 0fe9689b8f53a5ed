//! What every board's binary shares: the receive interrupt, the main loop and crash handling.

mod crash;

use core::cell::UnsafeCell;
use core::mem::MaybeUninit;
use core::sync::atomic::Ordering::{Relaxed, SeqCst};
use core::sync::atomic::{AtomicBool, compiler_fence};

use cortex_m::interrupt::{self, InterruptNumber};
use cortex_m::peripheral::NVIC;
use defmt_rtt as _;
use embedded_hal::digital::OutputPin;
use embedded_hal_nb::serial;
use marble_core::Solver;
use marble_firmware::{Feeder, Inbox, Reader, Server};

use crate::CHIP;

/// Each binary is named after its dev board.
pub const DEV_BOARD: &str = env!("CARGO_BIN_NAME");

/// The dev board's name in the ELF file, so that `marble flash` can refuse the image for another.
#[used]
#[unsafe(link_section = ".marble.board")]
static DEV_BOARD_TAG: [u8; DEV_BOARD.len()] = *DEV_BOARD.as_bytes().first_chunk().unwrap();

/// The chip's name in the ELF file, where `probe-rs run` reads it. So one runner serves every board.
#[used]
#[unsafe(link_section = ".probe-rs.chip")]
static CHIP_TAG: [u8; CHIP.len()] = *CHIP.as_bytes().first_chunk().unwrap();

/// Passes the receiving half of a UART from `main` to its interrupt handler.
///
/// A mutex would double the handler's cost, so there is none. Instead the cell has one user at a
/// time. [`Self::start`] writes it once, before it unmasks the interrupt, and from then on only
/// the handler touches it.
pub struct Receiver<Rx>(UnsafeCell<MaybeUninit<(Rx, Feeder<'static>)>>);

// SAFETY: the cell has one user at a time, as described above, and only one core runs.
unsafe impl<Rx: Send> Sync for Receiver<Rx> {}

impl<Rx: serial::Read> Receiver<Rx> {
    pub const fn new() -> Self {
        Self(UnsafeCell::new(MaybeUninit::uninit()))
    }

    /// The whole of the UART's interrupt handler: it moves the received bytes into the inbox.
    ///
    /// # Safety
    /// Only the handler of the interrupt that is given to [`Self::start`] may call this, and
    /// nothing but `start` may unmask that interrupt.
    pub unsafe fn on_interrupt(&self) {
        // SAFETY: `start` filled the cell before it unmasked the interrupt. A handler never
        // interrupts itself, so this is the only reference into the cell.
        let (rx, feeder) = unsafe { (*self.0.get()).assume_init_mut() };
        feeder.drain(rx);
    }

    /// Starts to receive. `rx` must be set up to raise `irq`, whose handler calls
    /// [`Self::on_interrupt`].
    ///
    /// # Panics
    /// If it has been called before, because there is only one inbox and one solver.
    pub fn start(&self, irq: impl InterruptNumber, rx: Rx) -> Started {
        // These are statics so that they are never built on the stack, which is too small.
        static mut INBOX: Inbox = Inbox::new();
        static mut SOLVER: Solver = Solver::new();
        static IS_STARTED: AtomicBool = AtomicBool::new(false);

        // A Cortex-M0 has no atomic swap, so the flag is tested and set in a critical section.
        interrupt::free(|_| {
            defmt::assert!(!IS_STARTED.load(Relaxed));
            IS_STARTED.store(true, Relaxed);
        });
        let (inbox, solver) = (&raw mut INBOX, &raw mut SOLVER);
        // SAFETY: only the first call gets past the assertion, so these are the only references
        // that are ever made to the two statics.
        let (inbox, solver) = unsafe { (&mut *inbox, &mut *solver) };

        let (feeder, reader) = inbox.split();
        // SAFETY: the interrupt is still masked, so its handler holds no reference into the cell.
        unsafe { (*self.0.get()).write((rx, feeder)) };
        defmt::info!(
            "marble {=str} on {=str}",
            env!("CARGO_PKG_VERSION"),
            DEV_BOARD
        );
        let has_crashed = crash::log_note();
        // Unmasking is only a volatile write, past which the compiler may move an ordinary one.
        compiler_fence(SeqCst);
        // SAFETY: the cell is filled, and no other code relies on this interrupt being masked.
        unsafe { NVIC::unmask(irq) };
        Started {
            reader,
            solver,
            has_crashed,
        }
    }

    /// [Starts](Self::start) to receive, and serves this one line for ever.
    #[allow(dead_code, reason = "the Pico has two lines")]
    pub fn serve(
        &self,
        irq: impl InterruptNumber,
        rx: Rx,
        tx: impl serial::Write,
        led: impl OutputPin,
    ) -> ! {
        let Started {
            mut reader,
            solver,
            has_crashed,
        } = self.start(irq, rx);
        let mut server = Server::new(DEV_BOARD, solver, tx, led).with_buffer(Inbox::CAPACITY);
        if has_crashed {
            server.report_crash();
        }
        loop {
            server.serve(&mut reader);
            sleep_if(|| reader.is_empty());
        }
    }
}

/// What the main loop needs once reception has started.
pub struct Started {
    pub reader: Reader<'static>,
    pub solver: &'static mut Solver,
    pub has_crashed: bool,
}

/// Sleeps until the next interrupt, if `is_idle` says so. The check runs with interrupts
/// disabled, so one that comes just after it is not missed: it still ends the sleep, and its
/// handler runs then.
pub fn sleep_if(is_idle: impl FnOnce() -> bool) {
    interrupt::disable();
    if is_idle() {
        cortex_m::asm::wfi();
    }
    // SAFETY: only the main loop sleeps, and it has no critical section open that enabling
    // interrupts could end early.
    unsafe { interrupt::enable() };
}
