//! The grammar of the size line: two numbers, with spaces around them.

use super::is_space;
use crate::{Board, Location, ParseError};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub(super) struct SizeLine {
    /// The number before the latest, and the latest, as far as its digits have come.
    sides: (u8, u8),
    /// How many numbers have begun.
    numbers: u8,
    is_in_number: bool,
    /// The text column of the first number that is no side, or else of the latest.
    suspect: u32,
}

impl SizeLine {
    pub(super) const fn new() -> Self {
        Self {
            sides: (0, 0),
            numbers: 0,
            is_in_number: false,
            suspect: 0,
        }
    }

    pub(super) const fn is_blank(&self) -> bool {
        self.numbers == 0
    }

    /// Takes what can stand on the line from `text`, which starts in this text column. Gives
    /// the number of bytes.
    #[inline(never)] // Its own registers save 15 instructions, and 30 bytes of stack.
    pub(super) const fn read(&mut self, text: &[u8], column: u32) -> usize {
        let mut taken = 0;
        while taken < text.len() {
            match text[taken] {
                // Once too large it stays so, and never wraps round to a valid size.
                b'0'..=b'9' if self.is_in_number && self.sides.1 > Board::MAX_SIDE => {}
                digit @ b'0'..=b'9' if self.is_in_number => {
                    self.sides.1 = self.sides.1 * 10 + (digit - b'0');
                }
                digit @ b'0'..=b'9' if self.numbers < 2 => {
                    if self.is_blank() || Board::is_side(self.sides.1) {
                        self.suspect = column.wrapping_add(taken as u32);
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
    pub(super) const fn finish(&self, end: Location) -> Result<(u8, u8), ParseError> {
        let (rows, columns) = self.sides;
        let at = Location {
            column: self.suspect,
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
