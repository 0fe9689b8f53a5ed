//! Boards out of files as people save them.
//!
//! ```text
//! bytes -> lines -> line (what kind?) -> extent (which board?) -> draft -> the core's parser
//! ```
//!
//! This only finds the boards. What makes one valid is the core's business. What is skipped
//! goes through `lookalike`, which tells of a board in a form that is not read.

mod complaint;
mod draft;
mod extent;
mod line;
mod lines;
mod lookalike;
mod plain;
mod seam;

use std::io::{self, Read};

use marble_core::Board;

pub use complaint::Complaint;
use extent::Extents;
use lines::Lines;
use plain::plain_board;

/// Something found in a file.
#[derive(Debug, PartialEq, Eq)]
pub enum Entry {
    /// A board, and the line on which it starts.
    Board(Board, u64),
    /// What was meant to be a board. It takes one place among the answers.
    BadBoard(Complaint),
    /// A fault in the file that is no board's.
    BadFile(Complaint),
}

/// Gives each entry as soon as its last line has been read, in bounded memory.
pub struct BoardReader<'a> {
    lines: Lines<'a>,
    extents: Extents,
    is_finished: bool,
    has_found: bool,
}

impl<'a> BoardReader<'a> {
    /// Starts to read `input`, in whatever encoding it has.
    pub fn new(input: impl Read + 'a) -> io::Result<Self> {
        Ok(Self {
            lines: Lines::new(input)?,
            extents: Extents::default(),
            is_finished: false,
            has_found: false,
        })
    }

    fn next_entry(&mut self) -> io::Result<Option<Entry>> {
        loop {
            if let Some(entry) = self.extents.pop() {
                return Ok(Some(entry));
            }
            if self.is_finished {
                let reason = "no board found: expected rows of # . O R B";
                return Ok((!self.has_found).then(|| Entry::BadFile(Complaint::on_line(1, reason))));
            }
            if self.extents.is_between_boards()
                && let Some((board, length)) = plain_board(self.lines.buffered())
            {
                let line = self.lines.skip(length, u64::from(board.rows()) + 1);
                return Ok(Some(Entry::Board(board, line)));
            }
            match self.lines.next_line()? {
                Some(Ok((number, text))) => self.extents.push(number, &text),
                Some(Err(complaint)) => self.extents.interrupt(complaint),
                None => {
                    self.is_finished = true;
                    self.extents.finish();
                }
            }
        }
    }
}

impl Iterator for BoardReader<'_> {
    type Item = io::Result<Entry>;

    fn next(&mut self) -> Option<Self::Item> {
        let entry = self.next_entry();
        self.has_found = true;
        self.is_finished |= entry.is_err();
        entry.transpose()
    }
}
