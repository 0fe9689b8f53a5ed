//! Puts several boards in one request, and hands their answers out one at a time.
//!
//! A long request is likelier to be hit by noise, so it is never repeated. If it is lost or refused,
//! each of its boards is asked alone, with the [`Client`]'s retries. So a line that can carry single
//! boards is always good enough, and a failure belongs to one board.

use std::collections::VecDeque;
use std::mem;

use marble_core::{Board, Question};
use marble_firmware::__private::Batch;
use marble_firmware::protocol::Frame;

use super::client::{Client, Retry};
use super::{LinkError, Wire};

/// A conversation with the firmware about boards.
pub struct Batcher<W> {
    client: Client<W>,
    /// The boards that wait for others to share their request.
    open: Boards,
    /// The boards of each request that the client holds, oldest first.
    asked: VecDeque<Boards>,
    /// The answers that have come, and have not been taken.
    answers: VecDeque<String>,
    /// How long a request with several boards may be. Each loss halves it, and each reply adds one.
    max_len: usize,
}

#[derive(Clone, Default)]
struct Boards(Question, Vec<Board>);

impl Boards {
    fn request(&self, sequence: u32) -> String {
        let (question, boards) = (self.0, self.1.as_slice());
        Frame::new(sequence, Batch { question, boards }).to_string()
    }
}

impl<W: Wire> Batcher<W> {
    /// Synchronises with the device, whatever it was doing.
    ///
    /// `first_sequence` should be random, so that no late reply to an earlier client can match.
    pub fn connect(wire: W, first_sequence: u32) -> Result<Self, LinkError> {
        Ok(Self {
            client: Client::connect(wire, first_sequence)?,
            open: Boards::default(),
            asked: VecDeque::new(),
            answers: VecDeque::new(),
            max_len: Batch::MAX_LEN,
        })
    }

    /// Whether an answer has to be taken before the next board is submitted. That is so once a whole
    /// request waits for room in the device.
    pub fn is_full(&self) -> bool {
        self.asked.len() > self.client.window()
    }

    /// Asks a question, and does not wait. A failure shows when the answer is taken.
    ///
    /// On an idle line the board is sent at once. Otherwise it may be kept until its request is full,
    /// or until an answer is taken.
    pub fn submit(&mut self, question: Question, board: &Board) {
        let mut longer = self.open.clone();
        longer.1.push(*board);
        if question != longer.0 || longer.request(u32::MAX).len() > self.max_len {
            self.close_request();
        }
        self.open.0 = question;
        self.open.1.push(*board);
        if self.asked.is_empty() {
            self.close_request();
        }
    }

    /// The text of the answer to the oldest question, or `None` if all have been taken.
    pub fn next_answer(&mut self) -> Option<Result<String, LinkError>> {
        if !self.is_full() {
            self.close_request();
        }
        while self.answers.is_empty() {
            let (Boards(question, boards), reply) =
                self.asked.pop_front().zip(self.client.next_reply())?;
            let answers = reply.iter().flat_map(|text| text.split(Batch::SEPARATOR));
            let answers = VecDeque::from_iter(answers.map(String::from));
            if answers.len() == boards.len() {
                self.max_len = Batch::MAX_LEN.min(self.max_len + 1);
                self.answers = answers;
            } else if boards.len() == 1 {
                return Some(reply);
            } else {
                self.max_len /= 2;
                for &board in boards.iter().rev() {
                    let alone = Boards(question, vec![board]);
                    self.asked.push_front(alone.clone());
                    self.client.submit_first(move |it| alone.request(it));
                }
            }
        }
        self.answers.pop_front().map(Ok)
    }

    fn close_request(&mut self) {
        let retry = match self.open.1.len() {
            0 => return,
            1 => Retry::UntilAnswered,
            _ => Retry::Never,
        };
        let boards = mem::take(&mut self.open);
        self.asked.push_back(boards.clone());
        self.client.submit(move |it| boards.request(it), retry);
    }
}
