//! Gathers lines into blocks, and turns the parts of each block into entries.
//!
//! A *block* is a run of rows, perhaps after a size line. It ends:
//!
//! - at the next size line, or at a one-line board;
//! - at text that follows its rows, unless that text resembles a row that the block still lacks;
//! - at the last row that its size line calls for;
//! - with no size line, at a blank line after the marbles, the hole and a bottom wall. If its rows
//!   are double-spaced, that takes a wider gap.
//!
//! A block is then cut into *parts*: each valid board is one, and so are the rows in between. Cuts
//! fall only at a gap before a wall, between two walls, or beside a banner. [`Finder::judge`] gives
//! each part its entry.
//!
//! A change must keep these things true:
//!
//! - Every board, valid or not, gives exactly one entry, so the answers keep their places.
//! - A board is given as soon as its end is known, since its writer may be waiting for the answer.
//! - Memory does not grow with the file. A valid size allows ten rows at most, and any other
//!   block, such as one after `999999999 5`, gives up its first part when it grows long.

use std::collections::VecDeque;
use std::mem;
use std::ops::RangeInclusive;

use marble_core::Board;

use super::block::Block;
use super::line::{Kind, Line, Pieces, has_floor, pieces};
use super::lookalike::Lookalikes;
use super::{Complaint, Entry};

#[derive(Default)]
pub(super) struct Finder {
    block: Block,
    /// Text has come since the last size line or row, so a size line that is still waiting for its
    /// rows does not apply to the next ones.
    is_size_detached: bool,
    /// How many blank lines have come since the last line that was not blank.
    gap: u32,
    /// The number of the last line of the latest valid board, and that board's width.
    last_board: (u64, usize),
    /// The marbles and hole seen in the latest board, if it was invalid. More of its rows may
    /// follow, even after a gap or text, because a badly damaged row reads as text.
    bad_board: Option<Pieces>,
    /// Watches the skipped lines for a board in a form that is not read, such as a string literal.
    lookalikes: Lookalikes,
    entries: VecDeque<Entry>,
    has_given_entry: bool,
}

impl Finder {
    pub(super) fn pop(&mut self) -> Option<Entry> {
        self.has_given_entry |= !self.entries.is_empty();
        self.entries.pop_front()
    }

    /// Like [`Self::pop`], once the input has ended.
    pub(super) fn pop_at_end(&mut self) -> Option<Entry> {
        self.end_block();
        if self.entries.is_empty() && !self.has_given_entry {
            let reason = "no board found: expected rows of # . O R B";
            self.push_fault(Complaint::about_file(1, reason));
        }
        self.pop()
    }

    pub(super) fn is_between_boards(&self) -> bool {
        self.block.is_empty()
    }

    /// Notes a valid board that stands on these lines, and returns its entry.
    pub(super) fn accept(&mut self, board: Board, lines: RangeInclusive<u64>) -> Entry {
        self.last_board = (*lines.end(), board.columns().into());
        (self.bad_board, self.has_given_entry) = (None, true);
        self.lookalikes.forget();
        Entry::Board(board, *lines.start())
    }

    /// Takes the reason why a line could not be read.
    pub(super) fn push_fault(&mut self, complaint: Complaint) {
        self.end_block();
        self.entries.push_back(Entry::BadFile(complaint));
    }

    pub(super) fn push(&mut self, mut line: Line) {
        line.gap = mem::take(&mut self.gap);
        match line.kind() {
            Kind::Blank => {
                self.gap = line.gap.saturating_add(1);
                if self.block.is_ended_by(self.gap) {
                    self.end_block();
                }
                self.skip(&line);
            }
            Kind::Size => {
                self.end_block();
                (self.bad_board, self.is_size_detached) = (None, false);
                self.block.size_line = Some(line);
            }
            Kind::OneLineBoard => {
                self.end_block();
                // The line is a whole board. It neither continues an invalid board before it, nor
                // is continued by the rows after it.
                self.bad_board = None;
                let (size_line, rows) = line.split_board();
                self.judge(&Block { size_line, rows });
                self.bad_board = None;
            }
            Kind::Row => self.push_row(line),
            Kind::Text if !self.is_size_detached && self.block.is_continued_by(&line) => {
                self.push_row(line);
            }
            Kind::Text => {
                if self.block.rows.is_empty() {
                    self.is_size_detached = true;
                } else {
                    self.end_block();
                }
                self.skip(&line);
            }
        }
    }

    /// Passes over a line that is no part of a board, and reports it if it seems to hide one.
    fn skip(&mut self, line: &Line) {
        let complaint = self.lookalikes.scan(line.number, &line.text);
        self.entries.extend(complaint.map(Entry::BadFile));
    }

    fn push_row(&mut self, row: Line) {
        if mem::take(&mut self.is_size_detached) {
            self.block.size_line = None;
        }
        if self.block.push(row) {
            let part = self.block.take_first_part();
            self.judge(&part);
        }
    }

    fn end_block(&mut self) {
        while !self.block.is_empty() {
            let part = self.block.take_first_part();
            self.judge(&part);
        }
    }

    /// Gives a part of a block its entry, if it needs one. A `BadBoard` prints `error` in place of
    /// an answer, while a `BadFile` is only reported.
    fn judge(&mut self, part: &Block) {
        let (size_line, rows) = (part.size_line.as_ref(), &part.rows);
        let Some(first) = size_line.or(rows.first()) else {
            return;
        };
        let complaint = match part.parse() {
            Ok(board) => {
                let entry = self.accept(board, first.number..=rows.last().unwrap_or(first).number);
                return self.entries.push_back(entry);
            }
            Err(complaint) => complaint,
        };
        let pieces = pieces(rows);
        match self.bad_board {
            _ if rows.is_empty() && first.may_be_title() => {}
            // These rows repeat no piece of the invalid board before them, so they are more of it.
            // Two boards that each lack just the pieces that the other has are thus taken for one.
            Some(seen) if seen & pieces == 0 => self.bad_board = Some(seen | pieces),
            // A size line, or several rows with a marble or the hole, were meant as a board.
            _ if size_line.is_some() || rows.len() > 1 && pieces != 0 => {
                self.bad_board = Some(pieces);
                self.entries.push_back(Entry::BadBoard(complaint));
            }
            _ if self.is_banner(rows) => {}
            _ => {
                let reason = "this looks like a row, but belongs to no board".into();
                let mut stray =
                    Complaint::about_board(first.number, first.column, reason, &first.text);
                // A single row may be anything, such as the comment `#a.b.o` in a program.
                stray.is_about_board = rows.len() > 1;
                self.entries.push_back(Entry::BadFile(stray));
            }
        }
    }

    /// Whether leftover rows are decoration, such as `####################` or `### 0 ###`.
    ///
    /// A wall right below another of the same width, if a board can be that wide, is no decoration:
    /// a size line may be wrong, or a board may have lost its inside.
    fn is_banner(&self, rows: &[Line]) -> bool {
        // A heading in a legacy encoding may read as a wall, so a line that lost bytes is none.
        let is_board_wall = |row: &&Line| {
            row.is_all_wall() && !row.is_lossy && row.width() <= Board::MAX_SIDE.into()
        };
        let mut walls = Vec::from_iter(rows.iter().filter(is_board_wall).map(Line::width));
        let (last_line, width) = self.last_board;
        if rows[0].number == last_line + 1 {
            walls.insert(0, width);
        }
        let has_double_wall = walls.windows(2).any(|pair| pair[0] == pair[1]);
        !has_floor(rows) && pieces(rows).count_ones() <= 1 && !has_double_wall
    }
}
