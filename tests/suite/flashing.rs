//! `marble flash` and `marble logs`, through the test probe, on emulated chips that start blank.
//!
//! `tests/rigs/probe/rig.rs` lists the commands, such as `cut` and `stick`, with which these tests
//! inject faults.

#![cfg(unix)]

use std::io::Write;
use std::process::{Command, Stdio};

use marble_tests::VERSION;
use marble_tests::boards::{EASY, TWO_TILTS};
use tempfile::TempDir;

use crate::support::images::{image, saved, uart_vector, vectors, with_vector};
use crate::support::line_ends::Terminal;
use crate::support::marble::{Ran, Running, command, marble_on, run, signal, wait_until};

const J_LINK: &str = "1366:0105";

/// An emulated dev board, with the test probe wired to it.
struct ProbedBoard {
    name: &'static str,
    /// The probe's vendor and product ids.
    ids: &'static str,
    port: String,
    probe: Running,
    folder: TempDir,
}

impl ProbedBoard {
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
        let target = Self::blank(name);
        target.flash(&[]).success();
        target
    }

    /// Gives the test probe a command, and returns its reply.
    fn rig(&mut self, command: &str) -> String {
        writeln!(self.probe.0.stdin.as_mut().unwrap(), "{command}").unwrap();
        self.probe.read_line()
    }

    fn command(&self, name: &str, options: &[&str]) -> Command {
        // The image is built first, so that the build does not count against a test's time-outs.
        image(self.name);
        let mut command = command(&[name, "--probe", &format!("{}:unix:swd", self.ids)]);
        command.args(options).current_dir(&self.folder);
        // A micro:bit is identified by its probe's serial number. Here the socket's path takes the
        // place of that number, so the board has to be named.
        if self.name.starts_with("microbit") && options.iter().all(|it| *it != "--elf") {
            command.args(["--board", self.name]);
        }
        command
    }

    fn flash(&self, options: &[&str]) -> Ran {
        run(&mut self.command("flash", options), "")
    }

    /// Starts `marble logs`, and waits until it has shown the firmware's first line.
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
        format!("INFO marble {VERSION} on {}", self.name)
    }

    #[track_caller]
    fn assert_answers(&self) {
        assert_eq!(
            marble_on(TWO_TILTS, &["send", "--port", &self.port]).success(),
            "2\n"
        );
    }
}

/// Saves a copy of the board's ELF file, in which each `from` is overwritten with `to`.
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
    let mut target = ProbedBoard::blank(name);
    target
        .failed_logs(&[])
        .assert_fails(3, "runs other firmware");
    let ran = target.flash(&[]);
    assert!(
        ran.err.starts_with(name) && ran.err.contains("flashed and verified"),
        "{ran:#?}"
    );
    assert_eq!(
        (ran.code, ran.err.lines().count()),
        (Some(0), 1),
        "{ran:#?}"
    );
    assert_eq!(target.rig("state"), "Running free Whole");

    let mut logs = target.logs(&[]);
    target.assert_answers();
    assert_eq!(logs.read_line(), "INFO 5x5 board: solved in 2");
    signal("INT", logs.0.id());
    let ran = logs.finish();
    assert_eq!((ran.code, ran.err.as_str()), (Some(130), ""));
    assert_eq!(target.rig("state"), "Running free Whole");
    target.assert_answers();
}

fn over_other_firmware(name: &'static str) {
    let other_banner = format!("marble {}", VERSION.replace(char::is_numeric, "9"));
    let (target, other) = (
        ProbedBoard::blank(name),
        altered(name, &format!("marble {VERSION}"), &other_banner),
    );
    target
        .flash(&["--elf", other.path().to_str().unwrap()])
        .success();
    let version = || Terminal::open(&target.port).ask("version\n");
    target.assert_answers();
    assert_eq!(version(), format!("{other_banner} {name}"));
    target
        .failed_logs(&[])
        .assert_fails(3, "runs other firmware");
    let ran = target.flash(&[]);
    assert_eq!(
        (ran.code, ran.err.lines().count()),
        (Some(0), 1),
        "{ran:#?}"
    );
    target.assert_answers();
    assert_eq!(version(), format!("marble {VERSION} {name}"));
}

fn after_a_flash_that_was_cut_short(name: &'static str) {
    let mut target = ProbedBoard::flashed(name);
    target.rig("after 6 cut");
    target.flash(&[]).assert_fails(3, "flashing failed");
    target.rig("mend");
    target.flash(&[]).success();
    target.assert_answers();
}

