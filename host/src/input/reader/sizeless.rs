//! The third stage: finds the valid boards that have no size, and passes everything on.
//!
//! It gathers a *run*: rows of one width, with no text between them. The run ends at text, at a row
//! of another width, at a [seam](seam::top_of_next_board) with the next board, or at a blank line below
//! a bottom wall. Then it either holds a valid board, or is left over.

use std::ops::Range;

use super::entry::{Complaint, Entry};
use super::item::{self, Item, Row};
use super::leftovers::Leftovers;
use super::size::Sides;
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
            Item::Text(_) => {
                self.end_run();
                self.next_stage.push(item);
            }
        }
    }

    /// Says that a line has ended, and how many `blank_lines` have come since the last item.
    pub fn end_line(&mut self, blank_lines: u64) {
        let is_before_gap = |row: &Row| row.is_wall() && row.gap.is_exceeded_after(blank_lines);
        if self.run.last().is_some_and(is_before_gap) && self.needs_no_more_rows() {
            self.end_run();
        }
        // Otherwise the blank lines follow a row that the next stage has not been given.
        if self.run.is_empty() {
            self.next_stage.end_line(blank_lines);
        }
    }

    /// Gives an entry to all that has come, since no more of it will follow.
    pub fn finish(&mut self) {
        self.end_run();
        self.next_stage.finish();
    }

    /// Passes on an entry of the stage before, after all that has come here.
    pub fn push_entry(&mut self, entry: Entry) {
        self.end_run();
        self.next_stage.push_entry(entry);
    }

    /// Passes on the error of a size, after all that has come here.
    pub fn push_failed_size(&mut self, sides: Option<Sides>, complaint: Complaint) {
        self.end_run();
        self.next_stage.push_failed_size(sides, complaint);
    }

    /// Takes out the oldest entry that is ready.
    pub fn take_entry(&mut self) -> Option<Entry> {
        self.next_stage.take_entry()
    }

    /// Whether the run has all its pieces, or is the lower end of a damaged board. Any other run may be a
    /// valid board that goes on below a blank line.
    fn needs_no_more_rows(&self) -> bool {
        let touches_rows_above = self.run[0].gap.blank_lines == 0;
        let completes_damaged_board = || touches_rows_above && self.next_stage.awaits_bottom_wall();
        item::pieces(&self.run).has_all() || completes_damaged_board()
    }

    fn push_row(&mut self, row: Row) {
        if self.run.last().is_some_and(|last| last.width != row.width) {
            self.end_run();
        }
        let has_piece = !row.pieces.is_empty();
        self.run.push(row);
        if let Some(top) = seam::top_of_next_board(&self.run) {
            self.judge_rows_above(top);
        } else if has_piece && let Some(board) = enclosure(&self.run) {
            // This row has a piece, so it stands below the enclosure. That is valid only once two
            // pieces stand below it, and those are the next board's.
            self.judge_rows_above(board.end);
        } else if self.run.len() >= MAX_ROWS {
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

    /// Passes on the rows above `end`, and says which of them are a valid board, if any are.
    fn judge_rows_above(&mut self, end: usize) {
        let mut passed_on = 0;
        if let Some(enclosure) = enclosure(&self.run[..end]) {
            let drawn = widened(&self.run[..end], enclosure.clone());
            for row in &self.run[..drawn.start] {
                self.next_stage.push(Item::Row(row.clone()));
            }
            let enclosure = enclosure.start - drawn.start..enclosure.end - drawn.start;
            passed_on = drawn.end;
            self.next_stage.push_board(&self.run[drawn], enclosure);
        }
        for row in self.run.drain(..end).skip(passed_on) {
            self.next_stage.push(Item::Row(row));
        }
    }
}

/// The first valid board in `rows`, from the nearest wall row above its pieces to the nearest below.
///
/// A board may have a wall row inside it. So if just one more piece stands beyond either of those
/// walls, all is one board with a piece too many. Two or more pieces there are another board's.
fn enclosure(rows: &[Row]) -> Option<Range<usize>> {
    if !item::pieces(rows).has_all() {
        return None;
    }
    let is_wall = |&index: &usize| rows[index].is_wall();
    let has_one_piece = |rows: &[Row]| item::pieces(rows).count() == 1;
    let mut rows_with_pieces = (0..rows.len()).filter(|&index| !rows[index].pieces.is_empty());
    rows_with_pieces.find_map(|first| {
        let top = (0..first).rfind(is_wall)?;
        let mut walls_below = (first..rows.len()).filter(is_wall);
        let end = walls_below.find(|&wall| item::pieces(&rows[top..wall]).has_all())? + 1;
        let is_board = !has_one_piece(&rows[..top])
            && !has_one_piece(&rows[end..])
            && drawing::side_by_side(&rows[top..end]).is_none()
            && drawing::board(&rows[top..end]).is_some();
        is_board.then_some(top..end)
    })
}

/// Widens `board` to the furthest walls that are drawn as part of it, as far as a board can be tall.
///
/// No marble can reach what lies beyond a wall, so this never changes an answer. It only makes
/// `marble show` draw a board that has a row of walls inside it as it was written.
fn widened(rows: &[Row], mut board: Range<usize>) -> Range<usize> {
    for index in (0..board.start).rev() {
        if !rows[index].pieces.is_empty()
            || seam::is_break(rows, index + 1)
            || board.end - index > MAX_SIDE
        {
            break;
        }
        if rows[index].is_wall() {
            board.start = index;
        }
    }
    for index in board.end..rows.len() {
        if !rows[index].pieces.is_empty()
            || seam::is_break(rows, index)
            || index - board.start >= MAX_SIDE
        {
            break;
        }
        if rows[index].is_wall() {
            board.end = index + 1;
        }
    }
    board
}
