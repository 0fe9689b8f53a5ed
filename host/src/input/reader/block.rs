//! A block: a run of rows, perhaps after a size line. Most are one board, but a block may also hold
//! several boards, a banner, or a damaged board.

use std::cmp::Reverse;
use std::ops::Range;
use std::slice;

use marble_core::{Board, ParseError};

use super::Complaint;
use super::line::{ALL_PIECES, Line, has_floor, pieces};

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
        self.rows
            .iter()
            .skip(1)
            .map(|row| row.gap)
            .min()
            .unwrap_or(0)
    }

    /// Whether a board could end here: every piece has appeared, and the last row is all wall.
    pub(super) fn is_closed(&self) -> bool {
        self.rows.last().is_some_and(Line::is_all_wall) && pieces(&self.rows) == ALL_PIECES
    }

    /// Whether a line that looks like text is really this block's next row, but damaged.
    pub(super) fn is_continued_by(&self, line: &Line) -> bool {
        let columns = self.size().map(|(_, columns)| columns);
        let Some(width) = columns.or(self.rows.first().map(Line::width)) else {
            return false;
        };
        let (is_sized, is_open) = (columns.is_some(), !self.is_closed());
        let word = line.words().next().unwrap_or_default();
        if !line.content.contains(&b'#') {
            // `XXXXX`: with no wall at all, it must be one word that the size line calls for.
            let is_due = is_sized && is_open && line.gap <= self.spacing();
            return is_due && word.len() == width && line.width() == width;
        }
        // A single row does not yet show whether the file is double-spaced.
        let is_due = (is_sized || is_open) && (line.gap <= self.spacing() || self.rows.len() == 1);
        // `##` for `###`, and `##### <- here`.
        let is_wall =
            line.is_all_wall() || word.len() == width && word.iter().all(|&it| it == b'#');
        // `#R__Ox`, `# R . O x`, and `#R.O# <- a long remark`.
        let row = slice::from_ref(line);
        let is_inner_row = line.width() == width && (word.len() == width || line.is_spaced_out())
            || line.content.starts_with(b"#")
                && line
                    .content
                    .iter()
                    .skip_while(|&&it| it == b'#')
                    .any(|&it| it == b'#')
                && (has_floor(row) || pieces(row) != 0);
        is_due && (is_wall || is_inner_row && !self.rows.is_empty())
    }

    /// Removes and returns the first part, which is a valid board or else the rows in front of the
    /// next board. The size line goes with it.
    pub(super) fn take_first_part(&mut self) -> Self {
        let rows = self.rows.drain(..self.first_part_len()).collect();
        Self {
            size_line: self.size_line.take(),
            rows,
        }
    }

    fn first_part_len(&self) -> usize {
        let (rows, len, spacing) = (&self.rows, self.rows.len(), self.spacing());
        let is_board = |range: Range<usize>| {
            range.len() <= Board::MAX_SIDE.into() && self.parse_rows(range).is_ok()
        };
        // A wall after a wider gap than usual starts a new part, unless all the rows are one board.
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
        // The longest board is taken, since a board may have a double wall inside.
        let board_end = |start| {
            cuts.iter()
                .copied()
                .rfind(|&at| at > start && is_board(start..at))
        };
        let starts_part =
            |&at: &usize| at == end || is_between_boards(at) || board_end(at).is_some();
        board_end(0)
            .or_else(|| cuts.iter().copied().find(starts_part))
            .unwrap_or(end)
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
                format!(
                    "expected one of # . O R B, found '{symbol}' (U+{:04X})",
                    u32::from(symbol)
                )
            }
            _ => error.reason().to_string(),
        };
        let width = usual_width(&self.rows);
        let cause = match (error, self.size()) {
            (ParseError::UnknownCell { .. }, _) if symbol == '\u{2026}' => {
                "; an editor may have put it for three dots".into()
            }
            (ParseError::RowLength { .. }, Some((rows, columns)))
                if width == rows && width != columns =>
            {
                format!("; rows and columns look swapped: try {columns} {rows} as the size line")
            }
            (ParseError::OpenBorder { .. }, Some((rows, _))) if at.line as usize == rows + 1 => {
                format!("; the size line makes this the last of {rows} rows")
            }
            (ParseError::TooLarge { .. } | ParseError::TooSmall { .. }, _)
                if self.size_line.is_none() =>
            {
                format!("; what starts here is {}x{width}", self.rows.len())
            }
            _ if line.is_lossy => {
                "; this line is not UTF-8, so try saving the file as UTF-8".into()
            }
            _ => String::new(),
        };
        Complaint::about_board(line.number, column, reason + &cause, &line.text)
    }
}

/// Whether the rows stand in a `#` comment. `# #R.B#` may also be a row with a space in it, so all
/// rows must start that way, and either the size line or the lack of other spaces must agree.
fn is_hash_comment(size_line: Option<&Line>, rows: &[Line]) -> bool {
    rows.iter().all(|row| row.content.starts_with(b"# "))
        && rows
            .first()
            .is_some_and(|first| match size_line.and_then(Line::size) {
                Some((_, columns)) => first.width() == columns + 1,
                None => !first.is_spaced_out(),
            })
}

/// The width of most rows, so that an error points at the odd one out.
fn usual_width(rows: &[Line]) -> usize {
    // A board's worth of rows is enough to tell, and a one-line board may have thousands.
    let widths: Vec<_> = rows
        .iter()
        .take(Board::MAX_SIDE.into())
        .map(Line::width)
        .collect();
    let count = |width| widths.iter().filter(|&&other| other == width).count();
    widths
        .iter()
        .copied()
        .min_by_key(|&width| Reverse(count(width)))
        .unwrap_or(0)
}
