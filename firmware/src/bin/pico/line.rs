//! A serial line that is served in turns, so that it never holds up the other one.

use core::ops::Range;

use embedded_hal_nb::{nb, serial};
use marble_core::Solver;
use marble_firmware::{LineFault, Service};

/// One short of a full USB packet, which would need an empty one after it.
const PIECE: usize = 63;

/// Neither call waits.
pub trait Port {
    fn read(&mut self) -> Option<Result<u8, LineFault>>;

    /// Gives the number of bytes that it took.
    fn write(&mut self, bytes: &[u8]) -> usize;
}

pub struct Line<P> {
    pub port: P,
    pub service: Service<'static>,
    piece: [u8; PIECE],
    unsent: Range<usize>,
}

impl<P: Port> Line<P> {
    pub fn new(port: P, service: Service<'static>) -> Self {
        Self {
            port,
            service,
            piece: [0; PIECE],
            unsent: 0..0,
        }
    }

    /// Sends a piece of a reply, or takes a byte. That is one solve at most.
    /// Tells whether there was anything that it could do.
    pub fn take_turn(&mut self, solver: &mut Solver) -> bool {
        if !self.is_sending() {
            self.unsent = 0..self.service.reply(solver, &mut self.piece);
        }
        if self.is_sending() {
            let sent = self.port.write(&self.piece[self.unsent.clone()]);
            self.unsent.start += sent;
            return sent > 0;
        }
        // With no reply due, the service takes whatever it is offered.
        match self.port.read() {
            Some(Ok(byte)) => self.service.receive(&[byte]) > 0,
            Some(Err(fault)) => self.service.receive_fault(fault),
            None => false,
        }
    }

    pub fn is_sending(&self) -> bool {
        !self.unsent.is_empty()
    }
}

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
