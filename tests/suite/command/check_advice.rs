//! `marble check`, on the programs and commands that people really write.

mod evidence;

use std::fs;
use std::path::Path;

use crate::support::marble::{READINGS, Ran, SOLVER, UNHURRIED, command, run};

fn check_in(folder: impl AsRef<Path>, arguments: &[&str]) -> Ran {
    let arguments = [&["check"], arguments].concat();
    run(command(&arguments).current_dir(folder), "")
}

fn check(flaw: &str) -> Ran {
    check_in(".", &[SOLVER, "13460", flaw])
}

/// The number of boards in the output of a check that has passed.
fn tried(out: &str) -> u32 {
    out.split(' ').nth(4).unwrap().parse().unwrap()
}

fn names_in(folder: impl AsRef<Path>) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.collect()
}

#[track_caller]
fn assert_hints(ran: &Ran, words: &str) {
    let is_hinted = |line: &str| line.starts_with("hint: ") && line.contains(words);
    assert!(
        ran.code == Some(1) && ran.err.lines().any(is_hinted),
        "{ran:#?}"
    );
}

#[track_caller]
fn assert_no_hint(ran: &Ran) {
    assert!(ran.code == Some(1) && !ran.err.contains("hint"), "{ran:#?}");
}

#[test]
fn a_program_may_read_a_file_whose_name_is_free() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("input.txt");
    let solver = [SOLVER, "13460", "none", "from-a-file"];
    let with_file = [&["--input-file", "input.txt"], &solver[..]].concat();
    assert_hints(&check_in(&folder, &solver), "add --input-file input.txt");
    check_in(&folder, &with_file).success();
    check_in(&folder, &["--input-file", "input.txt", "./none"]).assert_fails(2, "can't run");
    assert_eq!(names_in(&folder), [""; 0]);

    let own = "3 6\r\n######\r\n#R.OB#\r\n######";
    fs::write(&file, own).unwrap();
    assert_hints(
        &check_in(&folder, &solver),
        "without reading its standard input",
    );
    fs::write(folder.path().join("input.txt.bak"), "").unwrap();
    check_in(&folder, &with_file).assert_fails(2, " input.txt input.txt.bak.bak\n");
    assert_eq!(fs::read_to_string(&file).unwrap(), own);

    check_in(&folder, &["--input-file", ".", SOLVER]).assert_fails(2, "plain file");
}

#[cfg(unix)]
#[test]
fn no_signal_leaves_the_input_file_behind() {
    use crate::support::marble::{Running, signal, wait_until};

    let folder = tempfile::tempdir().unwrap();
    for name in ["INT", "QUIT", "TERM", "HUP"] {
        let mut check = command(&["check", "--timeout=60", "--input-file=input.txt"]);
        let check = Running::start(check.args([SOLVER, "13460", "hangs"]).current_dir(&folder));
        wait_until("a board is there", || {
            folder.path().join("input.txt").exists()
        });
        signal(name, check.0.id());
        let ran = check.finish();
        assert_eq!((ran.code, &*ran.out, &*ran.err), (Some(130), "", ""));
        assert_eq!(names_in(&folder), [""; 0]);
    }
}

#[test]
fn one_time_out_is_forgiven() {
    let folder = tempfile::tempdir().unwrap();
    check_in(&folder, &["--timeout", "1", SOLVER, "13460", "stalls-once"]).success();
    assert_eq!(names_in(&folder), ["ran"]);
}

#[cfg(unix)]
#[test]
fn a_command_that_is_wrong_gets_a_hint() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["mine.cpp", "mine.py", "mine", "true"] {
        fs::write(folder.path().join(name), "").unwrap();
    }
    for (name, hint) in [
        ("mine.cpp", "compile it"),
        ("./mine.cpp", "compile it"),
        ("mine.py", "marble check -- python3 mine.py"),
        ("mine", "write ./mine"),
        ("./mine", "chmod +x"),
        ("python3 mine.py", "in quotes"),
    ] {
        check_in(&folder, &[name]).assert_fails(2, hint);
    }
    assert_hints(&check_in(&folder, &["true"]), "write ./true");
}

