//! A firmware image, built from the sources or given by the user, and checked against a dev board.

mod build;
mod format;
mod sources;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::Path;

use crc::{CRC_32_MPEG_2, Crc};
use object::elf::{EF_ARM_ABI_FLOAT_HARD, EM_ARM, PT_LOAD};
use object::read::elf::{ElfFile32, FileHeader, ProgramHeader};
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol};

use crate::base::failure::{Failure, Result};
use crate::device::dev_board::DevBoard;

pub use format::Format;

/// The most that is read of an ELF file. It is far more than any image with its debug information.
const MAX_FILE_SIZE: u64 = 256 * 1024 * 1024;

/// The size of the RP2040's second-stage bootloader, whose last four bytes are its checksum.
const BOOT2_SIZE: usize = 256;

/// An ELF file for a Cortex-M.
pub struct Image {
    /// The whole file.
    pub elf: Vec<u8>,
    /// The dev board that the image was made for, or `None` if it is not marble's firmware.
    pub dev_board: Option<&'static DevBoard>,
    /// What goes into flash: each start address, with the bytes from there on.
    pub segments: Vec<(u64, Vec<u8>)>,
    /// Which sources the image has just been built from, or `None` if the user gave it.
    built_from: Option<String>,
    /// The file's path, for messages.
    name: String,
}

impl Image {
    /// The `given` image, or else one built from the sources. It is refused unless `dev_board` can
    /// hold it and start it.
    pub fn for_dev_board(dev_board: &DevBoard, given: Option<Self>) -> Result<Self> {
        let image = given.map_or_else(|| Self::build(dev_board), Ok)?;
        let Err(mismatch) = image.check_for(dev_board) else {
            return Ok(image);
        };
        let advice = match (&image.built_from, image.dev_board) {
            (Some(_), _) => "its memory map and its row in DEV_BOARDS must agree",
            (None, Some(_)) => "leave out --elf to build the right image",
            (None, None) => "check --board, and the image's target and memory map",
        };
        Err(Failure::Usage(format!(
            "{} can't run on a {}: {mismatch}; {advice}",
            image.name, dev_board.name
        )))
    }

    fn build(dev_board: &DevBoard) -> Result<Self> {
        let sources = sources::find()?;
        let image = Self::read(&build::build(dev_board, &sources)?)?;
        Ok(Self {
            built_from: Some(sources.description),
            ..image
        })
    }

    /// Reads an ELF file.
    pub fn read(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let mut elf = Vec::new();
        File::open(path)
            .and_then(|file| file.take(MAX_FILE_SIZE).read_to_end(&mut elf))
            .map_err(|error| Failure::Usage(format!("can't read {name}: {error}")))?;
        let not_arm = || Failure::Usage(format!("{name} is not an ELF file for a Cortex-M"));
        let file = parse(&elf).ok_or_else(not_arm)?;

        // marble's firmware names its dev board in a section that takes no flash.
        let tag = file
            .section_by_name(".marble.board")
            .and_then(|tag| tag.data().ok());
        let named = |tag: &[u8]| {
            let tag = String::from_utf8_lossy(tag);
            DevBoard::named(&tag).ok_or_else(|| {
                Failure::Usage(format!(
                    "{name} was made for {tag:.40}, a board that this marble lacks; install marble \
                     again from the checkout that built it, with `cargo install --locked --path host`"
                ))
            })
        };
        let dev_board = tag.map(named).transpose()?;
        let headers = file.elf_program_headers().iter();
        let segments = headers
            .filter(|it| it.p_type(LittleEndian) == PT_LOAD && it.p_filesz(LittleEndian) > 0)
            .map(|it| {
                Some((
                    it.p_paddr(LittleEndian).into(),
                    it.data(LittleEndian, &*elf).ok()?.to_vec(),
                ))
            })
            .collect::<Option<_>>()
            .ok_or_else(not_arm)?;
        Ok(Self {
            elf,
            dev_board,
            segments,
            built_from: None,
            name,
        })
    }

