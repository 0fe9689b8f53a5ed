//! A short string that can be built in a `const`.
//!
//! [`board!`](crate::board!) has to say why it fails the build, and `core::fmt` does not run at
//! compile time. Parse errors are therefore written into a [`Message`], at run time too, so that
//! each has one wording.

use core::fmt::{self, Write};

use crate::decimal::Digits;

/// The longest parse error, with the largest location, takes 89 bytes.
const CAPACITY: usize = 96;

/// ASCII text of a fixed capacity. Whatever does not fit is dropped.
#[derive(Debug)]
pub struct Message {
    bytes: [u8; CAPACITY],
    len: usize,
}

impl Message {
    pub(super) const fn new() -> Self {
        Self {
            bytes: [0; CAPACITY],
            len: 0,
        }
    }

    /// The text.
    #[must_use]
    pub const fn as_str(&self) -> &str {
        match str::from_utf8(self.bytes.split_at(self.len).0) {
            Ok(text) => text,
            Err(_) => "",
        }
    }

    pub(super) const fn byte(&mut self, byte: u8) -> &mut Self {
        if self.len < CAPACITY {
            self.bytes[self.len] = byte;
            self.len += 1;
        }
        self
    }

    #[inline(never)] // A copy of this loop at every call would waste flash.
    pub(super) const fn text(&mut self, text: &str) -> &mut Self {
        let mut rest = text.as_bytes();
        while let [byte, tail @ ..] = rest {
            self.byte(*byte);
            rest = tail;
        }
        self
    }

    #[inline(never)] // A copy of this loop at every call would waste flash.
    pub(super) const fn number(&mut self, number: u32) -> &mut Self {
        let mut digits = Digits::of(number);
        while let Some(digit) = digits.next() {
            self.byte(digit);
        }
        self
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Going through `as_str` would link the UTF-8 validator into every firmware.
        let mut bytes = self.bytes.iter().take(self.len);
        bytes.try_for_each(|&byte| f.write_char(byte.into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_does_not_fit_is_dropped() {
        let mut message = Message::new();
        for _ in 1..CAPACITY {
            message.byte(b'.');
        }
        message.number(12).text("more");
        assert_eq!(message.as_str().split_at(CAPACITY - 2).1, ".1");
    }
}
