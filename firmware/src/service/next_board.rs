//! Notices where the next board begins, among pasted rows that have no size line to say so.
//!
//! A wall proves nothing, because a board may have rows of walls inside it. But a piece that comes
//! again below a wall does:
//!
//! ```text
//! #####
//! #ROB#
//! #####
//! #####
//! #.R.#   <- red again, below a wall on a wall: this is another board
//! ```
//!
//! If one of those two walls is lost or damaged, it takes two pieces, since one piece twice may be the
//! very slip that the first board has.

use marble_core::{Board, Parser, Piece};

use super::line::WALL;

/// The fewest cells that a row has.
const MIN_WIDTH: usize = Board::MIN_SIDE as usize;

// A set of pieces has one bit for each.
const RED: u8 = 0b001;
const BLUE: u8 = 0b010;
const HOLE: u8 = 0b100;

/// What the rows of the current board have shown so far.
pub(super) struct NextBoard {
    /// The pieces above the latest wall.
    pieces_above: u8,
    /// The pieces below it.
    pieces_below: u8,
    /// Whether the latest wall stood directly below another.
    is_wall_on_wall: bool,
    is_last_row_wall: bool,
    /// Whether the latest line showed that another board has begun.
    has_begun: bool,
}

impl NextBoard {
    pub(super) const fn new() -> Self {
        Self {
            pieces_above: 0,
            pieces_below: 0,
            is_wall_on_wall: false,
            is_last_row_wall: false,
            has_begun: false,
        }
    }

    /// For a board whose rows so far have gone to `parser`. They were not looked at here, since that
    /// would slow every paste down, so the parser says which pieces they held.
    #[inline(always)] // Every pasted row goes through here.
    pub(super) fn after_rows_in(parser: &Parser) -> Self {
        let bit = |piece, bit| if parser.has_read(piece) { bit } else { 0 };
        Self {
            pieces_below: bit(Piece::Red, RED) | bit(Piece::Blue, BLUE) | bit(Piece::Hole, HOLE),
            ..Self::new()
        }
    }

    /// Whether the latest line showed that another board has begun. That board is then the current one.
    pub(super) fn has_begun(&self) -> bool {
        self.has_begun
    }

    /// Takes a line that holds a row, or several.
    #[inline(never)] // It has two callers, and only a bad board needs it.
    pub(super) fn push_line(&mut self, line: &[u8]) {
        self.has_begun = false;
        let is_separator = |byte: &u8| *byte == b'/' || byte.is_ascii_whitespace();
        // A wall may have spaces between its cells.
        if line.iter().all(|byte| *byte == WALL || is_separator(byte)) {
            return self.note_wall();
        }
        for word in line.split(is_separator).filter(|word| !word.is_empty()) {
            if word.len() >= MIN_WIDTH && word.iter().all(|&byte| byte == WALL) {
                self.note_wall();
            } else if word.len() == 1 || word.contains(&WALL) {
                // Only a lone cell or a word with a wall is part of a row. The `r` of a remark is no piece.
                self.note_cells(word);
            }
        }
    }

    fn note_wall(&mut self) {
        self.pieces_above |= self.pieces_below;
        self.pieces_below = 0;
        self.is_wall_on_wall = self.is_last_row_wall;
        self.is_last_row_wall = true;
    }

    fn note_cells(&mut self, cells: &[u8]) {
        self.is_last_row_wall = false;
        for cell in cells {
            // A `0` is not taken for the hole, because it may be the 0 of a size.
            self.pieces_below |= match cell {
                b'R' | b'r' => RED,
                b'B' | b'b' => BLUE,
                b'O' | b'o' => HOLE,
                _ => 0,
            };
        }
        let shows_another_board = match self.pieces_above & self.pieces_below {
            0 => false,
            RED | BLUE | HOLE => self.is_wall_on_wall,
            _ => true,
        };
        if shows_another_board {
            self.pieces_above = 0;
            self.has_begun = true;
        }
    }
}
