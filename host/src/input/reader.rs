//! Finds the boards in a file as people save it: among titles and answers, in comments, code or logs.
//!
//! `docs/puzzle.md` lists the promises and the rules that this code follows, and has to change with it.
//!
//! # The stages
//!
//! `lines` cuts the bytes into lines. Those flow through four stages, in one direction. Each stage takes
//! what it understands, and passes the rest on.
//!
//! | stage | takes | gives |
//! |---|---|---|
//! | `scanner` | every line | items: rows, and text that may hold a size |
//! | `sized` | a size with the rows below it | a board, or that size's error |
//! | `sizeless` | rows that are a valid board by themselves | those rows, marked as a board |
//! | `leftovers` | all that is left | one entry for each board, valid or damaged, and nothing for text |
//!
//! *Finding* a board is strict: its rows have to be sound, and `drawing` has to accept them. *Explaining*
//! what is not a board takes guesses: `damaged_row` and `garbled_row` guess what was meant as a row,
//! `block` whether rows were meant as a board, `boundary` where that ends, and `explain` what is wrong.
//!
//! # An example
//!
//! ```text
//! 1  Case 1: 3 5     Text, with a size. `sized` waits for a row that is 5 cells wide.
//! 2  #####           Row. `sized` starts to count.
//! 3  #ROB#           Row.
//! 4  #####           Row, and the third. `sized` gives a board.
//! 5  Case 2          Text. It passes through every stage, and gives nothing.
//! 6  #####           Row. No size is waiting, so `sizeless` starts a run.
//! 7  #RxB#           Text. It ends the run, which holds no board. Both go to `leftovers`.
//! 8  #O..#           Row. `sizeless` starts another run.
//! 9  #####           Row. At the end of the file that run holds no board either.
//! ```
//!
//! `leftovers` now holds lines 6 to 9. They have pieces and rows of one width, so they are a damaged
//! board, and `explain` points at the `x`.

mod block;
mod boundary;
mod damaged_row;
mod drawing;
mod entry;
mod explain;
mod garbled_row;
mod item;
mod leftovers;
mod lines;
mod passage;
mod pieces;
mod row_spans;
mod scanner;
mod seam;
mod size;
mod sized;
mod sizeless;
mod symbol;

use std::collections::VecDeque;
use std::io::{self, Read};

use marble_core::{Board, Parser};

pub use entry::{Complaint, Entry};
use lines::Lines;
use scanner::Scanner;
use sized::SizedFinder;

const MIN_SIDE: usize = Board::MIN_SIDE as usize;
const MAX_SIDE: usize = Board::MAX_SIDE as usize;

/// A stage gives its verdict once it holds this many rows, which bounds the memory, and the time for
/// each row. It is the rows of three boards of the largest size.
const MAX_ROWS: usize = 3 * MAX_SIDE;

/// How many titles, labels or banners may stand between a size and its rows. Three lines could be a
/// whole board that is drawn in other symbols.
const REACH: usize = 2;

/// Gives each entry as soon as its end is known, in bounded memory.
pub struct BoardReader<'a> {
    lines: Lines<'a>,
    scanner: Scanner,
    finder: SizedFinder,
    /// The entries that are ready to be given, oldest first.
    entries: VecDeque<Entry>,
    has_given_entry: bool,
}

impl<'a> BoardReader<'a> {
    /// Reads the start of `input`, and fails if that can't be read.
    pub fn new(input: impl Read + 'a) -> io::Result<Self> {
        let mut lines = Lines::new(input);
        lines.fill()?;
        Ok(Self {
            lines,
            scanner: Scanner::default(),
            finder: SizedFinder::default(),
            entries: VecDeque::new(),
            has_given_entry: false,
        })
    }

    /// The next entry, if it is in the bytes that have been read already. This never waits.
    pub fn next_buffered(&mut self) -> Option<Entry> {
        while self.entries.is_empty() {
            if let Some((board, length)) = plain_board(self.lines.buffered()) {
                let line = self.lines.skip(length, u64::from(board.rows()) + 1);
                self.flush_stages();
                self.entries.push_back(Entry::Board(board, line));
                break;
            }
            match self.lines.next_buffered() {
                Some(Ok(line)) => {
                    self.scanner.scan(line, &mut self.finder);
                    self.collect_entries();
                }
                Some(Err(complaint)) => {
                    self.flush_stages();
                    self.entries.push_back(Entry::BadFile(complaint));
                }
                None if self.lines.is_at_end() => {
                    self.finish_file();
                    break;
                }
                None => break,
            }
        }
        let entry = self.entries.pop_front()?;
        self.has_given_entry = true;
        Some(entry)
    }

    fn collect_entries(&mut self) {
        while let Some(entry) = self.finder.take_entry() {
            self.entries.push_back(entry);
        }
    }

    /// Gives an entry to what the stages still hold, since no more of it will follow.
    fn flush_stages(&mut self) {
        self.scanner = Scanner::default();
        self.finder.finish();
        self.collect_entries();
    }

    fn finish_file(&mut self) {
        self.flush_stages();
        if self.entries.is_empty() && !self.has_given_entry {
            let reason = "no board found: marble reads plain text with rows of # . O R B";
            self.entries
                .push_back(Entry::BadFile(Complaint::about_line(1, reason)));
        }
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

/// The fast path: the board that `text` starts with, and its length in bytes, if the core's parser
/// takes it as it stands and it holds no blank line. Most boards are like that. The stages would find
/// the same board, only more slowly.
fn plain_board(text: &[u8]) -> Option<(Board, usize)> {
    /// The size line and ten rows of ten cells, each with a CRLF.
    const LONGEST: usize = "10 10\r\n".len() + MAX_SIDE * (MAX_SIDE + 2);

    // The parser would skip a blank line here, only for the board to be turned down below.
    if !text.first()?.is_ascii_digit() {
        return None;
    }
    let text = &text[..text.len().min(LONGEST)];
    let mut rest = text;
    let board = Parser::new().feed_slice(&mut rest).ok()??;
    let mut length = text.len() - rest.len();
    // The parser stops after the CR of a CRLF.
    if text[length - 1] == b'\r' && rest.starts_with(b"\n") {
        length += 1;
    }

    // The caller counts one line for the size and one for each row, so there may be no others.
    let lines = board.rows() + 1;
    // A sum of bytes is quicker than `count`, and the text is too short to overflow it.
    let count = |ending| -> u8 {
        text[..length]
            .iter()
            .map(|&byte| u8::from(byte == ending))
            .sum()
    };
    let has_other_lines = count(b'\n') != lines || ![0, lines].contains(&count(b'\r'));
    (!has_other_lines).then_some((board, length))
}
