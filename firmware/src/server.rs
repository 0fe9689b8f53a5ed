//! The service over embedded-hal-nb, with an LED.

use embedded_hal::digital::OutputPin;
use embedded_hal_nb::{nb, serial};
use marble_core::Solver;

use crate::log::log;
use crate::{LineFault, PIECE, Service};

/// A [`Service`] with its solver, its transmitter and an LED.
///
/// The LED is lit while the server waits for a board, and dark from a board's first byte until
/// its answer.
#[repr(C)] // What every byte needs comes first, within a Cortex-M0's short offsets.
pub struct Server<'a, Tx, Led> {
    is_lit: bool,
    service: Service<'a>,
    solver: &'a mut Solver,
    tx: Tx,
    led: Led,
}

impl<'a, Tx: serial::Write, Led: OutputPin> Server<'a, Tx, Led> {
    /// A server that calls its hardware `board_name` when asked.
    pub fn new(board_name: &'a str, solver: &'a mut Solver, tx: Tx, mut led: Led) -> Self {
        let _ = led.set_high();
        Self {
            is_lit: true,
            service: Service::new(board_name),
            solver,
            tx,
            led,
        }
    }

    /// As [`Service::with_buffer`]. For an [`Inbox`](crate::Inbox), pass its `CAPACITY`.
    #[must_use]
    pub fn with_buffer(mut self, bytes: usize) -> Self {
        self.service.set_buffer(bytes);
        self
    }

    /// Serves everything that `rx` holds, and returns when it would block.
    pub fn serve<Rx>(&mut self, rx: &mut Rx)
    where
        Rx: serial::Read<Error: Into<LineFault>>,
    {
        loop {
            match rx.read() {
                Ok(byte) if !self.is_lit && self.service.take_plain(byte) => {}
                Ok(byte) => self.take(Ok(byte)),
                Err(nb::Error::Other(fault)) => self.take(Err(fault.into())),
                Err(nb::Error::WouldBlock) => return,
            }
        }
    }

    /// Tells whoever is waiting for an answer that a crash has lost it.
    pub fn report_crash(&mut self) {
        self.service.report_crash();
        self.send_reply();
    }

    #[inline(never)] // Leaves its registers to the loop above.
    fn take(&mut self, received: Result<u8, LineFault>) {
        match received {
            Ok(byte) => self.service.take(byte),
            Err(fault) => _ = self.service.receive_fault(fault),
        }
        if self.service.is_busy() {
            self.send_reply();
        }
        if self.service.is_idle() != self.is_lit {
            self.is_lit = !self.is_lit;
            // A broken LED is no reason to stop answering.
            let _ = self.led.set_state(self.is_lit.into());
        }
    }

    fn send_reply(&mut self) {
        let (mut piece, mut sent) = ([0; PIECE], None);
        while let length @ 1.. = self.service.reply(self.solver, &mut piece) {
            let mut bytes = piece.iter().take(length);
            let is_sent = bytes.all(|&byte| nb::block!(self.tx.write(byte)).is_ok());
            sent = Some(is_sent && sent != Some(false));
        }
        if sent.is_some_and(|is_sent| nb::block!(self.tx.flush()).is_err() || !is_sent) {
            log!(error, "could not send a reply");
        }
    }
}
