//! The client's side of the checked protocol: several requests in flight, and retries until an
//! undamaged reply comes.
//!
//! Each attempt at a request has a sequence number of its own, and a device replies in order. So a
//! reply shows that all earlier attempts have been answered or lost, and have left the device's
//! buffer.
//!
//! If no reply comes in time, the attempts in flight become *overdue*. They may be lost, or the
//! device may be slow and still hold them, so the client then adds only one attempt at a time. That
//! may still overflow the device's buffer, which is one more loss and does no other harm. If the
//! line was wholly silent, the client also doubles its time-out. A late reply to an overdue attempt
//! is as good as any other, and shows that the longer time-out is needed from now on.

use std::collections::VecDeque;
use std::time::Duration;

use marble_core::{Board, Question};
use marble_firmware::protocol::{CANCEL, Frame, Reply, Request};

use super::wire::Replies;
use super::{LinkError, Wire};

/// At one fault in 1,000 bytes, one attempt in six fails, and twenty in a row practically never do.
const MAX_ATTEMPTS: usize = 20;

/// How long each `hello` waits on a quiet line. All the attempts together take under five seconds.
const HELLO_TIMEOUT: Duration = Duration::from_millis(175);

/// How long a `hello` waits for a device that is still answering a paste. At 115200 baud, some 900
/// pasted boards take this long.
const MAX_HELLO_WAIT: Duration = Duration::from_secs(10);

/// The time-out for an answer starts at the first of these, and grows to the second at most.
const FIRST_TIMEOUT: Duration = Duration::from_secs(1);
const MAX_TIMEOUT: Duration = Duration::from_secs(16);

/// When the device has sent no reply at all for this long, a request has its last attempt. So any
/// shorter outage is survived, wherever the doubled time-outs happen to fall.
const MAX_SILENCE: Duration = Duration::from_secs(20);

/// After a damaged line the reply may still follow, but not later than this.
const TIMEOUT_AFTER_DAMAGE: Duration = Duration::from_millis(50);

/// Some USB bridges corrupt writes that are longer than this.
const MAX_WRITE: usize = 64;

/// A larger window would gain nothing, whatever a device offers.
const MAX_WINDOW: u32 = 16;

/// The form in which a request carries its board.
#[derive(Clone, Copy, Debug)]
pub enum Encoding {
    /// Packed if the device offers that, and otherwise text.
    Shortest,
    /// Text, whatever the device offers.
    Text,
}

/// A conversation with the firmware.
pub struct Client<W> {
    wire: W,
    replies: Replies,
    /// The sequence number that was used last.
    sequence: u32,
    /// How many requests the device can hold. It is at least 1.
    window: usize,
    offers_packed: bool,
    /// The requests whose answers have not been taken, oldest first.
    pending: VecDeque<Pending>,
    /// The attempts that the device may still hold, oldest first.
    in_flight: VecDeque<u32>,
    /// How many of the oldest attempts in flight are overdue.
    overdue: usize,
    /// How long to wait for the next reply.
    timeout: Duration,
    /// The time-out that this device has been seen to need.
    usual_timeout: Duration,
}

struct Pending {
    request: Request,
    is_packed: bool,
    /// The sequence number of each attempt so far.
    attempts: Vec<u32>,
    reply: Option<Result<String, LinkError>>,
}

impl<W: Wire> Client<W> {
    /// Synchronises with the device, whatever it was doing.
    ///
    /// `first_sequence` should be random, so that no late reply to an earlier client can match.
    pub fn connect(wire: W, first_sequence: u32) -> Result<Self, LinkError> {
        let mut client = Self {
            wire,
            replies: Replies::default(),
            sequence: first_sequence,
            window: 1,
            offers_packed: false,
            pending: VecDeque::new(),
            in_flight: VecDeque::new(),
            overdue: 0,
            timeout: FIRST_TIMEOUT,
            usual_timeout: FIRST_TIMEOUT,
        };
        client.say_hello()?;
        Ok(client)
    }

