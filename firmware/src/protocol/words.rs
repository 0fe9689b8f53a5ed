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
        let word = Some(self.word()).filter(|word| !word.is_empty())?;
        word.iter().try_fold(0u32, |number, &digit| {
            let digit = char::from(digit).to_digit(10)?;
            (number <= u32::MAX / 10)
                .then(|| number * 10)?
                .checked_add(digit)
        })
    }

    pub(crate) fn problem(&mut self) -> Option<Problem> {
        Problem::from_number(self.number()?.try_into().ok()?)
    }

    /// A number of tilts, or `none`.
    pub(crate) fn limit(&mut self) -> Option<Limit> {
        let mut ahead = *self;
        if ahead.word().eq_ignore_ascii_case(b"none") {
            *self = ahead;
            return Some(Limit::None);
        }
        Some(Limit::Tilts(self.number()?.try_into().ok()?))
    }
}
