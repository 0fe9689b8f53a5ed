//! Runs `firmware/examples/riscv` as its reader would, with `cargo run` in its own folder.

use std::fs::{self, File};
use std::os::unix::fs::OpenOptionsExt;

use marble_tests::boards::{self, EASY};
use marble_tests::costs::LONGEST_STEP;
use tempfile::NamedTempFile;

use crate::support::line_ends::Terminal;
use crate::support::marble::{Running, marble, program, wait_until};

/// The example's second job is due this often, in the chip's time.
const PERIOD_NS: u32 = 1_000_000;

/// The example's runner gives each instruction this much of the chip's time.
const INSTRUCTION_NS: u32 = 64;

/// The longest gap between two runs of the second job, in nanoseconds, from each of its reports.
fn reported_gaps(log: &NamedTempFile) -> Vec<u32> {
    let gap = |line: &str| {
        let (_, microseconds) = line.strip_suffix(" us apart")?.rsplit_once(' ')?;
        Some(1000 * microseconds.parse::<u32>().unwrap())
    };
    let log = fs::read_to_string(log).unwrap();
    log.lines().filter_map(gap).collect()
}

/// The most instructions by which the second job has been late so far.
fn longest_delay(log: &NamedTempFile) -> u32 {
    // The next report may have been worked out before this call, but the one after it has not.
    let wanted = reported_gaps(log).len() + 2;
    wait_until("the second job reports", || {
        reported_gaps(log).len() >= wanted
    });
    (reported_gaps(log).pop().unwrap() - PERIOD_NS) / INSTRUCTION_NS
}

#[test]
#[ignore = "needs QEMU for RISC-V and a RISC-V target; tests/run installs them"]
fn the_slowest_paths_never_hold_up_the_second_job_beyond_one_step() {
    let log = NamedTempFile::new().unwrap();
    let mut cargo = program(env!("CARGO"));
    cargo
        .args(["run", "--quiet", "--locked", "--release", "--target-dir"])
        .arg(boards::checkout().join("target/riscv"))
        // With this, a sleep skips to its alarm, so the computer's clock has no part in the chip's.
        .args(["--", "-icount", "sleep=off"])
        .current_dir(boards::checkout().join("firmware/examples/riscv"));
    let mut qemu = Running::start(cargo.stderr(log.reopen().unwrap()));
    let greeting = qemu.read_line();
    let port = greeting.split(' ').find(|word| word.starts_with("/dev/"));
    let port = port.unwrap_or_else(|| panic!("{}", fs::read_to_string(&log).unwrap()));

    // QEMU looks at a closed port only once a second, so this keeps it open between its users.
    let mut options = File::options();
    let _held = options.read(true).custom_flags(libc::O_NOCTTY).open(port);
    assert_eq!(Terminal::open(port).ask(EASY), "1");
    let at_ease = longest_delay(&log);

    let problem = ["--problem", "15644", "--limit", "none"];
    let question = [&problem[..], &["records.txt", "extreme.txt", "wide.txt"]].concat();
    let sent = marble(&[&["send", "--port", port], &question[..]].concat());
    let solved = marble(&[&["solve"], &question[..]].concat());
    assert_eq!(sent.success(), solved.success());

    // The delay includes the interrupts of the requests that arrive during a step.
    let delay = longest_delay(&log);
    println!("the second job was late by {at_ease} instructions at ease, and at most by {delay}");
    assert!(delay <= LONGEST_STEP, "late by {delay} instructions");
    assert!(
        at_ease < LONGEST_STEP / 5 && delay > LONGEST_STEP / 5,
        "the searches don't show in the delay: {at_ease} before them, and {delay} after"
    );
}
