//! What every board's binary shares: the receive interrupt, the main loop and crash handling.

mod crash;

use core::cell::UnsafeCell;
use core::mem::MaybeUninit;

use cortex_m::interrupt::{self, InterruptNumber};
use cortex_m::peripheral::NVIC;
use defmt_rtt as _;
use embedded_hal::digital::OutputPin;
use embedded_hal_nb::serial;
use marble_core::Solver;
use marble_firmware::{Feeder, Inbox, Reader, Server};

use crate::CHIP;

pub const DEV_BOARD: &str = env!("CARGO_BIN_NAME");

/// Lets `marble flash` refuse this image for any other board.
#[used]
#[unsafe(link_section = ".marble.board")]
static DEV_BOARD_TAG: [u8; DEV_BOARD.len()] = *DEV_BOARD.as_bytes().first_chunk().unwrap();

/// Tells `probe-rs run` the chip, so that one runner serves every board.
#[used]
#[unsafe(link_section = ".probe-rs.chip")]
static CHIP_TAG: [u8; CHIP.len()] = *CHIP.as_bytes().first_chunk().unwrap();

/// The receiving half of a UART, on its way from `main` to its interrupt.
pub struct Receiver<Rx>(UnsafeCell<MaybeUninit<(Rx, Feeder<'static>)>>);

// SAFETY: `start` fills it before it unmasks the interrupt, and then only that handler touches it.
unsafe impl<Rx: Send> Sync for Receiver<Rx> {}

impl<Rx: serial::Read> Receiver<Rx> {
    pub const fn new() -> Self {
        Self(UnsafeCell::new(MaybeUninit::uninit()))
    }

    /// The whole of the UART's interrupt handler. It takes no lock, which would double its cost.
    ///
    /// # Safety
    /// Only the handler of the interrupt that was given to [`Self::start`] may call it.
    pub unsafe fn on_interrupt(&self) {
        // SAFETY: see `Sync`. A handler does not interrupt itself.
        let (rx, feeder) = unsafe { (*self.0.get()).assume_init_mut() };
        feeder.drain(rx);
    }

    /// Starts to receive. `rx` must be set to raise `irq`, whose handler calls
    /// [`Self::on_interrupt`].
    ///
    /// # Safety
    /// It may be called only once.
    pub unsafe fn start(&self, irq: impl InterruptNumber, rx: Rx) -> Started {
        // Statics, so that neither is ever built on the stack.
        static mut INBOX: Inbox = Inbox::new();
        static mut SOLVER: Solver = Solver::new();
        let (inbox, solver) = (&raw mut INBOX, &raw mut SOLVER);
        // SAFETY: this is the only call.
        let (inbox, solver) = unsafe { (&mut *inbox, &mut *solver) };

        let (feeder, reader) = inbox.split();
        // SAFETY: the interrupt is still masked.
        unsafe { (*self.0.get()).write((rx, feeder)) };
        defmt::info!(
            "marble {=str} on {=str}",
            env!("CARGO_PKG_VERSION"),
            DEV_BOARD
        );
        let has_crashed = crash::log_note();
        // SAFETY: nothing here relies on a masked interrupt for mutual exclusion.
        unsafe { NVIC::unmask(irq) };
        Started {
            reader,
            solver,
            has_crashed,
        }
    }

    /// Starts, and serves this one line for ever.
    #[allow(dead_code, reason = "the Pico has two lines")]
    pub fn serve(
        &self,
        irq: impl InterruptNumber,
        rx: Rx,
        tx: impl serial::Write,
        led: impl OutputPin,
    ) -> ! {
        // SAFETY: only `main` calls this function, and it never returns.
        let Started {
            mut reader,
            solver,
            has_crashed,
        } = unsafe { self.start(irq, rx) };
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

pub struct Started {
    pub reader: Reader<'static>,
    pub solver: &'static mut Solver,
    pub has_crashed: bool,
}

/// An interrupt that comes after the check still ends the sleep, and is taken after it.
pub fn sleep_if(is_idle: impl FnOnce() -> bool) {
    interrupt::disable();
    if is_idle() {
        cortex_m::asm::wfi();
    }
    // SAFETY: this is no critical section's inside.
    unsafe { interrupt::enable() };
}
