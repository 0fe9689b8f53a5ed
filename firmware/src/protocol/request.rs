//! From the host to the device.

use core::fmt::{self, Write};

use marble_core::{Board, ParseError};

use super::{Checksum, Frame, Words, write_head};
use crate::Question;

const HELLO: &str = "hello";
const SOLVE: &str = "solve";

/// Stands for a line ending, so that a board fits on the request's line.
const ROW_END: &str = "/";

/// What the host asks. A request depends on no earlier one, so it can always be sent again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Request {
    /// Who is there?
    Hello,
    /// What is the answer for this board?
    Solve(Question, Board),
}

/// Why a request that arrived undamaged can't be served.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum RequestError {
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
}

impl fmt::Display for RequestError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownVerb => f.write_str("expected hello or solve"),
            Self::BadQuestion => f.write_str("expected a problem and a limit, like 13460 10"),
            Self::BadBoard(error) => error.fmt(f),
            Self::TrailingText => f.write_str("expected nothing after the last row"),
            Self::TooLong => f.write_str("the request is too long: 192 bytes at most"),
        }
    }
}

impl core::error::Error for RequestError {}

impl Request {
    /// Starts a request's line.
    pub(crate) const SIGN: u8 = b'@';

    /// The longest line that a device takes, without its ending.
    pub(crate) const MAX_LEN: usize = 192;

    /// Reads a line, given without its ending; `None` if it is damaged.
    pub(crate) fn parse(line: &[u8]) -> Option<Frame<Result<Self, RequestError>>> {
        let Frame { sequence, mut body } = Frame::open(Self::SIGN, line)?;
        let request = match body.word() {
            _ if line.len() > Self::MAX_LEN => Err(RequestError::TooLong),
            verb if verb == HELLO.as_bytes() => Ok(Self::Hello),
            verb if verb == SOLVE.as_bytes() => parse_solve(body),
            _ => Err(RequestError::UnknownVerb),
        };
        Some(Frame::new(sequence, request))
    }
}

fn parse_solve(mut words: Words<'_>) -> Result<Request, RequestError> {
    let (Some(problem), Some(limit)) = (words.problem(), words.limit()) else {
        return Err(RequestError::BadQuestion);
    };
    match Board::parse_line(words.rest()) {
        Ok(board) => Ok(Request::Solve(
            Question::new(problem).with_limit(limit),
            board,
        )),
        Err(ParseError::TrailingText { .. }) => Err(RequestError::TrailingText),
        Err(error) => Err(RequestError::BadBoard(error)),
    }
}

/// The request's line, without its ending.
impl fmt::Display for Frame<Request> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut line = OneLine(f, Checksum::new());
        match self.body {
            Request::Hello => write_head(&mut line, Request::SIGN, self.sequence, HELLO)?,
            Request::Solve(Question { problem, limit, .. }, board) => {
                write_head(&mut line, Request::SIGN, self.sequence, SOLVE)?;
                write!(line, " {problem} {limit} {board}")?;
            }
        }
        line.1.write(line.0)
    }
}

/// Keeps text on one line, and sums it.
struct OneLine<W>(W, Checksum);

impl<W: Write> Write for OneLine<W> {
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
