//! The images in Renode, where bytes arrive at 115200 baud whether or not the chip is ready.

use std::fs;
use std::process::Command;
use std::time::Duration;

use marble_core::{Limit, Problem, Question};
use marble_firmware::LineFault;
use marble_host::__private::{Batcher, Wire};
use marble_tests::boards::{self, TWO_TILTS, answer_13460};
use marble_tests::invariants::no_board_is_lost_in_silence;

use crate::support::client::{ask_all, random_boards};
use crate::support::images::{image, saved};
use crate::support::marble::marble;
use crate::support::renode::{BYTE_TIME, Chip, Renode};

// Renode counts instructions and not cycles. These rates allow two cycles for each instruction.
const MIPS_AT_16_MHZ: u32 = 8;
const MIPS_AT_64_MHZ: u32 = 32;

const BOOT_TIME: Duration = Duration::from_millis(50);

fn boot<'a>(renode: &'a mut Renode, dev_board: &str, mips: u32) -> Chip<'a> {
    let mut chip = renode.load(dev_board, &image(dev_board).elf, mips);
    chip.run_for(BOOT_TIME);
    chip
}

/// Pastes `text` with no gaps, and returns the lines that come back before the chip falls silent.
fn paste(chip: &mut Chip, text: &str) -> Vec<String> {
    const SILENCE: Duration = Duration::from_millis(200);

    chip.send(text.as_bytes());
    let mut output = Vec::new();
    for waits in 0.. {
        assert!(waits < 100, "the chip keeps sending");
        chip.run_for(SILENCE);
        match chip.take_output() {
            more if more.is_empty() => break,
            more => output.extend(more),
        }
    }
    let output = String::from_utf8(output).unwrap();
    output.lines().map(str::to_owned).collect()
}

/// The client of `marble send` gets the longest paths known, and the UART never overruns.
fn assert_serves_the_client(chip: &mut Chip) {
    let question = Question::new(Problem::ShortestPath).with_limit(Limit::None);
    let boards = [boards::set("records"), boards::set("extreme")].concat();
    let asked = boards
        .iter()
        .map(|(text, _)| (question, text.parse().unwrap()));
    let mut client = Batcher::connect(&mut *chip, 1).unwrap();
    ask_all(&mut client, asked).unwrap();
    assert_eq!(chip.number("uart Overruns"), 0);
}

fn assert_keeps_up_with_the_line(dev_board: &str, mips: u32) {
    let mut renode = Renode::start();
    let mut chip = boot(&mut renode, dev_board, mips);
    let (text, tilts): (String, Vec<_>) = boards::set("wide").into_iter().unzip();
    let expected: Vec<_> = tilts.into_iter().map(answer_13460).collect();
    assert_eq!(paste(&mut chip, &text), expected);
    assert_serves_the_client(&mut chip);
}

/// On a bad line, and while the core is too slow for it, lost input is reported and no answer is wrong.
fn assert_reports_lost_input(dev_board: &str, mips: u32) {
    const STALL: Duration = Duration::from_millis(1);

    let mut renode = Renode::start();
    let mut chip = boot(&mut renode, dev_board, mips);
    assert_reports_a_framing_error(&mut chip);
    assert_eq!(paste(&mut chip, "problem 15653\n").len(), 1);

    // Board K of the ladder needs K tilts, so an answer identifies its board. The core stalls in
    // the middle of every third board, for longer than any of the FIFOs can cover.
    let ladder = &boards::set("ladder")[..30];
    let is_hit = |index: usize| index % 3 == 1;
    for (index, (text, _)) in ladder.iter().enumerate() {
        let (start, rest) = text.as_bytes().split_at(text.len() / 2);
        let (during_stall, end) = rest.split_at(STALL.div_duration_f64(BYTE_TIME) as usize);
        chip.send(start);
        chip.command(&format!("cpu IsHalted {}", is_hit(index)));
        chip.send(during_stall);
        chip.command("cpu IsHalted false");
        chip.send(end);
    }
    let lines = paste(&mut chip, "");
    assert_eq!(lines.len(), ladder.len(), "{lines:#?}");
    for (index, line) in lines.iter().enumerate() {
        if is_hit(index) {
            assert!(line.starts_with("error: overrun"), "{lines:#?}");
        } else {
            assert_eq!(*line, (index + 1).to_string(), "{lines:#?}");
        }
    }

    // A core that is too slow throughout loses input at places that no test could choose.
    chip.command("cpu PerformanceInMips 1");
    let text: String = ladder.iter().map(|(text, _)| text.as_str()).collect();
    let lines = paste(&mut chip, &text);
    no_board_is_lost_in_silence(&lines, ladder.len());
    assert!(
        lines.iter().any(|line| line.starts_with("error: ")),
        "{lines:#?}"
    );
}

