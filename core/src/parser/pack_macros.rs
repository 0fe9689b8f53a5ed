//! Reads a level pack at compile time: [`boards!`](crate::boards!) and
//! [`packed_boards!`](crate::packed_boards!).
//!
//! An array's length has to be known before it is filled, and the compiler takes seconds to read a
//! large pack. So the text is read only once, into an array that is too long, and the boards are then
//! copied to one that fits. Only that array is linked into the program.
//!
//! These functions fail the build by panicking, and are never called at run time.

use crate::{Board, PackedBoard};

/// No board is written in fewer bytes than this one.
const SHORTEST_TEXT: &str = "3 5\n#####\n#ROB#\n#####";

/// A `&'static [Board]` from a constant string of one or more boards, checked at compile time.
///
/// The string is a level pack, with any titles that [`Board::parse_all`] allows. For a file, write
/// `boards!(include_str!("levels.txt"))`. A board takes 108 bytes of flash this way, and 11 with
/// [`packed_boards!`](crate::packed_boards!).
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
/// A mistake fails the build, here with `line 8, column 4: the board has a second red marble (R)`:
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
        const __PARSED: &$crate::__private::ParsedPack<{ $crate::__private::most_boards($text) }> =
            &$crate::__private::ParsedPack::new($text);
        const __BOARDS: &[$crate::Board] = &__PARSED.to_array::<{ __PARSED.count }>();
        __BOARDS
    }};
}

/// A `&'static [PackedBoard]` from the same text as [`boards!`](crate::boards!) takes, and checked
/// in the same way. A level takes 11 bytes of flash.
///
/// ```
/// use marble_core::{PackedBoard, packed_boards};
///
/// static LEVELS: &[PackedBoard] = packed_boards!("Level #1\n3 5\n#####\n#ROB#\n#####");
///
/// assert_eq!(size_of_val(LEVELS), 11);
/// assert_eq!(LEVELS[0].unpack().columns(), 5);
/// ```
///
/// A board that lacks its size line fails the build:
///
/// ```compile_fail,E0080
/// use marble_core::{PackedBoard, packed_boards};
///
/// static LEVELS: &[PackedBoard] = packed_boards!("Level #1\n#####\n#ROB#\n#####");
/// ```
#[macro_export]
macro_rules! packed_boards {
    ($text:expr $(,)?) => {{
        const __UNPACKED: &[$crate::Board] = $crate::boards!($text);
        #[allow(long_running_const_eval)]
        const __PACKED: &[$crate::PackedBoard] =
            &$crate::__private::pack_boards::<{ __UNPACKED.len() }>(__UNPACKED);
        __PACKED
    }};
}

/// The most boards that a text as long as this one can hold.
#[must_use]
pub const fn most_boards(text: &str) -> usize {
    text.len() / SHORTEST_TEXT.len()
}

/// The boards of a pack, in an array that has `ROOM` for at least as many.
#[derive(Debug)]
pub struct ParsedPack<const ROOM: usize> {
    boards: [Board; ROOM],
    /// How many boards the pack has. The rest of the array is blank.
    pub count: usize,
}

impl<const ROOM: usize> ParsedPack<ROOM> {
    /// Reads the boards of `text`. A text with none is a mistake.
    #[must_use]
    pub const fn new(text: &str) -> Self {
        let mut unread = Board::parse_all(text.as_bytes());
        let (mut boards, mut count) = ([Board::BLANK; ROOM], 0);
        while let Some(result) = unread.next_board() {
            boards[count] = match result {
                Ok(board) => board,
                Err(error) => panic!("{}", error.__message().as_str()),
            };
            count += 1;
        }
        assert!(count > 0, "the text holds no board");
        Self { boards, count }
    }

    /// The boards, of which there are `N`.
    #[must_use]
    pub const fn to_array<const N: usize>(&self) -> [Board; N] {
        *self.boards.first_chunk().expect("N is the count")
    }
}

/// Packs each of the `boards`, of which there are `N`, and at least one.
#[must_use]
pub const fn pack_boards<const N: usize>(boards: &[Board]) -> [PackedBoard; N] {
    let (mut packed, mut index) = ([boards[0].pack(); N], 1);
    while index < N {
        packed[index] = boards[index].pack();
        index += 1;
    }
    packed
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
    fn there_is_room_for_a_pack_of_the_shortest_boards() {
        assert_eq!(boards!(SHORTEST_TEXT).len(), 1);
        assert_eq!(packed_boards!(SHORTEST_TEXT).len(), 1);
    }

    #[test]
    #[should_panic = "line 8, column 4: the board has a second red marble (R)"]
    fn a_mistake_names_its_place() {
        _ = ParsedPack::<2>::new("3 5\n#####\n#ROB#\n#####\n\n3 5\n#####\n#ROR#\n#####");
    }

    #[test]
    #[should_panic = "the text holds no board"]
    fn a_pack_with_no_board_is_a_mistake() {
        _ = ParsedPack::<2>::new("Level #1\n");
    }
}
