//! `marble solve` on large files: its rate, and its peak memory.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use marble_tests::boards::EASY;

/// Prints a table for files of 1, 100 and 1,000 copies of `set`. `core_time` is how many
/// nanoseconds the core alone takes for one of those boards.
pub fn measure(set: &[(String, Option<u16>)], core_time: f64) {
    let text: String = set.iter().map(|(text, _)| format!("{text}\n")).collect();
    println!("\n`marble solve`, from a file of random boards to a pipe\n");
    println!(
        "{:>10}{:>10}{:>12}{:>16}{:>14}",
        "boards", "seconds", "ns a board", "of core's rate", "peak memory"
    );
    for copies in [1, 100, 1000] {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        (0..copies).for_each(|_| file.write_all(text.as_bytes()).unwrap());
        let count = copies * set.len();
        let (time, memory) = (0..3).map(|_| solve(file.path(), count)).min().unwrap();
        let (seconds, each) = (time.as_secs_f64(), time.as_secs_f64() * 1e9 / count as f64);
        println!(
            "{count:>10}{seconds:>10.3}{each:>12.0}{:>15.0}%{memory:>14}",
            100.0 * core_time / each
        );
    }
}

/// Returns how long `count` answers took, and the command's peak memory.
fn solve(file: &Path, count: usize) -> (Duration, String) {
    let start = Instant::now();
    // Standard input comes last and keeps the process alive, to be asked about its memory.
    let mut command = Command::new(env!("CARGO_BIN_EXE_marble-under-test"));
    command
        .arg("solve")
        .arg(file)
        .arg("-")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let (mut answers, mut answer) = (BufReader::new(child.stdout.take().unwrap()), String::new());
    for _ in 0..count {
        answer.clear();
        assert!(answers.read_line(&mut answer).unwrap() > 0);
    }
    let time = start.elapsed();

    let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
    let memory = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))
        .unwrap_or("unknown");
    child
        .stdin
        .take()
        .unwrap()
        .write_all(EASY.as_bytes())
        .unwrap();
    assert!(child.wait().unwrap().success());
    (time, memory.trim().to_owned())
}
