//! `marble check`, on right and wrong programs.

use std::fs;

use marble_core::Board;
use marble_tests::boards;
use marble_tests::flaws::{CAPACITY, COMMON, Case, PATHS, Trial, UNLIMITED};
use serde_json::{Value, json};

use crate::support::marble::{
    Ran, SOLVER, UNHURRIED, built_in_boards, command, marble, program, run,
};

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

/// Otherwise a test that expects a pass could prove nothing.
#[test]
fn the_flawed_solver_refuses_a_mistyped_word() {
    for words in [&["nnoe"][..], &["none", "by-szie"], &["child-none", "nnoe"]] {
        let ran = run(program(SOLVER).arg("13460").args(words), boards::EASY);
        ran.assert_fails(64, "does not know");
    }
}

/// The command must catch each named flaw, and the saved board must be small and show it.
fn assert_catches_every_flaw(problem: &str) {
    let folder = tempfile::tempdir().unwrap();
    let unlimited = UNLIMITED.iter().filter(|_| problem == "15653");
    for named in COMMON.iter().chain(CAPACITY).chain(unlimited) {
        let (flaw, _) = *named;
        let saved = folder.path().join(flaw);
        let ran = check(
            problem,
            flaw,
            &[UNHURRIED, "--save", saved.to_str().unwrap()],
        );
        assert_eq!(ran.code, Some(1), "{flaw}: {ran:#?}");

        let board = fs::read_to_string(saved).unwrap();
        for part in [&board, "expected: ", "actual:   ", "solution: "] {
            assert!(ran.out.contains(part), "{flaw}: {ran:#?}");
        }
        let trial = Trial::new(&Board::parse(board.as_bytes()).unwrap());
        let case = Case::of_flawed_solver(problem, named.1);
        assert!(case.is_caught_by(&trial), "{flaw}: {board}");
        // With no limit, a limit of eleven shows only on a board that needs twelve tilts or more.
        let needs_room = !COMMON.contains(named) || (problem, flaw) == ("15653", "eleventh-tilt");
        let is_small = board.matches('.').count() <= 20;
        assert!(is_small || needs_room, "{flaw}: {board}");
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

/// The boards that a right program is given, in their order.
fn boards_tried(options: &[&str]) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    let mut check = command(&[&["check"], options, &[SOLVER, "13460", "logs-boards"]].concat());
    run(check.current_dir(&folder), "").success();
    let log = fs::read_to_string(folder.path().join("boards.txt")).unwrap();
    boards::split(log.trim_end())
}

#[test]
fn by_default_the_built_in_boards_are_tried_and_no_others() {
    assert_eq!(boards_tried(&[]), built_in_boards());
}

#[test]
fn a_count_or_a_seed_adds_generated_boards_after_them() {
    let built_in = built_in_boards();
    let generated = |options| {
        boards_tried(options)
            .strip_prefix(&built_in[..])
            .unwrap()
            .to_vec()
    };
    let counted = generated(&["--count=3"]);
    let seeded = generated(&["--seed=1"]);
    assert_eq!((counted.len(), seeded.len()), (3, 500));
    assert_ne!(counted, seeded[..3]);
}

/// Runs a check with `--json`, and returns its exit code and its one object.
fn check_as_json(problem: &str, flaw: &str) -> (Option<i32>, Value) {
    let ran = check(problem, flaw, &["--json"]);
    assert_eq!(ran.out.lines().count(), 1, "{ran:#?}");
    (ran.code, serde_json::from_str(&ran.out).unwrap())
}

/// Takes out the time and the memory, which differ from run to run.
#[track_caller]
fn without_usage(mut object: Value) -> Value {
    let keys = object.as_object_mut().unwrap();
    let seconds = keys.remove("seconds").unwrap().as_f64().unwrap();
    let megabytes = keys.remove("megabytes").unwrap().as_u64().unwrap();
    assert!((0.0..=2.0).contains(&seconds) && (1..=512).contains(&megabytes));
    object
}

#[test]
fn json_gives_a_pass() {
    let (code, object) = check_as_json("15644", "none");
    let expected = json!({
        "verdict": "passed", "detail": null, "problem": 15644, "boards": built_in_boards().len(),
        "board": null, "expected": null, "actual": null, "why": [], "hints": [],
    });
    assert_eq!((code, without_usage(object)), (Some(0), expected));
}

#[test]
fn json_gives_a_fault_with_its_board_and_both_answers() {
    let (code, object) = check_as_json("15644", "blue-after-red");
    let expected = json!({
        "verdict": "wrong answer", "detail": null, "problem": 15644, "boards": 2,
        "board": "3 5\n#####\n#BRO#\n#####\n", "expected": "-1", "actual": "1\nR",
        "why": ["red falls after R, but blue falls too, which loses"], "hints": [],
    });
    assert_eq!((code, without_usage(object)), (Some(1), expected));

    let (_, crash) = check_as_json("13460", "crashes");
    assert!(crash["verdict"] == "crash" && crash["detail"].as_str().unwrap().ends_with("101"));
    let (_, garbage) = check_as_json("13460", "prints-garbage");
    assert_eq!(garbage["actual"], "\u{fffd}\u{fffd}[2J?");
}

#[test]
fn json_gives_the_hint_that_standard_error_has() {
    let ran = marble(&["check", "--json", SOLVER, "13460", "none", "from-a-file"]);
    let object: Value = serde_json::from_str(&ran.out).unwrap();
    let hint = ran.err.strip_prefix("hint: ").unwrap().trim_end();
    assert_eq!(object["hints"], json!([hint]));
}

#[test]
fn the_manual_has_every_key_of_the_json() {
    let manual = fs::read_to_string(boards::checkout().join("docs/commands.md")).unwrap();
    let table = manual.lines().skip_while(|&line| line != "| key | holds |");
    let rows = table.skip(2).take_while(|line| !line.is_empty());
    let keys = rows.flat_map(|row| row.split('|').nth(1).unwrap().split(','));
    let mut keys = Vec::from_iter(keys.map(|key| key.trim_matches([' ', '`'])));
    let (_, object) = check_as_json("13460", "crashes");
    let mut printed = Vec::from_iter(object.as_object().unwrap().keys());
    keys.sort();
    printed.sort();
    assert_eq!(printed, keys);
}

#[test]
fn a_path_is_replayed() {
    for (flaw, _) in PATHS {
        let ran = check("15644", flaw, &[]);
        let is_caught = ran.code == Some(1) && ran.out.starts_with("wrong path");
        assert!(is_caught, "{flaw}: {ran:#?}");
    }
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

    let ran = check("13460", "none", &["--boards", "forms/refuse/no-red.txt"]);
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
    let ran = marble(&["check", SOLVER, "13460", "leaves-a-helper", "never-wins"]);
    let is_judged = ran.out.starts_with("wrong answer") && ran.out.contains("actual:   -1\n");
    assert!(is_judged, "{ran:#?}");
}

#[test]
fn arguments_never_pass_through_a_shell() {
    marble(&["check", "--", "echo 1; true"]).assert_fails(2, "can't run echo 1; true");
    let ran = check("13460", "$(exit 1); `none` > *", &[]);
    let is_passed_on = ran.out.contains("does not know \"$(exit 1); `none` > *\"");
    assert!(is_passed_on, "{ran:#?}");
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
