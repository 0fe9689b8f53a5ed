//! The command does no harm to the user's files, processes, terminal or memory.

use std::env;
use std::fs::{self, File};
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::Path;

use marble_host::__private::DEV_BOARDS;
use marble_tests::boards::{EASY, TWO_TILTS};

use crate::support::images::{foreign_elf, foreign_flash, saved};
use crate::support::marble::{
    MARBLE, Ran, Running, command, marble, program, run, signal, wait_until,
};

/// Runs a script in `folder`, with the command as `$0`.
fn shell(folder: &Path, script: &str) -> Ran {
    run(
        program("bash")
            // The path of the command may hold a space, at which `$0` must not be split.
            .args(["-c", &format!("IFS=; {script}"), MARBLE])
            .current_dir(folder),
        "",
    )
}

/// The names and the texts of the files in `folder`, by name.
fn files_in(folder: impl AsRef<Path>) -> Vec<(String, String)> {
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
    let mut files = Vec::from_iter(entries.map(|entry| {
        let name = entry.file_name().into_string().unwrap();
        (name, fs::read_to_string(entry.path()).unwrap())
    }));
    files.sort();
    files
}

#[track_caller]
fn assert_files(folder: impl AsRef<Path>, expected: &[(&str, &str)]) {
    let expected = expected
        .iter()
        .map(|&(name, text)| (name.into(), text.into()));
    assert_eq!(files_in(folder), Vec::from_iter(expected));
}

#[test]
fn a_name_that_is_taken_needs_force_and_an_input_is_never_replaced() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.txt"), TWO_TILTS).unwrap();
    fs::write(folder.path().join("b.txt"), EASY).unwrap();
    fs::hard_link(folder.path().join("a.txt"), folder.path().join("hard")).unwrap();
    symlink("a.txt", folder.path().join("soft")).unwrap();
    let before = files_in(&folder);
    let (taken, input) = ("a.txt is there already; add --force", "is also an input");
    for (arguments, words) in [
        ("*.txt", taken),
        ("a.txt --force < a.txt", input),
        ("hard --force a.txt", input),
        (". --force a.txt", "is a folder"),
    ] {
        shell(folder.path(), &format!("$0 show --svg {arguments}")).assert_fails(2, words);
    }
    for (arguments, words) in [
        ("a.txt false", taken),
        ("a.txt --force false a.txt", input),
        ("soft --force --boards hard false", input),
        ("a.txt --force --boards - false < hard", input),
        ("absent/x false", "can't write absent/x"),
    ] {
        let ran = shell(folder.path(), &format!("$0 check --save {arguments}"));
        ran.assert_fails(1, words);
        assert!(ran.out.starts_with("crash"), "{ran:#?}");
    }
    assert_eq!(files_in(&folder), before);
}

#[test]
fn output_may_go_to_an_empty_file_a_device_or_a_pipe_and_a_link_stays() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.txt"), EASY).unwrap();
    let script = "set -e; touch file; ln -s file link
        for out in link /dev/null; do $0 show --svg $out a.txt >/dev/null; done
        $0 show --svg /dev/stdout a.txt | grep -c '</svg>'
        $0 show --svg /dev/stdout a.txt >both
        grep -c -e '<svg' -e '1 tilt: R$' file both
        echo mine >file; $0 show --force --svg link a.txt >/dev/null
        test -L link; grep -c '<svg' file";
    assert_eq!(
        shell(folder.path(), script).success(),
        "1\nfile:1\nboth:2\n1\n"
    );
}

#[test]
fn a_check_that_saves_can_be_repeated() {
    let folder = tempfile::tempdir().unwrap();
    let save = |options| {
        let ran = shell(folder.path(), &format!("$0 check --save a.txt {options}"));
        assert!(ran.err.ends_with("saved the board as a.txt\n"), "{ran:#?}");
        let board = fs::read_to_string(folder.path().join("a.txt")).unwrap();
        assert!(ran.out.contains(&board));
        assert_files(&folder, &[("a.txt", &board)]);
        board
    };
    // A board may be saved where the program reads, so that it can be debugged on that board.
    let first = save("--input-file a.txt echo 1");
    assert_eq!(save("echo 1"), first);
    assert_eq!(save("--boards . echo 1"), first);
    assert_ne!(save("--force -- echo -1"), first);
}

#[test]
fn a_file_that_appears_before_the_result_is_ready_stays() {
    let folder = tempfile::tempdir().unwrap();
    let script = "$0 check --save a.txt -- sh -c 'echo mine >a.txt; exit 1'";
    shell(folder.path(), script).assert_fails(1, "--force");
    assert_files(&folder, &[("a.txt", "mine\n")]);
}

