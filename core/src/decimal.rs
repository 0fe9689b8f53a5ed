//! Writes numbers without dividing. A Cortex-M0 has no divide instruction, and every answer is a
//! number.

use core::fmt::{self, Write};

/// A number that displays in decimal. Unlike `u32` it ignores any width or fill, which keeps the
/// code for those out of a firmware.
#[derive(Clone, Copy, Debug)]
pub struct Decimal(pub u32);

impl Decimal {
    /// Writes the digits.
    ///
    /// # Errors
    /// Only those of `out`.
    #[inline(never)] // One copy for all callers saves flash.
    pub fn write(self, out: &mut dyn Write) -> fmt::Result {
        let mut digits = Digits::of(self.0);
        while let Some(digit) = digits.next() {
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

/// A number's ASCII digits, from the left. It is no `Iterator`, so that a `const fn` can use it.
pub(crate) struct Digits {
    rest: u32,
    /// The values of the places that are still to come.
    places: &'static [u32],
}

impl Digits {
    #[inline(never)] // One copy for all callers saves flash.
    pub(crate) const fn of(number: u32) -> Self {
        let mut places: &[u32] = &[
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
        // Leading zeros are left out, but the last digit never is.
        while let [place, lower @ ..] = places
            && *place > number
            && *place > 1
        {
            places = lower;
        }
        Self {
            rest: number,
            places,
        }
    }

    pub(crate) const fn next(&mut self) -> Option<u8> {
        let [place, lower @ ..] = self.places else {
            return None;
        };
        self.places = lower;
        let mut digit = b'0';
        while self.rest >= *place {
            (self.rest, digit) = (self.rest - *place, digit.wrapping_add(1));
        }
        Some(digit)
    }
}
