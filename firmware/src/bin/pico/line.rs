//! Serves a port in short turns that never wait, so that the Pico's UART and its USB port can't hold
//! each other up.

use embedded_hal_nb::{nb, serial};
use marble_core::Solver;
use marble_firmware::{LineFault, Service};

/// A serial port whose calls never wait.
pub trait Port {
    /// Returns the next byte or fault, if there is one.
    fn read(&mut self) -> Option<Result<u8, LineFault>>;

    /// Returns the number of bytes that it took.
    fn write(&mut self, bytes: &[u8]) -> usize;
}

/// A port, with a service of its own.
pub struct Line<P> {
    pub port: P,
    pub service: Service<'static>,
    /// The last turn found output to send.
    pub is_sending: bool,
}

impl<P: Port> Line<P> {
    pub fn new(port: P, service: Service<'static>) -> Self {
        Self {
            port,
            service,
            is_sending: false,
        }
    }

    /// Sends some output or takes a byte, which is one search at most. Returns whether it made
    /// any progress.
    pub fn take_turn(&mut self, solver: &mut Solver) -> bool {
        let output = self.service.output(solver);
        self.is_sending = !output.is_empty();
        if self.is_sending {
            let count = self.port.write(output);
            self.service.consume(count);
            return count > 0;
        }
        // With no output due, the service takes whatever it is offered.
        match self.port.read() {
            Some(Ok(byte)) => self.service.receive(&[byte]) > 0,
            Some(Err(fault)) => self.service.receive_fault(fault),
            None => false,
        }
    }
}

/// An embedded-hal-nb UART as a [`Port`].
pub struct Uart<Rx, Tx> {
    pub rx: Rx,
    pub tx: Tx,
}

impl<Rx: serial::Read<Error = LineFault>, Tx: serial::Write> Port for Uart<Rx, Tx> {
    fn read(&mut self) -> Option<Result<u8, LineFault>> {
        match self.rx.read() {
            Ok(byte) => Some(Ok(byte)),
            Err(nb::Error::Other(fault)) => Some(Err(fault)),
            Err(nb::Error::WouldBlock) => None,
        }
    }

    fn write(&mut self, bytes: &[u8]) -> usize {
        let taken = bytes
            .iter()
            .take_while(|&&byte| self.tx.write(byte).is_ok());
        taken.count()
    }
}
