//! The last stage: says whether what no board has taken is a damaged board, or only text.
//!
//! This has to guess, but it sees only what the finders have left, so no guess here can change an answer.
//!
//! It gathers a *block*: rows, and lines that look like damaged rows, with nothing else between them.
//! A block that looks like a board gets one error. To judge that, each of its items is read again as an
//! [`Attempt`] at a row: a sound row, a damaged one, or text.
//!
//! ```text
//! #####      a row       \                       ##########    a row: a block with no piece
//! #RxB#      damaged      > one error            # Board 2 #   text
//! #O..#      a row       |                       ##########    a row: a block with no piece
//! #####      a row       /
//! ```

use std::collections::VecDeque;

use super::damaged_row::{self, Attempt};
use super::entry::Entry;
use super::item::{Item, Row, Text};
use super::pieces::Pieces;
use super::{MAX_ROWS, explain};

#[derive(Default)]
pub struct Leftovers {
    block: Vec<Item>,
    /// The board that has had the latest entry, if the block may be more of it.
    previous: Option<Previous>,
    /// The entries of all stages, in the order of the file.
    entries: VecDeque<Entry>,
}

/// What has come so far of a board that has had its entry.
#[derive(Clone, Copy)]
struct Previous {
    pieces: Pieces,
    /// Whether its last row so far is a wall, so that it may have ended.
    is_closed: bool,
}

impl Leftovers {
    /// Takes rows of one width that hold no valid board.
    pub fn push_rows(&mut self, rows: impl Iterator<Item = Row>) {
        let mut rows = rows.peekable();
        if rows.peek().is_some_and(Row::is_wall) {
            self.make_way_for_wall();
        }
        self.extend(rows.map(Item::Row));
    }

    /// Takes text, which may be a damaged row.
    pub fn push_text(&mut self, text: Text) {
        if text.sizes.is_empty() && damaged_row::find(&text.passage).is_some() {
            return self.extend([Item::Text(text)]);
        }
        // Text that comes before the bottom wall is the fault, so the message has to see it.
        if !self.block.is_empty() && !is_closed(&self.attempts()) {
            self.block.push(Item::Text(text));
        }
        self.end_block();
    }

    /// Says that a line has ended, and how many `blank_lines` have come since the last item.
    ///
    /// Someone who has typed a damaged board and then an empty line should get its error at once. The
    /// catch is that the stage before keeps its latest rows until something shows that they have ended:
    ///
    /// ```text
    /// #####   in the block
    /// #RxB#   in the block
    /// #O..#   still with the stage before
    /// #####   still with the stage before
    ///         the empty line
    /// ```
    ///
    /// Here the first two lines look like a board already, so they get the error, and the other two will
    /// count as more of it. A block that does not look like a board yet has to wait for its other rows.
    pub fn end_line(&mut self, blank_lines: u64) {
        let Some(last_row) = self.block.iter().rev().find_map(Item::as_row) else {
            return;
        };
        // A double-spaced board has a blank line above each row, and so it takes two to end it. Further
        // blank lines can change nothing, so the block is looked at only once.
        if blank_lines != last_row.gap.blank_lines + 1 {
            return;
        }
        let attempts = self.attempts();
        // A single wall may be the top of a board that is yet to come.
        let has_bottom_wall = is_closed(&attempts) && attempts.len() > 1;
        if has_bottom_wall || is_like_board(&attempts) {
            self.end_block();
        }
    }

    /// Gives an entry to all that has come, since no more of it will follow.
    pub fn finish(&mut self) {
        self.end_block();
        self.previous = None;
    }

    /// Adds an entry of an earlier stage, after those for all that has come here.
    pub fn add_entry(&mut self, entry: Entry) {
        self.finish();
        self.entries.push_back(entry);
    }

    /// Adds the entry of a board with no size. Such a board may have been found between two walls
    /// inside a taller one, whose other rows have a slip. Those rows get no entry of their own.
    pub fn add_sizeless_board(&mut self, entry: Entry) {
        let attempts = self.attempts();
        // An open block with one piece at most is the top of that taller board. With more pieces, it is a
        // damaged board of its own.
        if !is_closed(&attempts) && pieces_in(&attempts).count() < 2 {
            self.block.clear();
        }
        self.add_entry(entry);
        self.previous = Some(Previous {
            pieces: Pieces::ALL,
            is_closed: true,
        });
    }

    /// Takes out the oldest entry that is ready.
    pub fn take_entry(&mut self) -> Option<Entry> {
        self.entries.pop_front()
    }