#[test]
fn a_save_to_the_input_file_stops_the_check_and_stays() {
    for save in ["echo new >a.txt", "echo new >b; mv b a.txt"] {
        let folder = tempfile::tempdir().unwrap();
        let check = format!("$0 check --input-file a.txt -- sh -c '{save}; echo 1'");
        shell(folder.path(), &check).assert_fails(2, "left as it is");
        assert_files(&folder, &[("a.txt", "new\n")]);
    }
}

#[test]
fn ctrl_c_does_not_remove_a_save_to_the_input_file() {
    let folder = tempfile::tempdir().unwrap();
    let solver = "echo new >a.txt; touch saved; sleep 60";
    let mut check = command(&[
        "check",
        "--timeout=60",
        "--input-file=a.txt",
        "--",
        "sh",
        "-c",
    ]);
    let check = Running::start(check.arg(solver).current_dir(&folder));
    wait_until("the file is saved", || folder.path().join("saved").exists());
    signal("INT", check.0.id());
    assert_eq!(check.finish().code, Some(130));
    assert_files(&folder, &[("a.txt", "new\n"), ("saved", "")]);
}

#[test]
fn ctrl_c_while_the_emulator_starts_leaves_no_folder() {
    let (tools, temporary) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    // This stands for a QEMU that is slow to start. It runs in the folder that holds the image.
    let qemu = tools.path().join("qemu-system-arm");
    let slow = "#!/bin/sh\n[ $1 = --version ] || { cp image.elf \"$0.elf\"; sleep 60; }\n";
    fs::write(tools.path().join("slow"), slow).unwrap();
    shell(tools.path(), "install slow qemu-system-arm").success();
    let elf = saved(&foreign_elf(0, &foreign_flash(&DEV_BOARDS[0])));
    let path = format!("{}:{}", tools.path().display(), env::var("PATH").unwrap());

    let mut emulate = command(&["emulate", "--board", DEV_BOARDS[0].name, "--elf"]);
    emulate.arg(elf.path());
    let emulate = Running::start(emulate.env("PATH", path).env("TMPDIR", temporary.path()));
    wait_until("QEMU has its image", || qemu.with_extension("elf").exists());
    assert_eq!(fs::read_dir(&temporary).unwrap().count(), 1);
    signal("INT", emulate.0.id());
    assert_eq!(emulate.finish().code, Some(130));
    assert_eq!(fs::read_dir(&temporary).unwrap().count(), 0);
}

#[test]
fn ctrl_c_leaves_no_half_pair_of_test_data() {
    for _ in 0..10 {
        let folder = tempfile::tempdir().unwrap();
        let mut generate = command(&["generate", "--count", "1000000", "--out", "."]);
        let generate = Running::start(generate.current_dir(&folder));
        wait_until("it writes", || folder.path().join("3.out").exists());
        signal("INT", generate.0.id());
        assert_eq!(generate.finish().code, Some(130));
        for pair in files_in(&folder).chunks(2) {
            let [(board_name, board), (answer_name, answer)] = pair else {
                panic!("{pair:?} is half a pair");
            };
            assert_eq!(board_name.replace(".in", ".out"), *answer_name);
            assert!(board.ends_with("#\n") && answer.ends_with('\n'));
        }
    }
}

#[test]
fn a_write_that_fails_removes_a_new_file_and_empties_an_old_one() {
    let emptied = [("a.svg", "")];
    for (set_up, options, left) in [
        ("true", "", &[][..]),
        ("touch out/a.svg", "", &emptied),
        ("echo old >out/a.svg", "--force", &emptied),
    ] {
        // Each file is reached through its name, and then through a link.
        for (name, force) in [("out/a.svg", options), ("link", "--force")] {
            let folder = tempfile::tempdir().unwrap();
            fs::write(folder.path().join("a.txt"), EASY).unwrap();
            let script = format!(
                "mkdir out; ln -s out/a.svg link; {set_up}
                 trap '' XFSZ; ulimit -f 1; $0 show {force} --svg {name} a.txt"
            );
            shell(folder.path(), &script).assert_fails(2, &format!("can't write {name}"));
            assert_files(folder.path().join("out"), left);
            assert!(folder.path().join("link").is_symlink());
        }
    }
}

#[test]
fn a_file_that_is_replaced_stays_the_same_file() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.txt"), EASY).unwrap();
    // The old text is longer than the new, so its end would show.
    let script = "set -e; seq 9999 >a.svg; chmod 640 a.svg; ln a.svg hard
        $0 show --force --svg a.svg a.txt; $0 show --svg new.svg a.txt; cmp hard new.svg";
    shell(folder.path(), script).success();
    let picture = fs::metadata(folder.path().join("a.svg")).unwrap();
    assert_eq!((picture.mode() & 0o777, picture.nlink()), (0o640, 2));
}

