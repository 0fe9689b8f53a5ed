//! How `marble check` runs a program: its standard input, several jobs, and a run that fails.

mod limits;

use std::fs;

use marble_tests::boards::{EASY, TWO_TILTS};

use crate::support::marble::{
    READINGS, Ran, SOLVER, UNHURRIED, built_in_boards, command, marble, run,
};

fn check(options: &[&str], solver: &[&str]) -> Ran {
    marble(&[&["check"], options, &[SOLVER, "13460"], solver].concat())
}

#[test]
fn a_right_program_with_fast_input_passes() {
    for reading in READINGS {
        assert!(
            check(&[], &["none", reading])
                .success()
                .starts_with("passed")
        );
    }
}

#[test]
fn a_wrong_program_with_fast_input_gets_the_report_that_any_other_does() {
    let usual = check(&[UNHURRIED], &["blue-stops-at-hole"]);
    assert!(usual.out.starts_with("wrong answer"), "{usual:#?}");
    for reading in READINGS {
        let fast = check(&[UNHURRIED], &["blue-stops-at-hole", reading]);
        assert_eq!(fast, usual);
    }
}

#[test]
fn too_much_output_gets_the_same_report_every_time() {
    let first = check(&[UNHURRIED], &["prints-70000-bytes"]);
    assert!(first.out.starts_with("endless output"), "{first:#?}");
    for _ in 0..10 {
        assert_eq!(check(&[UNHURRIED], &["prints-70000-bytes"]), first);
    }
}

#[test]
fn the_report_is_the_same_for_any_number_of_jobs() {
    for flaw in [
        "eleventh-tilt",
        "size-swapped",
        "crashes",
        "prints-for-ever",
    ] {
        let alone = check(&[UNHURRIED], &[flaw]);
        assert_eq!(alone.code, Some(1));
        for jobs in ["-j2", "--jobs=7"] {
            assert_eq!(check(&[UNHURRIED, jobs], &[flaw]), alone, "{flaw}, {jobs}");
        }
    }
}

#[test]
fn a_fault_that_does_not_repeat_alone_leaves_the_check_with_one_job() {
    let folder = tempfile::tempdir().unwrap();
    let mut check = command(&["check", "-j2", UNHURRIED, "--boards=own.txt"]);
    check.args([SOLVER, "13460", "needs-to-be-alone"]);
    fs::write(folder.path().join("own.txt"), [EASY, TWO_TILTS].concat()).unwrap();
    let ran = run(check.current_dir(&folder), "");
    ran.assert_fails(0, "going on with one job: a board got \"crash (");
    let boards = built_in_boards().len() + 2;
    assert!(
        ran.out
            .starts_with(&format!("passed: right on all {boards} boards"))
    );
}

#[test]
fn several_jobs_are_refused_where_they_cannot_work() {
    check(&["-j2", "--input-file=in.txt"], &["none"]).assert_fails(2, "one board at a time");
    assert_eq!(check(&["-j0"], &["none"]).code, Some(2));
    assert_eq!(marble(&["check", "-j2", "--emulate"]).code, Some(2));
}

#[cfg(target_os = "linux")]
#[test]
fn with_several_jobs_a_daemon_lives_exactly_as_long_as_its_own_run() {
    use crate::support::marble::{MARBLE, is_running};

    // Each run fails if the idle daemons of earlier runs pile up, and leaves one of its own. Its
    // answer comes from a second daemon, which has to outlast the ends of other runs.
    let script = r#"
        for id in $(cat idle); do kill -0 $id 2>/dev/null && alive=$((alive + 1)); done
        [ $((alive)) -lt 20 ] || exit 1
        setsid sleep 60 & echo $! >>idle
        setsid --fork sh -c 'sleep 0.01; exec "$0" solve' "$0" | cat"#;
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("idle"), "").unwrap();
    let mut check = command(&["check", "-j3", "--", "sh", "-c", script, MARBLE]);
    let ran = run(check.current_dir(&folder), "");
    assert_eq!((ran.code, &*ran.err), (Some(0), ""));
    let idle = fs::read_to_string(folder.path().join("idle")).unwrap();
    assert!(idle.lines().count() > 100 && !idle.lines().any(is_running));
}

#[cfg(unix)]
#[test]
fn a_parent_that_ignores_sigchld_changes_no_report() {
    use std::os::unix::process::CommandExt;

    let mut ignoring = command(&["check", UNHURRIED, SOLVER, "13460", "child-blue-after-red"]);
    let usual = run(&mut ignoring, "");
    assert!(usual.out.starts_with("wrong answer"), "{usual:#?}");
    // SAFETY: the closure only makes a system call, which is allowed between fork and exec.
    unsafe {
        ignoring.pre_exec(|| {
            libc::signal(libc::SIGCHLD, libc::SIG_IGN);
            Ok(())
        });
    }
    assert_eq!(run(&mut ignoring, ""), usual);
}

#[cfg(unix)]
#[test]
fn a_fault_is_shown_and_saved_though_the_program_vanishes() {
    let folder = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink("/bin/sh", folder.path().join("mine")).unwrap();
    // It is wrong on every board, and removes itself in its third run.
    let script = "cat >last; echo 99; [ -e two ] && rm mine; [ -e one ] && touch two; touch one";
    let mut check = command(&[
        "check",
        "--boards=-",
        "--save=wrong.txt",
        "--",
        "./mine",
        "-c",
    ]);
    let large = marble_tests::boards::needing(5);
    let ran = run(check.arg(script).current_dir(&folder), &large);

    let [saved, last] = ["wrong.txt", "last"].map(|it| fs::read_to_string(folder.path().join(it)));
    let saved = saved.unwrap();
    assert!(saved == last.unwrap() && saved.len() < large.len());
    assert!(ran.code == Some(1) && ran.out.contains(&saved), "{ran:#?}");
    assert!(
        ran.err
            .contains("cut short, so there may be a smaller board: can't run ./mine")
    );
}
