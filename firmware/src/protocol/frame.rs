//! The envelope that requests and replies share: `SIGN SEQUENCE WORDS *CRC`.

use core::fmt::{self, Write};

use crc::{CRC_32_ISO_HDLC, Crc, Digest};
use marble_core::__private::Decimal;

use super::Words;

/// The CRC of zlib and Ethernet. Its table takes 1 KiB, and saves a request 16,000 instructions.
static CRC: Crc<u32> = Crc::<u32>::new(&CRC_32_ISO_HDLC);

/// A request or a reply, with its sequence number. A reply has the number of its request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Frame<T> {
    /// Chosen by the host, and different from one request to the next.
    pub sequence: u32,
    /// What is asked or answered.
    pub body: T,
}

impl<T> Frame<T> {
    /// A frame with this number and body.
    #[must_use]
    pub const fn new(sequence: u32, body: T) -> Self {
        Self { sequence, body }
    }
}

impl<'a> Frame<Words<'a>> {
    /// Checks a line, given without its ending; `None` if it is damaged or has another sign.
    pub(super) fn open(sign: u8, line: &'a [u8]) -> Option<Self> {
        let (covered, [b' ', b'*', digits @ ..]) = line.split_last_chunk::<10>()? else {
            return None;
        };
        let mut crc = 0;
        for digit in digits {
            let value = match digit | 0x20 {
                _ if digit.is_ascii_digit() => digit - b'0',
                letter @ b'a'..=b'f' => letter - b'a' + 10,
                _ => return None,
            };
            crc = crc << 4 | u32::from(value);
        }
        let (_, words) = covered.split_first().filter(|(first, _)| **first == sign)?;
        let mut words = Words::new(words);
        let sequence = words.number()?;
        (crc == CRC.checksum(covered)).then_some(Self::new(sequence, words))
    }
}

/// Writes a frame up to its first word, and that word.
pub(crate) fn write_head(out: &mut dyn Write, sign: u8, sequence: u32, verb: &str) -> fmt::Result {
    out.write_char(sign.into())?;
    Decimal(sequence).write(out)?;
    out.write_str(" ")?;
    out.write_str(verb)
}

/// The CRC of a frame that is written piece by piece, so that one of any length needs no buffer.
pub(crate) struct Checksum(Digest<'static, u32>);

impl Checksum {
    pub(crate) fn new() -> Self {
        Self(CRC.digest())
    }

    pub(crate) fn update(&mut self, piece: &[u8]) {
        self.0.update(piece);
    }

    /// Writes the frame's end, less its line ending.
    pub(crate) fn write(&self, out: &mut dyn Write) -> fmt::Result {
        let crc = self.0.clone().finalize();
        let mut text = *b" *00000000";
        for (place, digit) in text.iter_mut().rev().take(8).enumerate() {
            *digit = b"0123456789abcdef"[(crc >> (4 * place)) as usize % 16];
        }
        text.iter()
            .try_for_each(|&byte| out.write_char(byte.into()))
    }
}
