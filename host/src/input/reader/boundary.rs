//! The one rule for where a damaged board ends and the next board begins.
//!
//! A board has each piece once, and one slip can repeat one of them. So the less a place between two
//! rows looks like the edge of a board, the more pieces have to stand both above and below it:
//!
//! | at the place | pieces that have to stand on both sides |
//! |---|---|
//! | a gap below a bottom wall | none |
//! | a gap above a top wall, or above a Markdown heading | none |
//! | any other gap | one |
//! | a wall row, with a wall row or a title above it | one |
//! | a wall row on one side | two |
//!
//! A *gap* is more blank lines than stand at the place above or at the place below, so a double-spaced
//! board has none. A wall row beside a gap belongs with the nearer of its two neighbours.
//!
//! A size says how tall its board is, and that changes two things. Among the rows that it counts, one
//! piece is never enough. And a board that is one row short and has no piece ends at the next wall row.
//!
//! A place is named by the index of the row below it.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use super::item::{Item, Row};
use super::pieces::Pieces;
use super::size::Sides;

/// What the rule knows of a row, whether that is sound or damaged.
#[derive(Clone, Copy)]
pub struct Outline {
    pub pieces: Pieces,
    /// Its number of cells, if it is a wall row.
    wall_width: Option<usize>,
    /// It is no sound row, or is like a heading. So it may be no row at all, as `## Next` is not.
    may_be_title: bool,
    /// How many blank lines stand above it.
    pub blanks_above_row: u64,
    /// How many stand above its line. That differs if a slip has split one line into several rows.
    pub blanks_above_line: u64,
}

impl Outline {
    /// The outline of an `item` that holds `pieces`.
    pub fn of(item: &Item, pieces: Pieces) -> Self {
        let row = item.as_row();
        let wall = row.filter(|row| row.is_wall() && pieces.is_empty());
        Self {
            pieces,
            wall_width: wall.map(|row| row.width),
            may_be_title: row.is_none_or(Row::is_like_heading),
            blanks_above_row: item.gap().blank_lines,
            blanks_above_line: item.gap().blank_lines,
        }
    }

    /// Says that the row stands on the same line as the one `before` it.
    pub fn continue_line_of(&mut self, before: Self) {
        self.blanks_above_line = before.blanks_above_line;
        self.may_be_title |= before.may_be_title;
    }

    pub fn is_wall(self) -> bool {
        self.wall_width.is_some()
    }
}

/// The place among `places` where the board that starts at the top of `rows` ends, if it ends at any.
/// `sides` are from that board's size, if it has one.
pub fn find(
    rows: &[Outline],
    sides: Option<Sides>,
    places: RangeInclusive<usize>,
) -> Option<usize> {
    let candidates = places.filter_map(|place| {
        let needed = repeats_needed(rows, sides, place)?;
        let (above, below) = rows.split_at(place);
        let repeated = pieces(above).count_shared_with(pieces(below));
        // The best place has the most repeated pieces, then needs the fewest, and then leaves the upper
        // board a wall row. Of equals, the first leaves the lower board all its rows.
        let has_wall_above = above.iter().any(|row| row.is_wall());
        let rank = (Reverse(repeated), needed, Reverse(has_wall_above));
        (repeated >= needed).then_some((rank, place))
    });
    candidates.min().map(|(_, place)| place)
}

/// The pieces in all of `rows`.
pub fn pieces(rows: &[Outline]) -> Pieces {
    rows.iter().map(|row| row.pieces).collect()
}

/// How many repeated pieces show that a board ends at `place`. `None` if none can end there.
fn repeats_needed(rows: &[Outline], sides: Option<Sides>, place: usize) -> Option<u32> {
    let (upper, lower) = (rows[place - 1], rows[place]);
    // The spacing above a board's first row says nothing about the spacing inside that board.
    let is_upper_first = place == 1 || rows[place - 2].may_be_title;
    let is_wider_than_above = !is_upper_first && lower.blanks_above_row > upper.blanks_above_line;
    let next = rows.get(place + 1);
    let is_wider_than_below =
        next.is_some_and(|next| lower.blanks_above_row > next.blanks_above_line);

    let is_heading = lower.is_wall() && lower.may_be_title;
    if upper.is_wall() && is_wider_than_above
        || lower.is_wall() && is_wider_than_below
        || is_heading && lower.blanks_above_row > upper.blanks_above_line
    {
        return Some(0);
    }

    let is_below_title = upper.may_be_title && upper.pieces.is_empty();
    let is_wall_on_wall = (upper.is_wall() || is_below_title) && lower.is_wall();
    if is_wall_on_wall && sides.is_some_and(|it| has_lost_its_pieces(&rows[..place], it)) {
        return Some(0);
    }
    // The last row that the size counts is left out, since it is the next board's if a row was lost.
    let is_counted = sides.is_some_and(|sides| place + 1 < sides.rows);
    let looks_like_edge = is_wider_than_above || is_wider_than_below || is_wall_on_wall;
    if looks_like_edge && !is_counted {
        Some(1)
    } else {
        (looks_like_edge || upper.is_wall() || lower.is_wall()).then_some(2)
    }
}

/// Whether `rows` fit `sides` but for one row, which must have held all the pieces. Such a board has
/// no piece left that the next one could repeat.
fn has_lost_its_pieces(rows: &[Outline], sides: Sides) -> bool {
    let fits = |last: &Outline| last.wall_width == Some(sides.columns);
    rows.get(sides.rows - 2).is_some_and(fits)
        && rows[sides.rows - 1..].iter().all(|row| row.may_be_title)
        && pieces(rows).is_empty()
}
