//! `marble image`, and `marble flash` on folders that behave as the dev boards' drives do.

#![cfg(unix)]

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{fs, thread};

use marble_host::__private::{Computer, DEV_BOARDS, DevBoard, Drive, Port, install};
use marble_tests::mock::Device;
use serialport::SerialPort;
use tempfile::TempDir;

use crate::images::{image, saved};
use crate::support::marble::{Ran, marble, wait_until};
use crate::support::terminal::{FakePort, pty};

const PICO: (&str, &str) = (
    "INFO_UF2.TXT",
    "UF2 Bootloader v3.0\nModel: Raspberry Pi RP2\nBoard-ID: RPI-RP2\n",
);
const PICO_2: (&str, &str) = ("INFO_UF2.TXT", "UF2 Bootloader v1.0\nBoard-ID: RP2350\n");
const V1: (&str, &str) = (
    "DETAILS.TXT",
    "# DAPLink\r\nUnique ID: 99000000\r\nDaplink Mode: Interface\r\n",
);
const V2: (&str, &str) = (
    "details.txt",
    "# DAPLink\r\nUnique ID: 99063602\r\nDaplink Mode: Interface\r\n",
);
const UPDATE: (&str, &str) = (
    "DETAILS.TXT",
    "# DAPLink\r\nUnique ID: 99063602\r\nDaplink Mode: Bootloader\r\n",
);
const NUCLEO: (&str, &str) = (
    "MBED.HTM",
    "<meta content=\"0; url=/device/?code=07200221\"/>",
);
const OTHER_NUCLEO: (&str, &str) = (
    "MBED.HTM",
    "<meta content=\"0; url=/device/?code=07400221\"/>",
);

type Flash = BTreeMap<u64, u8>;

fn drive((name, text): (&str, &str)) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), text).unwrap();
    folder
}

fn names(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    entries
        .map(|entry| entry.unwrap().file_name().display().to_string())
        .collect()
}

/// As the RP2040's boot ROM reads it.
fn from_uf2(file: &[u8]) -> Flash {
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
            0xe48b_ff56,
            0x0ab1_6f30,
        ];
        assert_eq!([0, 1, 2, 4, 5, 6, 7, 127].map(word), expected);
        assert_eq!(word(3) % 256, 0);
        (word(3).into()..).zip(block[32..288].iter().copied())
    });
    blocks.collect()
}

