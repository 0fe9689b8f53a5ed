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
//! A block is then cut into *parts*: each valid board is one, and so are the rows in between.
//! [`Finder::judge`] gives each part its entry.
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
use super::leftover::{self, Leftover, Wall};
use super::line::{Kind, Line, Pieces, pieces};
use super::lookalike::{self, Lookalike, Lookalikes};
use super::{Complaint, Entry};

#[derive(Default)]
pub(super) struct Finder {
    block: Block,
    /// Text has come since the last size line or row, so a size line that is still waiting for its
    /// rows does not apply to the next ones.
    is_size_detached: bool,
    /// How many blank lines have come since the last line that was not blank.
    gap: u32,
    /// The bottom wall of the latest valid board.
    last_wall: Wall,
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
        self.last_wall = Wall {
            line: *lines.end(),
            width: board.columns().into(),
        };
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

    /// Passes over a line that is no part of a board, and reports the lookalikes that end in it.
    fn skip(&mut self, line: &Line) {
        if line.text.is_empty() {
            return;
        }
        for lookalike in self.lookalikes.scan(line) {
            let takes_place = self.take_size_line_of(&lookalike);
            self.report(lookalike.complaint(), takes_place);
        }
        let misread = lookalike::in_second_encoding(line);
        self.entries.extend(misread.map(Entry::BadFile));
    }

    /// Drops a size line that still waits for its rows, if the lookalike has that width, and tells
    /// whether it did. The two are one board, which gets one error.
    ///
    /// ```text
    /// 3 5
    /// <b>#####</b>
    /// <b>#ROB#</b>
    /// <b>#####</b>
    /// ```
    fn take_size_line_of(&mut self, lookalike: &Lookalike) -> bool {
        let width = self.block.size().map(|(_, columns)| columns);
        let is_its_size = self.block.rows.is_empty() && width == Some(lookalike.width);
        self.block.size_line.take_if(|_| is_its_size).is_some()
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

    /// Gives a part of a block its entry, if it needs one.
    fn judge(&mut self, part: &Block) {
        let Some(first) = part.size_line.as_ref().or(part.rows.first()) else {
            return;
        };
        match part.parse() {
            Ok(board) => {
                let last = part.rows.last().unwrap_or(first);
                let entry = self.accept(board, first.number..=last.number);
                self.entries.push_back(entry);
            }
            Err(complaint) => self.reject(part, complaint),
        }
    }

    /// Reports a part that is no valid board, unless it is decoration or has been reported already.
    /// `complaint` is what the parser found wrong with it.
    fn reject(&mut self, part: &Block, complaint: Complaint) {
        let leftover = leftover::classify(part, self.bad_board, self.last_wall);
        let pieces = pieces(&part.rows);
        match (leftover, &mut self.bad_board) {
            (Leftover::BadBoard, seen) => *seen = Some(pieces),
            (Leftover::MoreOfBadBoard, Some(seen)) => *seen |= pieces,
            _ => {}
        }

        let takes_place = leftover == Leftover::BadBoard;
        let lookalikes = self.lookalikes_in(part);
        if !lookalikes.is_empty() {
            for lookalike in lookalikes {
                self.report(lookalike.complaint(), takes_place);
            }
            return;
        }
        match leftover {
            Leftover::Decoration | Leftover::MoreOfBadBoard => return,
            Leftover::BadBoard => self.report(complaint, takes_place),
            Leftover::StrayRows => self.report(stray_rows(&part.rows), takes_place),
        }
        // Later lines must not make a lookalike of these rows, and so a second message.
        self.lookalikes.forget();
    }

    /// Gives a complaint its entry. One that `takes_place` prints `error` among the answers.
    fn report(&mut self, complaint: Complaint, takes_place: bool) {
        self.entries.push_back(if takes_place {
            Entry::BadBoard(complaint)
        } else {
            Entry::BadFile(complaint)
        });
    }

    /// The lookalikes that end in an invalid part, and that say better than the parser what is
    /// wrong with it. With a size line the parser knows the width, so its complaint is exact.
    fn lookalikes_in(&mut self, part: &Block) -> Vec<Lookalike> {
        if part.size_line.is_some() {
            return Vec::new();
        }
        // The rows of a one-line board all stand on the same line.
        let lines = part.rows.chunk_by(|a, b| a.number == b.number);
        let found = lines.flat_map(|rows| self.lookalikes.scan(&rows[0]));
        found
            .filter(|lookalike| misleads_the_parser(&part.rows, lookalike))
            .collect()
    }
}

/// Whether the parser would name a false cause for these rows, in which a lookalike ends. It would
/// if it has not seen the top wall, or if most rows have more on their line than their cells.
///
/// ```text
/// level = ["#####",        +#####
///          "#ROB#",        +#ROB#
///          "#####"]        +#####
/// ```
fn misleads_the_parser(rows: &[Line], lookalike: &Lookalike) -> bool {
    let too_wide = rows
        .iter()
        .filter(|row| row.least_width() > lookalike.width);
    lookalike.line < rows[0].number || 2 * too_wide.count() > rows.len()
}

fn stray_rows(rows: &[Line]) -> Complaint {
    let (first, reason) = (&rows[0], "this looks like a row, but belongs to no board");
    Complaint {
        // A single row may be anything, such as the comment `#...` in a program.
        is_about_board: rows.len() > 1,
        ..Complaint::about_board(first.number, first.column, reason.into(), &first.text)
    }
}
