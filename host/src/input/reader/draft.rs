//! The lines of one board: handed to the core's parser, with its errors put back in their place.

use std::cmp::Reverse;

use marble_core::{Board, ParseError};

use super::Complaint;
use super::line::{ALL_PIECES, Line, RED, reason};

#[derive(Debug)]
pub(super) struct Row {
    pub(super) line: Line,
    /// How many blank lines came just before it.
    pub(super) gap: u32,
}

/// A size line, some rows, or both.
#[derive(Debug, Default)]
pub(super) struct Draft {
    pub(super) size_line: Option<Line>,
    /// Text has come after the size line, so it does not belong to any rows that follow.
    pub(super) is_adrift: bool,
    pub(super) rows: Vec<Row>,
}

impl Draft {
    pub(super) fn is_empty(&self) -> bool {
        self.size_line.is_none() && self.rows.is_empty()
    }

    /// The rows and columns that the size line gives, if a board can have them.
    pub(super) fn size(&self) -> Option<(usize, usize)> {
        self.size_line.as_ref()?.size()
    }

    /// How many blank lines stand between its rows as a rule.
    pub(super) fn spacing(&self) -> u32 {
        self.rows
            .iter()
            .skip(1)
            .map(|row| row.gap)
            .min()
            .unwrap_or(0)
    }

    /// Whether it is two numbers that were not meant as a size.
    pub(super) fn is_only_numbers(&self) -> bool {
        self.rows.is_empty()
            && self
                .size_line
                .as_ref()
                .is_none_or(|line| line.size().is_none() || line.is_loose())
    }

    /// Whether it is too little to be a board, even a bad one.
    pub(super) fn is_stray(&self) -> bool {
        self.size_line.is_none() && (self.rows.len() == 1 || pieces(&self.rows) == 0)
    }

    /// Whether text that comes after `gap` blank lines stands where a row is due, and is like one:
    /// a wall that is short or has a remark after it, or any word of the right width.
    pub(super) fn is_damaged_row(&self, line: &Line, gap: u32) -> bool {
        let first_width = self.rows.first().map(|row| row.line.symbols.len());
        let Some(width) = self.size().map(|(_, columns)| columns).or(first_width) else {
            return false;
        };
        let word = line.words().next().unwrap_or_default();
        let is_wall = word.iter().all(|&(_, symbol)| symbol == '#');
        let (is_sized, is_open) = (self.size().is_some(), !is_closed(&self.rows));
        let is_like_one = if is_wall {
            (is_sized || is_open) && (word.len() == width || line.is_all_wall())
        } else {
            is_sized && is_open && word.len() == width && line.symbols.len() == width
        };
        is_like_one && gap <= self.spacing() && !self.is_adrift
    }

    pub(super) fn first_line(&self) -> u64 {
        let first = self
            .size_line
            .as_ref()
            .or(self.rows.first().map(|row| &row.line));
        first.map_or(0, |line| line.number)
    }

    pub(super) fn parse(&self) -> Result<Board, Complaint> {
        let mut lines = self.rows.iter().map(|row| &row.line);
        if let Some((line, cells)) = lines.find_map(|line| Some((line, line.excess?))) {
            return Err(line.complaint(
                1,
                format!("this row has {cells} cells, and a board's has 10 at most"),
            ));
        }
        let skip = usize::from(self.is_hash_comment());
        let rows: Vec<_> = self
            .rows
            .iter()
            .map(|row| &row.line.symbols[skip..])
            .collect();

        let size_line = match &self.size_line {
            Some(line) => line.size_text(),
            None => format!("{} {}", rows.len(), usual_width(&rows)),
        };
        let mut text = size_line.into_bytes();
        for row in &rows {
            text.push(b'\n');
            text.extend(
                row.iter()
                    .map(|&(_, symbol)| u8::try_from(symbol).unwrap_or(u8::MAX)),
            );
        }
        Board::parse(&text).map_err(|error| self.complain(error, &rows))
    }