    /// Whether an answer has to be taken before the next question is submitted.
    pub fn is_full(&self) -> bool {
        self.pending.len() >= self.window
    }

    /// Asks a question, and does not wait. A failure shows when the answer is taken.
    pub fn submit(&mut self, question: Question, board: &Board, encoding: Encoding) {
        self.pending.push_back(Pending {
            request: Request::Solve(question, *board),
            is_packed: self.offers_packed && matches!(encoding, Encoding::Shortest),
            attempts: Vec::new(),
            reply: None,
        });
        // If the port has failed, the replies to earlier requests may still be there to be read.
        let _ = self.send_due();
    }

    /// The text of the answer to the oldest question, or `None` if all have been taken.
    pub fn next_answer(&mut self) -> Option<Result<String, LinkError>> {
        if self.pending.front()?.reply.is_none()
            && let Err(error) = self.await_oldest()
        {
            // An answer that came just before the failure still counts.
            self.pending[0].reply.get_or_insert(Err(error));
        }
        self.pending.pop_front()?.reply
    }

    /// Sends and listens until the oldest request has its reply. It gives up when that request has
    /// used all its attempts, or when even the one after [`MAX_SILENCE`] brings no reply.
    fn await_oldest(&mut self) -> Result<(), LinkError> {
        let start = self.wire.now();
        let mut last_attempt_at = start + MAX_SILENCE;
        while self.pending[0].reply.is_none() {
            if self.pending[0].attempts.len() >= MAX_ATTEMPTS
                && self.overdue == self.in_flight.len()
            {
                return Err(self.silent_or_garbled(start));
            }
            let is_last_attempt = self.wire.now() >= last_attempt_at;
            // Even if sending fails, the reply to an earlier attempt may be there to be read.
            let sent = self.send_due();
            let latest = if is_last_attempt {
                self.wire.now() + self.usual_timeout
            } else {
                last_attempt_at
            };
            if sent.and(self.await_reply(latest))? {
                last_attempt_at = self.wire.now() + MAX_SILENCE;
            } else if is_last_attempt {
                return Err(self.silent_or_garbled(start));
            }
        }
        Ok(())
    }

    /// Repeats `hello` until the device replies, and notes what it offers.
    fn say_hello(&mut self) -> Result<(), LinkError> {
        let (start, mut has_echo) = (self.wire.now(), false);
        // All attempts have one sequence number, so that a late reply to any of them will do.
        let sequence = self.next_sequence();
        let hello = Frame::new(sequence, Request::Hello).to_string();
        for _ in 0..MAX_ATTEMPTS {
            self.send(&hello)?;
            let sent = self.wire.now();
            // A device that is sending is busy with earlier input, so the time-out runs from its
            // last byte.
            let deadline =
                |replies: &Replies| replies.last_byte_at.unwrap_or(sent).max(sent) + HELLO_TIMEOUT;
            while self.wire.now() < deadline(&self.replies) {
                if self.wire.now() > start + MAX_HELLO_WAIT {
                    // The line has never gone quiet.
                    return Err(LinkError::Talking);
                }
                let Some(line) = self.read_line(deadline(&self.replies))? else {
                    continue;
                };
                has_echo |= line.ends_with(hello.as_bytes());
                let frame = Frame::parse(&line).filter(|frame| frame.sequence == sequence);
                match frame.map(|frame| frame.body) {
                    Some(reply @ Reply::Hello(_)) => {
                        self.window = reply.window().min(MAX_WINDOW) as usize;
                        self.offers_packed = reply.offers_packed();
                        return Ok(());
                    }
                    Some(Reply::Error(reason)) => return Err(LinkError::Refused(text(reason))),
                    _ => {}
                }
            }
        }
        Err(if has_echo {
            LinkError::Loopback
        } else {
            self.silent_or_garbled(start)
        })
    }

