//! Asks a device, several requests at a time, and asks again until an undamaged reply comes.
//!
//! A device replies in order, and every try has a sequence number of its own. So a reply shows that
//! the tries before it are lost, and that they have left the device's buffer.

use std::collections::VecDeque;
use std::time::Duration;

use marble_core::{Board, Question};
use marble_firmware::protocol::{CANCEL, Frame, Reply, Request};

use super::replies::Replies;
use super::{LinkError, Wire};

/// At one fault in 1,000 bytes, one try in six fails; twenty in a row never do.
const TRIES: usize = 20;

/// How long each try waits. On a quiet line, all the tries of a greeting take under five seconds.
const GREETING_PATIENCE: Duration = Duration::from_millis(175);
const ANSWER_PATIENCE: Duration = Duration::from_secs(1);

/// How long a greeting waits for a line to stop talking: some 900 pasted boards.
const LONGEST_TALK: Duration = Duration::from_secs(10);

/// After a damaged line, the reply may still follow, but not later than this.
const AFTERMATH: Duration = Duration::from_millis(50);

/// Some USB bridges corrupt writes of more than 64 bytes.
const PIECE: usize = 48;

/// More would gain nothing, whatever a device says.
const LARGEST_WINDOW: u32 = 16;

/// A conversation with the firmware.
pub struct Client<W> {
    wire: W,
    replies: Replies,
    sequence: u32,
    /// How many requests the device can hold.
    window: usize,
    /// Those whose answers have not been taken, oldest first.
    pending: VecDeque<Pending>,
    /// The tries that may still be in the device, oldest first.
    in_flight: VecDeque<u32>,
    /// After a time-out it is not known what the device holds, so one try goes at a time.
    is_wary: bool,
}

struct Pending {
    request: Request,
    /// The sequence number of each try. A late reply to any of them will do.
    tries: Vec<u32>,
    reply: Option<Result<String, LinkError>>,
}

impl<W: Wire> Client<W> {
    /// Gets in step with the device, whatever it was doing.
    ///
    /// `first_sequence` should be random, so that no late reply to an earlier client can match.
    pub fn connect(wire: W, first_sequence: u32) -> Result<Self, LinkError> {
        let mut client = Self {
            wire,
            replies: Replies::default(),
            sequence: first_sequence,
            window: 1,
            pending: VecDeque::new(),
            in_flight: VecDeque::new(),
            is_wary: false,
        };
        client.window = client.greet()?.min(LARGEST_WINDOW) as usize;
        Ok(client)
    }

    /// Whether an answer has to be taken before the next question.
    pub fn is_full(&self) -> bool {
        self.pending.len() >= self.window
    }

    /// Asks, and does not wait. A failure shows when the answer is taken.
    pub fn submit(&mut self, question: Question, board: &Board) {
        self.pending.push_back(Pending {
            request: Request::Solve(question, *board),
            tries: Vec::new(),
            reply: None,
        });
        // Replies to earlier requests may be waiting, and must not be lost with the port.
        let _ = self.send_due();
    }

    /// The text of the answer to the oldest question; `None` if all have been taken.
    pub fn next_answer(&mut self) -> Option<Result<String, LinkError>> {
        let start = self.wire.now();
        while self.pending.front()?.reply.is_none() {
            let sent = self.send_due();
            match self.listen().and(sent) {
                _ if self.pending[0].reply.is_some() => {}
                Err(error) => self.pending[0].reply = Some(Err(error)),
                Ok(()) if self.in_flight.is_empty() && self.pending[0].tries.len() >= TRIES => {
                    self.pending[0].reply = Some(Err(self.silent_or_garbled(start)));
                }
                Ok(()) => {}
            }
        }
        self.pending.pop_front()?.reply
    }

    /// One question and its answer, when no other is pending.
    pub fn ask(&mut self, question: Question, board: &Board) -> Result<String, LinkError> {
        self.submit(question, board);
        self.next_answer().unwrap_or(Err(LinkError::Silent))
    }

