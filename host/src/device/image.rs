//! A firmware image: built or given, and checked against its board.

mod build;
mod form;
mod sources;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::Path;

use object::elf::{EM_ARM, PT_LOAD};
use object::read::elf::{ElfFile32, FileHeader, ProgramHeader};
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol};

use crate::base::failure::{Failure, Result};
use crate::device::dev_board::DevBoard;

pub use form::Form;

/// Far more than any image with its debug information.
const MAX_FILE: u64 = 256 * 1024 * 1024;

/// An ELF file for a Cortex-M.
pub struct Image {
    /// The whole file.
    pub elf: Vec<u8>,
    /// The board that it was made for; `None` if it is not marble's firmware.
    pub dev_board: Option<&'static DevBoard>,
    /// What goes into flash: addresses and their bytes.
    pub segments: Vec<(u64, Vec<u8>)>,
    /// What messages call it.
    name: String,
}

impl Image {
    /// The `given` image, or else one built from the sources, checked for `dev_board`.
    pub fn for_dev_board(dev_board: &DevBoard, given: Option<Self>) -> Result<Self> {
        let image = given.map_or_else(|| Self::read(&build::build(dev_board)?), Ok)?;
        image.check_for(dev_board)?;
        Ok(image)
    }

    /// Reads an ELF file.
    pub fn read(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let mut elf = Vec::new();
        File::open(path)
            .and_then(|file| file.take(MAX_FILE).read_to_end(&mut elf))
            .map_err(|error| Failure::Usage(format!("can't read {name}: {error}")))?;
        let not_arm = || Failure::Usage(format!("{name} is not an ELF file for a Cortex-M"));
        let file = parse(&elf).ok_or_else(not_arm)?;

        let tag = file
            .section_by_name(".marble.board")
            .and_then(|tag| tag.data().ok());
        let dev_board = tag.and_then(|tag| DevBoard::named(str::from_utf8(tag).ok()?));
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
            name,
        })
    }

    /// Refuses an image that was made for another board, or that this one can't hold or start.
    fn check_for(&self, dev_board: &DevBoard) -> Result {
        let fits = |(start, bytes): &(u64, Vec<u8>)| {
            dev_board.flash.start <= *start && start + bytes.len() as u64 <= dev_board.flash.end
        };
        let fault = match self.dev_board {
            Some(own) if own.name != dev_board.name => format!("was made for {}", own.name),
            _ if self.section(".vector_table").is_none() && self.dev_board.is_some() => {
                "has no vector table".into()
            }
            _ if self.segments.is_empty() => "holds no code".into(),
            _ if !self.segments.iter().all(fits) => "does not fit the flash".into(),
            _ => return Ok(()),
        };
        let (name, dev_board) = (&self.name, dev_board.name);
        Err(Failure::Usage(format!(
            "{name} {fault}; leave out --elf to build an image for {dev_board}"
        )))
    }

    /// The bytes that it takes in flash.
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

    /// Its defmt strings, each with its level, by their numbers in the log.
    #[must_use]
    pub fn log_strings(&self) -> BTreeMap<u64, &str> {
        let Some(file) = parse(&self.elf) else {
            return BTreeMap::new();
        };
        // defmt keeps each in a symbol's name. What follows it there differs from build to build.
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

fn parse(elf: &[u8]) -> Option<ElfFile32<'_, LittleEndian>> {
    let file = ElfFile32::parse(elf).ok()?;
    (FileHeader::e_machine(file.elf_header(), LittleEndian) == EM_ARM).then_some(file)
}
