//! The `packed` request, which asks one question about as many boards as fit its line.

use core::fmt::{self, Write};

use heapless::String;
use marble_core::{Board, Question};

use super::{Frame, Reply, Request, TRAILER_LEN, packed};

/// The start of a line with the longest sequence number. A batch leaves room for that, so that it can
/// be sent again under any number.
const LONGEST_HEAD: usize = "@4294967295 ".len() + Batch::VERB.len();

/// How many bytes of a line are left for the question and the boards.
const ROOM: usize = Batch::MAX_LINE_LEN - LONGEST_HEAD - TRAILER_LEN;

/// One question about several boards, as the body of a request. That is the fastest way to ask a device.
///
/// A batch holds at least one board, and always has room for nine. It keeps them packed, in about 170
/// bytes. In a [`Frame`], it displays as the request's line.
///
/// ```
/// use marble_core::{Question, board};
/// use marble_firmware::protocol::{Batch, Frame, Reply};
///
/// let mut batch = Batch::new(Question::default(), &board!("3 5\n#####\n#ORB#\n#####"));
/// batch.push(&board!("5 5\n#####\n#R..#\n#B#.#\n##.O#\n#####"))?;
///
/// let request = Frame::new(7, batch.clone());
/// assert_eq!(request.to_string(), "@7 packed 13460 10 CBCAA SAISQB *47874fc1");
///
/// // Send that line and an LF. This is the line that the device sends back.
/// let reply = Frame::<Reply>::parse(b"=7 answer -1,2 *46d145e3").unwrap();
/// assert_eq!(reply.sequence, request.sequence);
///
/// let mut answers = batch.answers(reply.body).unwrap();
/// assert_eq!(answers.next(), Some(&b"-1"[..]));
/// assert_eq!(answers.next(), Some(&b"2"[..]));
/// # Ok::<(), marble_firmware::protocol::BatchFull>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Batch {
    /// The problem, the limit and the boards, each with a space in front of it.
    words: String<ROOM>,
    board_count: usize,
}

/// The error of [`Batch::push`]: the board has to go into another batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct BatchFull;

impl Batch {
    pub(crate) const VERB: &'static str = "packed";

    /// This stands between the answers in the reply. A space can't, because a path follows one.
    pub(crate) const SEPARATOR: u8 = b',';

    /// The longest line that a device takes, without its ending.
    pub const MAX_LINE_LEN: usize = Request::MAX_LEN;

    /// A batch that asks `question` about `first_board`.
    #[must_use]
    pub fn new(question: Question, first_board: &Board) -> Self {
        let mut batch = Self {
            words: String::new(),
            board_count: 0,
        };
        // Neither of these can fail, because a question and a board take at most 28 bytes.
        _ = write!(batch.words, " {} {}", question.problem, question.limit);
        _ = batch.push(first_board);
        batch
    }

    /// Adds a board, if it fits. Nine boards of 10x10 do, and more of a smaller size.
    ///
    /// # Errors
    /// If the line would be too long. The batch then stays as it was.
    pub fn push(&mut self, board: &Board) -> Result<(), BatchFull> {
        let length_before = self.words.len();
        let written = self.words.write_char(' ');
        if written
            .and_then(|()| packed::write(board.pack(), &mut self.words))
            .is_err()
        {
            self.words.truncate(length_before);
            return Err(BatchFull);
        }
        self.board_count += 1;
        Ok(())
    }

    /// How many boards the batch holds.
    #[must_use]
    pub fn board_count(&self) -> usize {
        self.board_count
    }

    /// The most bytes that the request's line takes, without its ending. On a noisy line, a client may
    /// want to keep that well under [`Self::MAX_LINE_LEN`].
    #[must_use]
    pub fn line_len(&self) -> usize {
        LONGEST_HEAD + self.words.len() + TRAILER_LEN
    }

    /// The text of each board's answer in `reply`, in the order of the boards. It is `None` unless
    /// `reply` is a [`Reply::Answer`] with one answer for each.
    #[must_use]
    pub fn answers<'a>(
        &self,
        reply: Reply<'a>,
    ) -> Option<impl Iterator<Item = &'a [u8]> + use<'a>> {
        let Reply::Answer(text) = reply else {
            return None;
        };
        let answers = text.split(|&byte| byte == Self::SEPARATOR);
        (answers.clone().count() == self.board_count).then_some(answers)
    }
}

/// The request's line, without its ending.
impl fmt::Display for Frame<Batch> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_request(Batch::VERB, f, |line| line.write_str(&self.body.words))
    }
}

#[cfg(feature = "defmt")]
impl defmt::Format for Batch {
    fn format(&self, f: defmt::Formatter<'_>) {
        defmt::write!(f, "Batch {{ board_count: {=usize}, .. }}", self.board_count);
    }
}

impl fmt::Display for BatchFull {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the batch has no room for this board")
    }
}

impl core::error::Error for BatchFull {}
