//! `marble flash` and `marble logs`, through the test probe, on chips that start blank.

#![cfg(unix)]

use std::io::Write;
use std::process::{Command, Stdio};
use std::thread;
use std::time::Duration;

use marble_tests::boards::{EASY, TWO_TILTS};
use tempfile::TempDir;

use crate::emulated::qemu::{uart_vector, with_vector};
use crate::images::{image, saved, vectors};
use crate::support::marble::{Ran, Running, command, marble_on, run, signal, wait_until};
use crate::support::terminal::Terminal;

const J_LINK: &str = "1366:0105";

/// A dev board on the desk, with its probe.
struct Desk {
    name: &'static str,
    /// The probe's vendor and product ids.
    ids: &'static str,
    port: String,
    probe: Running,
    folder: TempDir,
}

impl Desk {
    fn blank(name: &'static str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut probe = Command::new(env!("CARGO_BIN_EXE_test-probe"));
        probe.arg(name).arg(folder.path());
        let mut probe = Running::start(probe.stdin(Stdio::piped()).stdout(Stdio::piped()));
        let ids = match name {
            "nucleo-f401re" => "0483:374b",
            "pico" => "2e8a:000c",
            _ => "0d28:0204",
        };
        Self {
            name,
            ids,
            port: probe.read_line(),
            probe,
            folder,
        }
    }

    fn flashed(name: &'static str) -> Self {
        let desk = Self::blank(name);
        desk.flash(&[]).success();
        desk
    }

    /// Gives the test probe a command.
    fn rig(&mut self, command: &str) -> String {
        writeln!(self.probe.0.stdin.as_mut().unwrap(), "{command}").unwrap();
        self.probe.read_line()
    }

    fn command(&self, name: &str, options: &[&str]) -> Command {
        // So that no test's patience goes on the build.
        image(self.name);
        let mut command = command(&[name, "--probe", &format!("{}:unix:swd", self.ids)]);
        command.args(options).current_dir(&self.folder);
        // A micro:bit is told by its probe's serial number, whose place the socket takes.
        if self.name.starts_with("microbit") && options.iter().all(|it| *it != "--elf") {
            command.args(["--board", self.name]);
        }
        command
    }

    fn flash(&self, options: &[&str]) -> Ran {
        run(&mut self.command("flash", options), "")
    }

    /// `marble logs`, once it has shown the firmware's first line.
    #[track_caller]
    fn logs(&self, options: &[&str]) -> Running {
        let mut logs = Running::start(&mut self.command("logs", options));
        assert_eq!(logs.read_line(), self.banner());
        logs
    }

    fn failed_logs(&self, options: &[&str]) -> Ran {
        run(&mut self.command("logs", options), "")
    }

    fn banner(&self) -> String {
        format!("INFO marble 0.1.1 on {}", self.name)
    }

    #[track_caller]
    fn assert_answers(&self) {
        assert_eq!(
            marble_on(TWO_TILTS, &["send", "--port", &self.port]).success(),
            "2\n"
        );
    }
}

/// The image with some bytes changed, wherever they are.
fn altered(name: &str, from: &str, to: &str) -> tempfile::NamedTempFile {
    let mut elf = image(name).elf.clone();
    while let Some(at) = elf
        .windows(from.len())
        .position(|bytes| bytes == from.as_bytes())
    {
        elf[at..][..to.len()].copy_from_slice(to.as_bytes());
    }
    assert_ne!(elf, image(name).elf);
    saved(&elf)
}

fn from_blank_to_an_answer_and_its_log(name: &'static str) {
    let mut desk = Desk::blank(name);
    desk.failed_logs(&[]).assert_fails(3, "runs other firmware");
    let ran = desk.flash(&[]);
    assert!(
        ran.err.starts_with(name) && ran.err.contains("flashed and verified"),
        "{ran:#?}"
    );
    assert_eq!(
        (ran.code, ran.err.lines().count()),
        (Some(0), 1),
        "{ran:#?}"
    );
    assert_eq!(desk.rig("state"), "Running free Whole");

    let mut logs = desk.logs(&[]);
    desk.assert_answers();
    assert_eq!(logs.read_line(), "INFO 5x5 board: solved in 2");
    signal("INT", logs.0.id());
    let ran = logs.finish();
    assert_eq!((ran.code, ran.err.as_str()), (Some(130), ""));
    assert_eq!(desk.rig("state"), "Running free Whole");
    desk.assert_answers();
}

fn over_older_firmware(name: &'static str) {
    let (desk, older) = (
        Desk::blank(name),
        altered(name, "marble 0.1.1", "marble 0.0.9"),
    );
    desk.flash(&["--elf", older.path().to_str().unwrap()])
        .success();
    let version = || Terminal::open(&desk.port).ask("version\n");
    desk.assert_answers();
    assert_eq!(version(), format!("marble 0.0.9 {name}"));
    desk.failed_logs(&[]).assert_fails(3, "runs other firmware");
    let ran = desk.flash(&[]);
    assert_eq!(
        (ran.code, ran.err.lines().count()),
        (Some(0), 1),
        "{ran:#?}"
    );
    desk.assert_answers();
    assert_eq!(version(), format!("marble 0.1.1 {name}"));
}

