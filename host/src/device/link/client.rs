//! The client's side of the checked protocol: several requests in flight, and retries until an
//! undamaged reply comes.
//!
//! Each attempt at a request has a sequence number of its own. [`InFlight`] keeps those that may still
//! take up room in the device's buffer.
//!
//! If no reply comes in time, the attempts in flight become *overdue*. They may be lost, or the
//! device may be slow and still hold them, so the client then adds only one attempt at a time. That
//! may still overflow the device's buffer, which is one more loss and does no other harm. A late
//! reply to an overdue attempt is as good as any other.
//!
//! # When a request is sent again, and when the client gives up
//!
//! | what has happened | what the client does |
//! |---|---|
//! | a later attempt has its reply | sends the request again at once |
//! | each attempt in flight has had a damaged line | waits [`TIMEOUT_AFTER_DAMAGE`], then sends it again |
//! | the [`Timeout`] has passed | sends it again |
//! | no request has had a reply for [`MAX_SILENCE`] | makes one last attempt, and gives up if that brings no reply |
//! | the request would be sent again, but has had [`MAX_ATTEMPTS`] | gives up |
//!
//! A request with [`Retry::Never`] has only one attempt. The greeting has shorter limits of its own.

use std::collections::VecDeque;
use std::time::Duration;

use marble_firmware::protocol::{CANCEL, Frame, Reply, Request};

use super::in_flight::{Arrival, InFlight};
use super::timeout::Timeout;
use super::wire::Replies;
use super::{LinkError, Wire};

/// At one fault in 1,000 bytes, one attempt in twelve at a single board fails, and twenty in a row
/// practically never do.
const MAX_ATTEMPTS: usize = 20;

/// How long each `hello` waits on a quiet line. All the attempts together take under five seconds.
const HELLO_TIMEOUT: Duration = Duration::from_millis(175);

/// How long a `hello` waits for a device that is still answering a paste. At 115200 baud, some 900
/// pasted boards take this long.
const MAX_HELLO_WAIT: Duration = Duration::from_secs(10);

/// When the device has sent no reply at all for this long, a request has its last attempt. So any
/// shorter outage is survived, wherever the doubled time-outs happen to fall.
const MAX_SILENCE: Duration = Duration::from_secs(20);

/// After a damaged line the reply may still follow, but not later than this.
const TIMEOUT_AFTER_DAMAGE: Duration = Duration::from_millis(50);

/// Some USB bridges corrupt writes that are longer than this.
const MAX_WRITE: usize = 64;

/// A larger window would gain nothing, whatever a device offers.
const MAX_WINDOW: u32 = 16;

/// The first version of the firmware, as major and minor number, that takes several boards at once.
const OLDEST_FIRMWARE: (u32, u32) = (0, 2);

/// What to do when an attempt at a request gets no reply.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Retry {
    /// Send it again, for as long as the limits above allow.
    UntilAnswered,
    /// Let it fail, at the moment when it would have been sent again.
    Never,
}

/// How long to wait for a reply, if the time-out does not pass sooner.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Wait {
    /// Until this time, when the device will have been silent for [`MAX_SILENCE`].
    Until(Duration),
    /// It has been silent for that long. The last attempt gets the usual time-out, and no doubled one.
    FinalAttempt,
}

/// A conversation with the firmware.
pub struct Client<W> {
    wire: W,
    replies: Replies,
    /// The sequence number that was used last.
    sequence: u32,
    /// How many requests the device can hold. It is at least 1.
    window: usize,
    /// The requests whose replies have not been taken, oldest first.
    pending: VecDeque<Pending>,
    in_flight: InFlight,
    timeout: Timeout,
}

struct Pending {
    /// Gives the request's line for a sequence number.
    line: Box<dyn Fn(u32) -> String>,
    retry: Retry,
    /// The sequence number of each attempt so far.
    attempts: Vec<u32>,
    reply: Option<Result<String, LinkError>>,
}