#[test]
fn a_process_that_was_there_before_is_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let ran = shell(folder.path(), "exec $0 check -- echo 7 > >(sort)");
    assert!(
        ran.code == Some(1) && ran.out.contains("wrong answer"),
        "{ran:#?}"
    );
}

#[cfg(target_os = "linux")]
#[test]
fn only_orphans_of_the_program_are_killed() {
    use crate::support::marble::is_running;

    let folder = tempfile::tempdir().unwrap();
    // `marble` inherits the first subshell as a child, through `exec`. Once the check is under way,
    // that subshell leaves an orphan, which is not `marble`'s to kill. The subshell's wait is
    // bounded, because it holds the test's pipes open even if `marble` fails.
    let script = r#"
        (for _ in {1..6000}; do [ -s ours ] && break; sleep 0.01; done
         (setsid sleep 60 >/dev/null 2>&1 & echo $! >theirs)) &
        exec $0 check --timeout 60 -- bash -c '
            setsid sleep 60 & echo $! >>ours; until [ -s theirs ]; do sleep 0.01; done; sleep 0.1; exit 1'"#;
    assert_eq!(shell(folder.path(), script).code, Some(1));
    let [ours, theirs] =
        ["ours", "theirs"].map(|name| fs::read_to_string(folder.path().join(name)).unwrap());
    assert!(!ours.lines().any(is_running) && is_running(theirs.trim()));
    signal("KILL", theirs.trim().parse().unwrap());
}

#[test]
fn under_nohup_a_hang_up_does_not_end_it() {
    let folder = tempfile::tempdir().unwrap();
    let solver = "touch started; until [ -e go ]; do sleep 0.01; done; echo 7";
    // This is what `nohup` does. The one on macOS also wants a console, which a test may not have.
    let script = r#"trap '' HUP; exec "$0" check --timeout 60 -- sh -c "$1""#;
    let mut nohup = program("sh");
    let check = Running::start(
        nohup
            .args(["-c", script, MARBLE, solver])
            .current_dir(&folder),
    );
    wait_until("the program runs", || {
        folder.path().join("started").exists()
    });
    signal("HUP", check.0.id());
    File::create(folder.path().join("go")).unwrap();
    assert_eq!(check.finish().code, Some(1));
}

#[test]
fn a_usage_error_passes_on_no_escape_sequence() {
    let evil = "\x1b]0;x\x07\x1b[2J\u{9b}2J";
    for arguments in [
        &[evil][..],
        &["solve", "--limit", evil],
        &["flash", "--board", evil],
        &["solve", &format!("--{evil}")],
    ] {
        let ran = run(command(arguments).env("CLICOLOR_FORCE", "1"), "");
        assert_eq!(ran.code, Some(2));
        assert!(
            ran.err.starts_with("error: ") && !ran.err.replace('\n', "").contains(char::is_control),
            "{ran:?}"
        );
    }
    assert!(marble(&["--help"]).success().contains("Examples"));
}

#[cfg(target_os = "linux")]
#[test]
fn solving_any_input_stays_under_20_mb() {
    use std::io::Write;
    use std::process::Stdio;

    let wide = [
        "#".repeat(60_000),
        "#\u{2588}".repeat(15_000),
        "#R ".repeat(20_000),
        "x".repeat(60_000),
    ];
    let mut solve = Running::start(command(&["solve"]).stderr(Stdio::null()));
    let input = solve.0.stdin.as_mut().unwrap();
    for line in wide {
        (0..130).for_each(|_| writeln!(input, "{line}").unwrap());
    }
    write!(input, "\n{TWO_TILTS}").unwrap();
    // The bad boards come first, and each prints `error`.
    let mut lines = std::iter::repeat_with(|| solve.read_line());
    assert_eq!(lines.find(|line| line != "error").unwrap(), "2");
    crate::support::marble::assert_stayed_under_20_mb(solve.0.id());
}

#[cfg(target_os = "linux")]
#[test]
fn generating_200_000_distinct_boards_stays_under_20_mb() {
    use std::io::{BufRead, BufReader};

    // More boards are asked for than are read, so that the process is still there to be measured.
    let mut generate = command(&["generate", "--unsolvable", "--count", "300000"]);
    let mut generate = Running::start(generate.env("RAYON_NUM_THREADS", "2"));
    let mut out = BufReader::new(generate.0.stdout.take().unwrap());
    let sizes = (&mut out)
        .lines()
        .filter(|line| line.as_ref().unwrap() == "10 10");
    assert_eq!(sizes.take(200_000).count(), 200_000);
    crate::support::marble::assert_stayed_under_20_mb(generate.0.id());
}
