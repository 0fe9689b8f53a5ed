//! Where each board starts and ends.
//!
//! A board with a size line ends at its last row. One without ends at a line that is not a row,
//! or at a blank line once it [is closed](is_closed). The rest of this file is about bad boards,
//! whose extent is a guess: each must give one error, and leave its neighbours whole.

use std::collections::VecDeque;
use std::mem;

use super::draft::{Draft, Row, is_closed, pieces};
use super::line::{Kind, Line};
use super::{Complaint, Entry};

/// More rows than this are refused without waiting for their end.
const MAX_ROWS: usize = 128;

/// A board that has had its error, and may have more rows to come.
#[derive(Clone, Copy)]
struct Wreck {
    pieces: u8,
    spacing: u32,
    /// Whether it reached a bottom wall. If not, it may go on even after a line of text.
    has_bottom: bool,
}

#[derive(Default)]
pub(super) struct Extents {
    draft: Draft,
    /// Blank lines since the last line that was not.
    gap: u32,
    /// Text has come between the draft's size line and any rows.
    is_size_line_adrift: bool,
    wreck: Option<Wreck>,
    found: VecDeque<Entry>,
}

impl Extents {
    pub(super) fn pop(&mut self) -> Option<Entry> {
        self.found.pop_front()
    }

    /// Whether nothing so far bears on a board that starts now.
    pub(super) fn is_between_boards(&self) -> bool {
        self.draft.is_empty() && self.wreck.is_none()
    }

    pub(super) fn push(&mut self, line: Line) {
        match line.kind {
            Kind::Blank => return self.push_blank(),
            Kind::Size => {
                self.finish();
                (self.draft.size_line, self.wreck) = (Some(line), None);
            }
            Kind::Row => self.push_row(line),
            Kind::Text if self.fits_as_row(&line) => self.push_row(line),
            Kind::Text if self.draft.rows.is_empty() && self.draft.size_line.is_some() => {
                self.is_size_line_adrift = true;
            }
            Kind::Markup if self.draft.rows.is_empty() => {}
            Kind::Text | Kind::Markup => {
                self.finish();
                self.wreck.take_if(|wreck| wreck.has_bottom);
            }
        }
        self.gap = 0;
    }

    /// A line could not be read. A board that was still short of rows fails with it.
    pub(super) fn interrupt(&mut self, complaint: Complaint) {
        if self.draft.is_empty() || is_closed(&self.draft.rows) && self.draft.size().is_none() {
            self.finish();
            self.found.push_back(Entry::BadFile(complaint));
        } else {
            let draft = mem::take(&mut self.draft);
            self.refuse(&draft, complaint);
        }
    }

    /// Ends whatever is in progress.
    pub(super) fn finish(&mut self) {
        while !self.draft.is_empty() {
            self.close();
        }
    }

    fn push_blank(&mut self) {
        self.gap = self.gap.saturating_add(1);
        // In a double-spaced board, it takes a wider gap than those within.
        if self.draft.size().is_none()
            && is_closed(&self.draft.rows)
            && self.gap > self.draft.spacing()
        {
            self.finish();
        }
        if self.wreck.is_some_and(|wreck| self.gap > wreck.spacing) {
            if self.draft.size_line.is_none() && self.is_part_of_wreck(&self.draft) {
                self.finish();
            }
            self.wreck = None;
        }
    }

    fn push_row(&mut self, line: Line) {
        if mem::take(&mut self.is_size_line_adrift) {
            self.draft.size_line = None;
        }
        let gap = self.gap;
        let rows = &self.draft.rows;
        // Only another board can bring a piece after this one has closed.
        let is_next_board = gap > 0
            && line.pieces() != 0
            && self.draft.size().is_none()
            && (1..rows.len()).any(|end| is_closed(&rows[..end]));
        self.draft.rows.push(Row { line, gap });

        let count = self.draft.rows.len();
        // After an odd gap, a last wall may be the next board's first. The next line will tell.
        let is_in_doubt = gap > self.draft.spacing();
        let is_complete = match self.draft.size() {
            Some((rows, _)) => count > rows || count == rows && !is_in_doubt,
            None => count > MAX_ROWS || is_next_board,
        };
        if is_complete {
            self.close();
        }
    }

