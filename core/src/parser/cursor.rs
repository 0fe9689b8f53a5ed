//! The grammar of a board's text, as a state machine.

use super::pieces::{missing_piece, piece_for, place};
use crate::spot::SIDE;
use crate::{Board, Location, ParseError};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub(super) enum Stage {
    BeforeRowCount,
    RowCount,
    BeforeColumnCount,
    ColumnCount,
    AfterSize,
    Rows,
    Complete,
}

/// How far the text has been read. The board that it fills is kept apart, to spare a copy.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub(super) struct Cursor {
    pub(super) stage: Stage,
    pub(super) after_cr: bool,
    /// The location of the next byte.
    at: Location,
    row: u8,
    /// Cells in this row so far, even those beyond the board's width.
    cells: u32,
    /// The text column to blame when this line ends, or 0. The verdict waits until then because,
    /// for one, a row that is too long also seems to have a gap in its border.
    suspect: u32,
}

impl Cursor {
    pub(super) const fn new() -> Self {
        Self {
            stage: Stage::BeforeRowCount,
            after_cr: false,
            at: Location { line: 1, column: 1 },
            row: 0,
            cells: 0,
            suspect: 0,
        }
    }

    /// Takes one byte. After an error, neither the cursor nor the board is of any use.
    #[inline(never)]
    pub(super) const fn step(&mut self, byte: u8, board: &mut Board) -> Result<(), ParseError> {
        let completes_crlf = self.after_cr && byte == b'\n';
        self.after_cr = byte == b'\r';
        if completes_crlf {
            return Ok(());
        }
        let ends_line = matches!(byte, b'\r' | b'\n');
        let result = match self.stage {
            _ if ends_line => self.end_line(board),
            Stage::RowCount if is_space(byte) => self.enter(Stage::BeforeColumnCount),
            Stage::ColumnCount if is_space(byte) => self.enter(Stage::AfterSize),
            _ if is_space(byte) => Ok(()),
            Stage::Rows => self.push_cell(byte, board),
            Stage::Complete => Err(ParseError::TrailingText { at: self.at }),
            _ => self.push_digit(byte, board),
        };
        if ends_line {
            self.at.line = self.at.line.saturating_add(1);
            (self.at.column, self.cells, self.suspect) = (0, 0, 0);
        }
        self.at.column = self.at.column.saturating_add(1);
        result
    }

    /// Ends the text. If that succeeds, the board is valid.
    pub(super) const fn finish(&mut self, board: &mut Board) -> Result<(), ParseError> {
        let at = self.at;
        match (self.step(b'\r', board), self.stage) {
            (Err(error), _) => Err(error),
            (Ok(()), Stage::Complete) => Ok(()),
            (Ok(()), Stage::Rows) => Err(ParseError::MissingRows {
                at,
                expected: board.rows,
                found: self.row,
            }),
            (Ok(()), _) => Err(ParseError::ExpectedSize { at }),
        }
    }

    const fn enter(&mut self, stage: Stage) -> Result<(), ParseError> {
        self.stage = stage;
        Ok(())
    }

    const fn push_digit(&mut self, byte: u8, board: &mut Board) -> Result<(), ParseError> {
        if !byte.is_ascii_digit() || matches!(self.stage, Stage::AfterSize) {
            return Err(ParseError::ExpectedSize { at: self.at });
        }
        match self.stage {
            Stage::BeforeRowCount => (self.stage, self.suspect) = (Stage::RowCount, self.at.column),
            Stage::BeforeColumnCount => {
                self.stage = Stage::ColumnCount;
                if is_side(board.rows) {
                    self.suspect = self.at.column;
                }
            }
            _ => {}
        }
        let side = match self.stage {
            Stage::RowCount => &mut board.rows,
            _ => &mut board.columns,
        };
        // Once too large it stays so, and never wraps round to a valid size.
        if *side <= Board::MAX_SIDE {
            *side = *side * 10 + (byte - b'0');
        }
        Ok(())
    }

    const fn push_cell(&mut self, byte: u8, board: &mut Board) -> Result<(), ParseError> {
        let (at, row, column) = (self.at, self.row as usize, self.cells as usize);
        let (rows, columns) = (board.rows as usize, board.columns as usize);
        self.cells = self.cells.saturating_add(1);
        if column == columns {
            self.suspect = at.column;
        }
        if byte == b'#' {
            return Ok(());
        }
        let piece = piece_for(byte);
        if piece.is_none() && byte != b'.' {
            return Err(ParseError::UnknownCell { at, found: byte });
        }
        if row == 0 || row + 1 >= rows || column == 0 || column >= columns.wrapping_sub(1) {
            if self.suspect == 0 {
                self.suspect = at.column;
            }
        } else if let (false, Some(piece)) = (place(board, byte, row * SIDE + column), piece) {
            return Err(ParseError::DuplicatePiece { at, piece });
        }
        Ok(())
    }

    const fn end_line(&mut self, board: &Board) -> Result<(), ParseError> {
        match self.stage {
            Stage::RowCount | Stage::BeforeColumnCount => {
                Err(ParseError::ExpectedSize { at: self.at })
            }
            Stage::ColumnCount | Stage::AfterSize => self.end_size_line(board),
            Stage::Rows if self.cells > 0 => self.end_row(board),
            Stage::BeforeRowCount | Stage::Rows | Stage::Complete => Ok(()),
        }
    }

    const fn end_size_line(&mut self, board: &Board) -> Result<(), ParseError> {
        let at = self.suspect();
        let side = if is_side(board.rows) {
            board.columns
        } else {
            board.rows
        };
        match side {
            ..Board::MIN_SIDE => Err(ParseError::TooSmall { at }),
            Board::MIN_SIDE..=Board::MAX_SIDE => self.enter(Stage::Rows),
            _ => Err(ParseError::TooLarge { at }),
        }
    }

    const fn end_row(&mut self, board: &Board) -> Result<(), ParseError> {
        let (expected, found) = (board.columns, self.cells);
        if found != expected as u32 {
            let at = if found < expected as u32 {
                self.at
            } else {
                self.suspect()
            };
            return Err(ParseError::RowLength {
                at,
                expected,
                found,
            });
        }
        if self.suspect != 0 {
            return Err(ParseError::OpenBorder { at: self.suspect() });
        }
        self.row = self.row.wrapping_add(1);
        if self.row < board.rows {
            return Ok(());
        }
        match missing_piece(board) {
            Some(piece) => Err(ParseError::MissingPiece { at: self.at, piece }),
            None => self.enter(Stage::Complete),
        }
    }

    const fn suspect(&self) -> Location {
        Location {
            line: self.at.line,
            column: self.suspect,
        }
    }
}

const fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

const fn is_side(cells: u8) -> bool {
    matches!(cells, Board::MIN_SIDE..=Board::MAX_SIDE)
}
