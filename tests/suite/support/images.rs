//! Firmware images: marble's own, altered ones, and small ones that are not marble's.

use std::fs;
use std::sync::OnceLock;

use crc::{CRC_32_MPEG_2, Crc};
use marble_host::__private::{DEV_BOARDS, DevBoard, Image};
use tempfile::NamedTempFile;

use super::marble::marble;

/// The checksum with which the RP2040's boot ROM tests the second-stage bootloader.
const BOOT2_CRC: Crc<u32> = Crc::<u32>::new(&CRC_32_MPEG_2);

/// The image that `marble` builds for the board.
pub fn image(name: &str) -> &'static Image {
    static IMAGES: OnceLock<Vec<Image>> = OnceLock::new();
    // The command builds them, and not this process, whose cache folder is the user's real one.
    let build_one = |dev_board: &DevBoard| {
        let folder = tempfile::tempdir().unwrap();
        let elf = folder.path().join("image.elf");
        marble(&["image", "--board", dev_board.name, elf.to_str().unwrap()]).success();
        Image::read(&elf).unwrap()
    };
    let build = || DEV_BOARDS.iter().map(build_one).collect();
    IMAGES
        .get_or_init(build)
        .iter()
        .find(|image| image.dev_board.unwrap().name == name)
        .unwrap()
}

/// The words of an image's vector table.
pub fn vectors(image: &Image) -> Vec<u64> {
    let table = image.section(".vector_table").unwrap();
    let holds_table = |(start, bytes): &&(u64, Vec<u8>)| {
        (*start..start + bytes.len() as u64).contains(&table.start)
    };
    let (start, bytes) = image.segments.iter().find(holds_table).unwrap();
    let (words, _) =
        bytes[(table.start - start) as usize..(table.end - start) as usize].as_chunks();
    words
        .iter()
        .map(|&word| u32::from_le_bytes(word).into())
        .collect()
}

/// A copy of an ELF file on disk.
pub fn saved(elf: &[u8]) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, elf).unwrap();
    file
}

/// The flash contents of a program that is not marble's, but that `dev_board` can start.
pub fn foreign_flash(dev_board: &DevBoard) -> Vec<u8> {
    let mut flash = Vec::new();
    if dev_board.has_boot2 {
        flash.extend([0x5a; 252]);
        flash.extend(BOOT2_CRC.checksum(&flash).to_le_bytes());
    }
    let reset_handler = dev_board.flash.start + flash.len() as u64 + 8;
    flash.extend((dev_board.ram.end as u32).to_le_bytes());
    flash.extend((reset_handler as u32 | 1).to_le_bytes());
    // The length makes a file of every format end inside a sector, as real ones do.
    flash.extend((1..=u8::MAX).cycle().take(3000));
    flash
}

/// The smallest ELF file for an Arm chip that loads `flash` at `address`.
pub fn foreign_elf(address: u64, flash: &[u8]) -> Vec<u8> {
    let (address, size) = (address as u32, flash.len() as u32);
    let identification = [0x464c_457f, 0x0001_0101, 0, 0];
    // An executable for Arm, EABI 5, with one program header at offset 52 and no sections.
    let header = [
        0x0028_0002,
        1,
        address,
        52,
        0,
        0x0500_0000,
        0x0020_0034,
        1,
        0,
    ];
    let load = [1, 84, address, address, size, size, 5, 4];
    let words = [&identification[..], &header, &load].concat();
    let bytes = words.into_iter().flat_map(u32::to_le_bytes);
    bytes.chain(flash.iter().copied()).collect()
}

/// The image's file with one word of its vector table changed.
#[cfg(unix)]
pub fn with_vector(image: &Image, index: usize, value: u64) -> Vec<u8> {
    let table: Vec<u8> = vectors(image)
        .iter()
        .flat_map(|&word| (word as u32).to_le_bytes())
        .collect();
    let start = image
        .elf
        .windows(table.len())
        .position(|bytes| bytes == table)
        .unwrap();
    let mut elf = image.elf.clone();
    elf[start + 4 * index..][..4].copy_from_slice(&(value as u32).to_le_bytes());
    elf
}

/// The index of the UART's interrupt handler in the image's vector table.
#[cfg(unix)]
pub fn uart_vector(image: &Image) -> usize {
    let handler = ["UART0", "USART2"]
        .iter()
        .find_map(|name| image.symbol(name))
        .unwrap();
    vectors(image)
        .iter()
        .position(|&vector| vector == handler | 1)
        .unwrap()
}
