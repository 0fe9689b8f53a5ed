//! An error's words, in a form that a `const` can also turn into text: `core::fmt` does not run
//! there, and [`board!`](crate::board!) has to say why it fails the build.

use core::fmt::{self, Write};

use crate::decimal::Decimal;

#[derive(Clone, Copy)]
pub(super) enum Part {
    Text(&'static str),
    Number(u32),
    Symbol(u8),
}

/// Parts that display one after another.
pub(super) struct Phrase(pub(super) [Part; 4]);

impl Phrase {
    pub(super) const fn text(text: &'static str) -> Self {
        let mut parts = [Part::Text(""); 4];
        parts[0] = Part::Text(text);
        Self(parts)
    }
}

impl fmt::Display for Phrase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|part| part.fmt(f))
    }
}

impl fmt::Display for Part {
    #[inline(never)] // One copy for a phrase's four parts saves 250 bytes.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Part::Text(text) => f.write_str(text),
            Part::Number(number) => Decimal(number).write(f),
            Part::Symbol(byte) => f.write_char(byte.into()),
        }
    }
}

/// Phrases as text, for compile-time errors only.
#[derive(Debug)]
pub struct Message {
    bytes: [u8; 128],
    len: usize,
}

impl Message {
    pub(super) const fn join(mut phrases: &[Phrase]) -> Self {
        let mut message = Self {
            bytes: [0; 128],
            len: 0,
        };
        while let [Phrase(parts), rest @ ..] = phrases {
            message.push_parts(parts);
            phrases = rest;
        }
        message
    }

    /// The text.
    #[must_use]
    pub const fn as_str(&self) -> &str {
        match str::from_utf8(self.bytes.split_at(self.len).0) {
            Ok(text) => text,
            Err(_) => "",
        }
    }

    const fn push_parts(&mut self, mut parts: &[Part]) {
        while let [part, rest @ ..] = parts {
            match *part {
                Part::Text(text) => self.push(text.as_bytes()),
                Part::Number(number) => self.push_number(number),
                Part::Symbol(byte) => self.push(&[byte]),
            }
            parts = rest;
        }
    }

    const fn push_number(&mut self, number: u32) {
        if number >= 10 {
            self.push_number(number / 10);
        }
        self.push(&[b'0' + (number % 10) as u8]);
    }

    const fn push(&mut self, bytes: &[u8]) {
        let free = self.bytes.split_at_mut(self.len).1;
        free.split_at_mut(bytes.len()).0.copy_from_slice(bytes);
        self.len += bytes.len();
    }
}
