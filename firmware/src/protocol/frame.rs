//! The envelope that requests and replies share: `SIGN SEQUENCE WORDS *CRC`.

use core::fmt::{self, Write};

use crc::{CRC_32_ISO_HDLC, Crc, Digest, NoTable};

use super::Words;
use crate::digits::{write_decimal, write_hex};

/// The CRC of zlib and Ethernet. A table would be faster than the line needs, and cost 1 KiB.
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

/// Writes a frame piece by piece, so that a reply of any length needs no buffer.
pub(crate) struct FrameWriter<'a> {
    out: &'a mut dyn Write,
    digest: Digest<'static, u32, NoTable>,
}

impl<'a> FrameWriter<'a> {
    /// Writes everything up to the first word, and that word.
    pub(super) fn begin(
        out: &'a mut dyn Write,
        sign: u8,
        sequence: u32,
        verb: &str,
    ) -> Result<Self, fmt::Error> {
        let digest = CRC.digest();
        let mut writer = Self { out, digest };
        writer.write_char(sign.into())?;
        write_decimal(&mut writer, sequence)?;
        writer.write_str(" ")?;
        writer.write_str(verb)?;
        Ok(writer)
    }

    /// Writes the CRC, and no line ending.
    pub(crate) fn end(self) -> fmt::Result {
        self.out.write_str(" *")?;
        write_hex(self.out, self.digest.finalize())
    }
}

impl Write for FrameWriter<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.digest.update(text.as_bytes());
        self.out.write_str(text)
    }
}
