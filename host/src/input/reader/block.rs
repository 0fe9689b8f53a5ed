//! A block: a run of rows, perhaps after a size line. Most are one board, but a block may also hold
//! several boards, a banner, or a damaged board.

use std::cmp::Reverse;
use std::iter;
use std::ops::Range;

use marble_core::{Board, ParseError};

use super::line::{ALL_PIECES, Line, pieces};
use super::lines::MAX_LINE;
use super::{Complaint, cut, damaged};

/// With more rows than this, a block's first part is judged without waiting for the block's end.
const MAX_ROWS: usize = 40;

#[derive(Default)]
pub(super) struct Block {
    pub(super) size_line: Option<Line>,
    pub(super) rows: Vec<Line>,
}

impl Block {
    pub(super) fn is_empty(&self) -> bool {
        self.size_line.is_none() && self.rows.is_empty()
    }

    /// The rows and columns that the size line gives, if a board can have them.
    pub(super) fn size(&self) -> Option<(usize, usize)> {
        self.size_line.as_ref()?.size()
    }

    /// The fewest blank lines between two of its rows: 1 if the file is double-spaced.
    pub(super) fn spacing(&self) -> u32 {
        let gaps = self.rows.iter().skip(1).map(|row| row.gap);
        gaps.min().unwrap_or(0)
    }

    /// Whether a board could end here: every piece has appeared, and the last row is all wall.
    fn is_closed(&self) -> bool {
        self.rows.last().is_some_and(Line::is_all_wall) && pieces(&self.rows) == ALL_PIECES
    }

    /// Whether the block ends with its last row, now that `gap` blank lines have followed that.
    pub(super) fn is_ended_by(&self, gap: u32) -> bool {
        let has_all_rows = |(rows, _)| rows == self.rows.len();
        gap > self.spacing() && self.is_closed() && self.size().is_none_or(has_all_rows)
    }

    /// Adds a row, and tells whether the block's first part must now be taken.
    pub(super) fn push(&mut self, row: Line) -> bool {
        if self.rows.is_empty() {
            self.size_line.take_if(|size| is_legacy_title(size, &row));
        }
        let gap = row.gap;
        self.rows.push(row);
        let count = self.rows.len();
        let bytes: usize = self.rows.iter().map(|row| row.text.len()).sum();
        match self.size() {
            // After a wider gap than usual, what should be the bottom wall may be the top wall of
            // the next board. The next line will tell.
            Some((rows, _)) => count > rows || count == rows && gap <= self.spacing(),
            None => count > MAX_ROWS || bytes > MAX_LINE,
        }
    }

    /// How many cells a row should have. With no size line the latest wall is the best guide,
    /// since the first row may be a banner.
    fn width(&self) -> Option<usize> {
        if let Some((_, columns)) = self.size() {
            return Some(columns);
        }
        let wall = self.rows.iter().rfind(|row| row.is_all_wall());
        wall.or(self.rows.first()).map(Line::width)
    }

    /// Whether a line that looks like text is really this block's next row, but damaged.
    pub(super) fn is_continued_by(&self, line: &Line) -> bool {
        let Some(width) = self.width() else {
            return false;
        };
        // A single row does not yet show whether the file is double-spaced.
        let is_near = line.gap <= self.spacing() || self.rows.len() == 1;
        let (is_sized, is_open) = (self.size().is_some(), !self.is_closed());
        let lacks_row = is_sized || is_open;
        if !is_near || !lacks_row {
            false
        } else if !line.content.contains(&b'#') {
            // Any word of the right length would do, so both signs of a missing row are needed.
            is_sized && is_open && damaged::is_one_word(line, width)
        } else if self.rows.is_empty() {
            damaged::is_wall_row(line, width)
        } else {
            damaged::is_row(line, width)
        }
    }

    /// Removes and returns the first part, which is a valid board or else the rows in front of the
    /// next board. The size line goes with it.
    pub(super) fn take_first_part(&mut self) -> Self {
        let rows = self.rows.drain(..cut::first_part_len(self)).collect();
        let size_line = self.size_line.take();
        Self { size_line, rows }
    }

    /// The block as one board.
    pub(super) fn parse(&self) -> Result<Board, Complaint> {
        self.parse_rows(0..self.rows.len())
            .map_err(|error| self.explain(error))
    }

