//! What a client needs of a serial line, and how that can fail.

use std::collections::VecDeque;
use std::time::Duration;
use std::{fmt, io, mem};

/// A byte stream to a device, with the clock that it runs by.
pub trait Wire {
    /// Sends `piece`, and returns once it has left.
    fn write(&mut self, piece: &[u8]) -> io::Result<()>;

    /// Waits up to `timeout` for some bytes, and gives their number, or 0.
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
    /// Something keeps coming, and it is no reply.
    Talking,
    /// What was sent came back, and no reply.
    Loopback,
    /// The device understood the request and turned it down.
    Refused(String),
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
        }
    }
}

/// Longer than any reply, and yet a device that never ends a line can't fill the memory.
const MAX_LINE: usize = 16 * 1024;

#[derive(Default)]
pub(super) struct Replies {
    unread: VecDeque<u8>,
    line: Vec<u8>,
    /// When the last byte came, other than a NUL.
    pub(super) last_byte_at: Option<Duration>,
}

impl Replies {
    /// The next line that is not empty, less its NULs. Part of a line is kept for the next call.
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
