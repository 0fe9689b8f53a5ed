//! Everything that the device can say, as a value and as words.

use core::fmt::{self, Write};

use marble_core::__private::Decimal;
use marble_core::{Answer, ParseError, Question};

use crate::LineFault;
use crate::protocol::{self, Reply, RequestError};

#[derive(Clone, Copy)]
pub(super) enum Saying<'a> {
    Text(&'static str),
    /// With the dev board's name, and how many requests it can hold.
    Version(&'a str, u8),
    Question(Question),
    /// Less the tilts of its path, which are not known yet.
    Answer(Answer<()>),
    Error(&'static str),
    Fault(LineFault),
    BadBoard(ParseError),
    BadRequest(RequestError),
}

fn explain(reason: &dyn fmt::Display, out: &mut dyn Write) -> fmt::Result {
    write!(out, "{reason}")
}

impl Saying<'_> {
    /// Writes it for a person or, given its request's `sequence` number, as the start of a frame.
    pub(super) fn write(&self, sequence: Option<u32>, out: &mut dyn Write) -> fmt::Result {
        let verb = match self {
            Self::Text(_) | Self::Version(..) | Self::Question(_) => Reply::HELLO,
            Self::Answer(_) => Reply::ANSWER,
            _ => Reply::ERROR,
        };
        match sequence {
            Some(sequence) => protocol::write_head(out, Reply::SIGN, sequence, verb)
                .and_then(|()| out.write_str(" "))?,
            None if self.is_error() => out.write_str("error: ")?,
            None => {}
        }
        match self {
            Self::Text(text) | Self::Error(text) => out.write_str(text),
            Self::Version(dev_board, window) => {
                out.write_str(concat!("marble ", env!("CARGO_PKG_VERSION"), " "))?;
                out.write_str(dev_board)?;
                if *window > 1 {
                    out.write_str(" ")?;
                    out.write_str(Reply::WINDOW)?;
                    Decimal((*window).into()).write(out)?;
                }
                Ok(())
            }
            Self::Question(Question { problem, limit, .. }) => {
                write!(out, "ok: problem {problem}, limit {limit}")
            }
            Self::Answer(answer) => {
                let separator = if sequence.is_some() { " " } else { "\r\n" };
                answer
                    .map_path(|()| core::iter::empty())
                    .write(separator, out)
            }
            Self::Fault(fault) => explain(fault, out),
            Self::BadBoard(error) => explain(error, out),
            Self::BadRequest(error) => explain(error, out),
        }
    }

    fn is_error(&self) -> bool {
        matches!(
            self,
            Self::Error(_) | Self::Fault(_) | Self::BadBoard(_) | Self::BadRequest(_)
        )
    }
}
