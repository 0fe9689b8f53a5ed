//! A block: a run of rows, perhaps after a size line. Most are one board, but a block may also hold
//! several boards, a banner, or a damaged board.

use std::cmp::Reverse;
use std::ops::Range;
use std::slice;

use marble_core::{Board, ParseError};

use super::Complaint;
use super::line::{ALL_PIECES, Line, has_floor, is_wall, pieces};
use super::lines::MAX_LINE;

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
    fn size(&self) -> Option<(usize, usize)> {
        self.size_line.as_ref()?.size()
    }

    /// The fewest blank lines between two of its rows: 1 if the file is double-spaced.
    fn spacing(&self) -> u32 {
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
        // In a legacy encoding, `예제 3 4` and `### 예제` lose their words, and pass for a size line
        // and a wall. A size line is not trusted if it may be such a title, or stand above one.
        // The row's first `#` may be a comment mark, and so not count.
        let widths = row.width() - usize::from(row.content.starts_with(b"# "))..=row.width();
        let fits = self
            .size()
            .is_some_and(|(_, width)| widths.contains(&width));
        let is_title =
            |size: &mut Line| size.has_lost_word() || (size.is_lossy || row.is_lossy) && !fits;
        if self.rows.is_empty() {
            self.size_line.take_if(is_title);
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

    /// Whether a line that looks like text is really this block's next row, but damaged.
    pub(super) fn is_continued_by(&self, line: &Line) -> bool {
        let columns = self.size().map(|(_, columns)| columns);
        let Some(width) = columns.or(self.rows.first().map(Line::width)) else {
            return false;
        };
        let (is_sized, is_open) = (columns.is_some(), !self.is_closed());
        let word = line.words().next().unwrap_or_default();
        let fits = line.width() == width && (word.len() == width || line.is_spaced_out());
        // A single row does not yet show whether the file is double-spaced.
        let is_near = line.gap <= self.spacing() || self.rows.len() == 1;
        if !line.content.contains(&b'#') {
            // With no wall at all, as in `XXXXX`, it must be one word that a size line calls for.
            return is_near && is_sized && is_open && fits && word.len() == width;
        }
        // Examples are `##` for `###`, and `##### <- here`.
        let is_top_or_bottom = line.is_all_wall() || is_wall(word) && word.len() == width;
        // Examples are `# R . O x`, and `#R.O# <- a long remark`.
        let row = slice::from_ref(line);
        let has_two_walls = word[0] == b'#'
            && line
                .content
                .windows(2)
                .any(|it| it[0] != b'#' && it[1] == b'#');
        let is_inner = fits || has_two_walls && (has_floor(row) || pieces(row) != 0);
        is_near && (is_sized || is_open) && (is_top_or_bottom || is_inner && !self.rows.is_empty())
    }

    /// Removes and returns the first part, which is a valid board or else the rows in front of the
    /// next board. The size line goes with it.
    pub(super) fn take_first_part(&mut self) -> Self {
        let rows = self.rows.drain(..self.first_part_len()).collect();
        let size_line = self.size_line.take();
        Self { size_line, rows }
    }

    fn first_part_len(&self) -> usize {
        let (rows, len, spacing) = (&self.rows, self.rows.len(), self.spacing());
        let is_board = |range: Range<usize>| {
            range.len() <= Board::MAX_SIDE.into() && self.parse_rows(range).is_ok()
        };
        // A wall after a wider gap than usual starts a new part, unless all the rows are one board.
        // Even then, walls alone in front of the gap are left over, and don't make it taller.
        let is_after_gap = |&at: &usize| rows[at].gap > spacing && rows[at].is_all_wall();
        let end = (1..len).find(is_after_gap).unwrap_or(len);
        let is_spare_wall = self.size_line.is_none() && rows[..end].iter().all(Line::is_all_wall);
        if len == 0 || !is_spare_wall && is_board(0..len) {
            return len;
        }

        // Two boards meet where a wall follows a wall, with every piece on both sides. If a blank
        // line is there too, as in a double-spaced file, one piece on both sides is enough.
        let is_between_boards = |at: usize| {
            let repeated = || pieces(&rows[..at]) & pieces(&rows[at..]);
            rows[at - 1].is_all_wall()
                && rows[at].is_all_wall()
                && (repeated() == ALL_PIECES || rows[at].gap > 0 && repeated() != 0)
        };
        // A banner may touch a board where the rows change shape, but only if that board is valid.
        let shape = |at: usize| (rows[at].width(), rows[at].words().count());
        let may_touch_banner = |at: usize| {
            self.size_line.is_none() && shape(at - 1) != shape(at) && !has_floor(&rows[at - 1..=at])
        };
        let cuts = (1..end).filter(|&at| may_touch_banner(at) || is_between_boards(at));
        let cuts: Vec<_> = cuts.chain([end]).collect();
        let cuts = || cuts.iter().copied();
        // The longest board is taken, since a board may have a double wall inside.
        let board_end = |start| cuts().rfind(|&at| at > start && is_board(start..at));
        let is_next = |&at: &usize| at == end || is_between_boards(at) || board_end(at).is_some();
        board_end(0).or_else(|| cuts().find(is_next)).unwrap_or(end)
    }

    /// The block as one board.
    pub(super) fn parse(&self) -> Result<Board, Complaint> {
        self.parse_rows(0..self.rows.len())
            .map_err(|error| self.explain(error))
    }

    /// Hands some rows to the core's parser. Each keeps its spaces, so an error's column is a
    /// position in that row's content. The size line applies only from the first row on.
    fn parse_rows(&self, range: Range<usize>) -> Result<Board, ParseError> {
        let size_line = self.size_line.as_ref().filter(|_| range.start == 0);
        let rows = &self.rows[range];
        let mark = usize::from(is_hash_comment(size_line, rows));
        let mut text = match size_line {
            Some(line) => line.plain_size(),
            None => format!("{} {}", rows.len(), usual_width(rows) - mark).into(),
        };
        for row in rows {
            text.extend(&b"\n "[..=mark]);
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