    /// Says why `dev_board` can't hold this image or start it, if there is a reason.
    fn check_for(&self, dev_board: &DevBoard) -> Result<(), String> {
        let DevBoard { flash, ram, .. } = dev_board;
        if let Some(other) = self.dev_board.filter(|&it| it != dev_board) {
            return Err(format!("it was made for {}", other.name));
        }
        for (start, bytes) in &self.segments {
            let end = start + bytes.len() as u64;
            if *start < flash.start || flash.end < end {
                return Err(format!(
                    "it needs {start:#x}..{end:#x}, and the flash is {:#x}..{:#x}",
                    flash.start, flash.end
                ));
            }
        }
        let flags = parse(&self.elf).map_or(0, |file| file.elf_header().e_flags(LittleEndian));
        if flags & EF_ARM_ABI_FLOAT_HARD != 0 && !dev_board.target.ends_with("hf") {
            return Err("it needs a floating-point unit".into());
        }

        let mut table = flash.start;
        if dev_board.has_boot2 {
            let boot2 = self.bytes_at::<BOOT2_SIZE>(flash.start);
            if !boot2.is_some_and(|boot2| has_valid_checksum(&boot2)) {
                return Err("it has no valid second-stage bootloader (boot2)".into());
            }
            table += BOOT2_SIZE as u64;
        }
        // A Cortex-M starts by loading its stack pointer and then the address of its reset handler.
        // The lowest bit of that address must be set, which stands for Thumb code.
        let word_at = |address| self.bytes_at(address).map(u32::from_le_bytes);
        let (Some(stack), Some(reset)) = (word_at(table), word_at(table + 4)) else {
            return Err(format!("it has no vector table at {table:#x}"));
        };
        if !(ram.start + 1..=ram.end).contains(&stack.into()) {
            return Err(format!(
                "its stack starts at {stack:#x}, and the RAM is {:#x}..{:#x}",
                ram.start, ram.end
            ));
        }
        if reset & 1 == 0 || self.bytes_at::<2>((reset & !1).into()).is_none() {
            return Err(format!("its reset vector, {reset:#x}, leads to no code"));
        }
        Ok(())
    }

    /// The `N` bytes that the image puts at `address`, if one segment holds them all.
    fn bytes_at<const N: usize>(&self, address: u64) -> Option<[u8; N]> {
        self.segments.iter().find_map(|(start, bytes)| {
            let offset = usize::try_from(address.checked_sub(*start)?).ok()?;
            bytes.get(offset..)?.first_chunk().copied()
        })
    }

    /// A clause for a message, such as ", built from /home/me/marble". It is empty for an image
    /// that the user gave.
    pub(crate) fn origin(&self) -> String {
        let sources = self.built_from.as_ref();
        sources.map_or_else(String::new, |it| format!(", built from {it}"))
    }

    /// How many bytes of flash the image takes.
    #[must_use]
    pub fn flash_size(&self) -> usize {
        self.segments.iter().map(|(_, bytes)| bytes.len()).sum()
    }

    /// The addresses that a section takes when the image runs.
    #[must_use]
    pub fn section(&self, name: &str) -> Option<Range<u64>> {
        let file = parse(&self.elf)?;
        let section = file.section_by_name(name)?;
        Some(section.address()..section.address() + section.size())
    }

    /// The image's defmt strings, each with its level, by the numbers that stand for them in the log.
    #[must_use]
    pub fn log_strings(&self) -> BTreeMap<u64, &str> {
        let Some(file) = parse(&self.elf) else {
            return BTreeMap::new();
        };
        // defmt keeps each string in a symbol's name, as JSON. The fields from `disambiguator` on
        // differ from build to build, so they are left out.
        let strings = file.symbols().filter_map(|symbol| {
            let (string, _) = symbol.name().ok()?.rsplit_once(r#","disambiguator""#)?;
            Some((symbol.address(), string))
        });
        strings.collect()
    }

    /// A symbol's address.
    #[must_use]
    pub fn symbol(&self, name: &str) -> Option<u64> {
        Some(parse(&self.elf)?.symbol_by_name(name)?.address())
    }
}

/// Parses `elf`, if it is a 32-bit, little-endian ELF file for Arm.
fn parse(elf: &[u8]) -> Option<ElfFile32<'_, LittleEndian>> {
    let file = ElfFile32::parse(elf).ok()?;
    (FileHeader::e_machine(file.elf_header(), LittleEndian) == EM_ARM).then_some(file)
}

/// Whether the RP2040's boot ROM would run this second-stage bootloader.
fn has_valid_checksum(boot2: &[u8; BOOT2_SIZE]) -> bool {
    let (code, checksum) = boot2.split_at(BOOT2_SIZE - 4);
    Crc::<u32>::new(&CRC_32_MPEG_2).checksum(code).to_le_bytes() == checksum
}
