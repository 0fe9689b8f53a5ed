//! Gathers rows into *parts*, each of which may be a board, and gives each part its entry.
//!
//! A part ends at the next size, at the last row of a valid board with a size, at a gap below a
//! board with none, or at the [seam](cut::seam) with the next board. It takes three lines of text to
//! end it, because a badly damaged row reads as text.
//!
//! Every board, valid or not, gives one entry, and as soon as it is known: its writer may be waiting.

use std::collections::VecDeque;
use std::mem;
use std::rc::Rc;

use marble_core::Board;

use super::entry::Entry;
use super::lines::Line;
use super::row::{ALL_PIECES, Row, follows_gap, pieces};
use super::scan::{self, Span, WALL};
use super::size::Size;
use super::{cut, part};

const MIN_SIDE: usize = Board::MIN_SIDE as usize;
const MAX_SIDE: usize = Board::MAX_SIDE as usize;
/// A part holds no more rows than this, which bounds the memory and the time for each row.
const MAX_ROWS: usize = 3 * MAX_SIDE;

#[derive(Default)]
pub struct Finder {
    pub entries: VecDeque<Entry>,
    /// The size and the rows of the current part.
    size: Option<Size>,
    rows: Vec<Row>,
    /// The current part has had its error.
    is_reported: bool,
    /// The last size or row had a `#` in front of it.
    is_in_comment: bool,
    /// The first line of text since the last row or size.
    text_above: Option<Rc<Line>>,
    /// The latest text since the last row or size, which may hold a size among its words.
    last_text: Option<(Rc<Line>, Span)>,
    /// How many lines that are not empty have come since the last row or size.
    lines_passed: usize,
}

impl Finder {
    pub fn is_between_boards(&self) -> bool {
        self.size.is_none() && self.rows.is_empty()
    }

    pub fn push(&mut self, line: Line) {
        let line = Rc::new(line);
        let spans = scan::rows(&line.text, self.due_width(), self.is_in_comment);
        if spans.is_empty() {
            self.push_text(&line);
        }
        // A line with fewer rows is no whole board, and its numbers may be a row's own.
        let (may_hold_size, mut from) = (spans.len() >= MIN_SIDE, 0);
        for span in spans {
            if may_hold_size && !self.take_size(&line, from..span.start) {
                self.last_text = Some((Rc::clone(&line), from..span.start));
            }
            let row = Row::new(&line, mem::replace(&mut from, span.end), span);
            if !may_hold_size && self.is_markdown_heading(&row) {
                self.push_text(&line);
            } else {
                self.push_row(row);
            }
        }
        let is_before_gap = |it: &Row| line.number + 1 - it.line.number > it.lines_above;
        let awaits_rows = self.sides().is_some() && !self.is_reported;
        let may_end = self.rows.last().is_some_and(is_before_gap) && !awaits_rows;
        // Rows keep their lines for messages, so no part goes on past a very long one.
        if may_end && self.is_whole() || line.text.len() > 16 * 1024 {
            self.judge(self.rows.len());
        }
    }

    /// Gives the current part its entry, and starts afresh.
    pub fn end_part(&mut self) {
        self.judge(self.rows.len());
        (self.text_above, self.last_text) = (None, None);
    }

    /// Whether this is the `###` of a heading, below a whole board or a size of another width.
    fn is_markdown_heading(&self, row: &Row) -> bool {
        let is_odd = match self.rows.last() {
            Some(last) => !last.has_remark && self.is_whole(),
            None => self.due_width().is_some_and(|width| width != row.width),
        };
        row.is_wall() && row.has_remark && is_odd
    }

    fn sides(&self) -> Option<(usize, usize)> {
        self.size.as_ref()?.sides
    }

    /// Whether the rows could be a board: all three pieces have come, and then a wall.
    fn is_whole(&self) -> bool {
        self.rows.last().is_some_and(Row::is_wall) && pieces(&self.rows) == ALL_PIECES
    }

