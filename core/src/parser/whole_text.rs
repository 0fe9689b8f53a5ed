//! Parses text that is all in memory: [`Board::parse`], `FromStr` and [`board!`](crate::board!).

use core::str::FromStr;

use super::state_machine::StateMachine;
use crate::{Board, ParseError};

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
}

impl FromStr for Board {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Self::parse(text.as_bytes())
    }
}

/// A [`Board`] from a constant string, checked at compile time. In a `static` it costs no RAM.
/// For a text of several boards, use [`boards!`](crate::boards!).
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
