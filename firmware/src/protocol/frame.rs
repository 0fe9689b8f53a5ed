//! The envelope that requests and replies share: `SIGN SEQUENCE WORDS *CRC`.

use core::fmt::{self, Write};

use crc::{CRC_32_ISO_HDLC, Crc, Digest};
use marble_core::__private::Decimal;

use super::Words;

/// The CRC of zlib and Ethernet. Its table takes 1 KiB, and saves a text request 16,000 instructions.
static CRC: Crc<u32> = Crc::<u32>::new(&CRC_32_ISO_HDLC);

/// A frame ends in a space, `*` and the eight hex digits of its CRC.
pub(crate) const TRAILER_LEN: usize = 10;

/// A request or a reply, with its sequence number. A reply has the number of its request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Frame<T> {
    /// The host chooses it, and changes it from one request to the next.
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
    /// Checks the CRC of a line, given without its ending, and returns the words after the
    /// sequence number. It returns `None` if the line is damaged, or has another `sign`.
    pub(crate) fn open(sign: u8, line: &'a [u8]) -> Option<Self> {
        let (covered, trailer) = line.split_last_chunk::<TRAILER_LEN>()?;
        let mut words = Words::new(covered.strip_prefix(&[sign])?);
        let sequence = words.number()?;
        let expected = trailer_for(CRC.checksum(covered));
        // The hex digits may be in upper case. They seldom are, and the plain comparison is faster.
        let is_whole = *trailer == expected || trailer.eq_ignore_ascii_case(&expected);
        is_whole.then_some(Self::new(sequence, words))
    }
}

/// Writes the start of a frame: its sign, its sequence number and its first word.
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

    /// The end of the frame, without its line ending.
    pub(crate) fn trailer(self) -> [u8; TRAILER_LEN] {
        trailer_for(self.0.finalize())
    }
}

fn trailer_for(mut crc: u32) -> [u8; TRAILER_LEN] {
    let mut trailer = *b" *00000000";
    for digit in trailer[2..].iter_mut().rev() {
        *digit = b"0123456789abcdef"[crc as usize % 16];
        crc /= 16;
    }
    trailer
}