fn a_failed_verify_is_no_success(name: &'static str) {
    let mut target = ProbedBoard::blank(name);
    target.rig(&format!(
        "stick {:x} 0",
        image(name).section(".vector_table").unwrap().start + 4
    ));
    target.flash(&[]).assert_fails(3, "failed to verify");
}

fn a_cut_wire_is_named(name: &'static str) {
    let mut target = ProbedBoard::blank(name);
    target.rig("cut");
    target
        .flash(&[])
        .assert_fails(3, "check its power and wiring");
    assert!(!target.rig("state").starts_with("InReset"));
}

fn ctrl_c_lets_a_flash_finish(name: &'static str) {
    let mut target = ProbedBoard::blank(name);
    target.rig("after 4 freeze");
    let mut flash = Running::start(&mut target.command("flash", &[]));
    wait_until("the flash is under way", || {
        target.rig("state").ends_with("Frozen")
    });
    signal("INT", flash.0.id());
    assert!(flash.read_message().starts_with("finishing"));
    target.rig("mend");
    assert_eq!(flash.finish().code, Some(130));
    assert_eq!(target.rig("state"), "Running free Whole");
    target.assert_answers();
}

fn logs_starts_a_halted_core(name: &'static str) {
    let mut target = ProbedBoard::flashed(name);
    target.rig("halt");
    let mut logs = target.logs(&[]);
    assert_eq!(logs.read_message(), "the core was halted, so it was reset");
    target.assert_answers();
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
    over_other_firmware,
    after_a_flash_that_was_cut_short,
    a_failed_verify_is_no_success,
    a_cut_wire_is_named,
    ctrl_c_lets_a_flash_finish,
    logs_starts_a_halted_core
);

#[test]
#[ignore = "needs the emulators, the Arm targets and the flash feature; tests/run has them"]
fn a_wrong_chip_is_refused_with_its_id_even_if_the_board_is_named() {
    for (name, stick, words) in [
        (
            "nucleo-f401re",
            "stick e0042000 10006415",
            "id is 0x415, but a nucleo-f401re's STM32F401RE has 0x433",
        ),
        (
            "pico",
            "stick 40000000 20004927",
            "id is 0x4927, but a pico's RP2040 has 0x2927",
        ),
    ] {
        let mut target = ProbedBoard::blank(name);
        target.rig(stick);
        target.flash(&[]).assert_fails(3, words);
        target.flash(&["--board", name]).assert_fails(3, words);
        let start = image(name).segments[0].0;
        assert_eq!(target.rig(&format!("peek {start:x}")), "ffffffff");
    }
}

#[test]
#[ignore = "needs the emulators, the Arm targets and the flash feature; tests/run has them"]
fn a_locked_microbit_v2_is_refused_until_it_may_be_erased() {
    let mut target = ProbedBoard::blank("microbit-v2");
    let stack_top = format!("{:08x}", vectors(image(target.name))[0]);
    target.flash(&[]).success();
    // This puts a word of the owner's data far from the image. The first write enables writing to
    // the flash.
    target.rig("poke 4001e504 1");
    target.rig("poke 70000 12345678");
    target.rig("lock");
    target
        .flash(&[])
        .assert_fails(3, "swd --board microbit-v2 --erase-locked` unlocks it");
    target.failed_logs(&[]).assert_fails(3, "is locked");
    assert_eq!(target.rig("peek 70000"), "12345678");

    assert_eq!(target.flash(&["--erase-locked"]).code, Some(0));
    assert_eq!(
        [target.rig("peek 70000"), target.rig("peek 0")],
        ["ffffffff", &stack_top]
    );
}

#[test]
#[ignore = "needs the emulators, the Arm targets and the flash feature; tests/run has them"]
fn erase_locked_says_where_it_does_nothing() {
    let ran = ProbedBoard::blank("microbit-v1").flash(&["--erase-locked"]);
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
    let mut target = ProbedBoard::flashed("nucleo-f401re");
    target.rig("doze");
    let ran = target.flash(&[]);
    assert!(ran.err.starts_with("the chip was asleep"), "{ran:#?}");
    ran.success();
    target.assert_answers();
    assert_eq!(
        u32::from_str_radix(&target.rig("peek e0042004"), 16).unwrap() & 1,
        1
    );
}

