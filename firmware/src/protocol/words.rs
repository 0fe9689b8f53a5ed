//! Splits a request, a reply or a command into words, and reads the values among them.

use marble_core::{Limit, Problem};

/// An iterator over the words of a line, which are separated by ASCII white space.
#[derive(Clone)]
pub(crate) struct Words<'a>(&'a [u8]);

impl<'a> Words<'a> {
    pub(crate) fn new(line: &'a [u8]) -> Self {
        Self(line)
    }

    /// Everything from the next word on.
    pub(crate) fn rest(&self) -> &'a [u8] {
        self.0.trim_ascii_start()
    }

    /// Reads the next word as a decimal number.
    pub(crate) fn number(&mut self) -> Option<u32> {
        parse_number(self.next()?)
    }

    /// Reads the next word as a problem's number.
    pub(crate) fn problem(&mut self) -> Option<Problem> {
        Problem::from_number(self.number()?.try_into().ok()?)
    }

    /// Reads the next word as a number of tilts, or as `none`.
    pub(crate) fn limit(&mut self) -> Option<Limit> {
        match self.next()? {
            word if word.eq_ignore_ascii_case(b"none") => Some(Limit::None),
            word => Some(Limit::Tilts(parse_number(word)?.try_into().ok()?)),
        }
    }
}

impl<'a> Iterator for Words<'a> {
    type Item = &'a [u8];

    fn next(&mut self) -> Option<&'a [u8]> {
        let rest = self.rest();
        let end = rest.iter().position(u8::is_ascii_whitespace);
        let (word, rest) = end
            .and_then(|end| rest.split_at_checked(end))
            .unwrap_or((rest, &[]));
        self.0 = rest;
        (!word.is_empty()).then_some(word)
    }
}

/// Reads what `str::parse` would. That needs a check for UTF-8 first, which costs flash and time.
fn parse_number(word: &[u8]) -> Option<u32> {
    let ([b'+', digits @ ..] | digits) = word;
    let mut number = 0;
    for &digit in digits {
        // On a Cortex-M0, `checked_mul` would call the routine that multiplies 64 bits.
        if number > u32::MAX / 10 {
            return None;
        }
        number = (number * 10).checked_add(char::from(digit).to_digit(10)?)?;
    }
    (!digits.is_empty()).then_some(number)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_what_the_standard_library_takes_for_one() {
        let words = "0 7 007 +7 ++7 + -0 7x /7 :7 \u{667} 429496729 4294967295 4294967296 \
                     4294967300 42949672950 00000000004294967295";
        for word in words.split(' ').chain([""]) {
            assert_eq!(parse_number(word.as_bytes()), word.parse().ok(), "{word}");
        }
    }
}
