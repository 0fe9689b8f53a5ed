//! The last stage: gives each damaged board one error, and nothing to text.
//!
//! It gathers a *block*: the rows, sound or damaged, that may be one board. A block ends at text, or
//! where [`boundary`](super::boundary) says that the next board has begun. It gets one entry at most,
//! which is the first of these that applies:
//!
//! | a block that | gets |
//! |---|---|
//! | stands below a size that does not fit it | that size's error |
//! | holds a valid board | that board's answer |
//! | looks like a board | an error |
//!
//! ```text
//! #####      a row       \                       ##########    a row: a block with no piece
//! #RxB#      damaged      > one error            # Board 2 #   text
//! #O..#      a row       |                       ##########    a row: a block with no piece
//! #####      a row       /
//! ```

use std::collections::VecDeque;
use std::mem;
use std::ops::Range;

use super::block::Block;
use super::boundary::Outline;
use super::entry::{Complaint, Entry};
use super::item::{Item, Row};
use super::pieces::Pieces;
use super::size::Sides;
use super::{MAX_ROWS, REACH, damaged_row, drawing};

#[derive(Default)]
pub struct Leftovers {
    block: Block,
    /// How many more titles may stand between the block's size and its first row.
    titles_left: usize,
    /// The entries of all stages, in the order of the file.
    entries: VecDeque<Entry>,
}

impl Leftovers {
    /// Takes a row or text that belongs to no valid board.
    pub fn push(&mut self, item: Item) {
        let pieces = damaged_row::pieces_in(&item);
        let holds_row = pieces.is_some();
        let is_title = !holds_row || item.as_row().is_some_and(Row::is_like_heading);
        if is_title && self.block.is_empty() && self.titles_left > 0 {
            self.titles_left -= 1;
        } else if holds_row || self.block.ends_on_line_of(&item) {
            self.extend_block(item, pieces.unwrap_or_default());
        } else {
            // Text that comes before the bottom wall is the fault, so the message has to see it.
            if self.block.last().is_some_and(|row| !row.is_wall()) {
                self.block.push(item, Pieces::default());
            }
            self.finish();
        }
    }

    /// Takes a valid board with no size. Its pieces are in the `enclosure`, which runs from a wall row
    /// to a wall row. The other `rows` are drawn as part of it, but may be a damaged neighbour's.
    ///
    /// The rows join the block like any others. If no boundary stands above them, they are more of the
    /// board there, and get no answer if that board has had its error.
    pub fn push_board(&mut self, rows: &[Row], enclosure: Range<usize>) {
        let is_below_size = self.block.has_size();
        for row in &rows[..enclosure.end] {
            self.block.push_sound(row);
        }
        self.judge_boards_above(enclosure.len());

        // The rows that a size has counted are not drawn as part of the next board.
        let rows_cut_off = enclosure.end.saturating_sub(self.block.len());
        let first_own_row = if is_below_size { rows_cut_off } else { 0 };
        if !self.block.has_entry {
            // The enclosure is valid, but the rows around it may be written unlike its own.
            let drawings = [&rows[first_own_row..], &rows[enclosure.clone()]];
            self.entries
                .extend(drawings.into_iter().find_map(entry_from_first_wall));
            self.block.has_entry = true;
        }
        self.block.settle();
        for row in &rows[enclosure.end..] {
            self.push(Item::Row(row.clone()));
        }
    }

    /// Takes the error of a size that its rows do not fit. Those rows come next.
    pub fn push_failed_size(&mut self, sides: Option<Sides>, complaint: Complaint) {
        self.push_entry(Entry::BadBoard(complaint));
        self.block = Block::below_failed_size(sides);
        self.titles_left = REACH;
    }

    /// Takes an entry that is complete in itself.
    pub fn push_entry(&mut self, entry: Entry) {
        self.finish();
        self.entries.push_back(entry);
    }

    /// Says that a line has ended, and how many `blank_lines` have come since the last item. Someone
    /// who has typed a damaged board and then an empty line gets its error at once.
    pub fn end_line(&mut self, blank_lines: u64) {
        // A double-spaced board has a blank line above each row, and so it takes two to end it.
        let is_start_of_gap = |row: Outline| blank_lines == row.blanks_above_line + 1;
        if self.block.last().is_some_and(is_start_of_gap) {
            judge(&mut self.block, &mut self.entries);
        }
    }

    /// Gives an entry to all that has come, since no more of it will follow.
    pub fn finish(&mut self) {
        judge(&mut mem::take(&mut self.block), &mut self.entries);
        self.titles_left = 0;
    }

    /// Takes out the oldest entry that is ready.
    pub fn take_entry(&mut self) -> Option<Entry> {
        self.entries.pop_front()
    }

    /// Whether the latest rows are a damaged board that lacks its bottom wall.
    pub fn awaits_bottom_wall(&self) -> bool {
        self.block.awaits_bottom_wall()
    }

    fn extend_block(&mut self, item: Item, pieces: Pieces) {
        self.block.push(item, pieces);
        self.judge_boards_above(1);
        if self.block.len() >= MAX_ROWS {
            judge(&mut self.block, &mut self.entries);
            self.block.shorten();
        }
    }

    /// Judges each board that has ended above the block's last `rows`, and takes it out of the block.
    fn judge_boards_above(&mut self, rows: usize) {
        while let Some(mut finished) = self.block.take_finished_board(rows) {
            judge(&mut finished, &mut self.entries);
            self.block.inherit_from(&finished);
        }
    }
}

/// Adds an error for `block` to `entries`, if it looks like a board and has had no entry.
fn judge(block: &mut Block, entries: &mut VecDeque<Entry>) {
    if !block.has_entry
        && let Some(complaint) = block.complaint()
    {
        entries.push_back(Entry::BadBoard(complaint));
        block.has_entry = true;
    }
}

/// The board that starts at the first wall row of `rows`.
fn entry_from_first_wall(rows: &[Row]) -> Option<Entry> {
    let rows = &rows[rows.iter().position(Row::is_wall)?..];
    let board = drawing::board(rows)?;
    Some(Entry::Board(board, rows[0].passage.line.number))
}
