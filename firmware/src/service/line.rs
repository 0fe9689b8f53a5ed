//! Classifies a line by its own text alone, whatever came before it.
//!
//! [`Line::kind`] is the table "How a line is read" in `docs/protocol.md`, in the same order. A
//! change to one is a change to the other, and to the example lines in the console's tests.

use marble_core::{Direction, Tile};

use super::command::{Command, HELP};
use crate::protocol::{Request, Words};

const WALL: u8 = Tile::Wall.symbol() as u8;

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
                Some(Err(usage)) if !is_sentence(text) => Kind::Slip(usage),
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

    /// Whether the line ends in a size or a command, as `AT5 5` and `##version` do. It may then be
    /// one that has run on from garbage with no line ending.
    pub(super) fn ends_in_size_or_command(self) -> bool {
        let text = self.text.trim_ascii_end();
        let mut words = text.rsplit(u8::is_ascii_whitespace);
        let mut next_ends_in_digit = || words.next()?.last().filter(|byte| byte.is_ascii_digit());
        !text.ends_with(&[WALL])
            && (next_ends_in_digit().and(next_ends_in_digit()).is_some() || Command::ends(text))
    }

    /// A bit for each of `R`, `B` and `O` in the line. Letters count only in a line that starts or
    /// ends with a wall, so the comment in `5 5 // rows` holds no marble.
    pub(super) fn pieces(self) -> u8 {
        let is_walled = matches!(self.text.trim_ascii_start(), [WALL, ..])
            || matches!(self.text.trim_ascii_end(), [.., WALL] | [.., WALL, b'/']);
        if !is_walled {
            return 0;
        }
        let letters = self.text.iter().filter(|&&byte| byte >= b'A');
        letters
            .filter_map(|&letter| Tile::from_symbol(letter.into())?.piece())
            .fold(0, |pieces, piece| pieces | 1 << piece as u8)
    }
}

fn is_own_reply(text: &[u8]) -> bool {
    let starts: [&[u8]; 3] = [b"error: ", b"ok: ", b"marble 0."];
    let is_frame = matches!(text, [b'=', b'0'..=b'9', .., b'*', _, _, _, _, _, _, _, _]);
    let mut help = HELP.as_bytes().split(|&byte| byte == b'\r');
    is_frame
        || text == b"ok"
        || starts.iter().any(|start| text.starts_with(start))
        || text[0].is_ascii_alphabetic() && help.any(|line| line.trim_ascii() == text)
}

/// Tells `Limit of ten tilts`, which is prose, from `limit 20 tilts`, which is meant as a command.
fn is_sentence(text: &[u8]) -> bool {
    matches!(text, [b'A'..=b'Z', ..]) && Words::new(text).count() >= 4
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
