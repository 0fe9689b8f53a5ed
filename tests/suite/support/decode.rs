//! Decodes UF2, Intel HEX and flat binaries as dev boards do, with none of the code that writes them.

use std::collections::BTreeMap;

use marble_host::__private::{DevBoard, DriveKind, Image};

/// The bytes that a file puts into flash, by their addresses.
type Flash = BTreeMap<u64, u8>;

/// Asserts that `file` is in the format of the dev board's drive, and holds `image` and padding.
pub fn assert_holds(dev_board: &DevBoard, file: &[u8], image: &Image) {
    let mut flash = match dev_board.drive {
        Some(DriveKind::Uf2 { family, .. }) => from_uf2(file, family),
        Some(DriveKind::DapLink) | None => from_hex(file),
        Some(DriveKind::StLink { .. }) => (dev_board.flash.start..).zip(file.to_vec()).collect(),
    };
    for (start, bytes) in &image.segments {
        for (address, byte) in (*start..).zip(bytes) {
            assert_eq!(flash.remove(&address), Some(*byte), "at {address:#x}");
        }
    }
    // Gaps hold erased bytes. Only a flat binary takes in the NULs that pad its last sector.
    let is_flat = matches!(dev_board.drive, Some(DriveKind::StLink { .. }));
    let is_padding = |&byte: &u8| byte == 0xff || is_flat && byte == 0;
    assert!(flash.len() < 512 && flash.values().all(is_padding));
}

/// Reads a UF2 file, and checks each block's header as a bootloader does.
fn from_uf2(file: &[u8], family: u32) -> Flash {
    let blocks = file.chunks(512).enumerate().flat_map(|(index, block)| {
        let word = |at: usize| u32::from_le_bytes(block[4 * at..][..4].try_into().unwrap());
        let count = file.len() as u32 / 512;
        let expected = [
            0x0a32_4655,
            0x9e5d_5157,
            0x2000,
            256,
            index as u32,
            count,
            family,
            0x0ab1_6f30,
        ];
        assert_eq!([0, 1, 2, 4, 5, 6, 7, 127].map(word), expected);
        assert_eq!(word(3) % 256, 0);
        (word(3).into()..).zip(block[32..288].iter().copied())
    });
    blocks.collect()
}

/// Reads an Intel HEX file, and checks each record's length and checksum.
fn from_hex(file: &[u8]) -> Flash {
    // A drive receives the last sector padded with NULs.
    let text = str::from_utf8(file).unwrap().trim_end_matches('\0');
    let (mut flash, mut base) = (Flash::new(), 0);
    assert_eq!(text.lines().last(), Some(":00000001FF"));
    for digits in text.lines().map(|line| line.strip_prefix(':').unwrap()) {
        let byte = |at| u8::from_str_radix(&digits[at..at + 2], 16).unwrap();
        let record: Vec<_> = (0..digits.len()).step_by(2).map(byte).collect();
        assert_eq!(
            record
                .iter()
                .fold(0, |sum: u8, &byte| sum.wrapping_add(byte)),
            0
        );
        assert_eq!(record.len(), 5 + usize::from(record[0]));
        let number = |at: usize| u64::from(u16::from_be_bytes([record[at], record[at + 1]]));
        match record[3] {
            0 => {
                flash.extend((base + number(1)..).zip(record[4..record.len() - 1].iter().copied()))
            }
            4 => base = number(4) << 16,
            kind => assert_eq!(kind, 1),
        }
    }
    flash
}
