//! Asks a device, and asks again until an undamaged reply comes.

use std::collections::VecDeque;
use std::time::Duration;
use std::{fmt, io, mem};

use marble_core::{Board, Question};
use marble_firmware::protocol::{CANCEL, Frame, Reply, Request};

/// At one fault in 1,000 bytes, one try in six fails; twenty in a row never do.
const TRIES: u32 = 20;

/// How long each try waits. All the tries of a greeting take well under five seconds.
const GREETING_PATIENCE: Duration = Duration::from_millis(175);
const ANSWER_PATIENCE: Duration = Duration::from_secs(1);

/// After a damaged line, the reply may still follow, but not later than this.
const AFTERMATH: Duration = Duration::from_millis(50);

/// Some USB bridges corrupt writes of more than 64 bytes.
const PIECE: usize = 48;

/// Longer than any reply, and yet a device that never ends a line can't fill the memory.
const MAX_LINE: usize = 16 * 1024;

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
    /// The device understood the request and turned it down.
    Refused(String),
}

impl fmt::Display for LinkError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Gone(error) => write!(f, "went away ({error})"),
            Self::Silent => write!(f, "does not answer"),
            Self::Garbled => write!(f, "sent no valid reply in {TRIES} tries"),
            Self::Refused(reason) => write!(f, "refused the request: {reason}"),
        }
    }
}

/// A conversation with the firmware.
pub struct Client<W> {
    wire: W,
    sequence: u32,
    unread: VecDeque<u8>,
    line: Vec<u8>,
}

impl<W: Wire> Client<W> {
    /// Gets in step with the device, whatever it was doing.
    ///
    /// `first_sequence` should be random, so that no late reply to an earlier client can match.
    pub fn connect(wire: W, first_sequence: u32) -> Result<Self, LinkError> {
        let mut client = Self {
            wire,
            sequence: first_sequence,
            unread: VecDeque::new(),
            line: Vec::new(),
        };
        client.exchange(Request::Hello, GREETING_PATIENCE)?;
        Ok(client)
    }

    /// The text of the device's answer.
    pub fn ask(&mut self, question: Question, board: &Board) -> Result<String, LinkError> {
        self.exchange(Request::Solve(question, *board), ANSWER_PATIENCE)
    }

    fn exchange(&mut self, request: Request, patience: Duration) -> Result<String, LinkError> {
        self.sequence = self.sequence.wrapping_add(1);
        // Every try starts by cancelling whatever the device has half received.
        let text = format!(
            "{}{}\n",
            char::from(CANCEL),
            Frame::new(self.sequence, request)
        );
        let mut has_heard = false;
        for _ in 0..TRIES {
            for piece in text.as_bytes().chunks(PIECE) {
                self.wire.write(piece).map_err(LinkError::Gone)?;
            }
            let mut deadline = self.wire.now() + patience;
            while let Some(line) = self.read_line(deadline).map_err(LinkError::Gone)? {
                has_heard = true;
                let Some(frame) = Frame::parse(&line) else {
                    deadline = deadline.min(self.wire.now() + AFTERMATH);
                    continue;
                };
                let owned = |text| String::from_utf8_lossy(text).into_owned();
                match (request, frame.body) {
                    _ if frame.sequence != self.sequence => {}
                    (Request::Hello, Reply::Hello(text))
                    | (Request::Solve(..), Reply::Answer(text)) => {
                        return Ok(owned(text));
                    }
                    (_, Reply::Error(reason)) => return Err(LinkError::Refused(owned(reason))),
                    _ => {}
                }
            }
        }
        Err(if has_heard || !self.line.is_empty() {
            LinkError::Garbled
        } else {
            LinkError::Silent
        })
    }

    /// The next line that is not empty, less its NULs. Part of a line is kept for the next call.
    fn read_line(&mut self, deadline: Duration) -> io::Result<Option<Vec<u8>>> {
        loop {
            while let Some(byte) = self.unread.pop_front() {
                let is_end = byte == b'\n';
                if !matches!(byte, b'\n' | b'\r' | 0) {
                    self.line.push(byte);
                }
                if is_end && !self.line.is_empty() || self.line.len() >= MAX_LINE {
                    return Ok(Some(mem::take(&mut self.line)));
                }
            }
            let time_left = deadline.saturating_sub(self.wire.now());
            if time_left.is_zero() {
                return Ok(None);
            }
            let mut buffer = [0; 256];
            let length = self.wire.read(&mut buffer, time_left)?;
            self.unread.extend(&buffer[..length]);
        }
    }
}