fn after_a_flash_that_was_cut_short(name: &'static str) {
    let mut desk = Desk::flashed(name);
    desk.rig("after 6 cut");
    desk.flash(&[]).assert_fails(3, "flashing failed");
    desk.rig("mend");
    desk.flash(&[]).success();
    desk.assert_answers();
}

fn a_failed_verify_is_no_success(name: &'static str) {
    let mut desk = Desk::blank(name);
    desk.rig(&format!(
        "stick {:x} 0",
        image(name).section(".vector_table").unwrap().start + 4
    ));
    desk.flash(&[]).assert_fails(3, "failed to verify");
}

fn a_cut_wire_is_named(name: &'static str) {
    let mut desk = Desk::blank(name);
    desk.rig("cut");
    desk.flash(&[])
        .assert_fails(3, "check its power and wiring");
    assert!(!desk.rig("state").starts_with("InReset"));
}

fn ctrl_c_lets_a_flash_finish(name: &'static str) {
    let mut desk = Desk::blank(name);
    desk.rig("after 4 freeze");
    let mut flash = Running::start(&mut desk.command("flash", &[]));
    wait_until("the flash is under way", || {
        desk.rig("state").ends_with("Frozen")
    });
    signal("INT", flash.0.id());
    assert!(flash.read_message().starts_with("finishing"));
    desk.rig("mend");
    assert_eq!(flash.finish().code, Some(130));
    assert_eq!(desk.rig("state"), "Running free Whole");
    desk.assert_answers();
}

fn logs_starts_a_halted_core(name: &'static str) {
    let mut desk = Desk::flashed(name);
    desk.rig("halt");
    let mut logs = desk.logs(&[]);
    assert_eq!(logs.read_message(), "the core was halted, so it was reset");
    desk.assert_answers();
}

macro_rules! tests {
    ($($test:ident $body:block)+) => {$(
        #[test]
        #[ignore = "needs the emulators, the Arm targets and the flash feature; tests/run has them"]
        fn $test() $body
    )+};
}

macro_rules! on_dev_boards {
    ($($test:ident),+) => {$(
        mod $test {
            tests! {
                microbit_v1 { super::$test("microbit-v1") }
                nucleo_f401re { super::$test("nucleo-f401re") }
                pico { super::$test("pico") }
            }
        }
    )+};
}

on_dev_boards!(
    from_blank_to_an_answer_and_its_log,
    over_older_firmware,
    after_a_flash_that_was_cut_short,
    a_failed_verify_is_no_success,
    a_cut_wire_is_named,
    ctrl_c_lets_a_flash_finish,
    logs_starts_a_halted_core
);

#[test]
#[ignore = "needs the emulators, the Arm targets and the flash feature; tests/run has them"]
fn a_wrong_chip_is_refused_with_its_id() {
    for (name, stick, words) in [
        (
            "nucleo-f401re",
            "stick e0042000 10006431",
            "id is 0x431, but a nucleo-f401re's STM32F401RE has 0x433",
        ),
        (
            "pico",
            "stick 40000000 20004927",
            "id is 0x4927, but a pico's RP2040 has 0x2927",
        ),
    ] {
        let mut desk = Desk::blank(name);
        desk.rig(stick);
        desk.flash(&[]).assert_fails(3, words);
        let start = image(name).segments[0].0;
        assert_eq!(desk.rig(&format!("peek {start:x}")), "ffffffff");
    }
}

#[test]
#[ignore = "needs the emulators, the Arm targets and the flash feature; tests/run has them"]
fn a_locked_microbit_v2_is_refused_until_it_may_be_erased() {
    let mut desk = Desk::blank("microbit-v2");
    let stack_top = format!("{:08x}", vectors(image(desk.name))[0]);
    desk.flash(&[]).success();
    // Something of the owner's, far from the image. The first word lets the flash be written.
    desk.rig("poke 4001e504 1");
    desk.rig("poke 70000 12345678");
    desk.rig("lock");
    desk.flash(&[])
        .assert_fails(3, "is locked; `marble flash --erase-locked`");
    desk.failed_logs(&[]).assert_fails(3, "is locked");
    assert_eq!(desk.rig("peek 70000"), "12345678");

    assert_eq!(desk.flash(&["--erase-locked"]).code, Some(0));
    assert_eq!(
        [desk.rig("peek 70000"), desk.rig("peek 0")],
        ["ffffffff", &stack_top]
    );
}

