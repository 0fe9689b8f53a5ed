//! What a part of a block is, if it is no valid board.

use super::block::Block;
use super::line::{Line, Pieces, has_floor, pieces};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Leftover {
    /// A title or a banner, which is skipped.
    Decoration,
    /// Further rows of an invalid board that has had its error.
    MoreOfBadBoard,
    /// An invalid board, which takes a place among the answers.
    BadBoard,
    /// Rows that are too few to be a board, but may have been lost from one.
    StrayRows,
}

/// A row that is all wall.
#[derive(Clone, Copy, Default)]
pub(super) struct Wall {
    pub(super) line: u64,
    pub(super) width: usize,
}

/// Applies the first rule that fits. `bad_board` holds the pieces of the board before this part, if
/// that was invalid, and `last_wall` is the bottom wall of the latest valid board.
pub(super) fn classify(part: &Block, bad_board: Option<Pieces>, last_wall: Wall) -> Leftover {
    let rows = &part.rows;
    if is_title(part) {
        Leftover::Decoration
    } else if bad_board.is_some_and(|seen| continues_bad_board(rows, seen)) {
        Leftover::MoreOfBadBoard
    } else if was_meant_as_board(part) {
        Leftover::BadBoard
    } else if is_banner(rows) && !has_double_wall(rows, last_wall) {
        Leftover::Decoration
    } else {
        Leftover::StrayRows
    }
}

/// A title is a size that has no rows and may be something else, or a word among walls. The word
/// stands alone, or in a frame that is too wide for a board.
///
/// ```text
/// 10x10        ###Board###        #############
///                                 ####Board####
///                                 #############
/// ```
fn is_title(part: &Block) -> bool {
    let is_of_frame = |row: &Line| !row.fits_a_board() && (row.is_all_wall() || row.is_title());
    match (&part.size_line, &part.rows[..]) {
        (Some(size_line), rows) => rows.is_empty() && size_line.may_be_title(),
        (None, [row]) => row.is_title(),
        (None, rows) => rows.iter().all(is_of_frame),
    }
}

/// Rows that repeat no piece that was `seen` in an invalid board are more of that board. Two boards
/// that each lack just the pieces that the other has are thus taken for one.
///
/// ```text
/// #####
/// #R..#
/// oops       This is text, so it ends the first part.
/// #.OB#
/// #####
/// ```
fn continues_bad_board(rows: &[Line], seen: Pieces) -> bool {
    pieces(rows) & seen == 0
}

/// A size line was meant as a board, and so were two rows or more with a piece among them.
///
/// ```text
/// 4 5        #####
///            #R..#
/// ```
fn was_meant_as_board(part: &Block) -> bool {
    part.size_line.is_some() || part.rows.len() > 1 && pieces(&part.rows) != 0
}

/// A banner has no floor, and one piece at most, which is there by chance.
///
/// ```text
/// ####################        ### 0 ###
/// ```
fn is_banner(rows: &[Line]) -> bool {
    !has_floor(rows) && pieces(rows).count_ones() <= 1
}

/// Whether a wall is right below another of the same width. That is no banner if a board can be so
/// wide: a size line may be wrong, or a board may have lost its inside.
///
/// ```text
/// 3 5        ####
/// #####      ####
/// #ROB#
/// #####
/// #####
/// ```
fn has_double_wall(rows: &[Line], last_wall: Wall) -> bool {
    // A heading in a legacy encoding may read as a wall, so a line that lost bytes is none.
    let wall_width = |row: &Line| {
        (row.is_all_wall() && row.fits_a_board() && !row.is_lossy).then(|| row.width())
    };
    let above = (rows[0].number == last_wall.line + 1).then_some(last_wall.width);
    let widths = Vec::from_iter([above].into_iter().chain(rows.iter().map(wall_width)));
    widths
        .windows(2)
        .any(|pair| pair[0].is_some() && pair[0] == pair[1])
}
