//! Decides whether some rows of one width are a board. Every answer comes through here.
//!
//! The core's parser judges the cells. Before that, the rows have to be written alike. Otherwise one
//! of them may be no part of the board, and a number could be given for a board that was not meant.

use std::fmt::Write;

use marble_core::Board;

use super::item::{Row, pieces};
use super::symbol::is_cell;

/// Why rows that look sound may not be the board that was meant.
pub struct Doubt<'a> {
    /// The row that differs from the others.
    pub row: &'a Row,
    pub kind: DoubtKind,
}

pub enum DoubtKind {
    /// The cell at this index in the line touches the row, as the `R` of `#B..#R` does.
    TouchingCell(usize),
    /// The row has other marks in front of it, such as `//`.
    MarkedUnlike,
    /// The row stands between lines of punctuation, such as `/*` and `*/`.
    FencedOff,
    /// The row shares its line with another, though the board has several lines.
    SideBySide,
}

/// The board that `rows` make, if they are a valid one beyond doubt.
pub fn board(rows: &[Row]) -> Option<Board> {
    if !pieces(rows).has_all() || doubt(rows).is_some() {
        return None;
    }
    let mut text = String::new();
    write!(text, "{} {}", rows.len(), rows[0].width).ok()?;
    for row in rows {
        text.push('\n');
        text.extend(row.passage.text().iter().filter(|&&symbol| is_cell(symbol)));
    }
    Board::parse(text.as_bytes()).ok()
}

/// The first doubt about `rows` that holds with a size as well as without.
pub fn doubt(rows: &[Row]) -> Option<Doubt<'_>> {
    touching_cell(rows, |row| row.neighbours()[0])
        .or_else(|| touching_cell(rows, |row| row.neighbours()[1]))
        .or_else(|| marked_unlike(rows))
        .or_else(|| fenced_off(rows))
}

/// A cell that touches a row on the side that `neighbour` looks at. It is harmless if every row has
/// one like it, as with a full stop after each, or a row's number in front.
fn touching_cell(rows: &[Row], neighbour: impl Fn(&Row) -> Option<usize>) -> Option<Doubt<'_>> {
    let neighbour_symbol = |row: &Row| Some(row.passage.line.text[neighbour(row)?]);
    let count_like = |cell: char| {
        // Only the digit 0 is a cell, but as the number of a row it is like any other digit.
        let is_like = |&other: &char| other == cell || cell == '0' && other.is_ascii_digit();
        rows.iter()
            .filter_map(neighbour_symbol)
            .filter(is_like)
            .count()
    };
    for row in rows {
        if let Some(cell) = neighbour_symbol(row).filter(|&symbol| is_cell(symbol))
            && count_like(cell) < rows.len()
        {
            let kind = DoubtKind::TouchingCell(neighbour(row)?);
            return Some(Doubt { row, kind });
        }
    }
    None
}

/// A row whose marks differ from those of the others, so that it may be commented out.
fn marked_unlike(rows: &[Row]) -> Option<Doubt<'_>> {
    // The first row is left out, because it may follow `board = [`. In a wrapped list, a row that
    // starts a line is compared only with others that do.
    let rows = rows.get(1..)?;
    let count_unlike = |row: &Row| {
        let comparable = rows
            .iter()
            .filter(|it| it.gap.starts_line == row.gap.starts_line);
        comparable.filter(|it| it.marks != row.marks).count()
    };
    // Of rows that are equally odd, one that has marks is blamed, and of those the first. The rows are
    // reversed because `max_by_key` keeps the last of equals.
    let oddness = |row: &&Row| (count_unlike(row), !row.marks.is_empty());
    let row = rows.iter().rev().max_by_key(oddness)?;
    (count_unlike(row) > 0).then_some(Doubt {
        row,
        kind: DoubtKind::MarkedUnlike,
    })
}

/// The first row between two lines of punctuation. One such line is harmless, as the rule below a
/// table's header is, and so is one between every two rows.
fn fenced_off(rows: &[Row]) -> Option<Doubt<'_>> {
    let rows = rows.get(1..)?;
    let mut below_punctuation = rows.iter().filter(|row| row.gap.has_punctuation);
    let count = below_punctuation.clone().count();
    let row = below_punctuation.next()?;
    (count > 1 && count < rows.len()).then_some(Doubt {
        row,
        kind: DoubtKind::FencedOff,
    })
}

/// The doubt about a board with no size whose rows are neither all on one line, nor each on its own,
/// nor a list of strings that a formatter has wrapped. It may be two drawings side by side.
pub fn side_by_side(rows: &[Row]) -> Option<Doubt<'_>> {
    let rows = rows.get(1..)?;
    if !rows.iter().any(|row| row.gap.starts_line) {
        return None;
    }
    let row = rows
        .iter()
        .find(|row| !row.gap.starts_line && !row.marks.are_of_list())?;
    Some(Doubt {
        row,
        kind: DoubtKind::SideBySide,
    })
}
