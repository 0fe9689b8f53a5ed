//! A board as at most 15 digits of base 64, for the `packed` request.
//!
//! | digit | value |
//! |---|---|
//! | 1 | the size: `8 * (rows - 3) + (columns - 3)` |
//! | 2, 3, 4 | the red marble, the blue one and the hole: `8 * (row - 1) + (column - 1)` |
//! | 5 and on | the walls, six bits to a digit, lowest bits first |
//!
//! The walls are one number. The cells inside the border are counted from 0, row by row, and bit
//! `n` of the number is set if cell `n` is a wall. There are just enough digits for those cells.

use core::fmt::{self, Write};

use marble_core::{Board, Cell, Position};

/// The URL-safe alphabet of RFC 4648. It holds none of the characters that mark a frame.
const ALPHABET: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

const BITS_PER_DIGIT: usize = 6;

pub(super) fn write(board: &Board, out: &mut dyn Write) -> fmt::Result {
    let mut write_digit = |value: u8| out.write_char(ALPHABET[usize::from(value % 64)].into());
    write_digit(8 * (board.rows() - 3) + (board.columns() - 3))?;
    for at in [board.red(), board.blue(), board.hole()] {
        write_digit(8 * (at.row - 1) + (at.column - 1))?;
    }
    let (mut walls, mut cells) = (0, 0);
    for row in 1..board.rows() - 1 {
        for column in 1..board.columns() - 1 {
            walls |= u64::from(board.cell(Position::new(row, column)) == Cell::Wall) << cells;
            cells += 1;
        }
    }
    (0..cells)
        .step_by(BITS_PER_DIGIT)
        .try_for_each(|bit| write_digit((walls >> bit) as u8))
}

/// Accepts exactly the texts that [`write`] writes. The error says what is wrong.
pub(crate) fn read(text: &[u8]) -> Result<Board, &'static str> {
    const BAD_LENGTH: &str = "its length does not fit its size";

    let &[size, red, blue, hole, ref wall_digits @ ..] = text else {
        return Err(BAD_LENGTH);
    };
    let size = digit_value(size)?;
    let (rows, columns) = (size / 8 + 3, size % 8 + 3);
    let cells = usize::from((rows - 2) * (columns - 2));
    if !(cells..cells + BITS_PER_DIGIT).contains(&(wall_digits.len() * BITS_PER_DIGIT)) {
        return Err(BAD_LENGTH);
    }
    let mut walls = 0u64;
    for &digit in wall_digits.iter().rev() {
        if walls >> (64 - BITS_PER_DIGIT) != 0 {
            return Err(NO_BOARD);
        }
        walls = walls << BITS_PER_DIGIT | u64::from(digit_value(digit)?);
    }
    let position = |digit| digit_value(digit).map(|it| Position::new(it / 8 + 1, it % 8 + 1));
    let pieces = [position(red)?, position(blue)?, position(hole)?];
    // Matching by reference avoids an unaligned copy of the board, which is slow on a Cortex-M0.
    match &Board::__from_walls(rows, columns, walls, pieces) {
        Some(board) => Ok(*board),
        None => Err(NO_BOARD),
    }
}

const NO_BOARD: &str = "expected R, B and O on three floor cells, and no wall beyond the last cell";

fn digit_value(digit: u8) -> Result<u8, &'static str> {
    match digit {
        b'A'..=b'Z' => Ok(digit - b'A'),
        b'a'..=b'z' => Ok(digit - b'a' + 26),
        b'0'..=b'9' => Ok(digit - b'0' + 52),
        b'-' => Ok(62),
        b'_' => Ok(63),
        _ => Err("expected only A-Z a-z 0-9 - _"),
    }
}
