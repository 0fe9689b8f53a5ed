//! Parses text that is all in memory: [`Board::parse`], `FromStr` and [`board!`](crate::board!).

use core::str::FromStr;

use super::state_machine::StateMachine;
use crate::{Board, ParseError, Tile};

impl Board {
    /// Reads the one board in `text`, in any form that [`Parser`](crate::Parser) accepts.
    ///
    /// # Errors
    /// Says what is wrong with the text and where.
    pub const fn parse(text: &[u8]) -> Result<Self, ParseError> {
        let (mut machine, mut draft) = (StateMachine::new(), Self::BLANK);
        if let Err(error) = machine.read_all(text, &mut draft) {
            return Err(error);
        }
        match machine.finish(&mut draft) {
            Ok(()) => Ok(draft),
            Err(error) => Err(error),
        }
    }

    /// Reads a board that stands on one line, with its size and its rows parted by `/`, or else
    /// by spaces. An error is placed as if each of them had a line of its own.
    ///
    /// ```
    /// use marble_core::{Board, board};
    ///
    /// let board = board!("3 5\n#####\n#ROB#\n#####");
    /// assert_eq!(Board::parse_line(b"3 5/#####/#ROB#/#####"), Ok(board));
    /// assert_eq!(Board::parse_line(b"3 5 ##### #ROB# #####"), Ok(board));
    /// ```
    ///
    /// # Errors
    /// As for [`Self::parse`].
    pub fn parse_line(line: &[u8]) -> Result<Self, ParseError> {
        let ends_size = |&byte: &u8| byte == b'/' || byte == Tile::WALL;
        let size_len = line.iter().position(ends_size).unwrap_or(0);
        let (size, rows) = line.split_at_checked(size_len).unwrap_or_default();
        let (mut machine, mut draft) = (StateMachine::new(), Self::BLANK);
        machine.read_all(size, &mut draft)?;
        machine.separator = b'/';
        if let [Tile::WALL, ..] = rows {
            machine.read_all(b"\n", &mut draft)?;
            if rows.iter().all(|&byte| byte != b'/') {
                machine.separator = b' ';
            }
        }
        machine.read_all(rows, &mut draft)?;
        machine.finish(&mut draft).map(|()| draft)
    }
}

impl FromStr for Board {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Self::parse(text.as_bytes())
    }
}

/// A [`Board`] from a constant string, checked at compile time. In a `static` it costs no RAM.
///
/// ```
/// use marble_core::{Board, board};
///
/// static LEVEL: Board = board!("4 5\n#####\n#R.O#\n#B..#\n#####");
///
/// assert_eq!(LEVEL.rows(), 4);
/// ```
///
/// A mistake fails the build, here with `line 3, column 4: the board has a second red marble (R)`:
///
/// ```compile_fail,E0080
/// static LEVEL: marble_core::Board = marble_core::board!("3 5\n#####\n#ROR#\n#####");
/// ```
#[macro_export]
macro_rules! board {
    ($text:expr $(,)?) => {
        const {
            match $crate::Board::parse(::core::primitive::str::as_bytes($text)) {
                ::core::result::Result::Ok(board) => board,
                ::core::result::Result::Err(error) => {
                    ::core::panic!("{}", error.__message().as_str())
                }
            }
        }
    };
}
