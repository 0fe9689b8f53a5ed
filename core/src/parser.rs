//! Text to [`Board`], a byte at a time.

mod cursor;
mod pieces;
mod tidy;
mod whole_text;

use crate::{Board, ParseError};
use cursor::{Cursor, Stage};

/// Reads a board from bytes as they arrive, with no line buffer.
///
/// The text is a size line (`rows columns`) and then the rows. Lines end in LF, CR or CRLF.
/// Blank lines, spaces and tabs are skipped, `o`, `r` and `b` may be lower case, and `0` stands
/// for `O`.
///
/// After it gives a board or an error, the parser starts afresh and counts lines from 1 again.
///
/// ```
/// use marble_core::Parser;
///
/// let mut parser = Parser::new();
/// for &byte in b"3 5\r\n#####\r\n#ROB#\r\n#####" {
///     assert_eq!(parser.feed(byte), Ok(None));
/// }
/// let board = parser.feed(b'\r')?.expect("the last row has ended");
/// assert_eq!(board.columns(), 5);
/// # Ok::<(), marble_core::ParseError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Parser {
    cursor: Cursor,
    board: Board,
}

impl Parser {
    /// A parser that waits for a size line.
    #[must_use]
    pub const fn new() -> Self {
        Self {
            cursor: Cursor::new(),
            board: pieces::EMPTY,
        }
    }

    /// Takes the next byte, and gives the board at its last row's line ending.
    ///
    /// # Errors
    /// Says what is wrong with the text, at the latest when the faulty line ends.
    pub const fn feed(&mut self, byte: u8) -> Result<Option<Board>, ParseError> {
        let result = match (self.cursor.step(byte, &mut self.board), self.cursor.stage) {
            (Err(error), _) => Err(error),
            (Ok(()), Stage::Complete) => Ok(Some(self.board)),
            (Ok(()), _) => return Ok(None),
        };
        *self = Self::new();
        self.cursor.after_cr = byte == b'\r';
        result
    }

    /// Ends the text, which also ends a last row that has no line ending.
    ///
    /// # Errors
    /// Says what the text still lacks.
    pub const fn finish(&mut self) -> Result<Board, ParseError> {
        let result = match self.cursor.finish(&mut self.board) {
            Ok(()) => Ok(self.board),
            Err(error) => Err(error),
        };
        *self = Self::new();
        result
    }

    /// The rows and columns of the board in progress, once its size line has ended.
    #[must_use]
    pub const fn size(&self) -> Option<(u8, u8)> {
        match self.cursor.stage {
            Stage::Rows => Some((self.board.rows, self.board.columns)),
            _ => None,
        }
    }
}

impl Default for Parser {
    fn default() -> Self {
        Self::new()
    }
}
