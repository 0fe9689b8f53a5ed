//! The third stage: finds the boards that have no size, and passes everything else on.
//!
//! It gathers a *run*: rows of one width, with no text between them. The run ends at text, at a row
//! of another width, at a [seam](seam::top_of_next_board) with the next board, or at a blank line below
//! a whole board. Then it either holds a valid board, or is left over.

use std::ops::Range;

use super::entry::Entry;
use super::item::{self, Item, Row};
use super::leftovers::Leftovers;
use super::{MAX_ROWS, MAX_SIDE, drawing, seam};

#[derive(Default)]
pub struct SizelessFinder {
    run: Vec<Row>,
    next_stage: Leftovers,
}

impl SizelessFinder {
    /// Takes the next item that belongs to no valid board with a size.
    pub fn push(&mut self, item: Item) {
        match item {
            Item::Row(row) => self.push_row(row),
            Item::Text(text) => {
                self.end_run();
                self.next_stage.push_text(text);
            }
        }
    }

    /// Says that a line has ended, and how many `blank_lines` have come since the last item.
    pub fn end_line(&mut self, blank_lines: u64) {
        let is_before_gap = |row: &Row| row.gap.is_exceeded_after(blank_lines);
        if self.run.last().is_some_and(is_before_gap) && item::are_whole(&self.run) {
            self.end_run();
        }
        self.next_stage.end_line(blank_lines);
    }

    /// Gives an entry to all that has come, since no more of it will follow.
    pub fn finish(&mut self) {
        self.end_run();
        self.next_stage.finish();
    }

    /// Adds an entry of the stage before, after those for all that has come here.
    pub fn add_entry(&mut self, entry: Entry) {
        self.end_run();
        self.next_stage.add_entry(entry);
    }

    /// Takes out the oldest entry that is ready.
    pub fn take_entry(&mut self) -> Option<Entry> {
        self.next_stage.take_entry()
    }

    fn push_row(&mut self, row: Row) {
        if self.run.last().is_some_and(|last| last.width != row.width) {
            self.end_run();
        }
        self.run.push(row);
        if let Some(top) = seam::top_of_next_board(&self.run) {
            self.judge_rows_above(top);
            self.next_stage.end_block();
        } else if self.run.len() == MAX_ROWS {
            // Unless a board ends among them, the last rows are kept, since they may start one.
            let end = enclosure(&self.run).map_or(0, |rows| rows.end);
            self.judge_rows_above(end.max(MAX_ROWS - MAX_SIDE));
        }
    }

    fn end_run(&mut self) {
        if !self.run.is_empty() {
            self.judge_rows_above(self.run.len());
        }
    }

    /// Takes the rows above `end` out of the run, as a board or as leftovers.
    fn judge_rows_above(&mut self, end: usize) {
        let rows = &self.run[..end];
        let found = enclosure(rows).and_then(|it| Some((board_around(rows, it.clone())?, it)));
        let mut rows = self.run.drain(..end);
        if let Some((entry, enclosure)) = found {
            // The rows on either side hold no piece, but they may be walls of a damaged neighbour.
            self.next_stage
                .push_rows(rows.by_ref().take(enclosure.start));
            self.next_stage.add_sizeless_board(entry);
            self.next_stage.push_rows(rows.skip(enclosure.len()));
        } else {
            self.next_stage.push_rows(rows);
        }
    }
}

/// The board whose pieces are in the `enclosure` of `rows`, if it is valid and has had no entry yet.
fn board_around(rows: &[Row], enclosure: Range<usize>) -> Option<Entry> {
    if rows.iter().any(|row| row.is_reported) {
        return None;
    }
    let rows = &rows[widened(rows, enclosure)];
    if drawing::side_by_side(rows).is_some() {
        return None;
    }
    Some(Entry::Board(
        drawing::board(rows)?,
        rows[0].passage.line.number,
    ))
}

/// The rows from the nearest wall above the first piece to the nearest wall below the last, if there
/// are such walls and all three pieces.
fn enclosure(rows: &[Row]) -> Option<Range<usize>> {
    if !item::pieces(rows).has_all() {
        return None;
    }
    let first_piece = rows.iter().position(|row| !row.pieces.is_empty())?;
    let last_piece = rows.iter().rposition(|row| !row.pieces.is_empty())?;
    let top = (0..first_piece).rfind(|&index| rows[index].is_wall())?;
    let bottom = (last_piece..rows.len()).find(|&index| rows[index].is_wall())?;
    Some(top..bottom + 1)
}

/// Widens `board` to the furthest walls that are drawn as part of it, as far as a board can be tall.
///
/// No marble can reach what lies beyond a wall, so this never changes an answer. It only makes
/// `marble show` draw a board that has a row of walls inside it as it was written.
fn widened(rows: &[Row], mut board: Range<usize>) -> Range<usize> {
    for index in (0..board.start).rev() {
        if seam::is_break(rows, index + 1) || board.end - index > MAX_SIDE {
            break;
        }
        if rows[index].is_wall() {
            board.start = index;
        }
    }
    for index in board.end..rows.len() {
        if seam::is_break(rows, index) || index - board.start >= MAX_SIDE {
            break;
        }
        if rows[index].is_wall() {
            board.end = index + 1;
        }
    }
    board
}
