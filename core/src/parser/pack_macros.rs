//! Parses a text of several boards at compile time, for [`boards!`](crate::boards!).
//!
//! An array's length has to be known before it is filled, so the text is read twice. These
//! functions fail the build by panicking, and are never called at run time.

use super::message::Message;
use crate::{Board, Parser};

/// A `&'static [Board]` from a constant string of one or more boards, checked at compile time.
///
/// The boards follow one another, with or without blank lines between them, as `marble generate`
/// writes them. For a file, write `boards!(include_str!("levels.txt"))`.
///
/// ```
/// use marble_core::{Board, boards};
///
/// static LEVELS: &[Board] = boards!("3 5\n#####\n#ROB#\n#####\n\n3 6\n######\n#RO.B#\n######\n");
///
/// assert_eq!(LEVELS.len(), 2);
/// assert_eq!(LEVELS[1].columns(), 6);
/// ```
///
/// A mistake fails the build. The message counts lines from the board's size line, as in
/// `board 2, line 3, column 4: the board has a second red marble (R)`:
///
/// ```compile_fail,E0080
/// use marble_core::{Board, boards};
///
/// static LEVELS: &[Board] = boards!("3 5\n#####\n#ROB#\n#####\n\n3 5\n#####\n#ROR#\n#####");
/// ```
#[macro_export]
macro_rules! boards {
    ($text:expr $(,)?) => {{
        // The compiler would take a few hundred boards for an endless loop.
        #[allow(long_running_const_eval)]
        const __BOARDS: &[$crate::Board] =
            &$crate::__private::parse_boards::<{ $crate::__private::count_boards($text) }>($text);
        __BOARDS
    }};
}

/// The number of boards in `text`. An empty text is a mistake.
#[must_use]
pub const fn count_boards(text: &str) -> usize {
    let (mut unread, mut count) = (text.as_bytes(), 0);
    while count == 0 || !unread.trim_ascii_start().is_empty() {
        count += 1;
        expect_board(&mut unread, count);
    }
    count
}

/// The first `N` boards of `text`.
#[must_use]
pub const fn parse_boards<const N: usize>(text: &str) -> [Board; N] {
    let (mut unread, mut boards, mut index) = (text.as_bytes(), [Board::BLANK; N], 0);
    while index < N {
        boards[index] = expect_board(&mut unread, index + 1);
        index += 1;
    }
    boards
}

/// Takes the board with this `number` from the start of `text`.
const fn expect_board(text: &mut &[u8], number: usize) -> Board {
    *text = text.trim_ascii_start();
    let mut parser = Parser::new();
    let parsed = match parser.feed_slice(text) {
        Ok(Some(board)) => Ok(board),
        Ok(None) => parser.finish(),
        Err(error) => Err(error),
    };
    match parsed {
        Ok(board) => board,
        Err(error) => {
            let mut message = Message::new();
            message.text("board ").number(number as u32).text(", ");
            panic!("{}", message.text(error.__message().as_str()).as_str())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pack_may_have_any_line_endings_and_gaps() {
        const ONE: Board = crate::board!("3 5\n#####\n#ROB#\n#####");
        let pack = boards!("\r\n3 5\r\n#####\r\n#ROB#\r\n#####\r\n3 5\n#####\n#ROB#\n#####\n\n \n");
        assert_eq!(pack, [ONE, ONE]);
    }

    #[test]
    #[should_panic = "board 2, line 3, column 4: the board has a second red marble (R)"]
    fn a_mistake_names_its_board_and_its_place() {
        _ = count_boards("3 5\n#####\n#ROB#\n#####\n\n3 5\n#####\n#ROR#\n#####");
    }

    #[test]
    #[should_panic = "board 1, line 1, column 1: expected the size line"]
    fn an_empty_pack_is_a_mistake() {
        _ = count_boards("\n");
    }
}