    /// Gives the block its error, if it is a damaged board that has had no entry, and starts a new one.
    pub fn end_block(&mut self) {
        if self.block.is_empty() {
            return;
        }
        let attempts = self.attempts();
        let mut pieces = pieces_in(&attempts);
        let is_closed = is_closed(&attempts);
        let mut rows = self.block.iter().filter_map(Item::as_row);

        if rows.any(|row| row.is_reported) || self.continues_previous_board(&attempts) {
            pieces = self
                .previous
                .map_or(pieces, |earlier| earlier.pieces.union(pieces));
            self.previous = Some(Previous { pieces, is_closed });
        } else if is_like_board(&attempts) {
            let complaint = explain::sizeless_board(&attempts);
            self.entries.push_back(Entry::BadBoard(complaint));
            self.previous = Some(Previous { pieces, is_closed });
        }
        self.block.clear();
    }

    /// Whether `attempts` are the rest of a board that has had its entry. Text or a blank line may have
    /// cut that board in two.
    ///
    /// | between the two parts | they are one board if they share |
    /// |---|---|
    /// | a bottom wall and a top wall | no piece, although each part holds at least one |
    /// | only one of those walls, or neither | one piece at most, which may be the board's very slip |
    fn continues_previous_board(&self, attempts: &[Attempt]) -> bool {
        let Some(previous) = self.previous else {
            return false;
        };
        let pieces = pieces_in(attempts);
        let repeated = previous.pieces.count_shared_with(pieces);
        if !attempts.iter().any(Attempt::is_sound) {
            // This is a title such as `#10#`, and no board at all.
            false
        } else if previous.is_closed && has_top_wall(attempts) {
            !previous.pieces.is_empty() && !pieces.is_empty() && repeated == 0
        } else {
            repeated < 2
        }
    }

    /// Prepares for a wall, which starts another board if the block has a bottom wall.
    fn make_way_for_wall(&mut self) {
        let attempts = self.attempts();
        if !is_closed(&attempts) {
            return;
        }
        if pieces_in(&attempts).is_empty() {
            // The block is a banner. But its last wall may be a top wall, since what seems to be a wall
            // may be only the start of a damaged row, such as `###R.xBO#`.
            self.block.drain(..self.block.len() - 1);
        } else {
            self.end_block();
        }
    }

    fn extend(&mut self, items: impl IntoIterator<Item = Item>) {
        self.block.extend(items);
        if self.block.len() >= MAX_ROWS {
            self.end_block();
        }
    }

    /// The block, read again as the rows of one board.
    fn attempts(&self) -> Vec<Attempt<'_>> {
        damaged_row::attempts(&self.block, usual_width(&self.block))
    }
}

/// Whether a wall stands above the first piece of `attempts`.
fn has_top_wall(attempts: &[Attempt]) -> bool {
    let mut above_pieces = attempts.iter().take_while(|it| it.pieces().is_empty());
    above_pieces.any(Attempt::is_sound_wall)
}

/// Whether the last of `attempts` could be a bottom wall.
fn is_closed(attempts: &[Attempt]) -> bool {
    attempts.last().is_some_and(Attempt::is_sound_wall)
}

fn pieces_in(attempts: &[Attempt]) -> Pieces {
    let pieces = attempts.iter().map(Attempt::pieces);
    pieces.fold(Pieces::default(), Pieces::union)
}

/// Whether `attempts` were meant as a board. That takes a piece and two rows of one width, or all three
/// pieces and two rows of any width. One row has to be a sound wall. Otherwise two lines of Rust
/// with the raw string `r#"0"#` would count as a damaged board.
fn is_like_board(attempts: &[Attempt]) -> bool {
    let pieces = pieces_in(attempts);
    if pieces.is_empty() || !attempts.iter().any(Attempt::is_sound_wall) {
        return false;
    }
    let widths = Vec::from_iter(attempts.iter().filter_map(Attempt::width));
    let is_repeated = |index: usize| widths[..index].contains(&widths[index]);
    (1..widths.len()).any(is_repeated) || pieces.has_all() && widths.len() >= 2
}

/// The width that most rows of `block` have. Of widths that are equally common it is the largest, since
/// a slip more often leaves a row short.
fn usual_width(block: &[Item]) -> usize {
    let widths = || block.iter().filter_map(Item::as_row).map(|row| row.width);
    let count = |width| widths().filter(|&other| other == width).count();
    widths()
        .max_by_key(|&width| (count(width), width))
        .unwrap_or(0)
}