/// A byte with a framing error costs its own board and no other, even if its value is right.
fn assert_reports_a_framing_error(chip: &mut Chip) {
    for damaged in [0, 2, TWO_TILTS.len() / 2] {
        let (before, rest) = TWO_TILTS.split_at(damaged);
        chip.send([TWO_TILTS, before].concat().as_bytes());
        chip.command(&format!("uart SendWithFramingError {}", rest.as_bytes()[0]));
        let lines = paste(chip, &[&rest[1..], TWO_TILTS].concat());
        assert_eq!(
            lines,
            ["2", &format!("error: {}", LineFault::Framing), "2"],
            "at {damaged}"
        );
    }
}

macro_rules! on_dev_board {
    ($module:ident, $name:literal, $mips:expr) => {
        mod $module {
            use super::*;

            #[test]
            #[ignore = "needs Renode and an Arm target; tests/run installs them"]
            fn a_gapless_paste_of_slow_boards_loses_nothing() {
                assert_keeps_up_with_the_line($name, $mips);
            }

            #[test]
            #[ignore = "needs Renode and an Arm target; tests/run installs them"]
            fn framing_errors_and_overruns_are_reported() {
                assert_reports_lost_input($name, $mips);
            }
        }
    };
}

on_dev_board!(microbit_v1, "microbit-v1", MIPS_AT_16_MHZ);
on_dev_board!(microbit_v2, "microbit-v2", MIPS_AT_64_MHZ);
on_dev_board!(nucleo_f401re, "nucleo-f401re", MIPS_AT_16_MHZ);

/// This is the rate of `marble send` on the slowest board, behind a bridge that adds 2 ms each way.
/// It is measured in virtual time, so it is the same on any computer.
#[test]
#[ignore = "needs Renode and an Arm target; tests/run installs them"]
fn send_answers_at_least_500_random_boards_a_second() {
    let mut renode = Renode::start();
    let chip = &mut boot(&mut renode, "microbit-v1", MIPS_AT_16_MHZ);
    chip.round_trip = Duration::from_millis(4);
    let asked = random_boards();
    let count = asked.len() as f64;

    let start = chip.now();
    let mut client = Batcher::connect(&mut *chip, 500_000_000).unwrap();
    ask_all(&mut client, asked).unwrap();
    let rate = count / (chip.now() - start).as_secs_f64();
    println!("{rate:.1} boards a second");
    assert!(rate >= 500.0, "{rate:.1} boards a second");
    assert_eq!(chip.number("uart Overruns"), 0);
}

#[test]
#[ignore = "needs Renode and an Arm target; tests/run installs them"]
fn the_microbit_v2_keeps_its_debug_port_open_unless_its_owner_locked_it() {
    const FICR_VARIANT: u32 = 0x1000_0104;
    const ERASED: u32 = u32::MAX;
    const OPEN: u32 = 0x5a;
    const LOCKED: u32 = 0xffff_ff00;

    let mut renode = Renode::start();
    // The variant's third letter is the build code, and chips from B on lock by default.
    for (variant, locks_by_default, uicr_before, uicr_after, is_open) in [
        (b"AAA0", false, ERASED, ERASED, true),
        (b"AAA0", false, LOCKED, LOCKED, false),
        (&[0xff; 4], false, ERASED, ERASED, true),
        (b"AAB0", true, ERASED, OPEN, true),
        (b"AAB0", true, OPEN, OPEN, true),
        (b"AAB0", true, LOCKED, LOCKED, false),
    ] {
        let case = format!("{} with {uicr_before:#x}", variant.escape_ascii());
        let mut chip = renode.load("microbit-v2", &image("microbit-v2").elf, MIPS_AT_64_MHZ);
        let variant = u32::from_be_bytes(*variant);
        chip.command(&format!(
            "sysbus WriteDoubleWord {FICR_VARIANT:#x} {variant:#x}"
        ));
        chip.command(&format!("accessPort LocksByDefault {locks_by_default}"));
        chip.command(&format!("accessPort Uicr {uicr_before:#x}"));
        chip.run_for(BOOT_TIME);

        assert_eq!(paste(&mut chip, TWO_TILTS), ["2"], "{case}");
        assert_eq!(chip.number("accessPort Uicr"), uicr_after, "{case}");
        let writes = u32::from(uicr_after != uicr_before);
        assert_eq!(chip.number("accessPort UicrWrites"), writes, "{case}");
        assert_eq!(
            chip.command("accessPort IsOpen") == "True",
            is_open,
            "{case}"
        );
    }
}

