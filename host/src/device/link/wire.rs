//! What a client needs of a serial line, and how that can fail.

use std::time::Duration;
use std::{fmt, io};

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