#[test]
#[ignore = "needs the emulators, the Arm targets and the flash feature; tests/run has them"]
fn erase_locked_says_where_it_does_nothing() {
    let ran = Desk::blank("microbit-v1").flash(&["--erase-locked"]);
    assert!(
        ran.err
            .starts_with("--erase-locked can't unlock a microbit-v1"),
        "{ran:#?}"
    );
    ran.success();
}

#[test]
#[ignore = "needs the emulators, the Arm targets and the flash feature; tests/run has them"]
fn a_sleeping_nucleo_is_reached_under_reset() {
    let mut desk = Desk::flashed("nucleo-f401re");
    desk.rig("doze");
    let ran = desk.flash(&[]);
    assert!(ran.err.starts_with("the chip was asleep"), "{ran:#?}");
    ran.success();
    desk.assert_answers();
    assert_eq!(
        u32::from_str_radix(&desk.rig("peek e0042004"), 16).unwrap() & 1,
        1
    );
}

#[test]
#[ignore = "needs the emulators, the Arm targets and the flash feature; tests/run has them"]
fn logs_outlasts_the_reset_button() {
    let mut desk = Desk::flashed("microbit-v1");
    let mut logs = desk.logs(&[]);
    // The second is longer than one attempt to attach.
    for seconds in [0, 7] {
        desk.rig("press");
        assert!(logs.read_message().starts_with("lost the chip"));
        thread::sleep(Duration::from_secs(seconds));
        desk.rig("release");
        assert_eq!(logs.read_line(), desk.banner());
    }
    desk.rig("cut");
    let ran = logs.finish();
    assert!(
        ran.code == Some(3) && ran.err.contains("has not come back"),
        "{ran:#?}"
    );
}

#[test]
#[ignore = "needs the emulators, the Arm targets and the flash feature; tests/run has them"]
fn logs_shows_the_cause_of_a_crash() {
    for name in ["microbit-v1", "nucleo-f401re"] {
        let wild_handler = saved(&with_vector(
            image(name),
            uart_vector(image(name)),
            0xe010_0001,
        ));
        let (desk, elf) = (
            Desk::blank(name),
            ["--elf", wild_handler.path().to_str().unwrap()],
        );
        desk.flash(&elf).success();
        let mut logs = desk.logs(&elf);
        Terminal::open(&desk.port).paste(&EASY[..1]);
        let lines = [logs.read_line(), logs.read_line()];
        assert_eq!(
            lines,
            [&desk.banner(), "ERROR reset by a hard fault at 0xe0100000"]
        );
    }
}

#[test]
#[ignore = "needs the emulators, the Arm targets and the flash feature; tests/run has them"]
fn logs_refuses_an_image_with_other_log_strings() {
    let (desk, reworded) = (
        Desk::flashed("microbit-v1"),
        altered("microbit-v1", "solved in", "failed in"),
    );
    let ran = desk.failed_logs(&["--elf", reworded.path().to_str().unwrap()]);
    ran.assert_fails(3, "runs other firmware");
}

#[test]
#[ignore = "needs the emulators, the Arm targets and the flash feature; tests/run has them"]
fn logs_says_when_it_cannot_check_the_log_strings() {
    let mut desk = Desk::flashed("microbit-v1");
    let (start, bytes) = image(desk.name).segments.last().unwrap();
    desk.rig(&format!("stick {:x} ffffffff", start + bytes.len() as u64));
    assert!(desk.logs(&[]).read_message().contains("can't be checked"));
}

#[test]
#[ignore = "needs the emulators, the Arm targets and the flash feature; tests/run has them"]
fn a_missing_log_gets_our_own_advice() {
    let mut desk = Desk::flashed("microbit-v1");
    desk.rig(&format!(
        "stick {:x} 0",
        image(desk.name).symbol("_SEGGER_RTT").unwrap()
    ));
    let ran = desk.failed_logs(&[]);
    let advice = "the firmware has not started its log; reset the board, or run `marble flash`";
    assert_eq!((ran.code, ran.err), (Some(3), format!("error: {advice}\n")));
}

#[test]
#[ignore = "needs the emulators, the Arm targets and the flash feature; tests/run has them"]
fn an_image_names_the_board_behind_an_unknown_probe() {
    let desk = Desk {
        ids: J_LINK,
        ..Desk::blank("nucleo-f401re")
    };
    desk.flash(&[]).assert_fails(3, "can't tell the board");
    let file = saved(&image(desk.name).elf);
    let elf = ["--elf", file.path().to_str().unwrap()];
    desk.flash(&elf).success();
    desk.logs(&elf);
}

#[test]
#[ignore = "needs the emulators, the Arm targets and the flash feature; tests/run has them"]
fn a_probe_that_hangs_does_not_hang_the_command() {
    let mut desk = Desk::blank("microbit-v1");
    desk.rig("after 4 freeze");
    desk.flash(&[])
        .assert_fails(3, "the probe has stopped answering");
}
