//! Puts several boards in one request, and hands their answers out one at a time.
//!
//! A long request is likelier to be hit by noise, so it is never repeated. If it is lost or refused,
//! each of its boards is asked alone, with the [`Client`]'s retries. So a line that can carry single
//! boards is always good enough, and a failure belongs to one board.

use std::collections::VecDeque;

use marble_core::{Board, Question};
use marble_firmware::protocol::{Batch, Frame, Reply};

use super::client::{Client, Retry};
use super::{LinkError, Wire};

/// A conversation with the firmware about boards.
pub struct Batcher<W> {
    client: Client<W>,
    /// The boards that wait for others to share their request.
    open: Option<Boards>,
    /// The boards of each request that the client holds, oldest first.
    asked: VecDeque<Boards>,
    /// The answers that have come, and have not been taken.
    answers: VecDeque<String>,
    /// How long a request with several boards may be. Each loss halves it, and each reply adds one.
    max_len: usize,
}

/// The boards of one request.
struct Boards {
    batch: Batch,
    /// These are kept so that each board can be asked alone, if the batch fails.
    question: Question,
    boards: Vec<Board>,
}

impl Boards {
    fn new(question: Question, first_board: &Board) -> Self {
        Self {
            batch: Batch::new(question, first_board),
            question,
            boards: vec![*first_board],
        }
    }

    /// Adds `board` if it has the same `question`, and the line stays within `max_len` bytes. Returns
    /// whether it did.
    fn try_add(&mut self, question: Question, board: &Board, max_len: usize) -> bool {
        let mut longer = self.batch.clone();
        if question != self.question || longer.push(board).is_err() || longer.line_len() > max_len {
            return false;
        }
        self.batch = longer;
        self.boards.push(*board);
        true
    }

    /// What gives the request's line for a sequence number.
    fn line_writer(&self) -> impl Fn(u32) -> String + use<> {
        let batch = self.batch.clone();
        move |sequence| Frame::new(sequence, batch.clone()).to_string()
    }

    /// Each board's answer, if the `text` of a reply has one for each.
    fn answers(&self, text: &str) -> Option<VecDeque<String>> {
        let answers = self.batch.answers(Reply::Answer(text.as_bytes()))?;
        Some(
            answers
                .map(|it| String::from_utf8_lossy(it).into())
                .collect(),
        )
    }
}

impl<W: Wire> Batcher<W> {
    /// Synchronises with the device, whatever it was doing.
    ///
    /// `first_sequence` should be random, so that no late reply to an earlier client can match.
    pub fn connect(wire: W, first_sequence: u32) -> Result<Self, LinkError> {
        Ok(Self {
            client: Client::connect(wire, first_sequence)?,
            open: None,
            asked: VecDeque::new(),
            answers: VecDeque::new(),
            max_len: Batch::MAX_LINE_LEN,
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
        let max_len = self.max_len;
        let is_added = (self.open.as_mut()).is_some_and(|it| it.try_add(question, board, max_len));
        if !is_added {
            self.close_request();
            self.open = Some(Boards::new(question, board));
        }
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
            let asked = self.asked.pop_front()?;
            let reply = self.client.next_reply()?;
            if let Some(answers) = reply.as_ref().ok().and_then(|text| asked.answers(text)) {
                self.max_len = Batch::MAX_LINE_LEN.min(self.max_len + 1);
                self.answers = answers;
            } else if asked.boards.len() == 1 {
                return Some(reply);
            } else {
                self.max_len /= 2;
                self.ask_one_by_one(&asked);
            }
        }
        self.answers.pop_front().map(Ok)
    }

    /// Asks about each board of a `failed` request alone, ahead of all other requests.
    fn ask_one_by_one(&mut self, failed: &Boards) {
        for board in failed.boards.iter().rev() {
            let alone = Boards::new(failed.question, board);
            self.client.submit_first(alone.line_writer());
            self.asked.push_front(alone);
        }
    }

    fn close_request(&mut self) {
        let Some(open) = self.open.take() else {
            return;
        };
        let retry = match open.boards.len() {
            1 => Retry::UntilAnswered,
            _ => Retry::Never,
        };
        self.client.submit(open.line_writer(), retry);
        self.asked.push_back(open);
    }
}