#[test]
fn a_solver_of_another_problem_is_told_which() {
    let ran = check_in(".", &[SOLVER, "15653", "none"]);
    assert_hints(&ran, "use --problem 15653");
}

#[test]
fn a_solver_that_reads_its_board_in_any_way_is_not_told_to_name_a_file() {
    // It gives every board the same answer, just as one that reads an old file does.
    for reading in READINGS.iter().chain(&["none"]) {
        assert_no_hint(&check_in(".", &[SOLVER, "13460", reading, "never-wins"]));
    }
    let folder = tempfile::tempdir().unwrap();
    let with_file = [
        "--input-file=input.txt",
        SOLVER,
        "13460",
        "none",
        "from-a-file",
        "never-wins",
    ];
    assert_no_hint(&check_in(&folder, &with_file));
}

#[test]
fn a_fault_with_no_evidence_of_its_cause_gets_no_hint() {
    for flaw in ["size-swapped", "prints-garbage", "crashes"] {
        assert_no_hint(&check(flaw));
    }
}

#[test]
fn a_solver_that_writes_its_answer_to_a_file_is_told_so() {
    let folder = tempfile::tempdir().unwrap();
    // The second time, the file is there already.
    for _ in 0..2 {
        let ran = check_in(&folder, &[SOLVER, "13460", "writes-a-file"]);
        assert_hints(&ran, "but wrote to output.txt");
    }
    assert_no_hint(&check_in(&folder, &[SOLVER, "13460", "says-nothing"]));
}

#[cfg(unix)]
#[test]
fn an_option_for_the_program_gets_the_whole_line_to_copy() {
    use crate::support::marble::marble;

    for (typed, corrected) in [
        (
            "java -jar a.jar",
            "-jar to java, write: marble check -- java -jar a.jar",
        ),
        ("-j2 perl -nle print", "check -j2 -- perl -nle print"),
        ("-n5 python3 -u mine.py", "check -n5 -- python3 -u mine.py"),
        (
            "python3 -u mine.py -p 15644",
            "check -p 15644 -- python3 -u mine.py",
        ),
        (
            "java -cp out -p mods Main",
            "check -- java -cp out -p mods Main",
        ),
        ("sh -e -- it's $x", r"check -- sh -e 'it'\''s' '$x'"),
    ] {
        let arguments = Vec::from_iter(["check"].into_iter().chain(typed.split(' ')));
        marble(&arguments).assert_fails(2, &format!("{corrected}\n"));
    }
    marble(&["check", "./a", "--problme", "15644"]).assert_fails(2, "unless you meant --problem");
    for mistake in [["--fast", "./a"], ["./a", "-j0"], ["./a", "--jobs=all"]] {
        assert!(
            !marble(&[&["check"], &mistake[..]].concat())
                .err
                .contains("write:")
        );
    }
}

#[test]
fn a_long_check_on_one_job_suggests_more() {
    let messages = |jobs| {
        let mut check = command(&["check", jobs, SOLVER, "13460", "blue-stops-at-hole"]);
        run(check.env("SHORTEN_LIMIT", "long-check=0"), "").err
    };
    let cores = std::thread::available_parallelism().unwrap().get();
    let advice = format!("--jobs {cores} would");
    assert_eq!(
        messages("-j1").matches(&advice).count(),
        usize::from(cores > 1)
    );
    assert!(!messages("-j2").contains("--jobs"));
}

#[test]
fn both_ends_of_each_stream_are_shown() {
    for (flaw, parts) in [
        (
            "throws",
            ["stderr:   Exception: the message\n", "at frame 49999\n"],
        ),
        (
            "prints-debug-lines",
            ["actual:   debug 0\n", "debug 99\n          1\n"],
        ),
        ("prints-a-bom", ["expected: 1\n", "actual:   \\u{feff}1\n"]),
    ] {
        let out = check(flaw).out;
        assert!(parts.iter().all(|part| out.contains(part)), "{out}");
        assert!(out.lines().count() < 40, "{out}");
    }
}

#[test]
fn the_report_names_a_rule_that_the_solver_overlooks() {
    for (flaw, why) in [
        (
            "eleventh-tilt",
            "has 11 tilts, which is over the limit of 10",
        ),
        ("blue-after-red", "red falls after R, but blue falls too"),
    ] {
        let out = check(flaw).out;
        assert!(out.contains(why), "{out}");
    }
    assert!(!check("stops-at-nine").out.contains("why:"));
}

