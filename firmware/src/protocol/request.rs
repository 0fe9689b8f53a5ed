//! The requests that the host sends to the device.

use core::fmt::{self, Write};

use marble_core::{Board, ParseError, Question};

use super::batch::Batch;
use super::{Checksum, Frame, Words, write_head};

const HELLO: &str = "hello";
const SOLVE: &str = "solve";

/// This stands for a line ending in a board's text, so that a board fits on the request's line.
const ROW_END: &str = "/";

/// What the host asks. A request depends on no earlier one, so it can always be sent again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Request {
    /// Asks for the firmware's version, and for what the device offers.
    Hello,
    /// Asks a question about a board.
    Solve(Question, Board),
}

/// A request as the device reads it. Its boards are left as text, so that none has to be copied.
pub(crate) enum Received<'a> {
    Hello,
    /// A `solve` request.
    Solve(Question, &'a [u8]),
    /// A `packed` request with one board.
    Packed(Question, &'a [u8]),
    /// A `packed` request with several boards, which take this many bytes at the end of its words.
    Batch(Question, usize),
}

/// Why a request that arrived undamaged can't be served.
pub(crate) enum RequestError {
    /// Its first word is not known.
    UnknownVerb,
    /// Its problem or its limit is not known.
    BadQuestion,
    /// Its board is not valid.
    BadBoard(ParseError),
    /// Something follows its board.
    TrailingText,
    /// Its line has more than 192 bytes.
    TooLong,
    /// Its board is in the packed form, and is not valid for this reason.
    BadPackedBoard(&'static str),
}

impl From<ParseError> for RequestError {
    fn from(error: ParseError) -> Self {
        match error {
            ParseError::TrailingText { .. } => Self::TrailingText,
            _ => Self::BadBoard(error),
        }
    }
}

impl fmt::Display for RequestError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownVerb => f.write_str("expected hello, solve or packed"),
            Self::BadQuestion => f.write_str("expected a problem and a limit, like 13460 10"),
            Self::BadBoard(error) => error.fmt(f),
            Self::TrailingText => f.write_str("expected nothing after the last row"),
            Self::TooLong => f.write_str("the request is too long: 192 bytes at most"),
            Self::BadPackedBoard(reason) => f
                .write_str("bad packed board: ")
                .and_then(|()| f.write_str(reason)),
        }
    }
}

impl Request {
    /// The first byte of a request's line.
    pub(crate) const SIGN: u8 = b'@';

    /// The longest line that a device takes, without its ending.
    pub(crate) const MAX_LEN: usize = 192;

    /// The most bytes that a client sends for one request: a Ctrl-C, the line and a CRLF.
    pub(crate) const MAX_SENT: usize = Self::MAX_LEN + 3;
}

impl<'a> Received<'a> {
    /// Reads the words of an undamaged frame, whose line is `line_len` bytes long.
    pub(crate) fn parse(mut words: Words<'a>, line_len: usize) -> Result<Self, RequestError> {
        let is_packed = match words.next().unwrap_or_default() {
            _ if line_len > Request::MAX_LEN => return Err(RequestError::TooLong),
            verb if verb == Batch::VERB.as_bytes() => true,
            verb if verb == SOLVE.as_bytes() => false,
            verb if verb == HELLO.as_bytes() => return Ok(Self::Hello),
            _ => return Err(RequestError::UnknownVerb),
        };
        let (Some(problem), Some(limit)) = (words.problem(), words.limit()) else {
            return Err(RequestError::BadQuestion);
        };
        let question = Question::new(problem).with_limit(limit);
        let boards = words.rest();
        Ok(match is_packed {
            true if words.nth(1).is_some() => Self::Batch(question, boards.len()),
            true => Self::Packed(question, boards),
            false => Self::Solve(question, boards),
        })
    }
}

impl Frame<Request> {
    /// Displays as the frame itself does, but with its board packed, which makes the line about a
    /// third as long.
    ///
    /// ```
    /// use marble_core::{Question, board};
    /// use marble_firmware::protocol::{Frame, Request};
    ///
    /// let board = board!("3 5\n#####\n#ORB#\n#####");
    /// let request = Frame::new(7, Request::Solve(Question::default(), board));
    /// assert_eq!(request.packed().to_string(), "@7 packed 13460 10 CBCAA *c92137ea");
    /// ```
    #[must_use]
    pub fn packed(&self) -> impl fmt::Display + use<> {
        Packed(*self)
    }
}

impl<T> Frame<T> {
    /// Writes a request's line: its head with this `verb`, its other words, and its CRC.
    pub(super) fn write_request(
        &self,
        verb: &str,
        out: &mut dyn Write,
        write_words: impl FnOnce(&mut dyn Write) -> fmt::Result,
    ) -> fmt::Result {
        let mut line = FrameWriter(out, Checksum::new());
        write_head(&mut line, Request::SIGN, self.sequence, verb)?;
        write_words(&mut line)?;
        let FrameWriter(out, checksum) = line;
        write!(out, "{}", checksum.trailer().escape_ascii())
    }
}

/// The request's line with its board as text, and without its line ending.
impl fmt::Display for Frame<Request> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.body {
            Request::Hello => self.write_request(HELLO, f, |_| Ok(())),
            Request::Solve(Question { problem, limit, .. }, board) => {
                self.write_request(SOLVE, f, |line| write!(line, " {problem} {limit} {board}"))
            }
        }
    }
}

struct Packed(Frame<Request>);

impl fmt::Display for Packed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Request::Solve(question, board) = self.0.body else {
            return self.0.fmt(f);
        };
        Frame::new(self.0.sequence, Batch::new(question, &board)).fmt(f)
    }
}

/// A writer that turns each line ending into [`ROW_END`], and computes the CRC of what it writes.
struct FrameWriter<W>(W, Checksum);

impl<W: Write> Write for FrameWriter<W> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for (index, part) in text.split('\n').enumerate() {
            for piece in [if index > 0 { ROW_END } else { "" }, part] {
                self.1.update(piece.as_bytes());
                self.0.write_str(piece)?;
            }
        }
        Ok(())
    }
}
