//! Where each board starts and ends. Good or bad, a board gives exactly one entry.
//!
//! | state | what it means | what ends it |
//! |---|---|---|
//! | between boards | the draft is empty, and text is skipped | a size line or a row starts a draft |
//! | a sized board | the draft has a valid size line | its last row, a size line, or text that is no row |
//! | an unsized board | the draft has rows alone | a size line, text, or a wide enough gap once it [is closed](is_closed) |
//! | after a bad board | more of its rows may follow, and are skipped | a size line, a good board, or a piece that it had already |
//!
//! A draft that is not one good board may hold the start of the next, which is then
//! [split off](Draft::split_off_next_board).

use std::collections::VecDeque;
use std::mem;

use super::draft::{Draft, Row, is_closed, pieces};
use super::line::{Kind, Line};
use super::lookalike::Lookalikes;
use super::{Complaint, Entry};

/// More rows than this are refused without waiting for their end.
const MAX_ROWS: usize = 128;

#[derive(Default)]
pub(super) struct Extents {
    draft: Draft,
    /// Blank lines since the last line that was not.
    gap: u32,
    /// After a bad board: the pieces that it has shown.
    wreck: Option<u8>,
    skipped: Lookalikes,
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

    pub(super) fn push(&mut self, number: u64, text: &str) {
        let line = Line::classify(number, text);
        match line.kind {
            Kind::Blank => return self.push_blank(),
            Kind::Size | Kind::WholeBoard => {
                self.finish();
                self.wreck = None;
                if line.kind == Kind::Size {
                    self.draft.size_line = Some(line);
                } else {
                    let board = line.whole_board().map(|board| Entry::Board(board, number));
                    self.found.push_back(board.unwrap_or_else(Entry::BadBoard));
                }
            }
            Kind::Row => self.push_row(line),
            Kind::Text if self.draft.is_damaged_row(&line, self.gap) => self.push_row(line),
            Kind::Text | Kind::Markup => {
                if self.draft.rows.is_empty() {
                    self.draft.is_adrift |= line.kind == Kind::Text && !self.draft.is_empty();
                } else {
                    self.finish();
                }
                self.found
                    .extend(self.skipped.scan(number, text).map(Entry::BadFile));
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
            self.wreck = Some(pieces(&mem::take(&mut self.draft).rows));
            self.found.push_back(Entry::BadBoard(complaint));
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
        let is_wide = self.gap > self.draft.spacing();
        if is_wide && self.draft.size().is_none() && is_closed(&self.draft.rows) {
            self.finish();
        }
    }

    fn push_row(&mut self, line: Line) {
        if mem::take(&mut self.draft.is_adrift) {
            self.draft.size_line = None;
        }
        let (gap, rows) = (self.gap, &self.draft.rows);
        // Only another board can bring a piece after this one has closed.
        let is_next_board =
            gap > 0 && line.pieces() != 0 && (1..rows.len()).any(|end| is_closed(&rows[..end]));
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

    /// Judges the draft. Rows that prove to be the next board's become the new draft.
    fn close(&mut self) {
        let mut draft = mem::take(&mut self.draft);
        if draft.is_only_numbers() {
            return;
        }
        let mut result = draft.parse();
        if result.is_err() || draft.starts_with_spare_walls() {
            self.draft.rows = draft.split_off_next_board();
            result = draft.parse();
        }
        let pieces = pieces(&draft.rows);
        match (result, &mut self.wreck) {
            (Ok(board), _) => {
                self.wreck = None;
                self.found
                    .push_back(Entry::Board(board, draft.first_line()));
            }
            (Err(_), Some(seen)) if *seen & pieces == 0 => *seen |= pieces,
            (Err(complaint), _) if draft.is_stray() => {
                self.found.push_back(Entry::BadFile(complaint))
            }
            (Err(complaint), _) => {
                self.wreck = Some(pieces);
                self.found.push_back(Entry::BadBoard(complaint));
            }
        }
    }
}
