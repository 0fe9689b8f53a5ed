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

fn parse_number(word: &[u8]) -> Option<u32> {
    str::from_utf8(word).ok()?.parse().ok()
}
