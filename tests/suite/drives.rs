//! `marble image`, and `marble flash` through a dev board's drive.

use std::path::Path;
use std::{fs, thread};

use marble_host::__private::{DEV_BOARDS, DevBoard, Format, Image, Port, Progress, Volume};

use crate::support::decode;
use crate::support::drive_files::{
    FIRST_V1, File, NUCLEO, OTHER_NUCLEO, PICO, PICO_2, PROBE_UPDATE, V1, V2, drive,
};
use crate::support::images::{foreign_elf, foreign_flash, image, saved};
use crate::support::marble::{marble, wait_until};
use crate::support::mock_computer::{Fault, MockComputer, Mounter, Obstacle, SerialPort};

const DRIVES: [(&str, &[File]); 5] = [
    ("microbit-v1", FIRST_V1),
    ("microbit-v1", V1),
    ("microbit-v2", V2),
    ("nucleo-f401re", NUCLEO),
    ("pico", PICO),
];

fn names(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    entries
        .map(|entry| entry.unwrap().file_name().display().to_string())
        .collect()
}

/// Stands in for marble's firmware for the dev board, so that no Arm target is needed.
fn firmware(name: &str) -> Image {
    let dev_board = DevBoard::named(name).unwrap();
    let elf = foreign_elf(dev_board.flash.start, &foreign_flash(dev_board));
    let mut image = Image::read(saved(&elf).path()).unwrap();
    image.dev_board = Some(dev_board);
    image
}

#[track_caller]
fn assert_says(message: &str, words: &str) {
    assert!(message.contains(words), "{message}");
}

#[test]
#[ignore = "needs the Arm targets; tests/run installs them"]
fn image_writes_what_each_drive_takes() {
    let folder = tempfile::tempdir().unwrap();
    for dev_board in DEV_BOARDS {
        let (name, elf) = (dev_board.name, saved(&image(dev_board.name).elf));
        let extension = Format::all_for(dev_board)[0].extension().to_uppercase();
        let path = |extension| format!("{}/{name}.{extension}", folder.path().display());
        let (out, copy) = (path(&*extension), path("elf"));
        // The second run finds the very bytes that it would write.
        for choice in [["--board", name], ["--elf", elf.path().to_str().unwrap()]] {
            marble(&["image", choice[0], choice[1], &out]).success();
            decode::assert_holds(dev_board, &fs::read(&out).unwrap(), image(name));
        }
        marble(&["image", "--board", name, &copy]).success();
        assert_eq!(fs::read(&copy).unwrap(), image(name).elf);
        fs::write(&out, "my own notes").unwrap();
        marble(&["image", "--elf", &copy, &out]).assert_fails(2, "add --force");
        marble(&["image", "--elf", &copy, &out, "--force"]).success();
        decode::assert_holds(dev_board, &fs::read(&out).unwrap(), image(name));
    }
}

#[test]
fn a_uf2_file_carries_the_family_that_it_is_given() {
    let pico = Format::all_for(DevBoard::named("pico").unwrap())[0];
    let rp2350 = Format::Uf2 {
        family: 0xe48b_ff59,
    };
    for (format, family) in [(pico, 0xe48b_ff56_u32), (rp2350, 0xe48b_ff59)] {
        assert_eq!(
            format.encode(&firmware("pico"))[28..32],
            family.to_le_bytes()
        );
    }
}