    /// `# #R.B#` may also be a row with a space in it. It is a comment if all rows look so, and
    /// either the size line or the lack of other spaces agrees.
    fn is_hash_comment(&self) -> bool {
        let lines = || self.rows.iter().map(|row| &row.line);
        let has_mark = |line: &Line| matches!(line.words().next(), Some([(_, '#')]));
        let is_packed = |line: &Line| line.words().count() < line.symbols.len();
        lines().all(has_mark)
            && lines().next().is_some_and(|first| match self.size() {
                Some((_, columns)) => first.symbols.len() == columns + 1,
                None => is_packed(first),
            })
    }

    fn complain(&self, error: ParseError, rows: &[&[(usize, char)]]) -> Complaint {
        let at = error.location();
        let index = at.column as usize - 1;
        let (line, column, symbol) = match (at.line as usize - 1, &self.size_line) {
            (0, Some(line)) => (line, line.symbols[0].0 + index, None),
            (0, None) => (&self.rows[0].line, rows[0][0].0, None),
            (row, _) => {
                let (line, row) = (&self.rows[row - 1].line, rows[row - 1]);
                match row.get(index) {
                    Some(&(column, symbol)) => (line, column, Some(symbol)),
                    None => (line, row.last().map_or(1, |last| last.0 + 1), None),
                }
            }
        };
        if self.is_stray() {
            let first = &self.rows[0].line;
            return first.complaint(
                first.symbols[0].0,
                "this looks like a row, but belongs to no board".into(),
            );
        }
        line.complaint(
            column,
            match self.likely_cause(error, symbol, rows) {
                Some(cause) => format!("{}; {cause}", reason(error, symbol)),
                None => reason(error, symbol),
            },
        )
    }

    fn likely_cause(
        &self,
        error: ParseError,
        symbol: Option<char>,
        rows: &[&[(usize, char)]],
    ) -> Option<String> {
        let reds = self
            .rows
            .iter()
            .filter(|row| row.line.pieces() & RED != 0)
            .count();
        let has_inner_border = self
            .rows
            .windows(2)
            .any(|it| it.iter().all(|row| row.line.is_all_wall()));
        let width = usual_width(rows);
        Some(match (error, self.size(), symbol) {
            (ParseError::UnknownCell { .. }, _, Some('\u{2026}')) => "an editor may have put it for three dots".into(),
            (ParseError::RowLength { .. }, Some((rows, columns)), _) if width == rows && width != columns => {
                format!("rows and columns look swapped: try {columns} {rows} as the size line")
            }
            (ParseError::OpenBorder { at, .. }, Some((rows, _)), _) if at.line as usize == rows + 1 => {
                format!("the size line makes this the last of {rows} rows")
            }
            _ if self.size_line.is_none() && reds > 1 && has_inner_border => {
                "if these are several boards, it is not clear where each ends: give each a size line".into()
            }
            (ParseError::TooLarge { .. } | ParseError::TooSmall { .. }, ..) if self.size_line.is_none() => {
                format!("what starts here is {}x{width}", rows.len())
            }
            _ => return None,
        })
    }
}

/// The pieces in these rows.
pub(super) fn pieces(rows: &[Row]) -> u8 {
    rows.iter().fold(0, |all, row| all | row.line.pieces())
}

/// Whether a board could end here: every piece has appeared, and the last row is all wall.
pub(super) fn is_closed(rows: &[Row]) -> bool {
    pieces(rows) == ALL_PIECES && rows.last().is_some_and(|row| row.line.is_all_wall())
}

/// The width of most rows, so that an error points at the odd one out.
fn usual_width(rows: &[&[(usize, char)]]) -> usize {
    let count = |width| rows.iter().filter(|row| row.len() == width).count();
    let widths = rows.iter().map(|row| row.len());
    widths
        .min_by_key(|&width| Reverse(count(width)))
        .unwrap_or(0)
}
