//! The line editor. It holds a line until the line ends, and lets a person correct it until then.
//!
//! | state | byte | effect | next state |
//! |---|---|---|---|
//! | `Typing` | CR or LF | ends the line | `Ended`, until the service has handled the line |
//! | `Typing` | Backspace or Delete | erases a character | `Typing` |
//! | `Typing` | Ctrl-U, Ctrl-C | erases the line; Ctrl-C drops a half-pasted board too | `Typing` |
//! | `Typing` | ESC | none | `Escape` |
//! | `Typing` | [junk](is_junk), with only spaces before it in the line | none | `Typing` |
//! | `Typing` | the last byte of a byte order mark that starts the line | erases the mark | `Typing` |
//! | `AfterCr` | LF | none, because it is the second half of a CRLF | `Typing` |
//! | `Escape` | `[` or `O` | none | `Sequence` |
//! | `Sequence` | a parameter, such as a digit | none | `Sequence` |
//! | `Sequence` | a letter or `~`, which ends the escape sequence | none | `Typing` |
//!
//! Every other byte is taken as in `Typing`. So an escape sequence that breaks off never swallows
//! a line ending. It leaves its ESC in the line, which makes the line an error, because it may
//! have swallowed some of the line's digits.

use super::line::Line;
use crate::protocol::CANCEL;

/// Room for any request, and for the largest board on one line with spaces around its slashes.
const CAPACITY: usize = 255;

const BACKSPACE: u8 = 0x08;
const ERASE_LINE: u8 = 0x15;
const ESCAPE: u8 = 0x1b;
const DELETE: u8 = 0x7f;

/// Some editors put this at the start of a UTF-8 file.
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Typing,
    AfterCr,
    Escape,
    Sequence,
    Ended { by_cr: bool },
}

/// What a byte did to the line.
#[derive(Clone, Copy)]
pub(super) enum Edit {
    Nothing,
    /// A character that starts with this byte was added.
    Added(u8),
    /// This many characters were erased.
    Erased(usize),
    Ended,
    Cancelled,
}

pub(super) struct Editor {
    state: State,
    /// See [`Line::is_remainder`].
    is_remainder: bool,
    /// It counts on beyond the capacity, so that erasing can bring an overlong line back.
    len: usize,
    /// The line, and room for an LF. The parser is several times as fast on a row that comes
    /// together with its line ending.
    bytes: [u8; CAPACITY + 1],
}

impl Editor {
    pub(super) const fn new() -> Self {
        Self {
            state: State::Typing,
            is_remainder: false,
            len: 0,
            bytes: [0; CAPACITY + 1],
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Whether a line has ended, and waits to be handled.
    pub(super) fn has_line(&self) -> bool {
        matches!(self.state, State::Ended { .. })
    }

    /// The line so far.
    pub(super) fn line(&self) -> Line<'_> {
        Line {
            text: &self.bytes[..self.len.min(CAPACITY) + usize::from(self.has_line())],
            is_too_long: self.len > CAPACITY,
            is_remainder: self.is_remainder,
        }
    }

    pub(super) fn next_line(&mut self) {
        self.state = match self.state {
            State::Ended { by_cr: true } => State::AfterCr,
            _ => State::Typing,
        };
        (self.len, self.is_remainder) = (0, false);
    }

    /// Drops the line so far, because input is missing after it.
    pub(super) fn discard_line_start(&mut self) {
        (self.state, self.len, self.is_remainder) = (State::Typing, 0, true);
    }

    /// Does what [`Self::push`] would if that is only to store `byte`, and returns whether it is.
    #[inline(always)]
    pub(super) fn push_printable(&mut self, byte: u8) -> bool {
        let is_stored = matches!(byte, b' '..DELETE)
            && self.len < CAPACITY
            && matches!(self.state, State::Typing);
        if is_stored {
            self.bytes[self.len] = byte;
            self.len += 1;
        }
        is_stored
    }

    pub(super) fn push(&mut self, byte: u8) -> Edit {
        let state = core::mem::replace(&mut self.state, State::Typing);
        match (state, byte) {
            (State::AfterCr, b'\n') | (State::Sequence, b'@'..=b'~') => {}
            (State::Escape, b'[' | b'O') | (State::Sequence, b'0'..=b'?') => {
                self.state = State::Sequence;
            }
            (State::Sequence, _) => {
                self.append(ESCAPE);
                return self.push(byte);
            }
            (_, ESCAPE) => self.state = State::Escape,
            (_, b'\r' | b'\n') => {
                self.bytes[self.len.min(CAPACITY)] = b'\n';
                let by_cr = byte == b'\r';
                self.state = State::Ended { by_cr };
                return Edit::Ended;
            }
            (_, CANCEL) => {
                self.next_line();
                return Edit::Cancelled;
            }
            (_, BACKSPACE | DELETE) => return self.erase_from(self.last_character()),
            (_, ERASE_LINE) => return self.erase_from(0),
            _ if is_junk(byte) && self.line().text.trim_ascii_start().is_empty() => {}
            _ => {
                self.append(byte);
                if starts_character(&byte) {
                    return Edit::Added(byte);
                }
                if self.line().text == BYTE_ORDER_MARK {
                    return self.erase_from(0);
                }
            }
        }
        Edit::Nothing
    }

    fn append(&mut self, byte: u8) {
        if let Some(slot) = self.bytes.get_mut(self.len) {
            *slot = byte;
        }
        self.len = self.len.saturating_add(1);
    }

    /// The index at which the last character starts.
    fn last_character(&self) -> usize {
        match self.bytes[..CAPACITY].get(..self.len) {
            Some(text) => text.iter().rposition(starts_character).unwrap_or(0),
            None => self.len - 1,
        }
    }

    fn erase_from(&mut self, index: usize) -> Edit {
        let stored = self.line().text.get(index..).unwrap_or_default();
        let beyond_capacity = self.len - index - stored.len();
        let characters = stored.iter().filter(|byte| starts_character(byte)).count();
        self.len = index;
        Edit::Erased(characters + beyond_capacity.min(CAPACITY))
    }
}

/// Whether no text starts with `byte`: it is a stray control key, flow control such as XON, or the
/// glitch of a port that opens.
///
/// Noise can turn a row's first wall into such a byte too. Dropping it leaves that row a cell short,
/// so the board is still refused.
fn is_junk(byte: u8) -> bool {
    matches!(byte, ..b' ' | 0xf8..) && byte != b'\t'
}

/// Whether `byte` is anything but a continuation byte of UTF-8.
fn starts_character(byte: &u8) -> bool {
    byte & 0xc0 != 0x80
}
