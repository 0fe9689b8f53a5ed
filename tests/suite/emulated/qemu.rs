//! Tests of the log, of crashes, and of how `marble` starts and stops QEMU.

use std::fs;
use std::process::Command;

use marble_tests::VERSION;
use marble_tests::boards::{self, EASY, TWO_TILTS};
use tempfile::NamedTempFile;

use crate::support::emulated::Emulated;
use crate::support::images::{image, saved, uart_vector, vectors, with_vector};
use crate::support::line_ends::Terminal;
use crate::support::marble::{
    Running, command, is_running, marble, marble_on, run, signal, wait_until,
};
use crate::support::send::assert_send_prints_what_solve_prints;

const IN_QEMU: [&str; 2] = ["microbit-v1", "nucleo-f401re"];

/// Pastes `text` into an image that will crash on it. Asserts that the board reports its restart,
/// and returns the log's line about the crash.
fn crash(elf: &[u8], text: &str) -> String {
    let file = saved(elf);
    let log = NamedTempFile::new().unwrap();
    let mut emulate = command(&["emulate", "--logs", "--elf", file.path().to_str().unwrap()]);
    let mut dev_board = Running::start(emulate.stderr(log.reopen().unwrap()));
    let mut terminal = Terminal::open(&dev_board.read_line());
    assert_eq!(
        terminal.ask(text),
        "error: the firmware crashed and has restarted"
    );
    let error = || {
        Some(
            fs::read_to_string(&log)
                .ok()?
                .split_once("ERROR ")?
                .1
                .split_once('\n')?
                .0
                .to_owned(),
        )
    };
    wait_until("the crash is logged", || error().is_some());
    error().unwrap()
}

#[test]
#[ignore = "needs QEMU and an Arm target; tests/run installs them"]
fn send_starts_an_emulator_of_its_own() {
    assert_send_prints_what_solve_prints(&["--emulate"]);
    assert!(
        marble(&["check", "--emulate", "--count", "20"])
            .success()
            .starts_with("passed")
    );
}

#[test]
#[ignore = "needs QEMU and an Arm target; tests/run installs them"]
fn the_log_is_decoded_whole() {
    for name in IN_QEMU {
        // This many boards make the log's ring buffer wrap several times.
        let input = [TWO_TILTS, &boards::needing(11)].concat().repeat(200);
        let ran = marble_on(&input, &["send", "--emulate", "--logs", "--board", name]);
        let pair = "INFO 5x5 board: solved in 2\nINFO 10x10 board: no solution\n";
        assert_eq!(
            ran.err,
            format!("INFO marble {VERSION} on {name}\n{}", pair.repeat(200))
        );
        assert_eq!(ran.success(), "2\n-1\n".repeat(200));
    }
}

#[test]
#[ignore = "needs QEMU and an Arm target; tests/run installs them"]
fn a_stack_overflow_logs_and_resets() {
    for image in IN_QEMU.map(image) {
        // This stack is large enough to start and to wait, but not to serve a request.
        let short_stack = with_vector(image, 0, image.dev_board.unwrap().ram.start + 1536);
        assert_eq!(crash(&short_stack, "3 5/#\n"), "reset by a stack overflow");
    }
}

#[test]
#[ignore = "needs QEMU and an Arm target; tests/run installs them"]
fn a_hard_fault_logs_and_resets() {
    for image in IN_QEMU.map(image) {
        let wild_handler = with_vector(image, uart_vector(image), 0xe010_0001);
        assert_eq!(
            crash(&wild_handler, "x"),
            "reset by a hard fault at 0xe0100000"
        );
    }
}

#[test]
#[ignore = "needs QEMU and an Arm target; tests/run installs them"]
fn a_panic_logs_and_resets() {
    for image in IN_QEMU.map(image) {
        let panicking_handler = with_vector(
            image,
            uart_vector(image),
            image.symbol("__defmt_default_panic").unwrap() | 1,
        );
        assert!(crash(&panicking_handler, "x").starts_with("reset by a panic at "));
    }
}

#[test]
#[ignore = "needs QEMU and an Arm target; tests/run installs them"]
fn the_deepest_calls_leave_room_on_the_stack() {
    // An interrupt may come at the deepest point, and takes less than the margin.
    const MARGIN: u64 = 256;

    let image = image("microbit-v1");
    let file = saved(&with_vector(image, 0, vectors(image)[0] - MARGIN));
    let dev_board = Emulated::in_qemu(&["--elf", file.path().to_str().unwrap()]);
    assert_send_prints_what_solve_prints(&["--port", &dev_board.port]);
    let mut terminal = Terminal::open(&dev_board.port);
    assert!(
        terminal
            .ask("@8 solve 13460 10 2 2 *9f022542\n")
            .starts_with("=8 error line 1")
    );
    assert_eq!(terminal.ask(EASY), "1");
}

#[test]
#[ignore = "needs QEMU and an Arm target; tests/run installs them"]
fn the_emulator_never_outlives_the_command() {
    let signals = ["INT", "TERM", "HUP"]
        .into_iter()
        .chain(cfg!(target_os = "linux").then_some("KILL"));
    for name in signals {
        let dev_board = Emulated::in_qemu(&[]);
        let qemu = qemu_of(&dev_board);
        assert!(is_running(&qemu));
        signal(name, dev_board.process.0.id());
        wait_until("QEMU has stopped", || !is_running(&qemu));
    }
}

#[test]
#[ignore = "needs QEMU and an Arm target; tests/run installs them"]
fn the_command_never_outlives_the_emulator() {
    let mut dev_board = Emulated::in_qemu(&[]);
    signal("KILL", qemu_of(&dev_board).parse().unwrap());
    assert_eq!(dev_board.process.exit_code(), Some(3));
}

#[test]
#[ignore = "needs QEMU and an Arm target; tests/run installs them"]
fn a_long_temporary_path_does_not_stop_the_emulator() {
    let (folder, elf) = (
        tempfile::tempdir().unwrap(),
        saved(&image("microbit-v1").elf),
    );
    let long = folder.path().join("a, long name ".repeat(15));
    fs::create_dir(&long).unwrap();
    let mut send = command(&["send", "--emulate", "--elf", elf.path().to_str().unwrap()]);
    assert_eq!(run(send.env("TMPDIR", long), EASY).success(), "1\n");
}

/// The process id of the QEMU that `marble emulate` started.
fn qemu_of(dev_board: &Emulated) -> String {
    let children = Command::new("pgrep")
        .args(["-P", &dev_board.process.0.id().to_string()])
        .output();
    String::from_utf8(children.unwrap().stdout)
        .unwrap()
        .trim()
        .to_owned()
}
