//! A [`PackedBoard`] as at most 15 digits of base 64, for the `packed` request.
//!
//! The board's bytes are one little-endian number. Its digits are sent from the lowest, and there
//! are just enough of them for the bits that a board of that size uses.

use core::fmt::{self, Write};

use marble_core::__private::packed_bit_len;
use marble_core::PackedBoard;

/// The URL-safe alphabet of RFC 4648. It holds none of the characters that mark a frame.
const ALPHABET: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

const BITS_PER_DIGIT: usize = 6;

const BAD_DIGIT: &str = "expected only A-Z a-z 0-9 - _";
const BAD_LENGTH: &str = "its length does not fit its size";
const NO_BOARD: &str = "expected R, B and O on three floor cells, and no wall beyond the last cell";

pub(super) fn write(board: PackedBoard, out: &mut dyn Write) -> fmt::Result {
    let bytes = board.to_bytes();
    let number = (bytes.iter().rev()).fold(0, |number, &byte| number << 8 | u128::from(byte));
    (0..packed_bit_len(bytes[0]))
        .step_by(BITS_PER_DIGIT)
        .try_for_each(|bit| out.write_char(ALPHABET[(number >> bit) as usize % 64].into()))
}

/// Accepts exactly the texts that [`write`] writes. The error says what is wrong.
pub(crate) fn read(text: &[u8]) -> Result<PackedBoard, &'static str> {
    // The size and the three pieces take a digit each.
    let &[size, _, _, _, ..] = text else {
        return Err(BAD_LENGTH);
    };
    let bit_len = packed_bit_len(digit_value(size)?);
    if !(bit_len..bit_len + BITS_PER_DIGIT).contains(&(text.len() * BITS_PER_DIGIT)) {
        return Err(BAD_LENGTH);
    }
    let mut number = 0u128;
    for &digit in text.iter().rev() {
        number = number << BITS_PER_DIGIT | u128::from(digit_value(digit)?);
    }
    match number.to_le_bytes() {
        [bytes @ .., 0, 0, 0, 0, 0] => PackedBoard::from_bytes(bytes).ok_or(NO_BOARD),
        _ => Err(NO_BOARD),
    }
}

#[inline(always)] // As a call, it would cost each board 200 instructions more.
fn digit_value(digit: u8) -> Result<u8, &'static str> {
    match digit {
        b'A'..=b'Z' => Ok(digit - b'A'),
        b'a'..=b'z' => Ok(digit - b'a' + 26),
        b'0'..=b'9' => Ok(digit - b'0' + 52),
        b'-' => Ok(62),
        b'_' => Ok(63),
        _ => Err(BAD_DIGIT),
    }
}
