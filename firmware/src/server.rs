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
pub struct Server<'a, Tx, Led> {
    service: Service<'a>,
    solver: &'a mut Solver,
    tx: Tx,
    led: Led,
}

impl<'a, Tx: serial::Write, Led: OutputPin> Server<'a, Tx, Led> {
    /// A server that calls its hardware `board_name` when asked.
    pub fn new(board_name: &'a str, solver: &'a mut Solver, tx: Tx, led: Led) -> Self {
        Self {
            service: Service::new(board_name),
            solver,
            tx,
            led,
        }
    }

    /// Serves everything that `rx` holds, and returns when it would block.
    pub fn serve<Rx>(&mut self, rx: &mut Rx)
    where
        Rx: serial::Read<Error: Into<LineFault>>,
    {
        loop {
            self.show_state();
            if self.service.is_busy() {
                self.send_reply();
                continue;
            }
            match rx.read() {
                Ok(byte) => self.service.take(byte),
                Err(nb::Error::Other(fault)) => _ = self.service.receive_fault(fault.into()),
                Err(nb::Error::WouldBlock) => return,
            }
        }
    }

    /// Tells whoever is waiting for an answer that a crash has lost it.
    pub fn report_crash(&mut self) {
        self.service.report_crash();
        self.send_reply();
    }

    fn send_reply(&mut self) {
        let (mut buffer, mut sent) = ([0; PIECE], None);
        while let length @ 1.. = self.service.reply(self.solver, &mut buffer) {
            let mut piece = buffer.iter().take(length);
            let is_sent = piece.all(|&byte| nb::block!(self.tx.write(byte)).is_ok());
            sent = Some(is_sent && sent != Some(false));
        }
        if sent.is_some_and(|is_sent| nb::block!(self.tx.flush()).is_err() || !is_sent) {
            log!(error, "could not send a reply");
        }
    }

    fn show_state(&mut self) {
        // A broken LED is no reason to stop answering.
        let _ = self.led.set_state(self.service.is_idle().into());
    }
}