    /// The width that the part's next row should have.
    fn due_width(&self) -> Option<usize> {
        let of_rows = || Some(self.rows.iter().rfind(|row| row.is_intact)?.width);
        let width = self.sides().map(|(_, columns)| columns).or_else(of_rows);
        width.filter(|&width| width <= MAX_SIDE)
    }

    /// Starts a new part, if a size stands alone `within` the line.
    fn take_size(&mut self, line: &Rc<Line>, within: Span) -> bool {
        let Some(size) = Size::alone(line, within.clone()) else {
            return false;
        };
        self.end_part();
        self.is_in_comment = line.text[within.start..size.span.start].contains(&WALL);
        (self.size, self.lines_passed) = (Some(size), 0);
        true
    }

    /// Takes a line with no rows.
    fn push_text(&mut self, line: &Rc<Line>) {
        let whole = 0..line.text.len();
        if scan::symbols(&line.text).next().is_none() || self.take_size(line, whole.clone()) {
            return;
        }
        // Punctuation alone, such as `//`, counts as blank, unless it may be what is left of a row.
        let is_text = |&symbol: &char| symbol.is_alphanumeric() || symbol == '.';
        let walls = line.text.iter().filter(|&&symbol| symbol == WALL);
        if line.text.iter().any(is_text) || walls.count() > 1 {
            self.text_above.get_or_insert_with(|| Rc::clone(line));
            self.last_text = Some((Rc::clone(line), whole));
        }
        // Three lines end the part, since they may have been a whole board in other symbols.
        self.lines_passed += 1;
        if self.lines_passed == MIN_SIDE {
            self.judge(self.rows.len());
        }
    }

    fn push_row(&mut self, mut row: Row) {
        // Among words, or set apart from the rows, two numbers are a size only if they fit the width.
        let fits = |size: &Size| size.sides.is_some_and(|(_, it)| it == row.width);
        let (has_words, text) = (self.last_text.is_some(), self.last_text.take());
        let size = text.and_then(|(line, within)| Size::all(&line, within).filter(fits).last());
        if self.rows.is_empty() && (has_words || self.lines_passed > 0) {
            let is_title = |above: &Size| !fits(above) || has_words && !above.is_plain;
            self.size.take_if(|above| size.is_some() || is_title(above));
        }
        if size.is_some() {
            self.end_part();
            self.size = size;
        }
        let last = self.rows.last().unwrap_or(&row);
        row.lines_above = row.line.number - last.line.number;
        (row.text_above, self.lines_passed) = (self.text_above.take(), 0);
        self.is_in_comment = row.marks.contains(WALL);
        self.rows.push(row);

        let (count, height) = (self.rows.len(), self.sides().map(|(rows, _)| rows));
        if let Some(top) = cut::seam(&self.rows, height) {
            self.judge(top);
        } else if height == Some(count) && !follows_gap(&self.rows, count - 1) {
            // Invalid rows are reported now but kept, since the last may be the next board's top.
            let entry = part::entry(self.size.as_ref(), &self.rows);
            self.is_reported = matches!(entry, Some(Entry::BadBoard(_)));
            self.entries.extend(entry);
            if !self.is_reported {
                (self.size, self.rows) = (None, Vec::new());
            }
        } else if count == MAX_ROWS {
            // The last rows are kept, since they may be the start of a board.
            let board = cut::enclosure(&self.rows).filter(|it| it.start < MAX_ROWS - MAX_SIDE);
            self.is_reported = self.judge(board.map_or(MAX_ROWS - MAX_SIDE, |it| it.end));
        }
    }

    /// Gives the entry of the size and `count` rows, and drops them. Returns whether it is an error.
    fn judge(&mut self, count: usize) -> bool {
        let entry = part::entry(self.size.take().as_ref(), &self.rows[..count]);
        let is_bad = matches!(entry, Some(Entry::BadBoard(_)));
        let is_repeat = mem::take(&mut self.is_reported) && is_bad;
        self.entries.extend(entry.filter(|_| !is_repeat));
        self.rows.drain(..count);
        is_bad
    }
}
