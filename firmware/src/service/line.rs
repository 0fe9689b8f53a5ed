//! Classifies a line by its own text alone, whatever came before it.
//!
//! [`Line::kind`] is the table "How a line is read" in `docs/protocol.md`, in the same order. A
//! change to one is a change to the other, and to the example lines in the console's tests.

use marble_core::{Direction, Tile};

use super::command::{Command, HELP, NAME_AND_VERSION};
use crate::protocol::{Request, Words};

pub(super) const WALL: u8 = Tile::Wall.symbol() as u8;

#[derive(Clone, Copy)]
pub(super) enum Kind {
    /// `@7 hello *...`, be it damaged or not.
    Request,
    TooLong,
    Blank,
    /// `error: ...`: one of the device's own lines, sent back by a port that echoes.
    OwnReply,
    /// `limit 20`.
    Command(Command),
    /// `limit 20 tilts`: a mistyped command, with what was expected in its place.
    Slip(&'static str),
    /// `3`, `-1` or `RD`: a count of boards, an expected answer, or an answer that was sent back.
    BareAnswer,
    /// `5 5`, or a bad one such as `5x5`. The whole board may follow on the same line.
    Size,
    /// `Test case #2`.
    Title,
    /// `#R.O#`, or a bad one such as `xR.O#`.
    Row,
    /// `hello`.
    Unknown,
}

#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    /// Once the line has ended, this ends in an LF, whatever the ending that was received.
    pub(super) text: &'a [u8],
    /// The line was longer than `text`.
    pub(super) is_too_long: bool,
    /// Input was lost in this line, and an error has said so. `text` is what came after the loss.
    pub(super) is_remainder: bool,
}

impl Line<'_> {
    pub(super) fn kind(self) -> Kind {
        // The rules below would say the same, but most lines are rows and this is faster.
        if let ([WALL, .., WALL, b'\n'], false) = (self.text, self.is_too_long) {
            return Kind::Row;
        }
        let text = self.text.trim_ascii();
        match text {
            _ if self.is_request() => Kind::Request,
            _ if self.is_too_long => Kind::TooLong,
            [] => Kind::Blank,
            _ if is_own_reply(text) => Kind::OwnReply,
            _ => match Command::parse(text) {
                Some(Ok(command)) => Kind::Command(command),
                Some(Err(usage)) => Kind::Slip(usage),
                _ if is_bare_answer(text) => Kind::BareAnswer,
                _ if is_size(text) => Kind::Size,
                _ if is_title(text) => Kind::Title,
                _ if text.iter().any(|byte| matches!(*byte, WALL)) => Kind::Row,
                _ => Kind::Unknown,
            },
        }
    }

    pub(super) fn is_request(self) -> bool {
        self.text.trim_ascii_start().first() == Some(&Request::SIGN)
    }
}

fn is_own_reply(text: &[u8]) -> bool {
    let starts: [&[u8]; 3] = [b"error: ", b"ok: ", NAME_AND_VERSION.as_bytes()];
    let is_frame = matches!(text, [b'=', b'0'..=b'9', .., b'*', _, _, _, _, _, _, _, _]);
    let mut help = HELP.as_bytes().split(|&byte| byte == b'\r');
    is_frame
        || text == b"ok"
        || starts.iter().any(|start| text.starts_with(start))
        || text[0].is_ascii_alphabetic() && help.any(|line| line.trim_ascii() == text)
}

fn is_bare_answer(text: &[u8]) -> bool {
    let ([b'-', digits @ ..] | digits) = text;
    let letters = Direction::ALL.map(|tilt| tilt.letter() as u8);
    digits.iter().all(u8::is_ascii_digit) || text.iter().all(|byte| letters.contains(byte))
}

/// A size line starts with two numbers. Or it is a garbled one, such as `5x5` or `%0 10`, which
/// has only one character that is neither a digit nor a space.
fn is_size(text: &[u8]) -> bool {
    let mut words = Words::new(text);
    let starts_with_two_numbers = words
        .next()
        .is_some_and(|rows| rows.iter().all(u8::is_ascii_digit))
        && matches!(words.next(), Some([b'0'..=b'9', ..]));
    let is_stray = |byte: &&u8| !byte.is_ascii_digit() && !byte.is_ascii_whitespace();
    starts_with_two_numbers
        || text.iter().any(u8::is_ascii_digit) && text.iter().filter(is_stray).count() <= 1
}

/// A title is three words or more of text, in any script. A word that ends in a wall shows that
/// the line is part of a board, as in `# R . O #`. The first word is exempt, for `### Board 2`.
fn is_title(text: &[u8]) -> bool {
    let is_binary = |byte: &u8| byte.is_ascii_control() && *byte != b'\t';
    let mut later_words = text.split(|byte| b" \t/".contains(byte)).skip(1);
    Words::new(text).count() >= 3
        && !text.iter().any(is_binary)
        && !later_words.any(|word| word.ends_with(&[WALL]))
}
