//! The grammar of a board's text, as a state machine that needs no line buffer.
//!
//! ```text
//! Size --line ending--> Row 0 --line ending--> ... last Row --line ending--> Complete
//! ```
//!
//! Blank lines leave the stage as it is. The cells are written straight into the caller's
//! `draft`, a board that starts as all wall and is valid once the stage is `Complete`.
//!
//! `step` takes one byte. Before each step, `read_in_bulk` takes whatever can be read as a run:
//! the digits and spaces of the size line, or whole rows by way of `fast_path`.
//!
//! A change must keep these things true:
//!
//! - The result, and the number of bytes consumed, are the same however the text is cut into
//!   pieces. `parser_is_sound` in the tests checks this.
//! - An error is reported no later than the end of the faulty line.
//! - Every function is `const`, because [`board!`](crate::board!) runs them at compile time. That
//!   is why there is no `?` and no `for` loop here.
//! - Nothing can panic, so counters saturate or wrap. The `no-panic` image checks this.

use super::fast_path;
use crate::{Board, Location, ParseError, Position, Tile};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
enum Stage {
    Size(SizeLine),
    Row(Row),
    /// The last row has ended. Only spaces and line endings may follow.
    Complete,
}

/// The row that is being read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
struct Row {
    index: u8,
    /// The number of cells so far, including any beyond the board's width.
    cells: u32,
    /// The text column of the first surplus cell, or else of the first gap in the border, or 0 if
    /// there is neither. The error is chosen only when the line ends, because until then a row
    /// that is too long looks like one with a gap in its border.
    error_column: u32,
}

/// How far the text has been read. After an error, both this and the draft must be discarded.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub(super) struct StateMachine {
    stage: Stage,
    /// The last byte was a CR, so an LF now belongs to the same line ending.
    after_cr: bool,
    /// One more byte that ends a line, as CR and LF do. In a one-line board it is `/` or a space.
    pub(super) separator: u8,
    /// The location of the next byte.
    at: Location,
}

impl StateMachine {
    pub(super) const fn new() -> Self {
        Self::starting_at(Location { line: 1, column: 1 })
    }

    /// A state machine for a board that starts `at` this place in a longer text.
    pub(super) const fn starting_at(at: Location) -> Self {
        Self {
            stage: Stage::Size(SizeLine::new()),
            after_cr: false,
            separator: b'\n',
            at,
        }
    }

    /// A new state machine that will still skip the LF of a CRLF that ended the last board.
    pub(super) const fn for_next_board(&self) -> Self {
        Self {
            after_cr: self.after_cr,
            ..Self::new()
        }
    }