    /// Gives the device's window.
    fn greet(&mut self) -> Result<u32, LinkError> {
        let (start, mut has_echo) = (self.wire.now(), false);
        // One number for all tries, so that a late reply will do.
        let hello = Frame::new(self.next_sequence(), Request::Hello);
        let own_line = hello.to_string();
        for _ in 0..TRIES {
            self.send(&hello)?;
            let sent = self.wire.now();
            // A device that talks is busy with what came before, so the try's time starts after.
            let quiet = |replies: &Replies| {
                replies.last_heard.unwrap_or(sent).max(sent) + GREETING_PATIENCE
            };
            while self.wire.now() < quiet(&self.replies) {
                if self.wire.now() > start + LONGEST_TALK {
                    return Err(LinkError::Talking);
                }
                let Some(line) = self.read_line(quiet(&self.replies))? else {
                    continue;
                };
                has_echo |= line.ends_with(own_line.as_bytes());
                match Frame::parse(&line).filter(|frame| frame.sequence == hello.sequence) {
                    Some(Frame {
                        body: reply @ Reply::Hello(_),
                        ..
                    }) => return Ok(reply.window()),
                    Some(Frame {
                        body: Reply::Error(reason),
                        ..
                    }) => return Err(LinkError::Refused(text(reason))),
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

    /// Sends what has no try on its way, as far as the device has room.
    fn send_due(&mut self) -> Result<(), LinkError> {
        for index in 0..self.pending.len() {
            let Pending {
                request,
                tries,
                reply,
            } = &self.pending[index];
            let is_on_its_way = tries
                .last()
                .is_some_and(|last| self.in_flight.contains(last));
            let has_room = self.in_flight.len() < if self.is_wary { 1 } else { self.window };
            // Behind one that has had all its tries, nothing matters any more.
            if reply.is_none() && !is_on_its_way && tries.len() >= TRIES {
                break;
            }
            if reply.is_none() && !is_on_its_way && has_room {
                let request = *request;
                let frame = Frame::new(self.next_sequence(), request);
                self.send(&frame)?;
                self.pending[index].tries.push(frame.sequence);
                self.in_flight.push_back(frame.sequence);
            }
        }
        Ok(())
    }

    /// Waits for one reply, or until all the tries in flight count as lost.
    fn listen(&mut self) -> Result<(), LinkError> {
        let (mut deadline, mut damaged) = (self.wire.now() + ANSWER_PATIENCE, 0);
        while let Some(line) = self.read_line(deadline)? {
            let Some(Frame { sequence, body, .. }) = Frame::parse(&line) else {
                damaged += 1;
                if damaged >= self.in_flight.len() {
                    deadline = deadline.min(self.wire.now() + AFTERMATH);
                }
                continue;
            };
            let reply = match body {
                Reply::Answer(answer) => Ok(text(answer)),
                Reply::Error(reason) => Err(LinkError::Refused(text(reason))),
                _ => continue,
            };
            let asked = self
                .pending
                .iter_mut()
                .find(|it| it.tries.contains(&sequence));
            let is_news =
                asked.is_some_and(|it| it.reply.is_none() && it.reply.replace(reply).is_none());
            let place = self.in_flight.iter().position(|&sent| sent == sequence);
            if let Some(place) = place {
                self.in_flight.drain(..=place);
                self.is_wary = false;
            }
            if is_news || place.is_some() {
                return Ok(());
            }
        }
        self.in_flight.clear();
        self.is_wary = true;
        Ok(())
    }

    fn next_sequence(&mut self) -> u32 {
        self.sequence = self.sequence.wrapping_add(1);
        self.sequence
    }

    fn send(&mut self, frame: &Frame<Request>) -> Result<(), LinkError> {
        // Every try starts by cancelling whatever the device has half received.
        let line = format!("{}{frame}\n", char::from(CANCEL));
        let mut pieces = line.as_bytes().chunks(PIECE);
        pieces
            .try_for_each(|piece| self.wire.write(piece))
            .map_err(LinkError::Gone)
    }

    fn read_line(&mut self, deadline: Duration) -> Result<Option<Vec<u8>>, LinkError> {
        self.replies
            .next(&mut self.wire, deadline)
            .map_err(LinkError::Gone)
    }

    fn silent_or_garbled(&self, since: Duration) -> LinkError {
        match self.replies.last_heard {
            Some(heard) if heard > since => LinkError::Garbled,
            _ => LinkError::Silent,
        }
    }
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
