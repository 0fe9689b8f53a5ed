//! Formatting that also runs in a `const`, where `core::fmt` does not.

use core::fmt::{self, Write};

const CAPACITY: usize = 95;

/// A short ASCII text. What does not fit is left off.
#[derive(Debug)]
pub struct Message {
    bytes: [u8; CAPACITY],
    len: u8,
}

impl Message {
    /// `template`, with each `%` replaced by the next value as a number, and each `$` by the
    /// next value as a character.
    pub(crate) const fn new(template: &str, values: &[u32]) -> Self {
        let mut message = Self {
            bytes: [0; CAPACITY],
            len: 0,
        };
        message.append(template, values);
        message
    }

    #[inline(never)]
    pub(crate) const fn append(&mut self, template: &str, mut values: &[u32]) {
        let mut template = template.as_bytes();
        while let [byte, rest @ ..] = template {
            template = rest;
            if let (b'%' | b'$', [value, rest @ ..]) = (*byte, values) {
                values = rest;
                if *byte == b'%' {
                    self.push_number(*value);
                } else {
                    self.push(*value as u8);
                }
            } else {
                self.push(*byte);
            }
        }
    }

    /// The text so far.
    #[must_use]
    pub const fn as_str(&self) -> &str {
        match core::str::from_utf8(self.as_bytes()) {
            Ok(text) => text,
            Err(_) => "",
        }
    }

    const fn as_bytes(&self) -> &[u8] {
        match self.bytes.split_at_checked(self.len as usize) {
            Some((text, _)) => text,
            None => &[],
        }
    }

    const fn push(&mut self, byte: u8) {
        if (self.len as usize) < CAPACITY {
            self.bytes[self.len as usize] = byte;
            self.len += 1;
        }
    }

    const fn push_number(&mut self, number: u32) {
        if number >= 10 {
            self.push_number(number / 10);
        }
        self.push(b'0' + (number % 10) as u8);
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut bytes = self.as_bytes().iter();
        bytes.try_for_each(|&byte| f.write_char(byte.into()))
    }
}
