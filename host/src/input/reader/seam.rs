//! Says which places no valid board reaches across, in rows of one width that have no text between them.
//!
//! That is all that the finders need. Where a damaged board ends is for `boundary` to say.
//!
//! A place between two rows is named by the index of the lower one.

use super::item::{Row, are_whole, pieces};

/// The index of the next board's top row, if the last of `rows` shows that one has begun.
///
/// A board may have rows of walls inside it, so a wall on a wall is no proof. A repeated piece is
/// proof:
///
/// ```text
/// 0  #####
/// 1  #ROB#
/// 2  #####
/// 3  #####   <- the seam
/// 4  #.R.#   <- red again
/// ```
pub fn top_of_next_board(rows: &[Row]) -> Option<usize> {
    if let Some(index) = wall_set_apart(rows).or_else(|| heading_below_board(rows)) {
        return Some(index);
    }
    if rows.last()?.pieces.is_empty() {
        return None;
    }
    seam_by_repeated_piece(rows)
}

/// The index of a wall, among the last two rows, that is set apart from the rows above it. No board
/// reaches across that.
pub fn wall_set_apart(rows: &[Row]) -> Option<usize> {
    // It may take the row after a gap to show that the gap is wider than usual.
    let first_to_try = rows.len().saturating_sub(2).max(1);
    (first_to_try..rows.len()).find(|&index| {
        is_below_blank_gap(rows, index) && (is_wall_on_wall(rows, index) || is_heading(rows, index))
    })
}

/// The index of the last row, if it is a heading below a whole board.
fn heading_below_board(rows: &[Row]) -> Option<usize> {
    let last = rows.len().checked_sub(1).filter(|&last| last > 0)?;
    (is_heading(rows, last) && are_whole(&rows[..last])).then_some(last)
}

fn is_wall_on_wall(rows: &[Row], index: usize) -> bool {
    rows[index - 1].is_wall() && rows[index].is_wall()
}

/// Whether the row at `index` may be the `###` of a Markdown heading. It is not if the line above is a row
/// with a remark too.
fn is_heading(rows: &[Row], index: usize) -> bool {
    let upper = &rows[index - 1];
    rows[index].is_like_heading() && !(upper.gap.starts_line && upper.passage.has_remark())
}

/// Whether there are blank lines at the place `index`, and more of them than nearby.
pub fn is_below_blank_gap(rows: &[Row], index: usize) -> bool {
    rows[index].gap.blank_lines > 0 && is_wider_than_neighbours(rows, index)
}

/// A top wall that has one of the pieces both above and below it.
fn seam_by_repeated_piece(rows: &[Row]) -> Option<usize> {
    let walls = (1..rows.len()).filter(|&index| rows[index].is_wall());
    let tops = walls.filter(|&index| is_break(rows, index) || rows[index - 1].is_wall());
    let seams = Vec::from_iter(tops.filter(|&index| repeated_pieces(rows, index) > 0));

    // A gap or a change of marks is how people set boards apart, so it is the surest sign.
    let last_at_break = seams.iter().rfind(|&&index| is_break(rows, index));
    // Otherwise it is the lowest seam with a whole board above it, since a higher one may be inside that.
    let last_below_whole_board = seams.iter().rfind(|&&index| are_whole(&rows[..index]));
    // If there is none, the first seam leaves the lower board all its rows.
    last_at_break
        .or(last_below_whole_board)
        .or(seams.first())
        .copied()
}

/// How many pieces stand both above and below the place `index`.
fn repeated_pieces(rows: &[Row], index: usize) -> u32 {
    let (above, below) = rows.split_at(index);
    pieces(above).count_shared_with(pieces(below))
}

/// Whether the place `index` is wider than the place above it or the place below it. That is relative,
/// so that a double-spaced board has no gaps.
///
/// ```text
/// 0  #####
/// 1  #ROB#   distance 1
///
/// 2  #####   distance 2, so it follows a gap
/// ```
pub fn is_wider_than_neighbours(rows: &[Row], index: usize) -> bool {
    let distance = |index: usize| rows[index].gap.distance();
    // There is no place 0, since the first row's distance is from something outside these rows.
    let is_wider_than_above = index > 1 && distance(index) > distance(index - 1);
    let is_wider_than_below = index + 1 < rows.len() && distance(index) > distance(index + 1);
    is_wider_than_above || is_wider_than_below
}

/// Whether the row at `index` follows a gap, or is written unlike the row above it.
pub fn is_break(rows: &[Row], index: usize) -> bool {
    let (upper, lower) = (&rows[index - 1], &rows[index]);
    is_wider_than_neighbours(rows, index)
        || upper.marks != lower.marks
        || upper.passage.has_remark() != lower.passage.has_remark()
        || upper.is_touched_by_cell() != lower.is_touched_by_cell()
}