    /// The text from the line below a complete board, and that line's number. `unread` is what
    /// [`Self::read`] has left, which may start with the LF of a CRLF.
    pub(super) const fn next_line<'a>(&self, unread: &'a [u8]) -> (&'a [u8], u32) {
        match unread {
            [b'\n', rest @ ..] if self.after_cr => (rest, self.at.line),
            _ => (unread, self.at.line),
        }
    }

    pub(super) const fn is_in_rows(&self) -> bool {
        matches!(self.stage, Stage::Row(_))
    }

    pub(super) const fn is_complete(&self) -> bool {
        matches!(self.stage, Stage::Complete)
    }

    /// Takes bytes from `text` until it runs out, or the board is complete.
    pub(super) const fn read(
        &mut self,
        text: &mut &[u8],
        draft: &mut Board,
    ) -> Result<(), ParseError> {
        loop {
            let was_complete = self.is_complete();
            self.read_in_bulk(text, draft);
            let [byte, rest @ ..] = *text else {
                return Ok(());
            };
            if self.is_complete() && !was_complete {
                return Ok(());
            }
            *text = rest;
            if let Err(error) = self.step(*byte, draft) {
                return Err(error);
            }
            if self.is_complete() {
                return Ok(());
            }
        }
    }

    /// Takes all of `text`.
    pub(super) const fn read_all(
        &mut self,
        mut text: &[u8],
        draft: &mut Board,
    ) -> Result<(), ParseError> {
        while !text.is_empty() {
            if let Err(error) = self.read(&mut text, draft) {
                return Err(error);
            }
        }
        Ok(())
    }

    /// Ends the text. If that succeeds, the draft is a board.
    pub(super) const fn finish(&mut self, draft: &mut Board) -> Result<(), ParseError> {
        if self.is_complete() {
            return Ok(());
        }
        let at = self.at;
        match (self.step(b'\r', draft), self.stage) {
            (Err(error), _) => Err(error),
            (Ok(()), Stage::Complete) => Ok(()),
            (Ok(()), Stage::Size(_)) => Err(ParseError::ExpectedSize { at }),
            (Ok(()), Stage::Row(row)) => Err(ParseError::MissingRows {
                at,
                expected: draft.rows(),
                found: row.index,
            }),
        }
    }

    /// Takes what need not go a byte at a time: the size line's numbers, or whole valid rows.
    const fn read_in_bulk(&mut self, text: &mut &[u8], draft: &mut Board) {
        match &mut self.stage {
            Stage::Size(line) => {
                let taken = line.read(text, self.at.column);
                if let Some(([_, ..], rest)) = text.split_at_checked(taken) {
                    (*text, self.after_cr) = (rest, false);
                    self.at.column = self.at.column.saturating_add(taken as u32);
                }
            }
            &mut Stage::Row(Row {
                index, cells: 0, ..
            }) => {
                if let Some((_, &[ending, ..])) = text.split_at_checked(draft.columns() as usize)
                    && self.is_line_ending(ending)
                    && let next = fast_path::read_rows(text, ending, index, draft)
                    && next > index
                {
                    (self.stage, self.after_cr) = (Stage::at_row(next, draft), ending == b'\r');
                    self.advance_lines(next - index);
                }
            }
            _ => {}
        }
    }

    const fn step(&mut self, byte: u8, draft: &mut Board) -> Result<(), ParseError> {
        let (at, after_cr) = (self.at, self.after_cr);
        self.after_cr = byte == b'\r';
        match byte {
            b'\n' if after_cr => return Ok(()),
            _ if self.is_line_ending(byte) => return self.end_line(draft),
            _ => self.at.column = at.column.saturating_add(1),
        }
        match &mut self.stage {
            // `read_in_bulk` has already taken every byte that a size line may hold.
            Stage::Size(_) => Err(ParseError::ExpectedSize { at }),
            _ if is_space(byte) => Ok(()),
            Stage::Row(row) => row.push(byte, at, draft),
            Stage::Complete => Err(ParseError::TrailingText { at }),
        }
    }

    const fn end_line(&mut self, draft: &mut Board) -> Result<(), ParseError> {
        match &self.stage {
            Stage::Size(line) if !line.is_blank() => match line.finish(self.at) {
                Ok((rows, columns)) => {
                    draft.set_size(rows, columns);
                    self.stage = Stage::at_row(0, draft);
                }
                Err(error) => return Err(error),
            },
            Stage::Row(row) if row.cells > 0 => match row.finish(self.at, draft) {
                Ok(()) => self.stage = Stage::at_row(row.index.wrapping_add(1), draft),
                Err(error) => return Err(error),
            },
            _ => {}
        }
        self.advance_lines(1);
        Ok(())
    }

    const fn is_line_ending(&self, byte: u8) -> bool {
        byte == self.separator || byte == b'\n' || byte == b'\r'
    }

    const fn advance_lines(&mut self, lines: u8) {
        let line = self.at.line.saturating_add(lines as u32);
        self.at = Location { line, column: 1 };
    }
}

impl Stage {
    /// The stage at the start of row `index`, which is `Complete` after the last row.
    const fn at_row(index: u8, draft: &Board) -> Self {
        if index >= draft.rows() {
            return Self::Complete;
        }
        Self::Row(Row {
            index,
            cells: 0,
            error_column: 0,
        })
    }
}

