//! Finds the boards in a file as people save it: among titles and answers, in comments, code or logs.
//!
//! `lines` cuts the bytes into lines. `scan` finds each line's rows, and `size` the numbers in front
//! of them. `finder` gathers the rows into parts, `cut` says where two parts meet, and `part` hands
//! each to the core's parser, which alone decides whether a board is valid. `docs/puzzle.md` gives
//! the rules that this code follows, and must change with it.

mod cut;
mod entry;
mod finder;
mod lines;
mod part;
mod row;
mod scan;
mod size;

use std::io::{self, Read};

use marble_core::{Board, Parser};

pub use entry::{Complaint, Entry};
use finder::Finder;
use lines::{Line, Lines};

/// Gives each entry as soon as its end is known, in bounded memory.
pub struct BoardReader<'a> {
    lines: Lines<'a>,
    finder: Finder,
    has_given_entry: bool,
}

impl<'a> BoardReader<'a> {
    /// Reads the start of `input`, and fails if that can't be read.
    pub fn new(input: impl Read + 'a) -> io::Result<Self> {
        let mut lines = Lines::new(input);
        lines.fill()?;
        Ok(Self {
            lines,
            finder: Finder::default(),
            has_given_entry: false,
        })
    }

    /// The next entry, if it is in the bytes that have been read already. This never waits.
    pub fn next_buffered(&mut self) -> Option<Entry> {
        let (lines, finder) = (&mut self.lines, &mut self.finder);
        while finder.entries.is_empty() {
            if finder.is_between_boards()
                && let Some((board, length)) = plain_board(lines.buffered())
            {
                finder.end_part(); // A title above this board must not reach the next one.
                self.has_given_entry = true;
                let line = lines.skip(length, u64::from(board.rows()) + 1);
                return Some(Entry::Board(board, line));
            }
            match lines.next_buffered() {
                Some(Ok(line)) => finder.push(line),
                Some(Err(complaint)) => {
                    finder.end_part();
                    finder.entries.push_back(Entry::BadFile(complaint));
                }
                None if !lines.is_at_end => return None,
                None if !finder.is_between_boards() => finder.end_part(),
                None if self.has_given_entry => return None,
                None => {
                    let reason = "no board found: marble reads plain text with rows of # . O R B";
                    let (number, text) = (1, Vec::new());
                    let complaint = Line { number, text }.complaint(0, reason);
                    finder.entries.push_back(Entry::BadFile(complaint));
                }
            }
        }
        self.has_given_entry = true;
        finder.entries.pop_front()
    }

    /// Waits for more bytes, once [`Self::next_buffered`] has given `None`. Returns false if
    /// there can be no more entries.
    pub fn fill(&mut self) -> io::Result<bool> {
        self.lines.fill()
    }
}

impl Iterator for BoardReader<'_> {
    type Item = io::Result<Entry>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Some(entry) = self.next_buffered() {
                return Some(Ok(entry));
            }
            match self.fill() {
                Ok(true) => {}
                Ok(false) => return None,
                Err(error) => return Some(Err(error)),
            }
        }
    }
}

/// The fast path: the board that `text` starts with and its length in bytes, if the core's parser
/// takes it as it stands and it holds no blank line. Most boards are like that.
fn plain_board(text: &[u8]) -> Option<(Board, usize)> {
    // The parser would skip a blank line here, only for the board to be turned down below.
    text.first().filter(|byte| byte.is_ascii_digit())?;
    // This leaves room for the largest board with CRLF endings.
    let text = &text[..text.len().min(127)];
    let mut rest = text;
    let board = Parser::new().feed_slice(&mut rest).ok()??;
    // The parser stops after the CR of a CRLF.
    let mut length = text.len() - rest.len();
    length += usize::from(text[length - 1] == b'\r' && rest.starts_with(b"\n"));

    // The caller counts one line for the size and one for each row, so there may be no others.
    let (text, lines) = (&text[..length], board.rows() + 1);
    let count = |ending| text.iter().map(|&it| u8::from(it == ending)).sum();
    (lines == count(b'\n') && [0, lines].contains(&count(b'\r'))).then_some((board, length))
}