#[test]
fn image_refuses_before_it_builds() {
    let folder = drive(&[("notes.bin", "my own notes")]);
    let path = |name| format!("{}/{name}", folder.path().display());
    for (name, out, words) in [
        ("pico", "a.hex", "takes only a .uf2 file"),
        ("microbit-v2", "a.bin", "a.hex, or an .elf"),
        ("nucleo-f401re", "a", "takes only a .bin file"),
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
fn nothing_is_written_to_any_other_drive() {
    let holiday: &[File] = &[("DETAILS.TXT", "my holiday")];
    for (files, board, words) in [
        (holiday, "pico", "is not a known board's drive"),
        (PROBE_UPDATE, "microbit-v2", "a probe's own update drive"),
        (PICO_2, "pico", "docs/embedding.md"),
        (OTHER_NUCLEO, "nucleo-f401re", "docs/boards.md"),
        (V1, "microbit-v2", "is a microbit-v1's drive"),
        (FIRST_V1, "microbit-v2", "is a microbit-v1's drive"),
    ] {
        let folder = drive(files);
        let path = folder.path().to_str().unwrap();
        marble(&["flash", "--board", board, "--drive", path]).assert_fails(2, words);
        assert_eq!(names(folder.path()).len(), files.len());
    }
}

#[test]
fn with_no_probe_and_no_drive_it_says_how_to_get_there() {
    let refusal = |files| {
        let computer = MockComputer::mounted("pico", files);
        computer.flash(&firmware("pico")).unwrap_err()
    };
    for words in ["hold BOOTSEL while you plug it in", "WSL", "--drive"] {
        assert_says(&refusal(&[("photo.jpg", "")]), words);
    }
    assert_says(&refusal(PROBE_UPDATE), "update drive");
    assert_says(&refusal(PICO_2), "Add a board");
}

#[test]
fn a_path_that_is_no_drive_gets_its_cause() {
    let flash = |path| marble(&["flash", "--drive", path]);
    flash("absent").assert_fails(2, "absent does not exist; check the path");
    flash("ladder.txt").assert_fails(2, "ladder.txt is not a folder");
}

#[test]
fn a_drive_that_refuses_gets_its_cause_and_its_remedy() {
    for (system, obstacle, words) in [
        (
            "macos",
            Obstacle::Privacy,
            "Privacy & Security, Files and Folders",
        ),
        (
            "macos",
            Obstacle::Unreadable,
            "\"permission denied\"; mount it",
        ),
        ("linux", Obstacle::Unreadable, "`mount -o uid=$(id -u)`"),
        ("linux", Obstacle::Unwritable, "`mount -o uid=$(id -u)`"),
        ("linux", Obstacle::ReadOnly, "is read-only; unmount it"),
        ("windows", Obstacle::Unwritable, "to allow removable drives"),
    ] {
        for (name, files) in DRIVES {
            // A Pico that runs marble shows its drive only in the middle of the command.
            let running = (name == "pico").then(|| MockComputer::running(name, files));
            for mut computer in running
                .into_iter()
                .chain([MockComputer::mounted(name, files)])
            {
                (computer.system, computer.obstacle) = (system, Some(obstacle));
                let refusal = computer.flash(&firmware(name)).unwrap_err();
                assert_says(&refusal, words);
                assert!(
                    !refusal.contains("plug") && !refusal.contains("cable"),
                    "{refusal}"
                );
            }
        }
    }
}

/// The kernel itself refuses here. Root gives up its right to read and write any file first.
#[cfg(target_os = "linux")]
#[test]
fn a_drive_whose_modes_forbid_the_user_says_so() {
    use std::os::unix::fs::PermissionsExt;
    use std::os::unix::process::CommandExt;

    use crate::support::marble::{command, run};

    const CAP_DAC_OVERRIDE: libc::c_ulong = 1;
    const CAP_DAC_READ_SEARCH: libc::c_ulong = 2;

    let elf = saved(&firmware("pico").elf);
    for (name, mode, code) in [(".", 0o300, 2), ("INFO_UF2.TXT", 0o200, 2), (".", 0o500, 3)] {
        let folder = drive(PICO);
        let path = folder.path().join(name);
        let set_mode = |mode| fs::set_permissions(&path, PermissionsExt::from_mode(mode)).unwrap();
        let mut flash = command(&["flash", "--board", "pico", "--elf"]);
        flash.arg(elf.path()).arg("--drive").arg(folder.path());
        // SAFETY: the closure only makes system calls, which is allowed between fork and exec.
        unsafe {
            flash.pre_exec(|| {
                libc::prctl(libc::PR_CAPBSET_DROP, CAP_DAC_OVERRIDE);
                libc::prctl(libc::PR_CAPBSET_DROP, CAP_DAC_READ_SEARCH);
                Ok(())
            });
        }
        set_mode(mode);
        let ran = run(&mut flash, "");
        set_mode(0o700);
        ran.assert_fails(code, "gives \"permission denied\"; mount it again");
    }
}

#[test]
fn under_wsl_it_asks_for_the_stale_drive_to_be_mounted_again() {
    for (name, files) in DRIVES {
        let mut computer = MockComputer::mounted(name, files);
        (computer.system, computer.mounter) = ("wsl", Mounter::User(15.0));
        let folder = computer.folder();
        assert_says(
            &computer.flash(&firmware(name)).unwrap(),
            "firmware answers",
        );
        // A Pico's drive does not come back, so there is nothing to mount.
        let requests = computer.requests();
        assert_eq!(requests.len(), usize::from(name != "pico"));
        for request in requests {
            assert_says(&request, &format!("{} is stale", folder.display()));
            assert_says(&request, "; sudo mount -t drvfs E: ");
        }
    }
}

#[test]
fn under_wsl_a_drive_that_is_stale_from_before_is_not_blamed_on_the_cable() {
    let mut computer = MockComputer::mounted("microbit-v2", V2);
    (computer.system, computer.mounter) = ("wsl", Mounter::Nobody);
    let flash = || computer.flash(&firmware("microbit-v2")).unwrap_err();
    assert_says(&flash(), "`, and look for a FAIL.TXT");
    assert_says(&flash(), "sudo mount -t drvfs E: ");
}

#[test]
fn each_drive_receives_its_image_whole_and_the_wait_ends_with_the_outcome() {
    for (name, files) in DRIVES {
        let computer = MockComputer::mounted(name, files);
        // A report from an earlier copy stays until the drive restarts.
        fs::write(computer.folder().join("FAIL.TXT"), "error: old").unwrap();
        let outcome = computer.flash(&firmware(name)).unwrap();
        assert_says(
            &outcome,
            "; the firmware answers; now try `marble send --port",
        );
        assert!(
            computer.seconds() < 4.5,
            "{name} took {}",
            computer.seconds()
        );
        assert!(computer.requests().is_empty());
    }
}

#[test]
fn a_slow_drive_is_waited_for_and_the_user_sees_why() {
    let mut computer = MockComputer::mounted("microbit-v2", V2);
    computer.mounter = Mounter::Desktop(25.0);
    computer.flash(&firmware("microbit-v2")).unwrap();
    let step = "waiting for the microbit-v2's drive to take the image and come back";
    assert!(
        computer
            .shown
            .borrow()
            .contains(&Progress::Step(step.into()))
    );
}

#[test]
fn no_copy_succeeds_unless_the_drive_shows_that_it_has() {
    let timed_out = "error: The transfer timed out. type: transient";
    for (name, files, fault, words) in [
        ("microbit-v2", V2, Fault::FailsAfter(0.5), timed_out),
        ("microbit-v2", V2, Fault::FailsAfter(20.0), timed_out),
        ("microbit-v2", V2, Fault::FailsHalfWay, timed_out),
        ("microbit-v2", V2, Fault::Ignores, "may not have taken it"),
        ("microbit-v2", V2, Fault::Unplugged, "can't copy"),
        ("nucleo-f401re", NUCLEO, Fault::Unplugged, "may not have"),
        ("nucleo-f401re", NUCLEO, Fault::FailsAfter(9.0), timed_out),
        ("pico", PICO, Fault::Ignores, "has not gone away"),
        ("pico", PICO, Fault::Unplugged, "can't copy"),
    ] {
        let mut computer = MockComputer::mounted(name, files);
        computer.fault = Some(fault);
        assert_says(&computer.flash(&firmware(name)).unwrap_err(), words);
        assert!(computer.seconds() < 30.1);
    }
}

#[test]
fn a_nucleo_that_cannot_reach_its_chip_says_why_its_drive_is_full() {
    let mut computer = MockComputer::mounted("nucleo-f401re", NUCLEO);
    computer.fault = Some(Fault::Full);
    fs::write(computer.folder().join("FAIL.TXT"), "FAILED to reset").unwrap();
    let refusal = computer.flash(&firmware("nucleo-f401re")).unwrap_err();
    assert_says(&refusal, "no storage space; its FAIL.TXT says: FAILED to");
    assert_eq!(computer.seconds(), 0.0);
}

#[test]
fn a_second_boards_clean_drive_is_not_taken_for_the_first_ones() {
    let (mut computer, second) = (MockComputer::mounted("microbit-v2", V2), drive(V2));
    computer.fault = Some(Fault::FailsAfter(5.0));
    computer.other_drives.push(Volume::at(second.path()));
    computer.drive_option = Some(computer.folder());
    let refusal = computer.flash(&firmware("microbit-v2")).unwrap_err();
    assert_says(&refusal, "the board refused the image");
}

#[test]
fn of_three_picos_only_the_named_one_is_mounted_flashed_and_greeted() {
    for (mut computer, path) in [
        (MockComputer::running("pico", PICO), "COM7"),
        (MockComputer::unmounted("pico", PICO), "/dev/sdb1"),
    ] {
        let running = Port::on_usb("COM3".into(), (0x2e8a, 0x000a), Some("marble"), None);
        computer.other_ports.push(running);
        computer.other_drives.push(Volume {
            usb: Some((DevBoard::named("pico").unwrap(), "/dev/sda1".into())),
            ..Volume::default()
        });
        computer.mounter = Mounter::User(1.0);
        let refusal = computer.flash(&firmware("pico")).unwrap_err();
        assert_says(
            &refusal,
            &format!("`marble flash --board pico --drive {path}`"),
        );
        computer.drive_option = Some(path.into());
        assert_says(&computer.flash(&firmware("pico")).unwrap(), "--port COM7");
        assert_says(&computer.requests()[0], "mount -b /dev/sdb1");
    }
}

#[test]
fn after_a_copy_a_silent_port_is_a_failure_and_one_that_does_not_open_is_a_note() {
    for (name, files) in DRIVES {
        let flash = |serial_port| {
            let mut computer = MockComputer::mounted(name, files);
            computer.serial_port = serial_port;
            computer.flash(&firmware(name))
        };
        assert_says(
            &flash(SerialPort::Silent).unwrap_err(),
            ", but COM7 does not answer",
        );
        assert_says(
            &flash(SerialPort::Forbidden).unwrap(),
            "; not verified: permission denied",
        );
        assert_says(
            &flash(SerialPort::Absent).unwrap(),
            "; not verified: its serial port has not",
        );
    }
}

#[cfg(unix)]
#[test]
fn a_real_port_that_is_silent_is_told_from_one_that_does_not_open() {
    use marble_host::__private::{Computer, Greeting, Pty, ThisComputer};

    let (pty, _silent_end) = Pty::open().unwrap();
    assert!(matches!(
        ThisComputer.greet(&pty.path),
        Greeting::Unanswered(_)
    ));
    assert!(matches!(ThisComputer.greet("absent"), Greeting::Unsent(_)));
}

#[test]
fn with_no_automounter_it_names_the_command_and_goes_on_once_that_is_run() {
    // A probe's drive has to be mounted a second time, when it comes back.
    for (mut computer, name, times) in [
        (MockComputer::unmounted("pico", PICO), "pico", 1),
        (MockComputer::running("pico", PICO), "pico", 1),
        (MockComputer::unmounted("microbit-v2", V2), "microbit-v2", 2),
    ] {
        computer.mounter = Mounter::User(15.0);
        assert_says(
            &computer.flash(&firmware(name)).unwrap(),
            "firmware answers",
        );
        let request = format!(
            "the {name}'s drive, /dev/sdb1, is not mounted; \
             mount it with `udisksctl mount -b /dev/sdb1`, and this will go on"
        );
        assert_eq!(computer.requests(), vec![request; times]);
    }
}

#[test]
fn a_drive_that_nobody_mounts_is_named_in_the_error() {
    for (mut computer, name, next) in [
        (
            MockComputer::running("pico", PICO),
            "pico",
            "run the same command again",
        ),
        (
            MockComputer::mounted("microbit-v2", V2),
            "microbit-v2",
            "look for",
        ),
    ] {
        computer.mounter = Mounter::Nobody;
        let refusal = computer.flash(&firmware(name)).unwrap_err();
        assert_says(&refusal, &format!("mount -b /dev/sdb1`, and {next}"));
    }
}

#[test]
fn a_drive_that_turns_out_to_be_another_boards_is_refused_at_once() {
    let mut computer = MockComputer::unmounted("nucleo-f401re", OTHER_NUCLEO);
    computer.mounter = Mounter::User(1.0);
    let refusal = computer.flash(&firmware("nucleo-f401re")).unwrap_err();
    assert_says(&refusal, "Add a board");
    assert!(computer.seconds() < 3.5);
    assert_eq!(names(&computer.folder()), ["MBED.HTM"]);
}

#[test]
fn a_pico_that_runs_marble_needs_no_button_and_no_other_device_is_touched() {
    let mut computer = MockComputer::running("pico", PICO);
    for (path, id, product) in [("COM3", 0x000a, "Pico"), ("COM4", 0x000c, "Debug Probe")] {
        let port = Port::on_usb(path.into(), (0x2e8a, id), Some(product), None);
        computer.other_ports.push(port);
    }
    let outcome = computer.flash(&firmware("pico")).unwrap();
    assert_says(&outcome, "`marble send --port COM7 FILE`");
}

/// The one test here with a real file system and a real clock, through the command itself.
#[test]
fn flash_copies_other_firmware_to_a_drive_and_reports_the_outcome() {
    let image = firmware("microbit-v2");
    let (elf, expected) = (saved(&image.elf), Format::Hex.encode(&image));
    let flash = |failure: Option<&str>| {
        let folder = drive(V2);
        let (path, file) = (folder.path(), folder.path().join("marble.hex"));
        thread::scope(|scope| {
            scope.spawn(|| {
                let is_whole = || fs::read(&file).is_ok_and(|bytes| bytes == expected);
                wait_until("the file is whole", is_whole);
                failure.inspect(|text| fs::write(path.join("FAIL.TXT"), text).unwrap());
                fs::remove_file(&file).unwrap();
            });
            let [elf, path] = [elf.path(), path].map(|it| it.to_str().unwrap());
            marble(&[
                "flash",
                "--board=microbit-v2",
                "--elf",
                elf,
                "--drive",
                path,
            ])
        })
    };
    let ran = flash(None);
    assert_says(&ran.err, "3008 bytes copied to");
    assert!(!ran.err.contains("marble send"), "{ran:#?}");
    ran.success();
    flash(Some("error: bad\r\n")).assert_fails(3, "its FAIL.TXT says: error: bad");
}
