//! Says whether some rows are a board, an error or text. The core's parser judges the board.

use std::cmp::Reverse;

use marble_core::{Board, ParseError};

use super::cut;
use super::entry::{Complaint, Entry};
use super::row::Row;
use super::scan::{Span, is_cell, is_spacing};
use super::size::Size;

/// The entry for these rows below this `size`, or `None` if they are text.
pub fn entry(size: Option<&Size>, rows: &[Row]) -> Option<Entry> {
    let range = if let Some(size) = size {
        let is_meant = size.is_plain && (size.sides.is_some() || !rows.is_empty())
            || rows.iter().filter(|row| row.is_wall()).count() > 1
            || cut::damaged_board(rows).is_some();
        is_meant.then_some(0..rows.len().min(size.sides.unwrap_or_default().0))?
    } else {
        let is_text = |rows| cut::damaged_board(rows).is_none();
        let is_alone = |it: &Span| is_text(&rows[..it.start]) && is_text(&rows[it.end..]);
        let board = cut::enclosure(rows).filter(is_alone);
        board.or_else(|| cut::damaged_board(rows))?
    };
    let line = size.map_or_else(|| &rows[range.start].line, |size| &size.line);
    let board = parse(size, &rows[range]);
    Some(board.map_or_else(Entry::BadBoard, |board| Entry::Board(board, line.number)))
}

/// The board that these rows make. With no `size`, they have to give it themselves.
fn parse(size: Option<&Size>, rows: &[Row]) -> Result<Board, Complaint> {
    doubt(size, rows).map_or(Ok(()), Err)?;
    // Each character becomes one byte, so that the parser's columns count characters.
    let digit = |&it: &char| if it.is_ascii_digit() { it } else { ' ' };
    let width = usual_width(rows);
    let mut text = match size {
        Some(size) => String::from_iter(size.line.text[size.span.clone()].iter().map(digit)),
        None => format!("{} {width}", rows.len()),
    };
    for row in rows {
        // The comma of `#RB,#` is no spacing, because the row has no room for any.
        let has_room = row.span.len() != width;
        text.push('\n');
        text.extend(row.line.text[row.span.clone()].iter().map(|&it| match it {
            _ if is_cell(it) => it,
            _ if is_spacing(it) && has_room => ' ',
            _ => '?',
        }));
    }
    Board::parse(text.as_bytes()).map_err(|error| explain(error, size, rows))
}

/// Why rows that look sound may yet not be the board that was meant.
fn doubt(size: Option<&Size>, rows: &[Row]) -> Option<Complaint> {
    // The first row is exempt, because it may follow `board = [`.
    let (first, rest) = rows.split_first()?;
    if let Some(line) = rest.iter().find_map(|row| row.text_above.as_ref()) {
        return Some(line.complaint(0, "expected the board's next row, found text"));
    }
    rows.iter().all(|row| row.fits(first)).then_some(())?;
    let blame = |row: &Row, reason: &str| row.line.complaint(row.span.start, reason);
    let starts_line = |row: &Row| row.lines_above > 0;
    if size.is_none()
        && rest.iter().any(starts_line)
        && let Some(row) = rest.iter().find(|row| !starts_line(row))
    {
        let reason = "are these two drawings side by side? Give each row a line of its own";
        return Some(blame(row, reason));
    }
    let unlike = |row: &Row| {
        let differs = |it: &&Row| starts_line(it) == starts_line(row) && !it.is_marked_like(row);
        rest.iter().filter(differs).count()
    };
    let oddness = |row: &&Row| (Reverse(unlike(row)), row.marks.is_empty());
    let odd = rest.iter().min_by_key(oddness)?;
    let reason = "this row is marked unlike the others; if it is commented out, delete it";
    (unlike(odd) > 0).then(|| blame(odd, reason))
}

/// Puts the parser's error at its place in the file, and adds the likely cause.
fn explain(error: ParseError, size: Option<&Size>, rows: &[Row]) -> Complaint {
    let (at, width) = (error.location(), usual_width(rows));
    let (number, offset) = (at.line as usize - 1, at.column as usize - 1);
    let (line, index) = match (number, size) {
        (0, Some(size)) => (&size.line, size.span.start + offset),
        (0, None) => (&rows[0].line, rows[0].span.start),
        _ => (&rows[number - 1].line, rows[number - 1].span.start + offset),
    };
    let (height, columns) = size.and_then(|size| size.sides).unwrap_or_default();
    let reason = error.reason();
    let reason = match error {
        // The parser knows only bytes, so it can't name the character.
        ParseError::UnknownCell { .. } => {
            let found = line.text[index];
            let remark = match found {
                ' '..='~' => String::new(),
                '\u{2026}' => " (U+2026); an editor may have put it for three dots".into(),
                _ => format!(" (U+{:04X})", u32::from(found)),
            };
            format!("expected one of # . O R B, found '{found}'{remark}")
        }
        ParseError::RowLength { .. } if width == height && width != columns => {
            format!("{reason}; rows and columns look swapped: try {columns} {height} as the size")
        }
        ParseError::OpenBorder { .. } if number == height => {
            format!("{reason}; the size line makes this the last of {height} rows")
        }
        ParseError::MissingRows { found: 0, .. } => format!("{reason}; draw them with # . O R B"),
        _ if number == 0 && size.is_none() => {
            format!("{reason}; what starts here is {}x{width}", rows.len())
        }
        _ => reason.to_string(),
    };
    line.complaint(index, reason)
}

/// The width of most rows, so that an error points at the odd one out.
fn usual_width(rows: &[Row]) -> usize {
    let count = |row: &&Row| Reverse(rows.iter().filter(|it| it.width == row.width).count());
    rows.iter().min_by_key(count).map_or(0, |row| row.width)
}
