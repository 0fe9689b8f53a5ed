//! The linked image of every board, and `marble flash` as far as it goes without hardware.

use std::fs;
use std::sync::OnceLock;

use crc::{CRC_32_MPEG_2, Crc};
use marble_host::__private::{DEV_BOARDS, DevBoard, Image};
use object::{Object, ObjectSection, ObjectSymbol};
use tempfile::NamedTempFile;

use crate::support::marble::{command, marble, run};

/// The image that `marble` builds for the board.
pub fn image(name: &str) -> &'static Image {
    static IMAGES: OnceLock<Vec<Image>> = OnceLock::new();
    let build = || {
        DEV_BOARDS
            .iter()
            .map(|dev_board| Image::for_dev_board(dev_board, None).unwrap())
            .collect()
    };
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

fn each_image() -> impl Iterator<Item = (&'static DevBoard, &'static Image)> {
    DEV_BOARDS
        .iter()
        .map(|dev_board| (dev_board, image(dev_board.name)))
}

#[test]
#[ignore = "needs the Arm targets; tests/run installs them"]
fn every_vector_table_leads_into_the_code() {
    for (dev_board, image) in each_image() {
        let (vectors, code) = (vectors(image), image.section(".text").unwrap());
        let boot_loader = image
            .section(".boot2")
            .map_or(0, |boot| boot.end - boot.start);
        assert_eq!(
            image.section(".vector_table").unwrap().start,
            dev_board.flash.start + boot_loader
        );
        for handler in vectors[1..].iter().filter(|&&handler| handler != 0) {
            assert!(
                code.contains(handler) && handler % 2 == 1,
                "{}: {handler:#x}",
                dev_board.name
            );
        }
        let handler = |name| image.symbol(name).unwrap() | 1;
        assert_eq!(
            [vectors[1], vectors[3]],
            [handler("Reset"), handler("HardFault")]
        );
        let interrupts = vectors[16..].iter();
        let own = interrupts.filter(|&&it| it != 0 && it != handler("DefaultHandler"));
        let lines = if dev_board.name == "pico" { 2 } else { 1 };
        assert_eq!(
            own.count(),
            lines,
            "{} has an interrupt a line",
            dev_board.name
        );
    }
}

#[test]
#[ignore = "needs the Arm targets; tests/run installs them"]
fn every_image_fits_its_chip_with_the_stack_below_the_data() {
    for (dev_board, image) in each_image() {
        for (start, bytes) in &image.segments {
            assert!(
                dev_board.flash.contains(start)
                    && start + bytes.len() as u64 <= dev_board.flash.end
            );
        }
        let stack_top = vectors(image)[0];
        assert_eq!(image.symbol("_stack_end"), Some(dev_board.ram.start));
        assert!(stack_top > dev_board.ram.start + 1024);
        for data in [".data", ".bss", ".uninit"].map(|name| image.section(name).unwrap()) {
            assert!(
                stack_top <= data.start && data.end <= dev_board.ram.end,
                "{}",
                dev_board.name
            );
        }
    }
}

#[test]
#[ignore = "needs the Arm targets; tests/run installs them"]
fn every_image_names_its_chip_for_probe_rs() {
    for (dev_board, image) in each_image() {
        let file = object::File::parse(&*image.elf).unwrap();
        let chip = file.section_by_name(".probe-rs.chip").unwrap();
        assert_eq!(chip.data().unwrap(), dev_board.chip.as_bytes());
    }
}

#[test]
#[ignore = "needs the Arm targets; tests/run installs them"]
fn no_image_has_an_allocator() {
    let allocates = |elf: &[u8]| {
        let file = object::File::parse(elf).unwrap();
        let mut names = file.symbols().filter_map(|symbol| symbol.name().ok());
        names.any(|name| {
            ["rust_alloc", "malloc", "sbrk", "N5alloc"]
                .iter()
                .any(|it| name.contains(it))
        })
    };
    for (dev_board, image) in each_image() {
        assert!(!allocates(&image.elf), "{}", dev_board.name);
    }
    if cfg!(target_os = "linux") {
        assert!(
            allocates(&fs::read(std::env::current_exe().unwrap()).unwrap()),
            "this test has one"
        );
    }
}

#[test]
#[ignore = "needs the Arm targets; tests/run installs them"]
fn the_picos_boot_rom_would_accept_its_boot_loader() {
    let (_, bytes) = image("pico")
        .segments
        .iter()
        .find(|(start, _)| *start == 0x1000_0000)
        .unwrap();
    assert_eq!(
        Crc::<u32>::new(&CRC_32_MPEG_2)
            .checksum(&bytes[..252])
            .to_le_bytes(),
        bytes[252..256]
    );
}

#[test]
#[ignore = "needs the Arm targets and the flash feature; tests/run has both"]
fn a_dry_run_loads_every_image() {
    for (dev_board, image) in each_image() {
        let file = saved(&image.elf);
        for choice in [
            ["--board", dev_board.name],
            ["--elf", file.path().to_str().unwrap()],
        ] {
            let ran = marble(&[&["flash", "--dry-run"][..], &choice].concat());
            assert!(
                ran.err
                    .starts_with(&format!("{} ({})", dev_board.name, dev_board.chip)),
                "{ran:#?}"
            );
            assert_eq!(ran.success(), "");
        }
    }
}

#[test]
#[ignore = "needs the Arm targets and the flash feature; tests/run has both"]
fn an_image_for_another_board_is_refused() {
    // These two would fit each other's memory.
    let file = saved(&image("microbit-v1").elf);
    let ran = marble(&[
        "flash",
        "--dry-run",
        "--board",
        "microbit-v2",
        "--elf",
        file.path().to_str().unwrap(),
    ]);
    ran.assert_fails(2, "was made for microbit-v1");
}

#[test]
#[ignore = "needs the flash feature; tests/run has it"]
fn without_a_probe_there_is_one_line_of_advice() {
    // No probe has these ids, so a board on the desk is safe from this test.
    for name in ["flash", "logs"] {
        marble(&[name, "--probe", "0000:0000"]).assert_fails(3, "probe");
    }
}

#[cfg(unix)]
#[test]
#[ignore = "needs the flash feature; tests/run has it"]
fn a_missing_target_gets_its_install_command() {
    // `echo` names no folder when it is asked for the target's.
    let ran = run(command(&["flash", "--dry-run"]).env("RUSTC", "echo"), "");
    ran.assert_fails(3, "`rustup target add thumbv6m-none-eabi`");
}