#[test]
#[ignore = "needs the emulators, the Arm targets and the flash feature; tests/run has them"]
fn logs_outlasts_the_reset_button() {
    let mut target = ProbedBoard::flashed("microbit-v1");
    let mut logs = target.logs(&[]);
    // The second press outlasts an attempt to attach, each of which is a new connection.
    for attempts in [0, 2] {
        let connections =
            |target: &mut ProbedBoard| target.rig("connections").parse::<u32>().unwrap();
        let before = connections(&mut target);
        target.rig("press");
        assert!(logs.read_message().starts_with("lost the chip"));
        wait_until("it has tried to attach", || {
            connections(&mut target) >= before + attempts
        });
        target.rig("release");
        assert_eq!(logs.read_line(), target.banner());
    }
}

#[test]
#[ignore = "needs the emulators, the Arm targets and the flash feature; tests/run has them"]
fn logs_gives_up_on_a_chip_that_does_not_come_back() {
    let mut target = ProbedBoard::flashed("microbit-v1");
    let mut logs = Running::start(
        target
            .command("logs", &[])
            .env("SHORTEN_LIMIT", "reattach=0"),
    );
    assert_eq!(logs.read_line(), target.banner());
    target.rig("cut");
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
        let (target, elf) = (
            ProbedBoard::blank(name),
            ["--elf", wild_handler.path().to_str().unwrap()],
        );
        target.flash(&elf).success();
        let mut logs = target.logs(&elf);
        Terminal::open(&target.port).paste(&EASY[..1]);
        let lines = [logs.read_line(), logs.read_line()];
        assert_eq!(
            lines,
            [
                &target.banner(),
                "ERROR reset by a hard fault at 0xe0100000"
            ]
        );
    }
}

#[test]
#[ignore = "needs the emulators, the Arm targets and the flash feature; tests/run has them"]
fn logs_refuses_an_image_with_other_log_strings() {
    let (target, reworded) = (
        ProbedBoard::flashed("microbit-v1"),
        altered("microbit-v1", "solved in", "failed in"),
    );
    let ran = target.failed_logs(&["--elf", reworded.path().to_str().unwrap()]);
    ran.assert_fails(3, "runs other firmware");
}

#[test]
#[ignore = "needs the emulators, the Arm targets and the flash feature; tests/run has them"]
fn logs_says_when_it_cannot_check_the_log_strings() {
    let mut target = ProbedBoard::flashed("microbit-v1");
    let (start, bytes) = image(target.name).segments.last().unwrap();
    target.rig(&format!("stick {:x} ffffffff", start + bytes.len() as u64));
    assert!(target.logs(&[]).read_message().contains("can't be checked"));
}

#[test]
#[ignore = "needs the emulators, the Arm targets and the flash feature; tests/run has them"]
fn a_missing_log_gets_our_own_advice() {
    let mut target = ProbedBoard::flashed("microbit-v1");
    target.rig(&format!(
        "stick {:x} 0",
        image(target.name).symbol("_SEGGER_RTT").unwrap()
    ));
    let ran = target.failed_logs(&[]);
    let advice = "the firmware has not started its log; reset the board, \
        or run `marble flash --probe 0d28:0204:unix:swd --board microbit-v1`";
    assert_eq!((ran.code, ran.err), (Some(3), format!("error: {advice}\n")));
}

#[test]
#[ignore = "needs the emulators, the Arm targets and the flash feature; tests/run has them"]
fn an_image_names_the_board_behind_an_unknown_probe() {
    let target = ProbedBoard {
        ids: J_LINK,
        ..ProbedBoard::blank("nucleo-f401re")
    };
    target.flash(&[]).assert_fails(3, "can't tell the board");
    let file = saved(&image(target.name).elf);
    let elf = ["--elf", file.path().to_str().unwrap()];
    target.flash(&elf).success();
    target.logs(&elf);
}

#[test]
#[ignore = "needs the emulators, the Arm targets and the flash feature; tests/run has them"]
fn the_hint_asks_for_a_port_if_the_probe_is_not_the_boards_own() {
    let mut target = ProbedBoard::blank("nucleo-f401re");
    for (ids, hint) in [
        (target.ids, "`marble send --board nucleo-f401re FILE`"),
        ("2e8a:000c", "`marble send --port PORT FILE`"),
    ] {
        target.ids = ids;
        let ran = target.flash(&["--board", target.name]);
        assert!(ran.code == Some(0) && ran.err.contains(hint), "{ran:#?}");
    }
}

#[test]
#[ignore = "needs the emulators, the Arm targets and the flash feature; tests/run has them"]
fn a_probe_that_hangs_does_not_hang_the_command() {
    let mut target = ProbedBoard::blank("microbit-v1");
    target.rig("after 4 freeze");
    let mut flash = target.command("flash", &[]);
    run(flash.env("SHORTEN_LIMIT", "probe=2000"), "")
        .assert_fails(3, "the probe has stopped answering");
}
