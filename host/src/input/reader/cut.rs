//! Where a block of rows is cut into parts. A *part* is a valid board, or the rows between two.
//!
//! Each function with `at` in its arguments speaks of a cut just above the row with that index. The
//! drawings show that cut as `<`.

use std::ops::Range;

use marble_core::Board;

use super::block::Block;
use super::line::{ALL_PIECES, Line, has_floor, pieces};

/// How many rows the block's first part has.
pub(super) fn first_part_len(block: &Block) -> usize {
    let len = block.rows.len();
    let end = (1..len).find(|&at| is_wall_after_gap(block, at));
    let end = end.unwrap_or(len);
    // Blank lines don't cut rows that are one valid board.
    if len == 0 || !is_rule(block, end) && is_board(block, 0..len) {
        return len;
    }
    let may_cut = |&at: &usize| is_between_boards(block, at) || is_beside_banner(block, at);
    let cuts = Vec::from_iter((1..end).filter(may_cut).chain([end]));
    end_of_board(block, 0, &cuts)
        .or_else(|| start_of_next_board(block, &cuts))
        .unwrap_or(end)
}

/// A wall after a wider gap than the block's usual one starts something new.
///
/// ```text
/// #####
/// #R.O#
/// #B..#
///         <  so this board, which lacks its bottom wall, does not borrow the next top wall
/// #####
/// #ROB#
/// #####
/// ```
fn is_wall_after_gap(block: &Block, at: usize) -> bool {
    let row = &block.rows[at];
    row.gap > 0 && row.gap > block.spacing() && row.is_all_wall()
}

/// A rule of `#` above a blank line is a banner, even if it would fit as a second top wall.
///
/// ```text
/// #####
///         <
/// #####
/// #ROB#
/// #####
/// ```
fn is_rule(block: &Block, at: usize) -> bool {
    block.size_line.is_none() && block.rows[..at].iter().all(Line::is_all_wall)
}

/// Two boards meet where a wall follows a wall, with every piece on both sides. If a blank line is
/// there too, as in a double-spaced file, one piece on both sides is enough.
///
/// ```text
/// #####
/// #ROB#
/// #####
/// #####   <
/// #BRO#
/// #####
/// ```
fn is_between_boards(block: &Block, at: usize) -> bool {
    let (above, below) = block.rows.split_at(at);
    if !above[at - 1].is_all_wall() || !below[0].is_all_wall() {
        return false;
    }
    let repeated = pieces(above) & pieces(below);
    repeated == ALL_PIECES || below[0].gap > 0 && repeated != 0
}

/// A banner may touch a board that has no size line. It is a title, or it has no floor and differs
/// from the board's wall in its width or its spaces.
///
/// ```text
/// ##########        ## 0 ##        #Bob#
/// #####   <         #####   <      #####   <
/// #ROB#             #ROB#          #ROB#
/// #####             #####          #####
/// ```
fn is_beside_banner(block: &Block, at: usize) -> bool {
    let pair = &block.rows[at - 1..=at];
    let shape = |row: &Line| (row.width(), row.words().count());
    let is_other_shape = shape(&pair[0]) != shape(&pair[1]) && !has_floor(pair);
    block.size_line.is_none() && (is_other_shape || pair.iter().any(Line::is_title))
}

/// The last of the `cuts` at which a valid board from row `start` ends. It is the last one, since a
/// board may have a double wall inside.
fn end_of_board(block: &Block, start: usize, cuts: &[usize]) -> Option<usize> {
    let mut ends = cuts.iter().copied();
    ends.rfind(|&end| end > start && is_board(block, start..end))
}

/// The first of the `cuts` at which another board starts. Beside a banner that board must be
/// valid, because the banner may otherwise be one of its rows, but damaged.
fn start_of_next_board(block: &Block, cuts: &[usize]) -> Option<usize> {
    let (_end, inner_cuts) = cuts.split_last()?;
    let mut starts = inner_cuts.iter().copied();
    starts.find(|&at| is_between_boards(block, at) || end_of_board(block, at, cuts).is_some())
}

fn is_board(block: &Block, rows: Range<usize>) -> bool {
    rows.len() <= Board::MAX_SIDE.into() && block.parse_rows(rows).is_ok()
}
