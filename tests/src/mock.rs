//! A mock UART and LED, and a [`Device`] that runs the firmware's real serve loop on them.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::convert::Infallible;
use std::ops::Range;
use std::rc::Rc;

use crc::{CRC_32_ISO_HDLC, Crc};
use embedded_hal::digital::{self, OutputPin};
use embedded_hal_nb::{nb, serial};
use embedded_io::ErrorKind;
use marble_core::Solver;
use marble_firmware::{Inbox, LineFault, Server};

/// Appends the CRC and the line ending that make `text` a frame. It follows `docs/protocol.md`, and
/// uses none of the protocol's code.
pub fn with_crc(text: &str) -> String {
    let crc = Crc::<u32>::new(&CRC_32_ISO_HDLC).checksum(text.as_bytes());
    format!("{text} *{crc:08x}\r\n")
}

/// A transmitter that takes one byte at a time, is busy every other time, may fail, and holds what
/// it has taken until it is flushed. All its clones are the same transmitter.
#[derive(Clone, Default)]
pub struct Tx(Rc<RefCell<Transmitter>>);

#[derive(Default)]
struct Transmitter {
    is_busy: bool,
    /// How many writes and flushes have been tried while it was not busy.
    operations: usize,
    failing: Range<usize>,
    held: Vec<u8>,
    flushed: Vec<u8>,
}

impl Tx {
    /// A transmitter whose writes and flushes with these numbers fail. They count from 0.
    pub fn failing(operations: Range<usize>) -> Self {
        let tx = Self::default();
        tx.0.borrow_mut().failing = operations;
        tx
    }

    /// How many writes and flushes have succeeded or failed so far.
    pub fn operations(&self) -> usize {
        self.0.borrow().operations
    }

    /// What has been flushed since the last call.
    pub fn take(&self) -> String {
        let flushed = std::mem::take(&mut self.0.borrow_mut().flushed);
        String::from_utf8(flushed).expect("the device sends text")
    }

    fn when_ready(&self, act: impl FnOnce(&mut Transmitter)) -> nb::Result<(), serial::ErrorKind> {
        let tx = &mut *self.0.borrow_mut();
        tx.is_busy = !tx.is_busy;
        if tx.is_busy {
            return Err(nb::Error::WouldBlock);
        }
        tx.operations += 1;
        if tx.failing.contains(&(tx.operations - 1)) {
            return Err(serial::ErrorKind::Other.into());
        }
        act(tx);
        Ok(())
    }
}

impl serial::ErrorType for Tx {
    type Error = serial::ErrorKind;
}

impl serial::Write for Tx {
    fn write(&mut self, byte: u8) -> nb::Result<(), Self::Error> {
        self.when_ready(|tx| tx.held.push(byte))
    }

    fn flush(&mut self) -> nb::Result<(), Self::Error> {
        self.when_ready(|tx| tx.flushed.append(&mut tx.held))
    }
}

impl embedded_io::ErrorType for Tx {
    type Error = ErrorKind;
}

impl embedded_io::Write for Tx {
    /// Like stm32f4xx-hal's transmitter, this returns `Ok(0)` while it is busy.
    fn write(&mut self, bytes: &[u8]) -> Result<usize, ErrorKind> {
        match serial::Write::write(self, bytes[0]) {
            Ok(()) => Ok(1),
            Err(nb::Error::WouldBlock) => Ok(0),
            Err(nb::Error::Other(_)) => Err(ErrorKind::TimedOut),
        }
    }

    fn flush(&mut self) -> Result<(), ErrorKind> {
        nb::block!(serial::Write::flush(self)).or(Err(ErrorKind::TimedOut))
    }
}

/// The transmitter yields before every byte and every flush, so a test can drop the future there.
impl embedded_io_async::Write for Tx {
    async fn write(&mut self, bytes: &[u8]) -> Result<usize, ErrorKind> {
        let written = until_ready(|| serial::Write::write(self, bytes[0]));
        written.await.map(|()| 1)
    }

    async fn flush(&mut self) -> Result<(), ErrorKind> {
        until_ready(|| serial::Write::flush(self)).await
    }
}

async fn until_ready<E>(mut operation: impl FnMut() -> nb::Result<(), E>) -> Result<(), ErrorKind> {
    loop {
        match operation() {
            Err(nb::Error::WouldBlock) => embassy_futures::yield_now().await,
            result => return result.or(Err(ErrorKind::TimedOut)),
        }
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

impl embedded_io::ErrorType for Rx {
    type Error = ErrorKind;
}

impl embedded_io::Read for Rx {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, ErrorKind> {
        match self.0.pop_front() {
            None => return Ok(0),
            Some(Ok(byte)) => buffer[0] = byte,
            Some(Err(LineFault::Framing)) => return Err(ErrorKind::InvalidData),
            Some(Err(_)) => return Err(ErrorKind::Other),
        }
        Ok(1)
    }
}

impl embedded_io_async::Read for Rx {
    async fn read(&mut self, buffer: &mut [u8]) -> Result<usize, ErrorKind> {
        embedded_io::Read::read(self, buffer)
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

/// The firmware's serve loop on mock hardware. It starts as a board does after a reset.
pub struct Device<'a> {
    server: Server<'a, Tx, Led>,
    inbox: Inbox,
    tx: Tx,
    /// The LED that the serve loop drives.
    pub led: Led,
}

impl<'a> Device<'a> {
    /// A device that calls itself `mock`.
    pub fn new(solver: &'a mut Solver) -> Self {
        let (tx, led) = (Tx::default(), Led::default());
        let server = Server::new("mock", solver, tx.clone(), led.clone());
        Self {
            server,
            inbox: Inbox::new(),
            tx,
            led,
        }
    }

    /// Makes the device's reply to `hello` offer the window of a buffer of this many bytes.
    pub fn with_buffer(mut self, bytes: usize) -> Self {
        self.server = self.server.with_buffer(bytes);
        self
    }

    /// Feeds the device these bytes and faults, and returns what it sends.
    pub fn receive(&mut self, events: impl IntoIterator<Item = Result<u8, LineFault>>) -> String {
        self.server.serve(&mut Rx(events.into_iter().collect()));
        self.tx.take()
    }

    /// Feeds the device these bytes through a real inbox, as on a dev board, and returns what it
    /// sends.
    pub fn reply_through_inbox(&mut self, bytes: &[u8]) -> String {
        let (mut feeder, mut reader) = self.inbox.split();
        feeder.drain(&mut Rx(bytes.iter().copied().map(Ok).collect()));
        self.server.serve(&mut reader);
        self.tx.take()
    }

    /// Feeds the device this text, and returns what it sends.
    pub fn reply_to(&mut self, text: impl AsRef<[u8]>) -> String {
        self.receive(text.as_ref().iter().copied().map(Ok))
    }
}

impl Device<'static> {
    /// A device with a solver of its own, which is never freed.
    pub fn boot() -> Self {
        Self::new(Box::leak(Box::new(Solver::new())))
    }
}
