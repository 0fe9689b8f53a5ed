//! A digest of an image's log strings, flashed just after the image.
//!
//! defmt keeps those strings out of flash. So without this, two images that differ only in them
//! are alike on the chip, and one's log would decode to the other's words.

use crc::{CRC_32_ISO_HDLC, Crc};

use crate::device::image::Image;

const MAGIC: [u8; 4] = *b"logs";

pub(super) struct Stamp {
    pub(super) address: u64,
    pub(super) bytes: [u8; 8],
}

impl Stamp {
    pub(super) fn of(image: &Image) -> Self {
        let ends = image.segments.iter();
        let end = ends.map(|(start, bytes)| start + bytes.len() as u64).max();
        let strings = format!("{:?}", image.log_strings());
        let crc = Crc::<u32>::new(&CRC_32_ISO_HDLC).checksum(strings.as_bytes());
        let mut bytes = [0; 8];
        bytes[..4].copy_from_slice(&MAGIC);
        bytes[4..].copy_from_slice(&crc.to_le_bytes());
        Self {
            address: end.unwrap_or(0).next_multiple_of(4),
            bytes,
        }
    }

    /// Whether the chip's stamp is this one; `None` if another tool flashed it, and left none.
    pub(super) fn matches(&self, found: &[u8]) -> Option<bool> {
        found.starts_with(&MAGIC).then(|| found == self.bytes)
    }
}
