//! What every board's binary shares: the receive interrupt, the main loop and crash handling.

mod crash;

use core::cell::RefCell;

use cortex_m::interrupt::{self, InterruptNumber, Mutex};
use cortex_m::peripheral::NVIC;
use defmt_rtt as _;
use embedded_hal::digital::OutputPin;
use embedded_hal_nb::serial;
use marble_core::Solver;
use marble_firmware::{Feeder, Inbox, Server};

use crate::CHIP;

const DEV_BOARD: &str = env!("CARGO_BIN_NAME");

/// Lets `marble flash` refuse this image for any other board.
#[used]
#[unsafe(link_section = ".marble.board")]
static DEV_BOARD_TAG: [u8; DEV_BOARD.len()] = *DEV_BOARD.as_bytes().first_chunk().unwrap();

/// Tells `probe-rs run` the chip, so that one runner serves every board.
#[used]
#[unsafe(link_section = ".probe-rs.chip")]
static CHIP_TAG: [u8; CHIP.len()] = *CHIP.as_bytes().first_chunk().unwrap();

/// The receiving half of a UART, on its way from `main` to its interrupt.
pub struct Receiver<Rx>(Mutex<RefCell<Option<(Rx, Feeder<'static>)>>>);

impl<Rx: serial::Read> Receiver<Rx> {
    pub const fn new() -> Self {
        Self(Mutex::new(RefCell::new(None)))
    }

    /// The whole of the UART's interrupt handler.
    pub fn on_interrupt(&self) {
        interrupt::free(|cs| {
            if let Ok(Some((rx, feeder))) = self.0.borrow(cs).try_borrow_mut().as_deref_mut() {
                feeder.drain(rx);
            }
        });
    }

    /// Serves for ever. `rx` must be set to raise `irq`, whose handler calls
    /// [`Self::on_interrupt`].
    pub fn serve(
        &self,
        irq: impl InterruptNumber,
        rx: Rx,
        tx: impl serial::Write,
        led: impl OutputPin,
    ) -> ! {
        // Statics, so that neither is ever built on the stack.
        static mut INBOX: Inbox = Inbox::new();
        static mut SOLVER: Solver = Solver::new();
        let (inbox, solver) = (&raw mut INBOX, &raw mut SOLVER);
        // SAFETY: only `main` calls this function, and it never returns.
        let (inbox, solver) = unsafe { (&mut *inbox, &mut *solver) };

        let (feeder, mut reader) = inbox.split();
        interrupt::free(|cs| {
            if let Ok(mut slot) = self.0.borrow(cs).try_borrow_mut() {
                *slot = Some((rx, feeder))
            }
        });
        defmt::info!(
            "marble {=str} on {=str}",
            env!("CARGO_PKG_VERSION"),
            DEV_BOARD
        );
        let has_crashed = crash::log_note();
        // SAFETY: nothing here relies on a masked interrupt for mutual exclusion.
        unsafe { NVIC::unmask(irq) };

        let mut server = Server::new(DEV_BOARD, solver, tx, led);
        if has_crashed {
            server.report_crash();
        }
        loop {
            server.serve(&mut reader);
            // A byte that arrives after the check still ends the sleep, and is taken after it.
            interrupt::free(|_| {
                if reader.is_empty() {
                    cortex_m::asm::wfi();
                }
            });
        }
    }
}