#[test]
fn a_long_solution_leaves_the_board_on_the_screen() {
    let report = |lines: usize| {
        let mut check = command(&["check", "-p15653", UNHURRIED, SOLVER, "15653"]);
        check
            .arg("stops-at-hundred")
            .env("LINES", lines.to_string());
        run(&mut check, "").out
    };
    for (lines, is_start_drawn) in [(24, false), (50, true)] {
        let out = report(lines);
        let is_cut = out.lines().count() < lines && out.ends_with("marble show FILE\n");
        assert!(
            is_cut && out.contains("\nstart ") == is_start_drawn,
            "{out}"
        );
    }
    let whole = report(999);
    assert!(
        whole.contains("101 ") && !whole.contains("marble show"),
        "{whole}"
    );
}

#[test]
fn own_boards_may_be_a_folder() {
    let folder = tempfile::tempdir().unwrap();
    let solver = [SOLVER, "13460", "none"];
    let with_own = || check_in(&folder, &[&["--boards", "own"], &solver[..]].concat());
    let assert_unread = |words| {
        let ran = with_own();
        let is_told = ran.err.contains(words) && !ran.err.contains("passed:");
        assert!(
            ran.code == Some(2) && ran.out.is_empty() && is_told,
            "{ran:#?}"
        );
    };
    assert_unread("own: can't read it");
    fs::create_dir(folder.path().join("own")).unwrap();
    assert_unread("no file of boards");
    let others = [
        (
            "README.md",
            "# Marbles\n\n## B\n\n`#` is a wall, and boards are up to\n10x10\n",
        ),
        (
            "main.cpp",
            "#include <cstdio>\n#define ROW 10\nif (a == '#' && b == '#')\n",
        ),
        (
            "mine.py",
            "####################\n# BFS\n####################\n",
        ),
        ("output1.txt", "2\nRD\n"),
        ("Main.class", &"\0\x01\n".repeat(100)),
    ];
    fs::write(folder.path().join("own/README.md"), others[0].1).unwrap();
    assert_unread("no file of boards");
    fs::remove_file(folder.path().join("own/README.md")).unwrap();

    let mut generate = command(&["generate", "--count", "3", "--out", "own/deeper"]);
    run(generate.current_dir(&folder), "").success();
    fs::write(folder.path().join("own/.DS_Store"), "\0").unwrap();
    // Neither a hidden file nor a file of answers is worth a note.
    assert_eq!(with_own().err, "");
    for (name, text) in others {
        fs::write(folder.path().join("own").join(name), text).unwrap();
    }
    let ran = with_own();
    assert_eq!(
        (ran.code, ran.err.lines().next()),
        (Some(0), Some("own: passed over 5 files with no board"))
    );
    assert_eq!(
        tried(&ran.out),
        tried(&check_in(&folder, &solver).success()) + 3
    );

    fs::write(folder.path().join("own/bad.txt"), "3 3\n###\n#R#\n###\n").unwrap();
    assert_unread("bad.txt:");
}

#[cfg(unix)]
#[test]
fn own_boards_may_be_a_projects_folder_with_links_and_pipes() {
    use crate::support::marble::program;

    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("1.in"), marble_tests::boards::EASY).unwrap();
    let lay_out = "mkdir -p venv/lib && ln -s ../1.in venv/2.in && cd venv && ln -s lib lib64 \
        && ln -s .. up && ln -s absent python && ln -s loop loop && mkfifo pipe";
    run(program("sh").args(["-c", lay_out]).current_dir(&folder), "").success();
    let ran = check_in(&folder, &["--boards", ".", SOLVER, "13460", "none"]);
    assert!(
        ran.err.starts_with(
            "./venv/lib64: passed over, as a link to a folder\n\
             ./venv/up: passed over, as a link to a folder\n\
             .: passed over 3 files with no board\n"
        ),
        "{ran:#?}"
    );
    assert_eq!(tried(&ran.success()), tried(&check("none").success()) + 2);
}
