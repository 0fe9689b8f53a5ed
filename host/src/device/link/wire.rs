//! The byte stream that a client talks over, the ways in which it can fail, and the splitting of
//! what it receives into lines.

use std::collections::VecDeque;
use std::time::Duration;
use std::{fmt, io, mem};

/// A byte stream to a device, together with a clock. The clock is part of the trait so that tests
/// can simulate time.
pub trait Wire {
    /// Sends `piece`, and returns once the next one may follow.
    fn write(&mut self, piece: &[u8]) -> io::Result<()>;

    /// Waits up to `timeout` for some bytes, and returns how many were read. On a time-out it
    /// returns 0.
    fn read(&mut self, buffer: &mut [u8], timeout: Duration) -> io::Result<usize>;

    /// The time since any fixed moment.
    fn now(&self) -> Duration;
}

/// Why a device gave no answer.
#[derive(Debug)]
pub enum LinkError {
    /// The port failed.
    Gone(io::Error),
    /// Nothing came back.
    Silent,
    /// Something came back, but never an undamaged reply.
    Garbled,
    /// Text keeps arriving, but none of it is a reply. The device may be answering a long paste.
    Talking,
    /// The request itself came back, and no reply did. TX may be wired to RX.
    Loopback,
    /// The device understood the request and turned it down.
    Refused(String),
    /// The firmware has this version, which is too old for requests with several boards.
    Outdated(String),
}

impl fmt::Display for LinkError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Gone(error) => write!(f, "went away ({error})"),
            Self::Silent => write!(f, "does not answer, or another program is reading the port"),
            Self::Garbled => write!(
                f,
                "sends no valid reply, or another program is reading the port"
            ),
            Self::Talking => write!(f, "keeps talking, but not in replies"),
            Self::Loopback => write!(f, "only sends back what it is sent"),
            Self::Refused(reason) => write!(f, "refused the request: {reason}"),
            Self::Outdated(version) => write!(f, "runs marble {version}, which is too old"),
        }
    }
}

/// A line is cut at this length, so that a device that never ends a line can't fill the memory.
/// Every valid reply is shorter.
const MAX_LINE: usize = 32 * 1024;

/// Splits the bytes that arrive on a wire into lines.
#[derive(Default)]
pub(super) struct Replies {
    /// Bytes that have been read from the wire, but not yet added to a line.
    unread: VecDeque<u8>,
    /// The start of a line whose end has not arrived yet.
    pub(super) line: Vec<u8>,
    /// When the last byte other than a NUL arrived, by the wire's clock.
    pub(super) last_byte_at: Option<Duration>,
}

impl Replies {
    /// Returns the next line that is not empty, without its ending, or `None` once `deadline` has
    /// passed. An unfinished line is kept for the next call.
    ///
    /// NULs are dropped, because a chip may send one as it resets.
    pub(super) fn next(
        &mut self,
        wire: &mut impl Wire,
        deadline: Duration,
    ) -> io::Result<Option<Vec<u8>>> {
        loop {
            while let Some(byte) = self.unread.pop_front() {
                if !matches!(byte, b'\n' | b'\r') {
                    self.line.push(byte);
                }
                if byte == b'\n' && !self.line.is_empty() || self.line.len() >= MAX_LINE {
                    return Ok(Some(mem::take(&mut self.line)));
                }
            }
            let time_left = deadline.saturating_sub(wire.now());
            if time_left.is_zero() {
                return Ok(None);
            }
            let mut buffer = [0; 256];
            let length = wire.read(&mut buffer, time_left)?;
            self.unread
                .extend(buffer[..length].iter().filter(|&&byte| byte != 0));
            if !self.unread.is_empty() {
                self.last_byte_at = Some(wire.now());
            }
        }
    }
}