    /// A line of the right width, where a row is due, is a row however wrong its cells are.
    fn fits_as_row(&self, line: &Line) -> bool {
        self.draft.size().is_some_and(|(rows, columns)| {
            let is_due = self.draft.rows.len() < rows && !is_closed(&self.draft.rows);
            let is_near = self.gap <= self.draft.spacing() && !self.is_size_line_adrift;
            is_due && is_near && line.symbols.len() == columns && line.words().count() == 1
        })
    }

    /// Judges the draft. Rows that prove to be the next board's become the new draft.
    fn close(&mut self) {
        let mut draft = mem::take(&mut self.draft);
        self.is_size_line_adrift = false;
        if draft.rows.is_empty() && draft.size().is_none() {
            return; // Two numbers, but not a size.
        }
        let mut result = draft.parse();
        if result.is_err()
            && let Some(start) = next_board(&draft)
        {
            self.draft.rows = draft.rows.split_off(start);
            result = draft.parse();
        }
        match result {
            Ok(board) => {
                self.wreck = None;
                self.found
                    .push_back(Entry::Board(board, draft.first_line()));
            }
            Err(_) if self.is_part_of_wreck(&draft) => self.note_wreck(&draft),
            Err(complaint) => self.refuse(&draft, complaint),
        }
    }

    fn refuse(&mut self, draft: &Draft, complaint: Complaint) {
        self.found.push_back(Entry::BadBoard(complaint));
        self.wreck = None;
        self.note_wreck(draft);
    }

    fn note_wreck(&mut self, draft: &Draft) {
        let is_last_wall = draft.rows.last().is_some_and(|row| row.line.is_all_wall());
        self.wreck = Some(Wreck {
            pieces: pieces(&draft.rows) | self.wreck.map_or(0, |wreck| wreck.pieces),
            // One row shows no spacing, but the gap after it does.
            spacing: if draft.rows.len() < 2 {
                self.gap.min(1)
            } else {
                draft.spacing()
            },
            has_bottom: is_last_wall && (draft.rows.len() > 1 || self.wreck.is_some()),
        });
    }

    /// Whether these rows are the rest of the board that has just failed, and not a new one.
    fn is_part_of_wreck(&self, draft: &Draft) -> bool {
        let pieces = pieces(&draft.rows);
        let has_top = draft.rows.first().is_some_and(|row| row.line.is_all_wall());
        self.wreck
            .is_some_and(|wreck| pieces & wreck.pieces == 0 && (pieces == 0 || !has_top))
    }
}

/// The row at which a second board starts, in a draft that is not one good board.
fn next_board(draft: &Draft) -> Option<usize> {
    let (rows, spacing) = (&draft.rows, draft.spacing());
    let is_wall = |index: usize| rows[index].line.is_all_wall();
    let width = |index: usize| rows[index].line.symbols.len();

    let after_odd_gap = (1..rows.len()).find(|&index| rows[index].gap > spacing && is_wall(index));
    let after_own_size = draft
        .size()
        .map(|(count, _)| count)
        .filter(|&count| count < rows.len());
    after_odd_gap.or(after_own_size).or_else(|| {
        // With even gaps throughout, only a bottom wall beside a top wall shows the place. If
        // there are several such, a spare wall row goes to the first board, whose answer it
        // does not change.
        let seams = (1..rows.len()).filter(|&index| {
            rows[index].gap > 0
                && is_wall(index - 1)
                && is_wall(index)
                && pieces(&rows[..index]) != 0
        });
        let first_piece = |seam: usize| (seam..rows.len()).find(|&it| rows[it].line.pieces() != 0);
        let seams: Vec<_> = seams.collect();
        let by_width = seams.iter().find(|&&seam| width(seam - 1) != width(seam));
        let nearest = seams
            .iter()
            .rfind(|&&seam| first_piece(seam) == first_piece(seams[0]));
        by_width.or(nearest).copied()
    })
}
