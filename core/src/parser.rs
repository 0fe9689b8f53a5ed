//! Turns text into a [`Board`].
//!
//! The grammar is in `state_machine`. [`Parser`] feeds it bytes as they arrive. `whole_text`,
//! `one_line` and `level_pack` feed it text that is all in memory.

mod error;
mod fast_path;
mod level_pack;
mod message;
mod one_line;
mod pack_macros;
mod state_machine;
mod whole_text;

use crate::{Board, Piece};
pub use error::{Location, ParseError};
pub use level_pack::Boards;
pub use message::Message;
pub use one_line::OneLine;
pub use pack_macros::{ParsedPack, most_boards, pack_boards};
use state_machine::StateMachine;

/// Reads a board from bytes as they arrive, with no line buffer.
///
/// The text is a size line (`rows columns`) and then the rows. Lines end in LF, CR or CRLF.
/// Blank lines, spaces and tabs are skipped, `o`, `r` and `b` may be lower case, and `0` stands
/// for `O`.
///
/// After it gives a board or an error, the parser resets itself and counts lines from 1 again.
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
    machine: StateMachine,
    /// The board under construction. It is not valid until the state machine is complete.
    draft: Board,
}

impl Parser {
    /// A parser that waits for a size line.
    #[must_use]
    pub const fn new() -> Self {
        Self {
            machine: StateMachine::new(),
            draft: Board::BLANK,
        }
    }

    /// Takes the next byte, and gives the board at its last row's line ending.
    ///
    /// # Errors
    /// Says what is wrong with the text, at the latest when the faulty line ends.
    pub const fn feed(&mut self, byte: u8) -> Result<Option<Board>, ParseError> {
        self.feed_slice(&mut [byte].as_slice())
    }

    /// [Feeds](Self::feed) bytes from the start of `text` until they give a board or an error,
    /// and leaves the rest in `text`. Whole rows are parsed several times as fast this way.
    ///
    /// ```
    /// use marble_core::{Parser, board};
    ///
    /// let mut text = b"3 5\n#####\n#ROB#\n#####\nand so on".as_slice();
    /// let board = Parser::new().feed_slice(&mut text)?;
    ///
    /// assert_eq!(board, Some(board!("3 5\n#####\n#ROB#\n#####")));
    /// assert_eq!(text, b"and so on");
    /// # Ok::<(), marble_core::ParseError>(())
    /// ```
    ///
    /// # Errors
    /// As for [`Self::feed`].
    pub const fn feed_slice(&mut self, text: &mut &[u8]) -> Result<Option<Board>, ParseError> {
        let result = match self.machine.read(text, &mut self.draft) {
            Err(error) => Err(error),
            Ok(()) if self.machine.is_complete() => Ok(Some(self.draft)),
            Ok(()) => return Ok(None),
        };
        (self.machine, self.draft) = (self.machine.for_next_board(), Board::BLANK);
        result
    }

    /// Ends the text, which also ends a last row that has no line ending.
    ///
    /// # Errors
    /// Says what the text still lacks.
    pub const fn finish(&mut self) -> Result<Board, ParseError> {
        let result = match self.machine.finish(&mut self.draft) {
            Ok(()) => Ok(self.draft),
            Err(error) => Err(error),
        };
        *self = Self::new();
        result
    }

    /// The rows and columns of the board in progress, once its size line has ended.
    #[must_use]
    pub const fn size(&self) -> Option<(u8, u8)> {
        if self.machine.is_in_rows() {
            Some((self.draft.rows(), self.draft.columns()))
        } else {
            None
        }
    }

    /// Whether the board in progress has had this `piece` yet.
    #[must_use]
    pub const fn has_read(&self, piece: Piece) -> bool {
        self.draft.is_placed(piece)
    }
}

impl Default for Parser {
    fn default() -> Self {
        Self::new()
    }
}
