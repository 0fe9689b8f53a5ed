//! Numbers as text, with no division: a Cortex-M0 has none, and every answer is a number.

use core::fmt::{self, Write};

/// Displays in decimal, and ignores any padding.
#[derive(Clone, Copy, Debug)]
pub struct Decimal(pub u32);

impl Decimal {
    /// # Errors
    /// Only those of `out`.
    pub fn write(self, out: &mut dyn Write) -> fmt::Result {
        const PLACES: [u32; 10] = [
            1_000_000_000,
            100_000_000,
            10_000_000,
            1_000_000,
            100_000,
            10_000,
            1_000,
            100,
            10,
            1,
        ];
        let mut rest = self.0;
        for &place in PLACES.iter().filter(|&&place| place <= self.0.max(1)) {
            let mut digit = b'0';
            while rest >= place {
                (rest, digit) = (rest - place, digit.wrapping_add(1));
            }
            out.write_char(digit.into())?;
        }
        Ok(())
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f)
    }
}
