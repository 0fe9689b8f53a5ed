//! Numbers as text. The integer formatting in `core` would take a kilobyte more flash.

use core::fmt::{self, Write};

pub(crate) fn write_decimal(out: &mut dyn Write, number: u32) -> fmt::Result {
    if number >= 10 {
        write_decimal(out, number / 10)?;
    }
    write_digit(out, number % 10)
}

/// Always eight digits, in lower case.
pub(crate) fn write_hex(out: &mut dyn Write, number: u32) -> fmt::Result {
    (0..8)
        .rev()
        .try_for_each(|place| write_digit(out, number >> (4 * place) & 0xf))
}

fn write_digit(out: &mut dyn Write, digit: u32) -> fmt::Result {
    out.write_char(char::from_digit(digit, 16).ok_or(fmt::Error)?)
}
