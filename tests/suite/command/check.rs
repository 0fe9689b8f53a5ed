//! `marble check`, on right and wrong programs.

use std::fs;

use marble_tests::boards;
use marble_tests::flaws::{self, CAPACITY_FLAWS, FLAWS, UNLIMITED_CAPACITY_FLAWS};
use marble_tests::reference::Puzzle;

use crate::support::marble::{Ran, SOLVER, UNHURRIED, command, marble, run};

fn check(problem: &str, flaw: &str, options: &[&str]) -> Ran {
    marble(
        &[
            &["check", "--problem", problem],
            options,
            &["--", SOLVER, problem, flaw],
        ]
        .concat(),
    )
}

#[test]
fn a_right_program_passes_every_problem() {
    for problem in ["13459", "13460", "15644", "15653"] {
        assert!(
            check(problem, "none", &["--count", "30"])
                .success()
                .starts_with("passed")
        );
    }
}

/// The built-in boards alone must catch each flaw, and the saved board must be small and show it.
fn assert_catches_every_flaw(problem: &str) {
    let limit = if problem == "15653" { 999 } else { 10 };
    let folder = tempfile::tempdir().unwrap();
    let unlimited = UNLIMITED_CAPACITY_FLAWS
        .iter()
        .filter(|_| problem == "15653");
    for flaw in FLAWS.iter().chain(CAPACITY_FLAWS).chain(unlimited) {
        let saved = folder.path().join(flaw);
        let ran = check(
            problem,
            flaw,
            &[UNHURRIED, "--count", "0", "--save", saved.to_str().unwrap()],
        );
        assert_eq!(ran.code, Some(1), "{flaw}: {ran:#?}");

        let board = fs::read_to_string(saved).unwrap();
        for part in [&board, "expected: ", "actual:   ", "solution: "] {
            assert!(ran.out.contains(part), "{flaw}: {ran:#?}");
        }
        let puzzle = Puzzle::new(&board);
        let wrong = flaws::solve(flaw, &board, limit.into(), "DURL");
        assert!(
            wrong.as_ref().map(|path| path.len() as u16) != puzzle.fewest_tilts(Some(limit))
                || wrong.is_some_and(|path| !puzzle.is_won_by(&path)),
            "{flaw}: {board}"
        );
        let is_small = board.matches('.').count() <= 20;
        assert!(is_small || !FLAWS.contains(flaw), "{flaw}: {board}");
    }
}

#[test]
fn every_common_mistake_is_caught_for_13459() {
    assert_catches_every_flaw("13459");
}

#[test]
fn every_common_mistake_is_caught_for_13460() {
    assert_catches_every_flaw("13460");
}

#[test]
fn every_common_mistake_is_caught_for_15644() {
    assert_catches_every_flaw("15644");
}

#[test]
fn every_common_mistake_is_caught_for_15653() {
    assert_catches_every_flaw("15653");
}

/// A slow solver waits a long time for each board, so the order matters.
#[test]
fn the_first_boards_catch_every_common_mistake() {
    let folder = tempfile::tempdir().unwrap();
    let mut check = command(&["check", "--count", "0", SOLVER, "13460", "logs-boards"]);
    run(check.current_dir(&folder), "").success();
    let log = fs::read_to_string(folder.path().join("boards.txt")).unwrap();
    let boards = boards::split(log.trim_end());
    for order in ["DURL", "LRUD", "UDLR", "URDL", "RLDU"] {
        for flaw in FLAWS.iter().chain(CAPACITY_FLAWS) {
            let catches = |board: &String| {
                let tilts = flaws::solve(flaw, board, 10, order).map(|path| path.len() as u16);
                tilts != Puzzle::new(board).fewest_tilts(Some(10))
            };
            let position = boards.iter().position(catches).unwrap();
            assert!(position < 8, "{flaw}, trying {order}: board {position}");
        }
    }
}

#[test]
fn a_path_is_replayed() {
    let ran = check("15644", "backwards-path", &[]);
    assert!(
        ran.code == Some(1) && ran.out.starts_with("wrong path"),
        "{ran:#?}"
    );
}

#[test]
fn own_boards_come_first_and_are_shrunk() {
    let (own, saved) = (
        tempfile::NamedTempFile::new().unwrap(),
        tempfile::NamedTempFile::new().unwrap(),
    );
    let [own_path, saved_path] = [&own, &saved].map(|file| file.path().to_str().unwrap());
    // The built-in boards would show this flaw with blue on the left.
    fs::write(&own, boards::walled(b"........O..R..B.........", 8)).unwrap();
    let ran = check(
        "13460",
        "blue-after-red",
        &[UNHURRIED, "--boards", own_path, "--save", saved_path],
    );
    assert_eq!(ran.code, Some(1));
    assert_eq!(
        fs::read_to_string(&saved).unwrap(),
        "3 5\n#####\n#ORB#\n#####\n"
    );

    let ran = check(
        "13460",
        "none",
        &["--boards", "forms/refuse/no-red.txt", "--count", "0"],
    );
    assert!(
        ran.code == Some(2) && ran.out.is_empty() && ran.err.contains("error: no verdict"),
        "{ran:#?}"
    );
}

#[test]
fn misbehaviour_is_a_verdict() {
    for (flaw, verdict) in [
        ("crashes", "crash ("),
        ("prints-for-ever", "endless output"),
        ("prints-garbage", "unreadable output"),
    ] {
        let ran = check("13460", flaw, &[]);
        assert!(
            ran.code == Some(1) && ran.out.starts_with(verdict),
            "{ran:#?}"
        );
        assert!(
            !ran.out.contains('\x1b') && ran.out.len() < 2000,
            "{ran:#?}"
        );
    }
}

#[test]
fn a_program_that_leaves_a_helper_running_is_judged_by_its_answers() {
    // It is asked another problem, so that a few boards are enough to show that it is right.
    let ran = marble(&[
        "check",
        "--problem=15644",
        SOLVER,
        "13460",
        "leaves-a-helper",
    ]);
    let is_right = ran.err.contains("it is right for problem 13460");
    assert!(ran.out.starts_with("wrong path") && is_right, "{ran:#?}");
}

#[test]
fn arguments_never_pass_through_a_shell() {
    marble(&["check", "--", "echo 1; true"]).assert_fails(2, "can't run echo 1; true");
    let ran = check("13460", "$(exit 1); `none` > *", &["--count", "0"]);
    assert!(ran.success().starts_with("passed"));
}

#[cfg(target_os = "linux")]
#[test]
fn no_process_outlives_the_command() {
    use crate::support::marble::{Running, is_running, signal, wait_until};

    // One child stays in the program's process group, and one leaves it.
    let script =
        r#"sleep 60 & echo $! >>"$0"; setsid sleep 60 & echo $! >>"$0"; echo $$ >>"$0"; wait"#;
    for stop in [None, Some("INT"), Some("QUIT"), Some("TERM")] {
        let file = tempfile::NamedTempFile::new().unwrap();
        let started = || fs::read_to_string(&file).unwrap();
        let timeout = if stop.is_some() { "60" } else { "1" };
        let arguments = [
            "check",
            "--timeout",
            timeout,
            "--",
            "sh",
            "-c",
            script,
            file.path().to_str().unwrap(),
        ];
        let mut check = Running::start(&mut command(&arguments));
        wait_until("the program has started its children", || {
            started().lines().count() >= 3
        });
        if let Some(name) = stop {
            signal(name, check.0.id());
        }
        assert_eq!(
            check.exit_code(),
            Some(if stop.is_some() { 130 } else { 1 })
        );
        assert!(!started().lines().any(is_running), "after {stop:?}");
    }
}
