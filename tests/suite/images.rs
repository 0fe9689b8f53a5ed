//! The linked image of every board, and `marble flash` as far as it goes without hardware.

use std::fs;

use marble_host::__private::{DEV_BOARDS, DevBoard, Image};
use object::{Object, ObjectSection, ObjectSymbol};

use crate::support::images::{foreign_elf, foreign_flash, image, saved, vectors};
use crate::support::marble::{Ran, command, marble, run};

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
        let lines = 1 + usize::from(dev_board.native_usb_ids.is_some());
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
#[ignore = "needs the Arm targets; tests/run installs them"]
fn an_image_for_a_board_that_this_marble_lacks_names_it() {
    let mut elf = image("pico").elf.clone();
    let file = object::File::parse(&*elf).unwrap();
    let tag = file.section_by_name(".marble.board").unwrap().file_range();
    elf[tag.unwrap().0 as usize..][..4].copy_from_slice(b"mine");
    for options in [&[][..], &["--board", "pico"]] {
        let words = "was made for mine, a board that this marble lacks; install marble again";
        convert(&elf, options).assert_fails(2, words);
    }
}

#[test]
#[ignore = "needs the flash feature; tests/run has it"]
fn without_a_probe_there_is_one_line_of_advice() {
    // No probe has these ids, so the test can't touch a real board that is plugged in.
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

/// Runs `marble image` on an ELF file, to write it out again for the dev board.
fn convert(elf: &[u8], options: &[&str]) -> Ran {
    let (file, folder) = (saved(elf), tempfile::tempdir().unwrap());
    let mut image = command(&["image", "--elf", file.path().to_str().unwrap()]);
    run(image.args(options).arg(folder.path().join("out.elf")), "")
}

#[test]
fn other_firmware_is_taken_once_its_board_is_named() {
    for dev_board in DEV_BOARDS {
        let elf = foreign_elf(dev_board.flash.start, &foreign_flash(dev_board));
        convert(&elf, &[]).assert_fails(2, "pass --board");
        convert(&elf, &["--board", dev_board.name]).success();
    }
}

#[test]
fn other_firmware_is_refused_if_the_board_cannot_hold_it_or_start_it() {
    let [v1, v2, pico] = ["microbit-v1", "microbit-v2", "pico"].map(DevBoard::named);
    let [v1, v2, pico] = [v1, v2, pico].map(|it| foreign_flash(it.unwrap()));
    let with_reset = |vector: u32| [&v1[..4], &vector.to_le_bytes(), &v1[8..]].concat();
    let too_long = [&v1[..], &[0; 256 * 1024]].concat();
    let mut hard_float = foreign_elf(0, &v1);
    hard_float[37] |= 4; // EF_ARM_ABI_FLOAT_HARD in e_flags
    for (name, elf, words) in [
        ("microbit-v1", foreign_elf(0, &too_long), "is 0x0..0x40000"),
        ("nucleo-f401re", foreign_elf(0, &v1), "needs 0x0..0xbc0"),
        ("microbit-v1", foreign_elf(0x1000, &v1), "no vector table"),
        ("microbit-v1", foreign_elf(0, &[]), "no vector table"),
        ("microbit-v1", foreign_elf(0, &v2), "stack starts at"),
        ("microbit-v1", foreign_elf(0, &with_reset(8)), "no code"),
        ("microbit-v1", foreign_elf(0, &with_reset(9001)), "no code"),
        ("microbit-v1", hard_float, "floating-point unit"),
        ("pico", foreign_elf(0x1000_0000, &pico[256..]), "boot2"),
    ] {
        let ran = convert(&elf, &["--board", name]);
        ran.assert_fails(2, words);
        assert!(!ran.err.contains("leave out --elf"), "{ran:#?}");
    }
}

#[test]
#[ignore = "needs the flash feature; tests/run has it"]
fn other_firmware_may_fill_the_flash_to_its_last_byte() {
    let dev_board = DevBoard::named("microbit-v1").unwrap();
    let mut flash = foreign_flash(dev_board);
    flash.resize(dev_board.flash.end as usize, 0);
    let file = saved(&foreign_elf(0, &flash));
    let mut dry_run = command(&["flash", "--dry-run", "--board", dev_board.name, "--elf"]);
    run(dry_run.arg(file.path()), "").success();
}

/// Starts a build inside a folder that looks like a checkout, with a cargo that always fails.
/// Returns that folder and the error, which names the sources that were chosen.
#[cfg(unix)]
fn build_in_lookalike(prepare: impl FnOnce(&std::path::Path)) -> (String, String) {
    let root = tempfile::tempdir().unwrap();
    let checkout = root.path().canonicalize().unwrap();
    for folder in ["core", "firmware", "host", "inside"] {
        fs::create_dir(checkout.join(folder)).unwrap();
    }
    for manifest in ["Cargo.toml", "firmware/Cargo.toml"] {
        fs::write(checkout.join(manifest), r#"name = "marble-firmware""#).unwrap();
    }
    prepare(&checkout);
    let mut image = command(&["image", "--board", "pico", "out.uf2"]);
    image.env("CARGO", "false");
    let ran = run(image.current_dir(checkout.join("inside")), "");
    assert_eq!(ran.code, Some(3), "{ran:#?}");
    (checkout.display().to_string(), ran.err)
}

#[cfg(unix)]
#[test]
#[ignore = "needs the Arm targets; tests/run installs them"]
fn the_users_own_checkout_is_built_and_named() {
    let (checkout, error) = build_in_lookalike(|_| ());
    assert!(error.contains(&format!("from {checkout};")), "{error}");
}

#[cfg(unix)]
#[test]
#[ignore = "needs the Arm targets; tests/run installs them"]
fn another_users_checkout_is_not_built() {
    use std::os::unix::fs::{MetadataExt, chown, symlink};

    let (checkout, error) = build_in_lookalike(|checkout| {
        let core = checkout.join("core");
        if checkout.metadata().unwrap().uid() == 0 {
            chown(core, Some(65_534), None).unwrap();
        } else {
            // Only root can give a folder away, but anyone can link to one of root's.
            fs::remove_dir(&core).unwrap();
            symlink("/usr", core).unwrap();
        }
    });
    assert!(!error.contains(&format!("from {checkout}")), "{error}");
    let reason = format!("({checkout} belongs to another user)");
    assert!(error.contains(&reason), "{error}");
}