impl Pending {
    fn new(line: impl Fn(u32) -> String + 'static, retry: Retry) -> Self {
        Self {
            line: Box::new(line),
            retry,
            attempts: Vec::new(),
            reply: None,
        }
    }

    fn has_attempts_left(&self) -> bool {
        match self.retry {
            Retry::UntilAnswered => self.attempts.len() < MAX_ATTEMPTS,
            Retry::Never => self.attempts.is_empty(),
        }
    }
}

impl<W: Wire> Client<W> {
    /// Greets the device, with sequence numbers that follow `first_sequence`.
    pub fn connect(wire: W, first_sequence: u32) -> Result<Self, LinkError> {
        let mut client = Self {
            wire,
            replies: Replies::default(),
            sequence: first_sequence,
            window: 1,
            pending: VecDeque::new(),
            in_flight: InFlight::default(),
            timeout: Timeout::new(),
        };
        client.say_hello()?;
        Ok(client)
    }

    /// How many requests the device can hold.
    pub fn window(&self) -> usize {
        self.window
    }

    /// Queues the request that `line` writes for a sequence number, and does not wait. A failure shows
    /// when the reply is taken.
    pub fn submit(&mut self, line: impl Fn(u32) -> String + 'static, retry: Retry) {
        self.pending.push_back(Pending::new(line, retry));
        // If the port has failed, the replies to earlier requests may still be there to be read.
        let _ = self.send_due();
    }

    /// Queues a request, with retries, ahead of all others.
    pub fn submit_first(&mut self, line: impl Fn(u32) -> String + 'static) {
        self.pending
            .push_front(Pending::new(line, Retry::UntilAnswered));
    }

    /// The text of the answer to the oldest request, or `None` if all have been taken.
    pub fn next_reply(&mut self) -> Option<Result<String, LinkError>> {
        if self.pending.front()?.reply.is_none()
            && let Err(error) = self.await_oldest()
        {
            // An answer that came just before the failure still counts.
            self.pending[0].reply.get_or_insert(Err(error));
        }
        // The reply has made room in the device, which should not wait for the caller.
        let reply = self.pending.pop_front()?.reply;
        if let Some(Ok(_)) = reply {
            let _ = self.send_due();
        }
        reply
    }

    /// Sends and listens until the oldest request has its reply, or the client gives up on it.
    fn await_oldest(&mut self) -> Result<(), LinkError> {
        let start = self.wire.now();
        let mut last_reply_at = start;
        while self.pending[0].reply.is_none() {
            let is_out_of_attempts = self.is_due(0) && !self.pending[0].has_attempts_left();
            if is_out_of_attempts {
                return Err(self.silent_or_garbled(start));
            }
            let patience_ends_at = last_reply_at + MAX_SILENCE;
            let wait = if self.wire.now() < patience_ends_at {
                Wait::Until(patience_ends_at)
            } else {
                Wait::FinalAttempt
            };
            if self.send_and_listen(wait)? {
                last_reply_at = self.wire.now();
            } else if wait == Wait::FinalAttempt {
                return Err(self.silent_or_garbled(start));
            }
        }
        Ok(())
    }