impl Row {
    const fn push(&mut self, byte: u8, at: Location, draft: &mut Board) -> Result<(), ParseError> {
        let Some(tile) = Tile::from_symbol(byte as char) else {
            return Err(ParseError::UnknownCell { at, found: byte });
        };
        let (column, columns) = (self.cells, draft.columns() as u32);
        self.cells = column.saturating_add(1);
        let position = Position::new(self.index, column as u8);
        if column < columns && draft.is_inside(position) {
            if let Err(piece) = draft.place(position, tile) {
                return Err(ParseError::DuplicatePiece { at, piece });
            }
        } else if column == columns || self.error_column == 0 && !matches!(tile, Tile::Wall) {
            self.error_column = at.column;
        }
        Ok(())
    }

    /// Checks a row whose line ends at `end`. After the last row, no piece may be missing.
    const fn finish(&self, end: Location, draft: &Board) -> Result<(), ParseError> {
        let (expected, found) = (draft.columns(), self.cells);
        let fault = Location {
            column: self.error_column,
            ..end
        };
        if found != expected as u32 {
            let at = if found < expected as u32 { end } else { fault };
            return Err(ParseError::RowLength {
                at,
                expected,
                found,
            });
        }
        match draft.missing_piece() {
            _ if self.error_column != 0 => Err(ParseError::OpenBorder { at: fault }),
            Some(piece) if self.index.wrapping_add(1) == draft.rows() => {
                Err(ParseError::MissingPiece { at: end, piece })
            }
            _ => Ok(()),
        }
    }
}

/// The size line as far as it has been read. A whole one is two numbers, with spaces around them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
struct SizeLine {
    /// The previous number and the current one. Once both have begun, they are rows and columns.
    sides: (u8, u8),
    /// How many numbers have begun.
    numbers: u8,
    is_in_number: bool,
    /// The text column of the first number that is out of range, or else of the current number.
    error_column: u32,
}

impl SizeLine {
    const fn new() -> Self {
        Self {
            sides: (0, 0),
            numbers: 0,
            is_in_number: false,
            error_column: 0,
        }
    }

    const fn is_blank(&self) -> bool {
        self.numbers == 0
    }

    /// Reads digits and spaces from the start of `text`, whose first byte is in text column
    /// `column`. Stops at any other byte or at a third number, and returns how many bytes it read.
    #[inline(never)] // Inlining it costs 15 instructions and 30 bytes of stack on a Cortex-M0.
    const fn read(&mut self, text: &[u8], column: u32) -> usize {
        let mut taken = 0;
        while taken < text.len() {
            match text[taken] {
                // A number that is too large stops growing, so it can't wrap to a valid size.
                b'0'..=b'9' if self.is_in_number && self.sides.1 > Board::MAX_SIDE => {}
                digit @ b'0'..=b'9' if self.is_in_number => {
                    self.sides.1 = self.sides.1 * 10 + (digit - b'0');
                }
                digit @ b'0'..=b'9' if self.numbers < 2 => {
                    if self.is_blank() || Board::is_side(self.sides.1) {
                        self.error_column = column.wrapping_add(taken as u32);
                    }
                    self.sides = (self.sides.1, digit - b'0');
                    (self.numbers, self.is_in_number) = (self.numbers + 1, true);
                }
                byte if is_space(byte) => self.is_in_number = false,
                _ => break,
            }
            taken += 1;
        }
        taken
    }

    /// The rows and columns of a line that ends at `end`.
    const fn finish(&self, end: Location) -> Result<(u8, u8), ParseError> {
        let (rows, columns) = self.sides;
        let at = Location {
            column: self.error_column,
            ..end
        };
        match if Board::is_side(rows) { columns } else { rows } {
            _ if self.numbers < 2 => Err(ParseError::ExpectedSize { at: end }),
            ..Board::MIN_SIDE => Err(ParseError::TooSmall { at }),
            Board::MIN_SIDE..=Board::MAX_SIDE => Ok((rows, columns)),
            _ => Err(ParseError::TooLarge { at }),
        }
    }
}

/// Whether a `line`, given without its ending, is two numbers. They need not be a valid size.
pub(super) const fn is_size_line(line: &[u8]) -> bool {
    let mut size = SizeLine::new();
    size.read(line, 1) == line.len() && size.numbers == 2
}

const fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}
