//! Holds a line until it ends, and lets a person edit it until then.
//!
//! | in | on | does | then |
//! |---|---|---|---|
//! | `Typing` | CR or LF | ends the line | `Ended`, until the service has dealt with it |
//! | `Typing` | Backspace or Delete; Ctrl-U; Ctrl-C | drops a character; the line; the board too | `Typing` |
//! | `Typing` | ESC | | `Escape` |
//! | `AfterCr` | LF | nothing: it ends a CRLF | `Typing` |
//! | `Escape` | `[` or `O` | | `Sequence` |
//! | `Sequence` | a parameter, such as a digit | drops it | `Sequence` |
//! | `Sequence` | a letter or `~` | drops it | `Typing` |
//!
//! Any other byte is taken as in `Typing`, so a sequence that breaks off costs no line ending. It
//! leaves its ESC in the line, because it may have swallowed some of that.

use super::line::Line;
use crate::protocol::{CANCEL, Request};

/// Room for any request, and for the largest board on one line with spaces around its slashes.
const CAPACITY: usize = 255;

const BACKSPACE: u8 = 0x08;
const ERASE_LINE: u8 = 0x15;
const ESCAPE: u8 = 0x1b;
const DELETE: u8 = 0x7f;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Typing,
    AfterCr,
    Escape,
    Sequence,
    Ended { by_cr: bool },
}

/// What a byte did, as a terminal should show it.
#[derive(Clone, Copy)]
pub(super) enum Edit {
    Nothing,
    Added(u8),
    Erased { characters: usize },
    Ended,
    Cancelled,
}

#[repr(C)] // The text last, so that the rest is within a Cortex-M0's short offsets.
pub(super) struct Editor {
    mode: Mode,
    /// The line lacks its start, and that has had its error.
    is_torn: bool,
    /// An escape sequence in it may have been garbage, and swallowed a command's first letter.
    is_suspect: bool,
    /// Counts on beyond the capacity, so that erasing can bring a long line back.
    len: usize,
    /// With room for an LF.
    bytes: [u8; CAPACITY + 1],
}

impl Editor {
    pub(super) const fn new() -> Self {
        Self {
            mode: Mode::Typing,
            is_torn: false,
            is_suspect: false,
            len: 0,
            bytes: [0; CAPACITY + 1],
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub(super) fn has_line(&self) -> bool {
        matches!(self.mode, Mode::Ended { .. })
    }

    pub(super) fn holds_request(&self) -> bool {
        self.held().trim_ascii_start().first() == Some(&Request::SIGN)
    }

    /// The line that has ended.
    pub(super) fn line(&self) -> Line<'_> {
        Line {
            text: &self.bytes[..=self.len.min(CAPACITY)],
            is_too_long: self.len > CAPACITY,
            is_torn: self.is_torn,
            is_suspect: self.is_suspect,
        }
    }

    pub(super) fn next_line(&mut self) {
        self.mode = match self.mode {
            Mode::Ended { by_cr: true } => Mode::AfterCr,
            _ => Mode::Typing,
        };
        (self.len, self.is_torn, self.is_suspect) = (0, false, false);
    }

    /// Drops the line so far, because input is missing after it.
    pub(super) fn tear(&mut self, is_reported: bool) {
        (self.mode, self.len) = (Mode::Typing, 0);
        self.is_torn |= is_reported;
    }

    /// A short cut for [`Self::take`], which tells whether it applies: to a printable byte that
    /// only makes the line longer.
    #[inline(always)] // As a call it costs a byte 40 instructions more.
    pub(super) fn take_plain(&mut self, byte: u8) -> bool {
        let is_plain = matches!(byte, b' '..DELETE)
            && self.len < CAPACITY
            && matches!(self.mode, Mode::Typing);
        if is_plain {
            self.bytes[self.len] = byte;
            self.len += 1;
        }
        is_plain
    }

    pub(super) fn take(&mut self, byte: u8) -> Edit {
        let mode = core::mem::replace(&mut self.mode, Mode::Typing);
        match (mode, byte) {
            (Mode::AfterCr, b'\n') => {}
            (Mode::Escape, b'[' | b'O') | (Mode::Sequence, b'0'..=b'?') => {
                self.mode = Mode::Sequence;
            }
            (Mode::Sequence, b'@'..=b'~') => self.is_suspect |= byte.is_ascii_lowercase(),
            (Mode::Sequence, _) => {
                self.is_suspect = true;
                self.push(ESCAPE);
                return self.take(byte);
            }
            (_, ESCAPE) => self.mode = Mode::Escape,
            (_, b'\r' | b'\n') => {
                self.bytes[self.len.min(CAPACITY)] = b'\n';
                self.mode = Mode::Ended {
                    by_cr: byte == b'\r',
                };
                return Edit::Ended;
            }
            (_, CANCEL) => {
                self.next_line();
                return Edit::Cancelled;
            }
            (_, BACKSPACE | DELETE) => return self.erase(self.last_character()),
            (_, ERASE_LINE) => return self.erase(0),
            // Bridges send these when a port opens.
            (_, 0) if self.held().trim_ascii_start().is_empty() => {}
            _ => {
                self.push(byte);
                return Edit::Added(byte);
            }
        }
        Edit::Nothing
    }

    fn push(&mut self, byte: u8) {
        if self.len < CAPACITY {
            self.bytes[self.len] = byte;
        }
        self.len = self.len.saturating_add(1);
    }

    fn held(&self) -> &[u8] {
        &self.bytes[..self.len.min(CAPACITY)]
    }

    /// Where the last character starts.
    fn last_character(&self) -> usize {
        match self.len {
            ..=CAPACITY => self.held().iter().rposition(starts_character).unwrap_or(0),
            len => len - 1,
        }
    }

    fn erase(&mut self, from: usize) -> Edit {
        let erased = self.held().get(from..).unwrap_or_default();
        let beyond = self.len - from - erased.len();
        let characters = erased.iter().filter(|byte| starts_character(byte)).count();
        self.len = from;
        Edit::Erased {
            characters: characters + beyond.min(CAPACITY),
        }
    }
}

/// False for the later bytes of a character in UTF-8.
pub(super) fn starts_character(byte: &u8) -> bool {
    byte & 0xc0 != 0x80
}
