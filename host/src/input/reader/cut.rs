//! Says where one board ends and the next begins, in rows that have nothing else between them.

use std::cmp::Reverse;

use marble_core::Board;

use super::row::{ALL_PIECES, Row, follows_gap, pieces};
use super::scan::Span;

/// The index of the next board's top row, if the last row repeats a piece. `height` is the number of
/// rows that the first board's size calls for.
///
/// One piece twice may be a slip within a board, so that takes a clear seam: a wall on a wall, or a
/// wall at a gap or a change of width. Two pieces twice show another board even if the seam is damaged.
pub fn seam(rows: &[Row], height: Option<usize>) -> Option<usize> {
    let (last, mut best) = (rows.len() - 1, None);
    // Further up, the last row adds no piece to those below, so those seams were turned down before.
    let is_new = |&index: &usize| rows[last].pieces & !pieces(&rows[index..last]) != 0;
    for index in (1..=last).rev().take_while(is_new) {
        let (upper, lower, above) = (&rows[index - 1], &rows[index], pieces(&rows[..index]));
        // A board with a size may have lost the one row that held all its pieces.
        let has_lost_all = above == 0 && height.is_some_and(|height| index + 1 >= height);
        let repeated = pieces(&rows[index..]) & if has_lost_all { ALL_PIECES } else { above };
        let is_gap = follows_gap(rows, index) && lower.is_wall();
        let is_top = lower.is_wall() && (upper.is_wall() || lower.width != upper.width);
        if repeated != 0 && (is_gap || is_top || (repeated & above).count_ones() > 1) {
            // The best seam is the one that looks most like a bottom wall above a top wall.
            let openings = upper.openings + lower.openings;
            let is_change = !(upper.fits(lower) && lower.fits(upper));
            let is_end = is_change && upper.is_wall() && above == ALL_PIECES;
            let rank = (is_gap, openings == 0, is_end, Reverse(openings), is_change);
            best = best.max(Some((rank, index)));
        }
    }
    best.map(|(_, index)| index)
}

/// The rows that enclose all three pieces, with a wall at each end and one width. What is left above
/// and below may be banners. Of several choices, this takes the tallest with the fewest breaks.
pub fn enclosure(rows: &[Row]) -> Option<Span> {
    let is_alike = |a: &Row, b: &Row| a.is_marked_like(b) && a.has_remark == b.has_remark;
    let is_break = |it| follows_gap(rows, it) || !is_alike(&rows[it - 1], &rows[it]);
    let breaks = Vec::from_iter((1..rows.len()).map(is_break).map(u8::from));
    let mut best = None;
    for top in (0..rows.len()).filter(|&top| rows[top].is_wall()) {
        let (mut seen, mut count) = (0, 0);
        let below = top + 1..rows.len().min(top + usize::from(Board::MAX_SIDE));
        for bottom in below.take_while(|&index| rows[index].fits(&rows[top])) {
            (seen, count) = (seen | rows[bottom].pieces, count + breaks[bottom - 1]);
            if rows[bottom].is_wall() && seen == ALL_PIECES {
                best = best.max(Some((Reverse(count), bottom - top, Reverse(top))));
            }
        }
    }
    best.map(|(_, span, Reverse(top))| top..top + span + 1)
}

/// The rows from the wall above the first piece to the wall below the last, if they were meant as a
/// board. They were if a piece has two intact rows of one width close by, with no text between.
pub fn damaged_board(rows: &[Row]) -> Option<Span> {
    let is_board_like = |run: &[Row]| {
        run.windows(run.len().min(4)).any(|near| {
            let has_twin = |row| near.iter().filter(|it| it.fits(row)).count() > 1;
            pieces(near) != 0 && near.iter().any(has_twin)
        })
    };
    let mut runs = rows.chunk_by(|_, row| row.text_above.is_none());
    runs.any(is_board_like).then_some(())?;
    let first = rows.iter().position(|row| row.pieces != 0)?;
    let last = rows.iter().rposition(|row| row.pieces != 0)?;
    let top = rows[..first].iter().rposition(Row::is_wall).unwrap_or(0);
    let bottom = rows[last..].iter().position(Row::is_wall);
    Some(top..bottom.map_or(rows.len(), |index| last + index + 1))
}
