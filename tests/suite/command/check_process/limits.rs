//! The limits on time and memory, and the end of a program that runs away.
//!
//! The figures leave room for the solver itself, which takes over 50 MB under Wine.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use crate::support::marble::{Ran, Running, SOLVER, UNHURRIED, command, run, wait_until};

/// Starts a check in `folder`. The solver finds no solution for any board, so one that keeps to
/// its limits gets "wrong answer" on the first board.
fn check_command(folder: impl AsRef<Path>, options: &[&str], flaw: &str) -> Command {
    let mut check = command(&["check"]);
    check
        .args(options)
        .args([SOLVER, "13460", flaw, "never-wins"]);
    check.current_dir(folder);
    check
}

fn check(options: &[&str], flaw: &str) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    run(&mut check_command(&folder, options, flaw), "")
}

#[track_caller]
fn assert_verdict(ran: &Ran, verdict: &str) {
    let first_line = ran.out.lines().next().unwrap_or_default();
    assert_eq!(first_line, format!("{verdict} on this board:"), "{ran:#?}");
    let is_drawn = ran.out.contains("solution:");
    assert_eq!((ran.code, is_drawn), (Some(1), verdict == WITHIN_LIMITS));
}

const WITHIN_LIMITS: &str = "wrong answer";
const OVER_250_MB: &str = "out of memory (more than the --memory of 250 MB)";

/// Whether a solver that `waits-then-grows` in `folder` is running, and so holds its lock.
fn is_alive(folder: impl AsRef<Path>) -> bool {
    File::open(folder.as_ref().join("alive")).is_ok_and(|file| file.try_lock().is_err())
}

/// How many megabytes the last solver that grew in `folder` came to hold.
fn grown(folder: impl AsRef<Path>) -> u64 {
    fs::metadata(folder.as_ref().join("grown")).unwrap().len()
}

#[test]
fn the_judges_limits_hold_by_default() {
    let over_time = "time-out (more processor time than the 2 s allowed for C and C++)";
    assert_verdict(&check(&[], "spins"), over_time);
    let over_memory = "out of memory (more than the 512 MB allowed for C and C++)";
    assert_verdict(&check(&[UNHURRIED], "grows"), over_memory);
}

#[test]
fn a_language_that_the_command_names_anywhere_gets_its_own_limits() {
    let mut check = command(&["check", "--", SOLVER, "13460", "none", "--", "mine.py"]);
    let out = run(&mut check, "").success();
    assert!(
        out.contains(" of the 8 s allowed") && out.ends_with(" of the 1056 MB\n"),
        "{out}"
    );
}

#[test]
fn a_runaway_is_stopped_before_it_takes_twice_its_memory() {
    for flaw in ["grows", "child-grows"] {
        let folder = tempfile::tempdir().unwrap();
        let ran = run(&mut check_command(&folder, &["--memory=250"], flaw), "");
        assert_verdict(&ran, OVER_250_MB);
        assert!((100..500).contains(&grown(&folder)), "{}", grown(&folder));
    }
}

#[test]
fn a_program_and_its_children_count_together() {
    assert_verdict(&check(&["--memory=250"], "holds-150-mb"), WITHIN_LIMITS);
    assert_verdict(&check(&["--memory=250"], "holds-150-mb-twice"), OVER_250_MB);
    let over_time = "time-out (more processor time than the --timeout of 1 s)";
    assert_verdict(&check(&["--timeout=1"], "child-spins"), over_time);
}

#[test]
fn address_space_does_not_count() {
    assert_verdict(&check(&["--memory=250"], "reserves-1-gb"), WITHIN_LIMITS);
}

#[test]
fn waiting_is_not_processor_time_but_ends_by_the_clock() {
    let folder = tempfile::tempdir().unwrap();
    let mut napping = check_command(&folder, &["--timeout=2.9"], "naps-for-3-s-once");
    assert_verdict(&run(&mut napping, ""), WITHIN_LIMITS);
    assert!(folder.path().join("woke").exists());

    let stalled = "time-out (idle for twice the --timeout of 0.5 s)";
    assert_verdict(&check(&["--timeout=0.5"], "hangs"), stalled);
}

#[test]
fn a_pass_gives_the_longest_time_and_the_most_memory() {
    let folder = tempfile::tempdir().unwrap();
    let mut check = command(&["check", SOLVER, "13460", "holds-150-mb-once"]);
    let out = run(check.current_dir(&folder), "").success();
    let line = out.lines().nth(1).unwrap();
    let figures = Vec::from_iter(line.split(' ').filter_map(|it| it.parse::<f64>().ok()));
    assert!(
        matches!(figures[..], [0.01..2.0, 2.0, 150.0..250.0, 512.0]),
        "{out}"
    );
}

#[cfg(unix)]
#[test]
fn the_stack_may_be_deeper_than_the_shell_allows() {
    use crate::support::marble::{MARBLE, program};

    let script = r#"ulimit -S -s 8192; ! "$1" 13460 recurses 2>&- && "$0" check "$1" 13460 recurses never-wins"#;
    let folder = tempfile::tempdir().unwrap();
    let mut sh = program("sh");
    sh.args(["-c", script, MARBLE, SOLVER]).current_dir(&folder);
    assert_verdict(&run(&mut sh, marble_tests::boards::EASY), WITHIN_LIMITS);
}

/// glibc takes the size of a new thread's stack from the limit on the main one.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[test]
fn threads_that_work_from_a_shell_work_under_check() {
    use crate::support::marble::{MARBLE, program};

    for limit in ["true", "ulimit -v 2000000", "ulimit -d 2000000"] {
        let check = r#""$0" check "$1" 13460 recurses-in-threads never-wins"#;
        let script = format!("ulimit -S -s 8192; {limit}; {check}");
        let ran = run(program("sh").args(["-c", &script, MARBLE, SOLVER]), "");
        assert_verdict(&ran, WITHIN_LIMITS);
    }
}

#[cfg(unix)]
#[test]
fn a_runaway_is_stopped_while_marble_is_suspended() {
    use crate::support::marble::signal;

    let folder = tempfile::tempdir().unwrap();
    let options = [UNHURRIED, "--memory=250"];
    let check = Running::start(&mut check_command(
        &folder,
        &options,
        "child-waits-then-grows",
    ));
    wait_until("the program runs", || is_alive(&folder));
    signal("STOP", check.0.id());
    File::create(folder.path().join("go")).unwrap();
    wait_until("the program has ended", || !is_alive(&folder));
    assert!(grown(&folder) < 500);
    signal("CONT", check.0.id());
    assert_verdict(&check.finish(), OVER_250_MB);
}

#[test]
fn a_program_and_its_child_end_when_marble_is_killed() {
    let folder = tempfile::tempdir().unwrap();
    let mut check = check_command(&folder, &[UNHURRIED], "child-waits-then-grows");
    let mut check = Running::start(&mut check);
    wait_until("the program runs", || is_alive(&folder));
    check.0.kill().unwrap();
    wait_until("the program has ended", || !is_alive(&folder));
}

#[test]
fn a_limit_may_be_huge_but_not_zero() {
    let huge = ["--timeout=1e19", "--memory=18446744073709551615"];
    assert_verdict(&check(&huge, "none"), WITHIN_LIMITS);
    for option in ["--memory=0", "--memory=1GB", "--timeout=0"] {
        let ran = check(&[option], "none");
        assert!(
            ran.code == Some(2) && ran.err.contains("above 0"),
            "{ran:#?}"
        );
    }
}