fn from_hex(file: &[u8]) -> Flash {
    let (text, mut flash, mut base) = (str::from_utf8(file).unwrap(), Flash::new(), 0);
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

/// The file holds the dev board's image, and elsewhere only erased bytes.
fn assert_holds_image(name: &str, file: &[u8]) {
    let mut flash = match name {
        "pico" => from_uf2(file),
        "nucleo-f401re" => (0x0800_0000..).zip(file.iter().copied()).collect(),
        _ => from_hex(file),
    };
    for (start, bytes) in &image(name).segments {
        assert!(
            (*start..)
                .zip(bytes)
                .all(|(at, byte)| flash.remove(&at) == Some(*byte)),
            "{name}"
        );
    }
    assert!(
        flash.len() < 256 && flash.values().all(|&byte| byte == 0xff),
        "{name}"
    );
}

/// Takes the file that is copied to the drive, as its dev board would, and then does `next`.
fn take_file(folder: &Path, dev_board: &DevBoard, next: impl FnOnce()) {
    let file = folder
        .join("marble")
        .with_extension(dev_board.form.extension());
    let size = dev_board.form.encode(image(dev_board.name)).len() as u64;
    wait_until("the file is whole", || {
        fs::metadata(&file).is_ok_and(|it| it.len() == size)
    });
    assert_holds_image(dev_board.name, &fs::read(&file).unwrap());
    next();
    let _ = fs::remove_file(file);
}

fn flash_to(folder: &Path, name: &str, next: impl FnOnce() + Send) -> Ran {
    let dev_board = image(name).dev_board.unwrap();
    thread::scope(|scope| {
        scope.spawn(|| take_file(folder, dev_board, next));
        marble(&["flash", "--drive", folder.to_str().unwrap()])
    })
}

#[derive(Default)]
struct Desk(Mutex<(Vec<PathBuf>, Vec<Port>)>);

impl Computer for Desk {
    fn drives(&self) -> Vec<PathBuf> {
        self.0.lock().unwrap().0.clone()
    }

    fn ports(&self) -> Vec<Port> {
        self.0.lock().unwrap().1.clone()
    }
}

fn port(path: &str, ids: (u16, u16), product: &str, serial_number: &str) -> Port {
    Port::on_usb(path.into(), ids, Some(product), Some(serial_number))
}

fn firmware() -> FakePort {
    FakePort::new(|| {
        let mut device = Device::boot();
        move |heard: &[u8]| Some(device.hear(heard).into())
    })
}

#[test]
#[ignore = "needs the Arm targets; tests/run installs them"]
fn image_writes_what_each_drive_takes() {
    let folder = tempfile::tempdir().unwrap();
    for (dev_board, form) in DEV_BOARDS.iter().zip(["hex", "HEX", "bin", "uf2"]) {
        let (name, elf) = (dev_board.name, saved(&image(dev_board.name).elf));
        let [out, copy] = [form, "elf"].map(|it| format!("{}/out.{it}", folder.path().display()));
        // The second run replaces the first one's file.
        for choice in [["--board", name], ["--elf", elf.path().to_str().unwrap()]] {
            marble(&["image", choice[0], choice[1], &out]).success();
            assert_holds_image(name, &fs::read(&out).unwrap());
        }
        marble(&["image", "--board", name, &copy]).success();
        assert_eq!(fs::read(&copy).unwrap(), image(name).elf);
        marble(&["image", "--elf", &copy, &copy]).assert_fails(2, "is also an input");
    }
}

#[test]
fn image_refuses_before_it_builds() {
    let folder = drive(("notes.bin", "my own notes"));
    let path = |name| format!("{}/{name}", folder.path().display());
    for (name, out, words) in [
        ("pico", "a.hex", "takes only a .uf2 file"),
        ("microbit-v2", "a.bin", "a.hex, or an .elf"),
        ("nucleo-f401re", "a", "takes only a .bin file"),
        ("nucleo-f401re", "notes.bin", "is there already"),
        ("pico", "absent/a.uf2", "can't write"),
    ] {
        marble(&["image", "--board", name, &path(out)]).assert_fails(2, words);
    }
    marble(&["image", &path("a.uf2")]).assert_fails(2, "pass --board");
    assert_eq!(names(folder.path()), ["notes.bin"]);
}

#[test]
fn a_board_that_we_lack_is_pointed_to_the_manual() {
    for name in ["pico2", "esp32"] {
        let ran = marble(&["flash", "--board", name]);
        assert_eq!(ran.code, Some(2));
        assert!(
            ["nucleo-f401re, pico", "docs/boards.md", "docs/embedding.md"]
                .iter()
                .all(|it| ran.err.contains(it)),
            "{ran:#?}"
        );
    }
}

#[test]
fn nothing_is_written_to_a_stranger() {
    for (files, board, words) in [
        (
            ("DETAILS.TXT", "my holiday"),
            "pico",
            "is not a known board's drive",
        ),
        (UPDATE, "microbit-v2", "a probe's own update drive"),
        (PICO_2, "pico", "docs/embedding.md"),
        (OTHER_NUCLEO, "nucleo-f401re", "docs/boards.md"),
        (V1, "microbit-v2", "is a microbit-v1's drive"),
    ] {
        let folder = drive(files);
        marble(&[
            "flash",
            "--board",
            board,
            "--drive",
            folder.path().to_str().unwrap(),
        ])
        .assert_fails(2, words);
        assert_eq!(names(folder.path()), [files.0]);
    }
}

#[test]
fn with_no_probe_and_no_drive_it_says_how_to_get_there() {
    let refusal = |files: &[(&str, &str)]| {
        let (folders, desk) = (
            Vec::from_iter(files.iter().copied().map(drive)),
            Desk::default(),
        );
        desk.0
            .lock()
            .unwrap()
            .0
            .extend(folders.iter().map(|it| it.path().into()));
        Drive::find(&desk, None, "no probe")
            .err()
            .unwrap()
            .into_message()
    };
    assert!(refusal(&[("photo.jpg", "")]).contains("hold BOOTSEL while you plug it in"));
    assert!(refusal(&[UPDATE]).contains("update drive"));
    assert!(refusal(&[PICO_2]).contains("Add a board"));
    assert!(refusal(&[PICO, V2]).starts_with("several boards found"));
}

#[test]
#[ignore = "needs the Arm targets; tests/run installs them"]
fn each_drive_gets_its_own_form() {
    thread::scope(|scope| {
        for (name, files) in [
            ("microbit-v1", V1),
            ("microbit-v2", V2),
            ("nucleo-f401re", NUCLEO),
            ("pico", PICO),
        ] {
            scope.spawn(move || {
                let folder = drive(files);
                // One from an earlier try goes when the drive starts afresh.
                let old_failure = folder.path().join("FAIL.TXT");
                fs::write(&old_failure, "error: old").unwrap();
                let ran = flash_to(folder.path(), name, || match name {
                    "pico" => fs::remove_dir_all(&folder).unwrap(),
                    _ => fs::remove_file(&old_failure).unwrap(),
                });
                assert!(
                    ran.err.starts_with(name) && ran.err.contains("bytes copied to"),
                    "{ran:#?}"
                );
                ran.success();
            });
        }
    });
}

#[test]
#[ignore = "needs the Arm targets; tests/run installs them"]
fn a_fail_txt_is_reported() {
    let folder = drive(V2);
    let fail = || {
        fs::write(
            folder.path().join("FAIL.TXT"),
            "error: The transfer timed out.\r\ntype: transient\r\n",
        )
        .unwrap()
    };
    flash_to(folder.path(), "microbit-v2", fail).assert_fails(
        3,
        "FAIL.TXT says: error: The transfer timed out. type: transient",
    );
}

#[test]
#[ignore = "needs the Arm targets; tests/run installs them"]
fn a_copy_says_what_came_of_it() {
    let outcome = |is_taken: bool, device: Option<FakePort>| {
        let (folder, desk, image) = (drive(V1), Desk::default(), image("microbit-v1"));
        let ports = device
            .iter()
            .map(|it| port(&it.path, (0x0d28, 0x0204), "micro:bit", "9900"));
        *desk.0.lock().unwrap() = (vec![folder.path().into()], ports.collect());
        let found = Drive::find(&desk, None, "").unwrap();
        thread::scope(|scope| {
            if is_taken {
                scope.spawn(|| take_file(folder.path(), found.dev_board, || ()));
            }
            install(&desk, &found, image).unwrap()
        })
    };
    let silent = FakePort::new(|| |_: &[u8]| Some(Vec::new()));
    thread::scope(|scope| {
        for (is_taken, device, words) in [
            (true, Some(firmware()), "; the firmware answers on"),
            (true, Some(silent), "; not verified: the device on"),
            (
                true,
                None,
                "; not verified: its serial port has not appeared",
            ),
            // The old firmware's answer would prove nothing.
            (
                false,
                Some(firmware()),
                "; not verified: the drive has not taken the file",
            ),
        ] {
            scope.spawn(move || {
                let outcome = outcome(is_taken, device);
                assert!(outcome.contains(words), "{outcome}");
            });
        }
    });
}

#[test]
#[ignore = "needs the Arm targets; tests/run installs them"]
fn a_pico_that_runs_marble_needs_no_button_and_no_other_device_is_touched() {
    let (desk, folder, image, flashed) = (Desk::default(), drive(PICO), image("pico"), firmware());
    let [ours, others @ ..] = [(); 3].map(|()| pty());
    let path = |(_, port): &(_, serialport::TTYPort)| port.name().unwrap();
    let own_port = |path: &str| port(path, (0x2e8a, 0x000a), "marble", "marble");
    desk.0.lock().unwrap().1 = vec![
        port(&path(&others[0]), (0x2e8a, 0x000a), "Pico", "E661"),
        port(&path(&others[1]), (0x2e8a, 0x000c), "Debug Probe", "E662"),
        own_port(&path(&ours)),
    ];
    let found = Drive::find(&desk, None, "").unwrap();
    let outcome = thread::scope(|scope| {
        scope.spawn(|| {
            wait_until("it is asked for BOOTSEL", || {
                ours.1.baud_rate().unwrap() == 1200
            });
            *desk.0.lock().unwrap() = (vec![folder.path().into()], Vec::new());
            take_file(folder.path(), found.dev_board, || {
                fs::remove_dir_all(&folder).unwrap();
                *desk.0.lock().unwrap() = (Vec::new(), vec![own_port(&flashed.path)]);
            });
        });
        install(&desk, &found, image).unwrap()
    });
    assert!(
        outcome.contains(&format!("answers on {}", flashed.path)),
        "{outcome}"
    );
    assert!(
        others
            .iter()
            .all(|(_, port)| port.baud_rate().unwrap() != 1200)
    );
}