    /// Makes the attempts that are due, and returns whether any request then got a reply.
    fn send_and_listen(&mut self, wait: Wait) -> Result<bool, LinkError> {
        // Even if sending fails, the reply to an earlier attempt may be there to be read.
        let sent = self.send_due();
        let latest = match wait {
            Wait::Until(time) => time,
            Wait::FinalAttempt => self.wire.now() + self.timeout.usual(),
        };
        let has_reply = self.await_reply(latest);
        sent.and(has_reply)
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
                    Some(reply @ Reply::Hello(words)) => {
                        self.window = reply.window().min(MAX_WINDOW) as usize;
                        return require_version(&text(words));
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
        for index in 0..self.pending.len() {
            if !self.is_due(index) {
                continue;
            }
            // The requests behind one that is about to fail can wait for what follows from that.
            if !self.pending[index].has_attempts_left() {
                break;
            }
            let sequence = self.next_sequence();
            self.send(&(self.pending[index].line)(sequence))?;
            self.pending[index].attempts.push(sequence);
            self.in_flight.note_attempt(sequence);
        }
        Ok(())
    }

    /// Whether a pending request needs an attempt, and the device has room for it.
    fn is_due(&self, index: usize) -> bool {
        let window = if self.in_flight.has_overdue() {
            1
        } else {
            self.window
        };
        let (pending, awaited) = (&self.pending[index], self.in_flight.awaited());
        let has_room = awaited.len() < window;
        let has_attempt_on_its_way = awaited.iter().any(|it| pending.attempts.contains(it));
        has_room && pending.reply.is_none() && !has_attempt_on_its_way
    }

    /// Waits for a reply to an attempt in flight, at most until `latest`, and returns whether one
    /// came. If none did, they are all overdue.
    fn await_reply(&mut self, latest: Duration) -> Result<bool, LinkError> {
        let mut deadline = latest.min(self.wire.now() + self.timeout.current());
        let mut damaged_lines = 0;
        while let Some(line) = self.read_reply(deadline)? {
            if let Some(frame) = Frame::parse(&line) {
                if self.accept_reply(frame.sequence, frame.body) {
                    return Ok(true);
                }
                continue;
            }
            // When each attempt has had a damaged line for its reply, waiting is pointless.
            damaged_lines += 1;
            if damaged_lines >= self.in_flight.awaited().len() {
                deadline = deadline.min(self.wire.now() + TIMEOUT_AFTER_DAMAGE);
            }
        }
        self.in_flight.note_timeout();
        // A damaged line points to noise, and only silence to a slow device.
        if damaged_lines == 0 {
            self.timeout.note_silence();
        }
        Ok(false)
    }

    /// Gives `reply` to its request. Returns false if it answers no attempt in flight.
    fn accept_reply(&mut self, sequence: u32, reply: Reply) -> bool {
        let reply = match reply {
            Reply::Answer(answer) => Ok(text(answer)),
            Reply::Error(reason) => Err(LinkError::Refused(text(reason))),
            _ => return false,
        };
        match self.in_flight.note_reply(sequence) {
            Some(Arrival::Timely) => self.timeout.note_timely_reply(),
            Some(Arrival::Late) => self.timeout.note_late_reply(),
            None => return false,
        }
        let mut pending = self.pending.iter_mut();
        if let Some(pending) = pending.find(|it| it.attempts.contains(&sequence)) {
            pending.reply.get_or_insert(reply);
        }
        true
    }

    /// Reads a line. The answers to a request with several boards come one by one, so a reply that has
    /// begun by the `deadline` has a whole time-out for each further byte.
    fn read_reply(&mut self, mut deadline: Duration) -> Result<Option<Vec<u8>>, LinkError> {
        loop {
            let line = self.read_line(deadline)?;
            let head = |sequence| format!("={sequence} answer ");
            let has_begun = |sequence| self.replies.line.starts_with(head(sequence).as_bytes());
            deadline = self.replies.last_byte_at.unwrap_or_default() + self.timeout.current();
            if line.is_some() || deadline <= self.wire.now() || !self.in_flight.all().any(has_begun)
            {
                return Ok(line);
            }
        }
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

/// Checks the version in the `words` of a `hello` reply, such as `marble 0.2.0 pico`.
fn require_version(words: &str) -> Result<(), LinkError> {
    let version = words.split(' ').nth(1).unwrap_or_default();
    let mut numbers = version.split('.').map(|number| number.parse().unwrap_or(0));
    let is_recent = numbers.next().zip(numbers.next()) >= Some(OLDEST_FIRMWARE);
    is_recent
        .then_some(())
        .ok_or(LinkError::Outdated(version.into()))
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
