//! What kind of line this is, whatever came before it.

use marble_core::{Direction, ParseError, Parser, Tile};

use super::command::{Command, HELP};
use crate::protocol::{Request, Words};

const WALL: u8 = Tile::Wall.symbol() as u8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Blank,
    Request,
    Command,
    /// Something that the device itself says, heard back.
    OwnWords,
    /// A number alone, or some tilts: a count of boards, or an answer heard back.
    BareAnswer,
    /// Two numbers, be they a size or not.
    Size,
    /// Those, and then rows.
    WholeBoard,
    /// Anything else with a wall in it.
    Row,
    /// Prose of three words or more.
    Title,
    Other,
    TooLong,
}

#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    /// Ends in LF.
    pub(super) text: &'a [u8],
    pub(super) is_too_long: bool,
    /// It lacks its start, and that has had its error.
    pub(super) is_torn: bool,
    /// An escape sequence may have swallowed some of it.
    pub(super) is_suspect: bool,
}

impl<'a> Line<'a> {
    pub(super) fn trimmed(self) -> &'a [u8] {
        self.text.trim_ascii()
    }

    pub(super) fn kind(self) -> Kind {
        let text = self.trimmed();
        match text {
            [Request::SIGN, ..] => Kind::Request,
            _ if self.is_too_long => Kind::TooLong,
            [] => Kind::Blank,
            [WALL, .., WALL] => Kind::Row,
            _ => size_or_board(text).unwrap_or_else(|| self.kind_of_words(text)),
        }
    }

    fn kind_of_words(self, text: &[u8]) -> Kind {
        if is_own_words(text) {
            return Kind::OwnWords;
        }
        if self.command().is_some() {
            return Kind::Command;
        }
        let ([b'-', digits @ ..] | digits) = text;
        let is_tilt = |&letter: &u8| {
            Direction::ALL
                .iter()
                .any(|tilt| tilt.letter() == letter.into())
        };
        let mut words = Words::new(text);
        match text {
            _ if digits.iter().all(u8::is_ascii_digit) || text.iter().all(is_tilt) => {
                Kind::BareAnswer
            }
            _ if self.has(Tile::Wall) => Kind::Row,
            [b'A'..=b'Z' | b'a'..=b'z', ..] if (0..3).all(|_| !words.word().is_empty()) => {
                Kind::Title
            }
            _ => Kind::Other,
        }
    }

    pub(super) fn command(self) -> Option<Command> {
        // A modem manager's probe has no line ending, so the next command runs on from it.
        let is_text = |byte: &u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
        let after_noise = || (!self.text.iter().all(is_text)).then(|| self.last_command())?;
        Command::parse(self.text).or_else(after_noise)
    }

    /// Whether a command or a size line may have run on from garbage. If so, silence won't do.
    pub(super) fn ends_in_something_meant(self) -> bool {
        let mut words = self.trimmed().rsplit(u8::is_ascii_whitespace);
        let mut ends_in_digit = || words.next()?.last().filter(|byte| byte.is_ascii_digit());
        self.is_suspect
            || ends_in_digit().and(ends_in_digit()).is_some()
            || self.last_command().is_some()
    }

    pub(super) fn has(self, tile: Tile) -> bool {
        const LOWER_CASE: u8 = 0x20;
        let symbol = tile.symbol() as u8 | LOWER_CASE;
        self.text.iter().any(|byte| byte | LOWER_CASE == symbol)
    }

    fn last_command(self) -> Option<Command> {
        let mut ends = (0..self.text.len()).filter_map(|start| self.text.get(start..));
        ends.find_map(|end| Command::parse(end).filter(|it| !matches!(it, Command::Misused(_))))
    }
}

fn size_or_board(text: &[u8]) -> Option<Kind> {
    text.first().filter(|byte| byte.is_ascii_digit())?;
    let end = text.iter().position(|byte| matches!(*byte, WALL | b'/'));
    let (mut parser, mut size) = (Parser::new(), text.get(..end.unwrap_or(text.len()))?);
    match parser
        .feed_slice(&mut size)
        .and_then(|_| parser.feed(b'\n'))
    {
        Err(ParseError::ExpectedSize { .. }) => None,
        _ if end.is_some() => Some(Kind::WholeBoard),
        _ => Some(Kind::Size),
    }
}

fn is_own_words(text: &[u8]) -> bool {
    let starts: [&[u8]; 3] = [b"error: ", b"ok: ", b"marble 0."];
    matches!(
        text,
        b"ok" | [b'=', b'0'..=b'9', .., b'*', _, _, _, _, _, _, _, _]
    ) || starts.iter().any(|start| text.starts_with(start))
        || HELP
            .as_bytes()
            .split(|&byte| byte == b'\n')
            .any(|line| line.trim_ascii() == text)
}
