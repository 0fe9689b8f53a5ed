//! The queue between the receive interrupt and the main loop.
//!
//! Wherever input is lost, in the UART or because the queue is full, a fault takes its place in the
//! queue. The main loop therefore learns of the loss at the very board that suffered it. No byte
//! may ever be dropped here without such a fault.

use core::fmt;

use embedded_hal_nb::nb;
use embedded_hal_nb::serial::{self, ErrorKind};

use crate::ring::Ring;

/// This holds 89 ms of input at 115200 baud, or eight of the largest boards.
const SLOTS: usize = 1024;

/// A fault waits in the queue as one of the four byte values above this one, so that it keeps its
/// place in the stream. A received byte with such a value is stored as this one. The service
/// treats them all alike, because none of them occurs in text.
const HIGHEST_BYTE: u8 = 0xfb;

/// Why bytes are missing from the stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum LineFault {
    /// The UART received faster than the interrupt read it.
    Overrun,
    /// A byte was garbled: a framing, parity or noise error, or a break.
    Framing,
    /// The [`Inbox`] was full.
    BufferFull,
    /// The UART's driver reported an error, and did not say of which kind.
    Unknown,
}

impl LineFault {
    const fn from_marker(marker: u8) -> Self {
        match marker {
            _ if marker == Self::Overrun.marker() => Self::Overrun,
            _ if marker == Self::Framing.marker() => Self::Framing,
            _ if marker == Self::BufferFull.marker() => Self::BufferFull,
            _ => Self::Unknown,
        }
    }

    const fn marker(self) -> u8 {
        HIGHEST_BYTE + 1 + self as u8
    }
}

impl fmt::Display for LineFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Overrun => "overrun: the UART lost input; send the board again",
            Self::Framing => "framing error: check the baud rate and 8N1, and send the board again",
            Self::BufferFull => "buffer full: input was lost; send fewer boards at once",
            Self::Unknown => "receive error: input may be lost; send the board again",
        })
    }
}

impl core::error::Error for LineFault {}

impl serial::Error for LineFault {
    fn kind(&self) -> ErrorKind {
        match self {
            Self::Overrun | Self::BufferFull => ErrorKind::Overrun,
            Self::Framing => ErrorKind::FrameFormat,
            Self::Unknown => ErrorKind::Other,
        }
    }
}

impl From<ErrorKind> for LineFault {
    fn from(kind: ErrorKind) -> Self {
        match kind {
            ErrorKind::Overrun => Self::Overrun,
            ErrorKind::FrameFormat | ErrorKind::Parity | ErrorKind::Noise => Self::Framing,
            _ => Self::Unknown,
        }
    }
}

/// About 1 KiB of received bytes, with a [`LineFault`] in place of any that were lost.
#[derive(Debug)]
pub struct Inbox(Ring<SLOTS>);

impl Default for Inbox {
    fn default() -> Self {
        Self::new()
    }
}

impl Inbox {
    /// How many bytes an inbox can hold without losing any.
    pub const CAPACITY: usize = SLOTS - 1;

    /// An empty inbox. It is all zeros, so in a `static` it costs no flash.
    #[must_use]
    pub const fn new() -> Self {
        Self(Ring::new())
    }

    /// Splits the inbox into the end that the interrupt fills and the end that the main loop reads.
    pub fn split(&mut self) -> (Feeder<'_>, Reader<'_>) {
        let feeder = Feeder {
            ring: &self.0,
            is_overflowing: false,
        };
        (feeder, Reader(&self.0))
    }
}

/// The end of an [`Inbox`] that the receive interrupt fills.
#[derive(Debug)]
pub struct Feeder<'a> {
    ring: &'a Ring<SLOTS>,
    is_overflowing: bool,
}

impl Feeder<'_> {
    /// Moves everything that `uart` holds into the inbox.
    ///
    /// It returns early at the second error in a row, because some HALs, such as atsamd-hal, repeat
    /// an error until you clear it. With those, read the UART's status before this call, and
    /// afterwards clear the errors that it showed. None is then cleared unseen.
    pub fn drain(&mut self, uart: &mut impl serial::Read) {
        let mut has_just_failed = false;
        loop {
            match uart.read() {
                Ok(byte) => {
                    self.push(Ok(byte));
                    has_just_failed = false;
                }
                Err(nb::Error::Other(error)) if !has_just_failed => {
                    self.push(Err(serial::Error::kind(&error).into()));
                    has_just_failed = true;
                }
                // A second error needs no fault, because the one just before it marks the same gap.
                Err(_) => return,
            }
        }
    }

    /// Adds one byte, or the fault that says that some are missing.
    #[inline(always)] // With the rare cases kept out of line, this halves the interrupt's cost.
    pub fn push(&mut self, received: Result<u8, LineFault>) {
        match received {
            Ok(byte @ ..=HIGHEST_BYTE)
                if !self.is_overflowing && self.ring.len() < Inbox::CAPACITY =>
            {
                self.ring.push(byte)
            }
            _ => self.push_unusual(received),
        }
    }

    #[cold]
    fn push_unusual(&mut self, received: Result<u8, LineFault>) {
        let room = SLOTS - self.ring.len();
        // An overflow lasts until half of the ring is free again. That makes one long gap, with
        // one error, out of what would be many short ones.
        if self.is_overflowing && room < SLOTS / 2 {
            return;
        }
        // The last slot is kept for the fault, because no later byte may come to bring it.
        self.is_overflowing = room <= 1;
        let entry = match received {
            _ if self.is_overflowing => LineFault::BufferFull.marker(),
            Ok(byte) => byte.min(HIGHEST_BYTE),
            Err(fault) => fault.marker(),
        };
        if room > 0 {
            self.ring.push(entry);
        }
    }
}

/// The end of an [`Inbox`] that the main loop reads.
#[derive(Debug)]
pub struct Reader<'a>(&'a Ring<SLOTS>);

impl Reader<'_> {
    /// Whether there is nothing to read, so that the main loop may sleep.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl serial::ErrorType for Reader<'_> {
    type Error = LineFault;
}

impl serial::Read for Reader<'_> {
    fn read(&mut self) -> nb::Result<u8, LineFault> {
        match self.0.pop().ok_or(nb::Error::WouldBlock)? {
            byte @ ..=HIGHEST_BYTE => Ok(byte),
            marker => Err(LineFault::from_marker(marker).into()),
        }
    }
}