    /// Hands some rows to the core's parser. Each keeps its spaces, so an error's column is a
    /// position in that row's content. The size line applies only from the first row on.
    pub(super) fn parse_rows(&self, range: Range<usize>) -> Result<Board, ParseError> {
        let size_line = self.size_line.as_ref().filter(|_| range.start == 0);
        let rows = &self.rows[range];
        let mark = usize::from(is_hash_comment(size_line, rows));
        let mut text = match size_line {
            Some(line) => line.plain_size(),
            None => format!("{} {}", rows.len(), usual_width(rows) - mark).into(),
        };
        for row in rows {
            // A space takes the place of a comment mark, so that the columns stay as they are.
            text.push(b'\n');
            text.extend(iter::repeat_n(b' ', mark));
            text.extend(&row.content[mark..]);
        }
        Board::parse(&text)
    }

    /// Puts the parser's error at its place in the file, and adds the likely cause.
    fn explain(&self, error: ParseError) -> Complaint {
        let at = error.location();
        let (line, offset) = match (at.line as usize, &self.size_line) {
            (1, Some(size_line)) => (size_line, at.column as usize - 1),
            (1, None) => (&self.rows[0], 0),
            (line, _) => (&self.rows[line - 2], at.column as usize - 1),
        };
        let column = line.column + offset;
        let symbol = line.text.chars().nth(column - 1).unwrap_or_default();
        let reason = match error {
            // The parser knows only bytes, so it can't name this character.
            ParseError::UnknownCell { .. } if !symbol.is_ascii() => {
                let code = u32::from(symbol);
                format!("expected one of # . O R B, found '{symbol}' (U+{code:04X})")
            }
            _ => error.reason().to_string(),
        };
        let (width, (rows, columns)) = (usual_width(&self.rows), self.size().unwrap_or_default());
        let cause = match error {
            _ if symbol == '\u{2026}' => "; an editor may have put it for three dots".into(),
            ParseError::RowLength { .. } if width == rows && width != columns => {
                format!("; rows and columns look swapped: try {columns} {rows} as the size line")
            }
            ParseError::OpenBorder { .. } if at.line as usize == rows + 1 => {
                format!("; the size line makes this the last of {rows} rows")
            }
            _ if at.line == 1 && self.size_line.is_none() => {
                format!("; what starts here is {}x{width}", self.rows.len())
            }
            _ if line.is_lossy => "; this line is not UTF-8, so save the file as UTF-8".into(),
            _ => String::new(),
        };
        Complaint::about_board(line.number, column, reason + &cause, &line.text)
    }
}

/// Whether a size line may really be a title in a legacy encoding, or stand above one. Such a title
/// loses its words when it is read as UTF-8. The board below it is read as if it had no size line.
///
/// ```text
/// 예제 3 4      passes for a size line
/// ### 예제      passes for a wall
/// ```
fn is_legacy_title(size_line: &Line, first_row: &Line) -> bool {
    let widths = first_row.least_width()..=first_row.width();
    let fits = || size_line.size().is_some_and(|(_, it)| widths.contains(&it));
    size_line.has_lost_word() || (size_line.is_lossy || first_row.is_lossy) && !fits()
}

/// Whether the rows stand in a `#` comment. `# #R.B#` may also be a row with a space in it, so all
/// rows must start that way, and either the size line or the lack of other spaces must agree.
fn is_hash_comment(size_line: Option<&Line>, rows: &[Line]) -> bool {
    let agrees = |first: &Line| match size_line.and_then(Line::size) {
        Some((_, columns)) => first.width() == columns + 1,
        None => !first.is_spaced_out(),
    };
    rows.iter().all(|row| row.content.starts_with(b"# ")) && rows.first().is_some_and(agrees)
}

/// The width of most rows, so that an error points at the odd one out.
fn usual_width(rows: &[Line]) -> usize {
    // A one-line board may have thousands of rows, and the first few are enough to tell.
    let widths = Vec::from_iter(rows.iter().take(MAX_ROWS).map(Line::width));
    let count = |width: &&usize| Reverse(widths.iter().filter(|other| other == width).count());
    widths.iter().min_by_key(count).map_or(0, |&width| width)
}
