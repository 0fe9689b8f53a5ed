//! The words of a request or a line command.

use marble_core::Limit;

use crate::Problem;

/// What is left of a line, taken a word at a time.
#[derive(Clone, Copy)]
pub(crate) struct Words<'a>(&'a [u8]);

impl<'a> Words<'a> {
    pub(crate) fn new(line: &'a [u8]) -> Self {
        Self(line)
    }

    /// The next word, which is empty at the end of the line.
    pub(crate) fn word(&mut self) -> &'a [u8] {
        let rest = self.rest();
        let end = rest.iter().position(u8::is_ascii_whitespace);
        let (word, rest) = end
            .and_then(|end| rest.split_at_checked(end))
            .unwrap_or((rest, &[]));
        self.0 = rest;
        word
    }

    /// Everything from the next word on.
    pub(crate) fn rest(self) -> &'a [u8] {
        self.0.trim_ascii_start()
    }

    pub(crate) fn number(&mut self) -> Option<u32> {
        let (word, mut number, mut digits) = (self.rest(), 0u32, 0);
        while let Some(digit @ ..10) = word
            .get(digits)
            .map(|byte| u32::from(*byte).wrapping_sub(b'0'.into()))
        {
            if number > u32::MAX / 10 {
                return None;
            }
            (number, digits) = ((number * 10).checked_add(digit)?, digits + 1);
        }
        self.0 = word.get(digits..)?;
        (digits > 0 && self.0.first().is_none_or(u8::is_ascii_whitespace)).then_some(number)
    }

    pub(crate) fn problem(&mut self) -> Option<Problem> {
        Problem::from_number(self.number()?.try_into().ok()?)
    }

    /// A number of tilts, or `none`.
    pub(crate) fn limit(&mut self) -> Option<Limit> {
        let mut ahead = *self;
        match self.number() {
            Some(tilts) => Some(Limit::Tilts(tilts.try_into().ok()?)),
            None if ahead.word().eq_ignore_ascii_case(b"none") => {
                *self = ahead;
                Some(Limit::None)
            }
            None => None,
        }
    }
}
