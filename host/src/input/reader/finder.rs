//! Gathers lines into blocks, and turns the parts of each block into entries.
//!
//! A size line or a row starts a [`Block`]. The block ends at the next size line, at text, at the
//! last row that its size line calls for, or, if it has no size, at a gap after it
//! [is closed](Block::is_closed). Whatever in it parses as a board is taken first, and only what is
//! left over is judged, in [`Finder::judge`].
//!
//! A change must keep these things true:
//!
//! - Every board, valid or not, gives exactly one entry, so the answers keep their places.
//! - A board is given as soon as its end is known, because its writer may be waiting for the answer.
//! - The memory that is held does not grow with the file.

use std::collections::VecDeque;
use std::mem;
use std::ops::RangeInclusive;

use marble_core::Board;

use super::block::Block;
use super::line::{Kind, Line, Pieces, has_floor, pieces};
use super::lines::MAX_LINE;
use super::lookalike::Lookalikes;
use super::{Complaint, Entry};

/// With more rows than this, a block's first part is judged without waiting for the block's end.
const MAX_ROWS: usize = 40;

#[derive(Default)]
pub(super) struct Finder {
    block: Block,
    /// Text has followed the block's size line, so that line does not apply to any later rows.
    is_size_detached: bool,
    /// How many blank lines have come since the last line that was not blank.
    gap: u32,
    /// The number of the last line of the latest valid board, and that board's width.
    last_board: (u64, usize),
    /// The pieces of the latest board, if it was invalid. More of its rows may follow.
    bad_board: Option<Pieces>,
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
            self.push_fault(Complaint::about_file(
                1,
                "no board found: expected rows of # . O R B",
            ));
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
                let block = &self.block;
                let has_all_rows = || {
                    block
                        .size()
                        .is_none_or(|(rows, _)| rows == block.rows.len())
                };
                if block.is_closed() && self.gap > block.spacing() && has_all_rows() {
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

    fn skip(&mut self, line: &Line) {
        let complaint = self.lookalikes.scan(line.number, &line.text);
        self.entries.extend(complaint.map(Entry::BadFile));
    }

    fn push_row(&mut self, row: Line) {
        let block = &mut self.block;
        // In a legacy encoding, titles such as `예제 3 4` and `### 예제` lose their words, and look
        // like a size line and a wall. Such a pair of lines must agree on the board's width.
        let is_title = block.rows.is_empty()
            && (row.is_lossy || block.size_line.as_ref().is_some_and(|line| line.is_lossy))
            && block
                .size()
                .is_none_or(|(_, columns)| columns != row.width());
        if mem::take(&mut self.is_size_detached) || is_title {
            block.size_line = None;
        }
        let gap = row.gap;
        block.rows.push(row);

        // After a wider gap than usual, what should be the bottom wall may be the top wall of the
        // next board. The next line will tell.
        let (count, is_in_doubt) = (block.rows.len(), gap > block.spacing());
        let is_complete = match block.size() {
            Some((rows, _)) => count > rows || count == rows && !is_in_doubt,
            None => {
                count > MAX_ROWS
                    || block.rows.iter().map(|row| row.text.len()).sum::<usize>() > MAX_LINE
            }
        };
        if is_complete {
            let part = block.take_first_part();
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
        // With no rows after them, `10x10` is a title and `1 2` is only two numbers.
        let is_plain_size =
            || first.size().is_some() && !first.is_lossy && first.plain_size() == first.content;
        let pieces = pieces(rows);
        match &mut self.bad_board {
            _ if rows.is_empty() && !is_plain_size() => {}
            // These rows repeat no piece of the invalid board before them, so they are more of it.
            Some(seen) if *seen & pieces == 0 => *seen |= pieces,
            _ if size_line.is_some() || rows.len() > 1 && pieces != 0 => {
                self.bad_board = Some(pieces);
                self.entries.push_back(Entry::BadBoard(complaint));
            }
            _ => {
                let reason = "this looks like a row, but belongs to no board".into();
                let complaint =
                    Complaint::about_board(first.number, first.column, reason, &first.text);
                if !self.is_banner(rows) {
                    self.entries.push_back(Entry::BadFile(complaint));
                }
            }
        }
    }

    /// Whether leftover rows are decoration, such as `####################` or `### 0 ###`.
    ///
    /// A wall right below another of the same width, if a board can be that wide, is no decoration:
    /// a size line may be wrong, or a board may have lost its inside.
    fn is_banner(&self, rows: &[Line]) -> bool {
        let wall_width = |row: &Line| {
            let is_wall =
                row.is_all_wall() && !row.is_lossy && row.width() <= Board::MAX_SIDE.into();
            is_wall.then(|| row.width())
        };
        let extends_board = |row: &Line| {
            wall_width(row).is_some_and(|width| (row.number - 1, width) == self.last_board)
        };
        let is_double_wall = |pair: &[Line]| {
            wall_width(&pair[0]).is_some_and(|width| wall_width(&pair[1]) == Some(width))
        };
        !has_floor(rows)
            && pieces(rows).count_ones() <= 1
            && !rows.iter().any(extends_board)
            && !rows.windows(2).any(is_double_wall)
    }
}
