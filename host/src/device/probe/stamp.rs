//! A checksum of an image's log strings, which is flashed just after the image.
//!
//! defmt keeps those strings out of flash. Two images that differ only in their log strings would
//! therefore look alike on the chip, and the log of one would be decoded with the other's words.

use crc::{CRC_32_ISO_HDLC, Crc};

use crate::device::image::Image;

const MAGIC: [u8; 4] = *b"logs";

/// [`MAGIC`] and the checksum, with the address in flash where they belong.
pub(super) struct Stamp {
    pub(super) address: u64,
    pub(super) bytes: [u8; 8],
}

impl Stamp {
    /// The stamp for marble's own firmware. Any other image gets none, because the flash after it
    /// may hold data that has to be kept.
    pub(super) fn of(image: &Image) -> Option<Self> {
        image.dev_board?;
        let ends = image.segments.iter();
        let end = ends.map(|(start, bytes)| start + bytes.len() as u64).max();
        let strings = format!("{:?}", image.log_strings());
        let crc = Crc::<u32>::new(&CRC_32_ISO_HDLC).checksum(strings.as_bytes());
        let mut bytes = [0; 8];
        bytes[..4].copy_from_slice(&MAGIC);
        bytes[4..].copy_from_slice(&crc.to_le_bytes());
        Some(Self {
            address: end?.next_multiple_of(4),
            bytes,
        })
    }

    /// Whether the bytes `found` on the chip are this stamp, or `None` if they are no stamp at all,
    /// as when another tool has flashed the chip.
    pub(super) fn matches(&self, found: &[u8]) -> Option<bool> {
        found.starts_with(&MAGIC).then(|| found == self.bytes)
    }
}
