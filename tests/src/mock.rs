//! Pretend hardware for the real serve loop.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::convert::Infallible;
use std::rc::Rc;

use crc::{CRC_32_ISO_HDLC, Crc};
use embedded_hal::digital::{self, OutputPin};
use embedded_hal_nb::{nb, serial};
use marble_core::Solver;
use marble_firmware::{LineFault, Server};

/// A frame's line as the protocol's page describes it, made without the protocol's code.
pub fn sealed(text: &str) -> String {
    let crc = Crc::<u32>::new(&CRC_32_ISO_HDLC).checksum(text.as_bytes());
    format!("{text} *{crc:08x}\r\n")
}

/// A transmitter that hands each byte to a closure.
pub struct Tx<'a>(pub Box<dyn FnMut(u8) + 'a>);

impl serial::ErrorType for Tx<'_> {
    type Error = Infallible;
}

impl serial::Write for Tx<'_> {
    fn write(&mut self, byte: u8) -> nb::Result<(), Infallible> {
        self.0(byte);
        Ok(())
    }

    fn flush(&mut self) -> nb::Result<(), Infallible> {
        Ok(())
    }
}

/// A receiver that has these bytes and faults waiting.
pub struct Rx(pub VecDeque<Result<u8, LineFault>>);

impl serial::ErrorType for Rx {
    type Error = LineFault;
}

impl serial::Read for Rx {
    fn read(&mut self) -> nb::Result<u8, LineFault> {
        Ok(self.0.pop_front().ok_or(nb::Error::WouldBlock)??)
    }
}

/// An LED; all its clones show the same.
#[derive(Clone, Default)]
pub struct Led(pub Rc<Cell<bool>>);

impl digital::ErrorType for Led {
    type Error = Infallible;
}

impl OutputPin for Led {
    fn set_low(&mut self) -> Result<(), Infallible> {
        self.0.set(false);
        Ok(())
    }

    fn set_high(&mut self) -> Result<(), Infallible> {
        self.0.set(true);
        Ok(())
    }
}

/// The serve loop, just after a reset.
pub struct Device<'a> {
    server: Server<'a, Tx<'static>, Led>,
    sent: Rc<RefCell<Vec<u8>>>,
    /// Its LED.
    pub led: Led,
}

impl<'a> Device<'a> {
    /// A device that calls itself `mock`.
    pub fn new(solver: &'a mut Solver) -> Self {
        let (sent, led) = (Rc::new(RefCell::new(Vec::new())), Led::default());
        let line = Rc::clone(&sent);
        let tx = Tx(Box::new(move |byte| line.borrow_mut().push(byte)));
        let server = Server::new("mock", solver, tx, led.clone());
        Self { server, sent, led }
    }

    /// What it says to these bytes and faults.
    pub fn receive(&mut self, events: impl IntoIterator<Item = Result<u8, LineFault>>) -> String {
        self.server.serve(&mut Rx(events.into_iter().collect()));
        String::from_utf8(self.sent.take()).expect("the device sends text")
    }

    /// What it says to this text.
    pub fn hear(&mut self, text: impl AsRef<[u8]>) -> String {
        self.receive(text.as_ref().iter().copied().map(Ok))
    }
}

impl Device<'static> {
    /// A device with a solver of its own, which is never freed.
    pub fn boot() -> Self {
        Self::new(Box::leak(Box::new(Solver::new())))
    }
}
