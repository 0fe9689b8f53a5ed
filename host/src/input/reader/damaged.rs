//! Lines that are text on their own, but are taken for a row where a board still lacks one. The
//! parser then points at the damage, and does not say that rows are missing.
//!
//! The drawings are of rows that should be five cells wide.

use std::slice;

use super::line::{Line, has_floor, is_wall, is_whole_row, pieces};

/// Whether the line resembles a row of this width, below a board's top wall.
pub(super) fn is_row(line: &Line, width: usize) -> bool {
    is_wall_row(line, width)
        || has_wrong_cells(line, width)
        || has_remark(line, width)
        || starts_as_row(line)
}

/// Whether the line is one word of this width.
///
/// ```text
/// .R.O.
/// ```
pub(super) fn is_one_word(line: &Line, width: usize) -> bool {
    line.content.len() == width && line.width() == width
}

/// Whether the line is a wall that is too short to be a row, or a whole wall and then a remark.
///
/// ```text
/// ##        ##### <- here
/// ```
pub(super) fn is_wall_row(line: &Line, width: usize) -> bool {
    let first_word = line.words().next().unwrap_or_default();
    line.is_all_wall() || is_wall(first_word) && first_word.len() == width
}

/// Whether the line has the width of a row, whatever its symbols are.
///
/// ```text
/// #R.Ox        # R . O x
/// ```
fn has_wrong_cells(line: &Line, width: usize) -> bool {
    is_one_word(line, width) || line.is_spaced_out() && line.width() == width
}

/// Whether the line has a whole row of this width, and more. A row after a quote is a string in a
/// program, and does not count.
///
/// ```text
/// here -> #R.O#        # R . O # <- here        #####", 1);
/// ```
fn has_remark(line: &Line, width: usize) -> bool {
    let symbols = Vec::from_iter(line.symbols().take_while(|it| !b"\"'".contains(it)));
    let first_wall = symbols.iter().position(|&symbol| symbol == b'#');
    let row = first_wall.and_then(|start| symbols[start..].split_at_checked(width));
    row.is_some_and(|(row, rest)| is_whole_row(row) && !rest.starts_with(b"#"))
}

/// Whether the line starts with a wall, and has a second wall and a floor or a piece.
///
/// ```text
/// #R..O# <- one cell too many
/// ```
fn starts_as_row(line: &Line) -> bool {
    let (content, row) = (&line.content, slice::from_ref(line));
    let has_second_wall = content.windows(2).any(|it| it[0] != b'#' && it[1] == b'#');
    content.starts_with(b"#") && has_second_wall && (has_floor(row) || pieces(row) != 0)
}
