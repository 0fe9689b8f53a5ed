//! From the host to the device.

use core::fmt::{self, Write};

use marble_core::{Board, ParseError, Parser};

use super::{Frame, FrameWriter, Words};
use crate::Question;

const HELLO: &str = "hello";
const SOLVE: &str = "solve";

/// Stands for a line ending, so that a board fits on the request's line.
const ROW_END: u8 = b'/';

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
}

impl fmt::Display for RequestError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownVerb => f.write_str("expected hello or solve"),
            Self::BadQuestion => f.write_str("expected a problem and a limit, like 13460 10"),
            Self::BadBoard(error) => error.fmt(f),
            Self::TrailingText => f.write_str("expected nothing after the last row"),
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
    let mut parser = Parser::new();
    let mut text = words.rest().iter();
    let board = loop {
        let step = match text.next() {
            Some(&ROW_END) => parser.feed(b'\n'),
            Some(&byte) => parser.feed(byte),
            None => parser.finish().map(Some),
        };
        if let Some(board) = step.map_err(RequestError::BadBoard)? {
            break board;
        }
    };
    match text.next() {
        Some(_) => Err(RequestError::TrailingText),
        None => Ok(Request::Solve(
            Question::new(problem).with_limit(limit),
            board,
        )),
    }
}

/// The request's line, without its ending.
impl fmt::Display for Frame<Request> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.body {
            Request::Hello => FrameWriter::begin(f, Request::SIGN, self.sequence, HELLO)?.end(),
            Request::Solve(Question { problem, limit, .. }, board) => {
                let mut frame = FrameWriter::begin(f, Request::SIGN, self.sequence, SOLVE)?;
                write!(OneLine(&mut frame), " {problem} {limit} {board}")?;
                frame.end()
            }
        }
    }
}

struct OneLine<W>(W);

impl<W: Write> Write for OneLine<W> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.chars().try_for_each(|symbol| match symbol {
            '\n' => self.0.write_char(ROW_END.into()),
            _ => self.0.write_char(symbol),
        })
    }
}