/// Builds the example as its reader would, in its own folder and with its own cargo settings.
fn embassy_example() -> Vec<u8> {
    let target_dir = boards::checkout().join("target/embassy");
    let built = Command::new(env!("CARGO"))
        .args(["build", "--quiet", "--locked", "--release", "--target-dir"])
        .arg(&target_dir)
        .current_dir(boards::checkout().join("firmware/examples/embassy"))
        .status();
    assert!(built.unwrap().success());
    fs::read(target_dir.join("thumbv7em-none-eabihf/release/marble-embassy")).unwrap()
}

#[test]
#[ignore = "needs Renode and an Arm target; tests/run installs them"]
fn the_embassy_example_answers_while_its_other_task_blinks() {
    const BLINK: Duration = Duration::from_millis(250);

    let elf = embassy_example();
    let mut renode = Renode::start();
    let mut chip = renode.load("nucleo-f401re", &elf, MIPS_AT_16_MHZ);
    chip.run_for(BLINK / 2);

    // The LED is sampled halfway between its changes, while boards arrive without a pause.
    let (text, tilts): (String, Vec<_>) = boards::set("random").into_iter().take(100).unzip();
    let bytes_per_blink = BLINK.div_duration_f64(BYTE_TIME) as usize;
    for (index, bytes) in text.as_bytes().chunks(bytes_per_blink).enumerate() {
        assert_eq!(chip.command("gpioA.led State") == "True", index % 2 == 0);
        chip.send(bytes);
    }
    let expected: Vec<_> = tilts.into_iter().map(answer_13460).collect();
    assert_eq!(paste(&mut chip, ""), expected);
    assert_serves_the_client(&mut chip);
}

/// `BufferedUart` never wakes a first write that finds its buffer too full.
#[test]
#[ignore = "needs Renode and an Arm target; tests/run installs them"]
fn the_embassy_examples_first_reply_may_be_longer_than_its_buffer() {
    let elf = embassy_example();
    let mut renode = Renode::start();
    let help = paste(
        &mut boot(&mut renode, "nucleo-f401re", MIPS_AT_16_MHZ),
        "help\n",
    );
    assert!(help.len() > 1, "{help:?}");

    let mut chip = renode.load("nucleo-f401re", &elf, MIPS_AT_16_MHZ);
    chip.run_for(BOOT_TIME);
    assert_eq!(paste(&mut chip, "help\n"), help);
}

#[test]
#[ignore = "needs an Arm target and the flash feature; tests/run has them"]
fn the_embassy_example_can_be_flashed_with_marble() {
    let file = saved(&embassy_example());
    let elf = file.path().to_str().unwrap();
    let ran = marble(&[
        "flash",
        "--dry-run",
        "--board",
        "nucleo-f401re",
        "--elf",
        elf,
    ]);
    assert!(ran.err.contains("would load"), "{ran:#?}");
    ran.success();
}

#[test]
#[ignore = "needs Renode; tests/run installs it"]
#[should_panic(expected = "Renode hangs")]
fn a_renode_that_hangs_fails_its_test() {
    let mut renode = Renode::start();
    renode.freeze(Duration::from_millis(100));
    renode.load("microbit-v1", &[], MIPS_AT_16_MHZ);
}
