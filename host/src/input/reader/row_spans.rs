//! Says where the rows stand in one line of text.
//!
//! A row is three cells or more, from a wall to a wall. Its cells either touch, or all have spacing
//! between them:
//!
//! ```text
//! rows.add("#R.O#");  // top     "#####", "#ROB#", "#####"     | # | R | O | B | # |
//!           ^^^^^                 ^^^^^    ^^^^^    ^^^^^        ^^^^^^^^^^^^^^^^^
//! ```
//!
//! Two more spellings can't be told from those without knowing the width, and so they are read only
//! below a size line. [`Expected`] describes them.

use super::MIN_SIDE;
use super::passage::{Passage, Span, wall_to_wall};
use super::symbol::{self, WALL, is_cell, is_evenly_spaced, is_spacing};

/// What a size line says about the rows below it.
#[derive(Clone, Copy)]
pub struct Expected {
    pub columns: usize,
    /// Whether the size line stands in a `#` comment. If it does, the first `#` of `# # R O B #` may
    /// be the comment's, and no cell. If not, a row may be unevenly spaced, as `#R .O #` is.
    pub is_in_comment: bool,
}

/// The spans of the rows in `line`, from left to right.
pub fn row_spans(line: &Passage, expected: Option<Expected>) -> Vec<Span> {
    let text = &line.line.text;
    let cells_and_spacing = line.stretches(|it| is_cell(it) || is_spacing(it));
    let drawings = cells_and_spacing.filter_map(|span| as_row(text, span));
    drawings
        .flat_map(|span| rows_in(&line.with_span(span), expected))
        .collect()
}

/// The rows in `stretch`, which is cells and spacing from a wall to a wall. The first of these readings
/// that applies is taken. In the examples, a size line has asked for five columns.
///
/// | reading | example | rows |
/// |---|---|---|
/// | cells that touch, if that gives the expected width | `# #R.O#` | `#R.O#` |
/// | one row of the expected width | `### ##` | `#####` |
/// | one evenly spaced row | `# R . #` | `#R.#` |
/// | cells that touch | `#R.# ###` | `#R.#` and `###` |
fn rows_in(stretch: &Passage, expected: Option<Expected>) -> Vec<Span> {
    let touching_cells = stretch.stretches(is_cell);
    let tight_rows = Vec::from_iter(touching_cells.filter_map(|it| as_row(&stretch.line.text, it)));
    if let Some(expected) = expected {
        if tight_rows.iter().any(|row| row.len() == expected.columns) {
            return tight_rows;
        }
        if let Some(row) = expected_row(stretch, expected) {
            return vec![row];
        }
    }
    if is_evenly_spaced(stretch.text()) {
        return vec![stretch.span.clone()];
    }
    tight_rows
}

/// The part of `within` from wall to wall, if that has enough cells for a row.
fn as_row(text: &[char], within: Span) -> Option<Span> {
    let span = wall_to_wall(text, within)?;
    (symbol::width(&text[span.clone()]) >= MIN_SIDE).then_some(span)
}

/// Reads all of `stretch` as one row of the expected width.
fn expected_row(stretch: &Passage, expected: Expected) -> Option<Span> {
    let text = &stretch.line.text;
    let Span { start, end } = stretch.span;
    let width = symbol::width(stretch.text());
    if expected.is_in_comment {
        let after_mark = (start + 1..end).find(|&index| !is_spacing(text[index]))?;
        let is_row = is_evenly_spaced(stretch.text()) && text[after_mark] == WALL;
        (is_row && width - 1 == expected.columns).then_some(after_mark..end)
    } else {
        // In `#R.# # red`, the last `#` starts a comment, and does not make up for a lost cell.
        (width == expected.columns && !stretch.has_remark()).then_some(start..end)
    }
}
