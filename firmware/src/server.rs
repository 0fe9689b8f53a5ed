//! Drives the service over embedded-hal-nb, and shows its state on an LED.

use core::fmt;

use embedded_hal::digital::OutputPin;
use embedded_hal_nb::{nb, serial};
use marble_core::Solver;

use crate::log::log;
use crate::{LineFault, Service};

/// How often one call tries to get a reply out before it leaves the rest for the next call. One
/// failure should not delay a reply, and a dead transmitter must not hang the firmware.
const SEND_ATTEMPTS: usize = 3;

/// A [`Service`] with its solver, its transmitter and an LED.
///
/// The LED is lit while the server waits for a board, and dark from a board's first byte until
/// its answer.
pub struct Server<'a, Tx, Led> {
    service: Service<'a>,
    solver: &'a mut Solver,
    tx: Tx,
    led: Led,
    is_lit: bool,
    /// The transmitter has failed, and part of a reply is still to be sent or flushed.
    is_stalled: bool,
}

impl<'a, Tx: serial::Write, Led: OutputPin> Server<'a, Tx, Led> {
    /// A server that gives `board_name` as the name of its hardware.
    pub fn new(board_name: &'a str, solver: &'a mut Solver, tx: Tx, mut led: Led) -> Self {
        let _ = led.set_high();
        Self {
            service: Service::new(board_name),
            solver,
            tx,
            led,
            is_lit: true,
            is_stalled: false,
        }
    }

    /// See [`Service::with_buffer`]. For an [`Inbox`](crate::Inbox), pass its `CAPACITY`.
    #[must_use]
    pub fn with_buffer(mut self, bytes: usize) -> Self {
        self.service.set_buffer(bytes);
        self
    }

    /// Serves everything that `rx` holds, and returns when `rx` would block.
    ///
    /// It also returns if the transmitter keeps failing. The next call then sends the rest of the
    /// reply before it reads any more.
    pub fn serve<Rx>(&mut self, rx: &mut Rx)
    where
        Rx: serial::Read<Error: Into<LineFault>>,
    {
        if self.is_stalled && !self.catch_up() {
            return;
        }
        loop {
            let received = match rx.read() {
                Ok(byte) if !self.is_lit && self.service.receive_printable(byte) => continue,
                Ok(byte) => Ok(byte),
                Err(nb::Error::Other(fault)) => Err(fault.into()),
                Err(nb::Error::WouldBlock) => return,
            };
            if !self.receive(received) {
                return;
            }
        }
    }

    /// Tells whoever is waiting for an answer that a crash has lost it.
    pub fn report_crash(&mut self) {
        self.service.report_crash();
        self.catch_up();
    }

    /// Takes a byte or a fault, and then [catches up](Self::catch_up).
    #[inline(never)] // Inlined, it would take registers from the loop that every byte goes through.
    fn receive(&mut self, received: Result<u8, LineFault>) -> bool {
        match received {
            Ok(byte) => self.service.receive_byte(byte),
            Err(fault) => _ = self.service.receive_fault(fault),
        }
        self.catch_up()
    }

    /// Sends any reply that is due, and updates the LED. Returns whether all has been sent.
    fn catch_up(&mut self) -> bool {
        self.is_stalled = (self.is_stalled || self.service.is_busy())
            && (0..SEND_ATTEMPTS).all(|_| self.send().is_err());
        if self.is_stalled {
            log!(error, "could not send a reply");
        }
        if self.service.is_idle() != self.is_lit {
            self.is_lit = !self.is_lit;
            // A broken LED is no reason to stop answering.
            let _ = self.led.set_state(self.is_lit.into());
        }
        !self.is_stalled
    }

    fn send(&mut self) -> Result<(), Tx::Error> {
        while let output @ [_, ..] = self.service.output(self.solver) {
            let mut count = 0;
            let written = output
                .iter()
                .try_for_each(|&byte| nb::block!(self.tx.write(byte)).map(|()| count += 1));
            self.service.consume(count);
            written?;
        }
        if self.service.needs_flush() {
            nb::block!(self.tx.flush())?;
            self.service.set_flushed();
        }
        Ok(())
    }
}

impl<Tx, Led> fmt::Debug for Server<'_, Tx, Led> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server")
            .field("service", &self.service)
            .finish_non_exhaustive()
    }
}