    /// Makes an attempt at each unanswered request that has none on its way, as far as the device
    /// has room.
    fn send_due(&mut self) -> Result<(), LinkError> {
        let window = if self.overdue > 0 { 1 } else { self.window };
        for index in 0..self.pending.len() {
            let pending = &self.pending[index];
            let mut on_their_way = self.in_flight.range(self.overdue..);
            let has_room = on_their_way.len() < window;
            if pending.reply.is_some() || on_their_way.any(|it| pending.attempts.contains(it)) {
                continue;
            }
            // The requests behind one that is about to fail don't matter any more.
            if !has_room || pending.attempts.len() >= MAX_ATTEMPTS {
                break;
            }
            let (request, is_packed) = (pending.request, pending.is_packed);
            let frame = Frame::new(self.next_sequence(), request);
            self.send(&if is_packed {
                frame.packed().to_string()
            } else {
                frame.to_string()
            })?;
            self.pending[index].attempts.push(frame.sequence);
            self.in_flight.push_back(frame.sequence);
        }
        Ok(())
    }

    /// Waits for a reply to an attempt in flight, at most until `latest`, and returns whether one
    /// came. If none did, they are all overdue.
    fn await_reply(&mut self, latest: Duration) -> Result<bool, LinkError> {
        let timeout_at = latest.min(self.wire.now() + self.timeout);
        let (mut deadline, mut damaged_lines) = (timeout_at, 0);
        while let Some(line) = self.read_line(deadline)? {
            let Some(Frame { sequence, body, .. }) = Frame::parse(&line) else {
                // When each attempt has had a damaged line for its reply, waiting is pointless.
                damaged_lines += 1;
                if damaged_lines >= self.in_flight.len() - self.overdue {
                    deadline = deadline.min(self.wire.now() + TIMEOUT_AFTER_DAMAGE);
                }
                continue;
            };
            let reply = match body {
                Reply::Answer(answer) => Ok(text(answer)),
                Reply::Error(reason) => Err(LinkError::Refused(text(reason))),
                _ => continue,
            };
            let Some(index) = self.in_flight.iter().position(|&sent| sent == sequence) else {
                continue;
            };
            if index < self.overdue {
                self.usual_timeout = self.timeout;
            }
            self.timeout = self.usual_timeout;
            self.in_flight.drain(..=index);
            self.overdue = self.overdue.saturating_sub(index + 1);
            let mut pending = self.pending.iter_mut();
            if let Some(pending) = pending.find(|it| it.attempts.contains(&sequence)) {
                pending.reply.get_or_insert(reply);
            }
            return Ok(true);
        }
        self.overdue = self.in_flight.len();
        // A damaged line points to noise, and only silence to a slow device.
        if damaged_lines == 0 {
            self.timeout = MAX_TIMEOUT.min(2 * self.timeout);
        }
        Ok(false)
    }

    fn next_sequence(&mut self) -> u32 {
        self.sequence = self.sequence.wrapping_add(1);
        self.sequence
    }

    fn send(&mut self, frame: &str) -> Result<(), LinkError> {
        // Every attempt starts by cancelling whatever the device has half received.
        let line = format!("{}{frame}\n", char::from(CANCEL));
        let mut writes = line.as_bytes().chunks(MAX_WRITE);
        writes
            .try_for_each(|bytes| self.wire.write(bytes))
            .map_err(LinkError::Gone)
    }

    fn read_line(&mut self, deadline: Duration) -> Result<Option<Vec<u8>>, LinkError> {
        self.replies
            .next(&mut self.wire, deadline)
            .map_err(LinkError::Gone)
    }

    fn silent_or_garbled(&self, since: Duration) -> LinkError {
        match self.replies.last_byte_at {
            Some(heard) if heard > since => LinkError::Garbled,
            _ => LinkError::Silent,
        }
    }
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
