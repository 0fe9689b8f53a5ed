//! Encodes an image in the file formats that drives and other flashing tools take.

use std::collections::BTreeMap;

use ihex::Record;
use uftwo::{Block, Flags};
use zerocopy::IntoBytes;

use super::Image;
use crate::device::dev_board::{DevBoard, DriveKind};

/// The payload of a UF2 block. The RP2040's boot ROM takes only whole, aligned pages of this size.
const PAGE: u64 = 256;

/// What a byte of erased flash holds. It fills the gaps between the segments of an image.
const ERASED: u8 = 0xff;

/// A file format for firmware.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Blocks for a UF2 bootloader.
    Uf2 {
        /// The chip family that the blocks are marked for. A bootloader ignores other families.
        family: u32,
    },
    /// Intel HEX.
    Hex,
    /// The flash's bytes, from the image's first to its last.
    Bin,
    /// The linker's own file, with its symbols.
    Elf,
}

impl Format {
    /// The format that a drive of this kind takes.
    #[must_use]
    pub fn for_drive(kind: DriveKind) -> Self {
        match kind {
            DriveKind::Uf2 { family, .. } => Self::Uf2 { family },
            DriveKind::DapLink => Self::Hex,
            DriveKind::StLink { .. } => Self::Bin,
        }
    }

    /// The formats that are of use for `dev_board`. A board with a drive gets only that drive's
    /// format and ELF, so that nobody copies a file there that the drive would ignore.
    #[must_use]
    pub fn all_for(dev_board: &DevBoard) -> Vec<Self> {
        match dev_board.drive {
            Some(kind) => vec![Self::for_drive(kind), Self::Elf],
            None => vec![Self::Hex, Self::Bin, Self::Elf],
        }
    }

    /// The extension of a file name, without its dot.
    #[must_use]
    pub fn extension(self) -> &'static str {
        match self {
            Self::Uf2 { .. } => "uf2",
            Self::Hex => "hex",
            Self::Bin => "bin",
            Self::Elf => "elf",
        }
    }

    /// The contents of the file for `image`, which must have been checked against its dev board.
    #[must_use]
    pub fn encode(self, image: &Image) -> Vec<u8> {
        match self {
            Self::Uf2 { family } => uf2(image, family),
            Self::Hex => hex(image).into(),
            Self::Bin => flat(image, 1).1,
            Self::Elf => image.elf.clone(),
        }
    }
}

/// The start address and the bytes of `image` as one run with no gaps, padded so that both of its
/// ends lie on a multiple of `unit`.
fn flat(image: &Image, unit: u64) -> (u64, Vec<u8>) {
    let segments = BTreeMap::from_iter(image.segments.iter().map(|(start, bytes)| (*start, bytes)));
    let start = segments
        .keys()
        .next()
        .map_or(0, |first| first / unit * unit);
    let mut flat = Vec::new();
    for (address, bytes) in segments {
        flat.resize((address - start) as usize, ERASED);
        flat.extend(bytes);
    }
    flat.resize(flat.len().next_multiple_of(unit as usize), ERASED);
    (start, flat)
}

fn uf2(image: &Image, family: u32) -> Vec<u8> {
    let (start, bytes) = flat(image, PAGE);
    let pages = bytes.chunks(PAGE as usize);
    let count = pages.len();
    let blocks = pages.enumerate().map(|(index, page)| {
        let mut block = Block::new(index, count, page, start as usize + index * page.len());
        (block.flags, block.board_family_id_or_file_size) = (Flags::FamilyId, family);
        block
    });
    Vec::from_iter(blocks).as_bytes().to_vec()
}

fn hex(image: &Image) -> String {
    const LINE: usize = 16;

    let (start, bytes) = flat(image, LINE as u64);
    let mut records = Vec::new();
    for (address, line) in (start..).step_by(LINE).zip(bytes.chunks(LINE)) {
        let (offset, value) = (address as u16, line.to_vec());
        // A data record holds only the low 16 bits of its address. Another record sets the rest.
        if address == start || offset == 0 {
            records.push(Record::ExtendedLinearAddress((address >> 16) as u16));
        }
        records.push(Record::Data { offset, value });
    }
    records.push(Record::EndOfFile);
    ihex::create_object_file_representation(&records).expect("short records, and one end")
}
