//! The envelope that requests and replies share: `SIGN SEQUENCE WORDS *CRC`.

use core::fmt::{self, Write};

use crc::{CRC_32_ISO_HDLC, Crc, Digest, NoTable};
use marble_core::__private::Decimal;

use super::Words;

/// The CRC of zlib and Ethernet.
static CRC: Crc<u32, NoTable> = Crc::<u32, NoTable>::new(&CRC_32_ISO_HDLC);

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
        let crc = digits.iter().try_fold(0, |crc, &digit| {
            Some(crc << 4 | char::from(digit).to_digit(16)?)
        })?;
        let mut words = Words::new(covered.strip_prefix(&[sign])?);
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
pub(crate) struct Checksum(Digest<'static, u32, NoTable>);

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
        out.write_str(" *")?;
        (0..8).rev().try_for_each(|place| {
            out.write_char(b"0123456789abcdef"[(crc >> (4 * place)) as usize % 16].into())
        })
    }
}
