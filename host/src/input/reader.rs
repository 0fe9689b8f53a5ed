//! Finds the boards in a file as people save it, among titles, answers and comment marks.
//!
//! | module | job |
//! |---|---|
//! | `lines` | cuts the bytes into lines |
//! | `line` | takes the marks off a line, and says whether it is a size line, a row or text |
//! | `row` | tells a row from a title, a heading or code |
//! | `damaged` | says which text is a damaged row, where a board lacks one |
//! | `finder` | gathers rows into blocks, and turns each part of a block into an [`Entry`] |
//! | `block` | says which lines belong to a block, hands it to the parser, and explains its error |
//! | `cut` | cuts a block into its valid boards and the parts between them |
//! | `leftover` | says whether a part that is no valid board is a bad one, a stray row or a banner |
//! | `lookalike` | finds valid boards in the text that is skipped, so that they are reported |
//!
//! The core's parser alone decides whether a board is valid. `docs/puzzle.md` gives the rules that
//! this code follows, and must change with it.

mod block;
mod complaint;
mod cut;
mod damaged;
mod finder;
mod leftover;
mod line;
mod lines;
mod lookalike;
mod row;

use std::io::{self, Read};

use marble_core::{Board, Parser};

pub use complaint::Complaint;
use finder::Finder;
use lines::Lines;

/// Something found in a file.
#[derive(Debug, PartialEq, Eq)]
pub enum Entry {
    /// A board, and the line on which it starts.
    Board(Board, u64),
    /// An invalid board. It takes one place among the answers.
    BadBoard(Complaint),
    /// Any other fault in the file. It takes no place among the answers.
    BadFile(Complaint),
}

/// Gives each entry as soon as its end is known, in bounded memory.
pub struct BoardReader<'a> {
    lines: Lines<'a>,
    finder: Finder,
}

impl<'a> BoardReader<'a> {
    /// Reads the start of `input`, and fails if that can't be read.
    pub fn new(input: impl Read + 'a) -> io::Result<Self> {
        let mut lines = Lines::new(input);
        lines.fill()?;
        let finder = Finder::default();
        Ok(Self { lines, finder })
    }

    /// The next entry, if it is in the bytes that have been read already. This never waits.
    pub fn next_buffered(&mut self) -> Option<Entry> {
        loop {
            if let Some(entry) = self.finder.pop() {
                if let Entry::Board(..) = entry {
                    self.lines.note_board();
                }
                return Some(entry);
            }
            if self.finder.is_between_boards()
                && let Some((board, length)) = plain_board(self.lines.buffered())
            {
                let lines = self.lines.skip(length, u64::from(board.rows()) + 1);
                self.lines.note_board();
                return Some(self.finder.accept(board, lines));
            }
            match self.lines.next_buffered() {
                Some(Ok(line)) => self.finder.push(line),
                Some(Err(complaint)) => self.finder.push_fault(complaint),
                None if self.lines.is_at_end() => return self.finder.pop_at_end(),
                None => return None,
            }
        }
    }

    /// Waits for more bytes, once [`Self::next_buffered`] has given `None`. Returns false if
    /// there can be no more entries.
    pub fn fill(&mut self) -> io::Result<bool> {
        if self.lines.is_at_end() {
            return Ok(false);
        }
        self.lines.fill().map(|()| true)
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
    /// Room for the largest board with CRLF endings.
    const MAX_LEN: usize = 127;

    // The parser would skip a blank line here, only for the board to be turned down below.
    text.first().filter(|byte| byte.is_ascii_digit())?;
    let text = &text[..text.len().min(MAX_LEN)];
    let mut rest = text;
    let board = Parser::new().feed_slice(&mut rest).ok()??;
    // The parser stops after the CR of a CRLF.
    let mut length = text.len() - rest.len();
    length += usize::from(text[length - 1] == b'\r' && rest.starts_with(b"\n"));

    // The caller counts one line for the size and one for each row, so there may be no others.
    let text = &text[..length];
    let count = |ending| {
        text.iter()
            .map(|&byte| u8::from(byte == ending))
            .sum::<u8>()
    };
    let is_crlf = |pair: &&[u8]| *pair == b"\r\n";
    let has_lone_cr =
        count(b'\r') > 0 && text.windows(2).filter(is_crlf).count() < count(b'\r').into();
    (count(b'\n') == board.rows() + 1 && !has_lone_cr).then_some((board, length))
}
