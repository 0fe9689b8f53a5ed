//! The rows, sound or damaged, that may be one board, and whether they look like one.

use super::boundary::{self, Outline};
use super::damaged_row::{self, Attempt};
use super::entry::Complaint;
use super::item::{Item, Row};
use super::pieces::Pieces;
use super::size::Sides;
use super::{MAX_SIDE, explain, garbled_row};

#[derive(Default)]
pub struct Block {
    items: Vec<Item>,
    /// The outline of each item.
    outlines: Vec<Outline>,
    /// From the size above the block, if it has one.
    sides: Option<Sides>,
    /// The rows above this index are known to be one board.
    settled: usize,
    /// What was in the rows directly above, if those have had no entry. A wrong boundary may have cut a
    /// board into two parts that each look like text, and that board must not vanish.
    inherited: Evidence,
    /// Whether the board has had its answer or its error.
    pub has_entry: bool,
}

/// What shows that some rows were meant as a board.
#[derive(Clone, Copy, Default)]
struct Evidence {
    pieces: Pieces,
    has_wall_row: bool,
}

impl Block {
    /// An empty block for the rows below a size that has had its error.
    pub fn below_failed_size(sides: Option<Sides>) -> Self {
        Self {
            sides,
            has_entry: true,
            ..Self::default()
        }
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    pub fn has_size(&self) -> bool {
        self.sides.is_some()
    }

    /// The outline of the last row.
    pub fn last(&self) -> Option<Outline> {
        self.outlines.last().copied()
    }

    /// Whether the block looks like a single-spaced board, has had no entry, and does not end in a wall row.
    pub fn awaits_bottom_wall(&self) -> bool {
        let is_open = self.last().is_some_and(|row| !row.is_wall());
        let is_single_spaced = self
            .outlines
            .iter()
            .skip(1)
            .all(|row| row.blanks_above_line == 0);
        is_open && is_single_spaced && !self.has_entry && self.complaint().is_some()
    }

    /// Whether the last row is on the same line as `item`.
    pub fn ends_on_line_of(&self, item: &Item) -> bool {
        self.items
            .last()
            .is_some_and(|last| last.passage().is_on_line_of(item.passage()))
    }

    /// Adds a row that holds `pieces`, and may be damaged.
    pub fn push(&mut self, item: Item, pieces: Pieces) {
        let mut outline = Outline::of(&item, pieces);
        if self.ends_on_line_of(&item) {
            outline.continue_line_of(self.outlines[self.len() - 1]);
        }
        self.outlines.push(outline);
        self.items.push(item);
    }

    /// Adds a row of a valid board.
    pub fn push_sound(&mut self, row: &Row) {
        let item = Item::Row(row.clone());
        self.outlines.push(Outline::of(&item, row.pieces));
        self.items.push(item);
    }

    /// If the next board has begun above the `new_row_count` last rows, this leaves the block with that
    /// board's rows, and returns the others.
    pub fn take_finished_board(&mut self, new_row_count: usize) -> Option<Self> {
        let first_new = self.len() - new_row_count;
        // Above an older row that has all the new pieces, those pieces repeat nothing more. The places
        // there have been tried already, so they need no second try.
        let new_pieces = boundary::pieces(&self.outlines[first_new..]);
        let mut old_rows = self.outlines[..first_new].iter();
        let first_place = old_rows
            .rposition(|row| row.pieces.includes(new_pieces))
            .unwrap_or(0);
        let places = first_place.max(self.settled).max(1)..=first_new;
        let place = boundary::find(&self.outlines, self.sides, places)?;
        let next = Self {
            items: self.items.split_off(place),
            outlines: self.outlines.split_off(place),
            ..Self::default()
        };
        Some(std::mem::replace(self, next))
    }

    /// Takes over the evidence of the block `above`, if that touches this one and has had no entry.
    pub fn inherit_from(&mut self, above: &Self) {
        if !above.has_entry && self.outlines[0].blanks_above_row == 0 {
            self.inherited = Evidence {
                pieces: above
                    .inherited
                    .pieces
                    .union(boundary::pieces(&above.outlines)),
                has_wall_row: above.has_wall_row(),
            };
        }
    }

    /// Says that all rows so far are one board.
    pub fn settle(&mut self) {
        self.settled = self.len();
    }

    /// Forgets the middle of a block that is taller than any board, so that memory stays bounded. The
    /// first row stays, because it may be the only wall row. Its outline takes over the forgotten pieces,
    /// so that the next board is still seen to repeat them.
    pub fn shorten(&mut self) {
        let middle = 1..self.len() - MAX_SIDE;
        self.outlines[0].pieces = boundary::pieces(&self.outlines[..middle.end]);
        self.settled = self.settled.saturating_sub(middle.len());
        self.outlines.drain(middle.clone());
        self.items.drain(middle);
    }

    /// What is wrong with the rows, if they look like a board.
    pub fn complaint(&self) -> Option<Complaint> {
        // Without a wall row, two lines of Rust with the raw string `r#"0"#` would be a board.
        if !self.has_wall_row() {
            return None;
        }
        let columns = self.usual_width();
        let attempts = damaged_row::attempts(&self.items, columns);
        let is_like_board =
            has_piece_and_shape(&attempts) || self.has_all_pieces(&attempts, columns);
        is_like_board.then(|| explain::sizeless_board(&attempts))
    }

    /// Whether the block has a wall row. A single Markdown heading among text is none. A row that is
    /// too wide for any board counts, since it may be several rows that have run together.
    fn has_wall_row(&self) -> bool {
        let rows = || self.items.iter().filter_map(Item::as_row);
        let is_lone_heading = rows().count() == 1 && rows().all(Row::is_like_heading);
        self.inherited.has_wall_row
            || rows().any(|row| row.is_wall() || row.width > MAX_SIDE) && !is_lone_heading
    }

    /// Whether all three pieces stand in the block, however damaged its rows are.
    fn has_all_pieces(&self, attempts: &[Attempt], columns: usize) -> bool {
        // An attempt may be only a part of what was typed, as the `#####` of `#####xyROB` is.
        let readings = self.items.iter().flat_map(garbled_row::readings_of);
        let garbled = readings
            .filter(|it| it.may_have_width(columns))
            .map(|it| it.pieces);
        let sound = self.items.iter().filter_map(|it| Some(it.as_row()?.pieces));
        let attempted = attempts.iter().map(Attempt::pieces);
        let pieces = Pieces::from_iter(garbled.chain(sound).chain(attempted));
        pieces.union(self.inherited.pieces).has_all()
    }

    /// The width that most sound rows have. Of widths that are equally common it is a wall row's, and
    /// then the largest, since a slip more often leaves a row short.
    fn usual_width(&self) -> usize {
        let rows = || self.items.iter().filter_map(Item::as_row);
        let count = |width| rows().filter(|row| row.width == width).count();
        let usual = rows().max_by_key(|row| (count(row.width), row.is_wall(), row.width));
        usual.map_or(0, |row| row.width)
    }
}

/// Whether `attempts` have a piece, and two rows of one width. That is weak evidence, so garbled rows
/// do not count: the `# Go #` of a banner is one.
fn has_piece_and_shape(attempts: &[Attempt]) -> bool {
    let rows = || {
        attempts
            .iter()
            .filter(|it| !matches!(it, Attempt::Garbled(_)))
    };
    let widths = Vec::from_iter(rows().filter_map(Attempt::width));
    let is_repeated = |index: usize| widths[..index].contains(&widths[index]);
    rows().any(|row| !row.pieces().is_empty()) && (1..widths.len()).any(is_repeated)
}
