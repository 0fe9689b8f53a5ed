//! The command does no harm to the user's files, processes, terminal or memory.

use std::fs::{self, File};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use marble_tests::boards::{EASY, TWO_TILTS};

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
fn no_file_of_another_kind_and_no_input_is_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let files = [
        ("a.txt", EASY),
        ("b.txt", TWO_TILTS),
        ("mine.py", "print(7)\n"),
        ("a.svg", "<svg/>"),
    ];
    for (name, text) in files {
        fs::write(folder.path().join(name), text).unwrap();
    }
    fs::hard_link(folder.path().join("a.txt"), folder.path().join("hard")).unwrap();
    symlink("a.txt", folder.path().join("soft")).unwrap();
    for (arguments, words) in [
        (
            "show --svg *.txt",
            "a.txt is there already, and is not an SVG file",
        ),
        ("show --svg a.txt < a.txt", "is also an input"),
        ("show --svg a.svg < a.svg", "is also an input"),
        ("show --svg hard a.txt", "is also an input"),
        ("show --svg . a.txt", "is a folder"),
        (
            "check --save mine.py -- touch ran",
            "is not a file of one board",
        ),
        ("check --save a.txt -- touch ran a.txt", "is also an input"),
        (
            "check --save soft --boards hard -- touch ran",
            "is also an input",
        ),
        (
            "check --save a.txt --boards - -- touch ran < hard",
            "is also an input",
        ),
        (
            "check --save a.txt --input-file a.txt -- touch ran",
            "is also an input",
        ),
        ("check --save absent/x -- touch ran", "can't write absent/x"),
    ] {
        shell(folder.path(), &format!("$0 {arguments}")).assert_fails(2, words);
    }
    for (name, text) in files {
        assert_eq!(fs::read_to_string(folder.path().join(name)).unwrap(), text);
    }
    assert_eq!(
        fs::read_dir(&folder).unwrap().count(),
        6,
        "some work was done"
    );
}

#[test]
fn its_own_kind_an_empty_file_a_device_and_a_pipe_are_written() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    fs::write(path("a.txt"), EASY).unwrap();
    File::create(path("old"))
        .unwrap()
        .set_permissions(PermissionsExt::from_mode(0o640))
        .unwrap();
    symlink("old", path("link")).unwrap();
    let script =
        "set -e; for out in link link /dev/null; do $0 show --svg $out a.txt >/dev/null; done
        $0 show --svg /dev/stdout a.txt | grep -c '</svg>'
        $0 check --save a.txt -- echo 7 >/dev/null || true";
    assert_eq!(shell(folder.path(), script).success(), "1\n");
    assert!(path("link").is_symlink() && fs::read(path("old")).unwrap().starts_with(b"<svg"));
    assert_eq!(
        path("old").metadata().unwrap().permissions().mode() & 0o777,
        0o640
    );
    assert!(
        fs::read_to_string(path("a.txt"))
            .unwrap()
            .starts_with("3 5")
    );
}

#[test]
fn an_earlier_result_is_replaced_and_the_users_own_work_is_kept() {
    let folder = tempfile::tempdir().unwrap();
    let save = |answer| {
        let script = format!("$0 check --save a.txt --input-file b.txt -- echo {answer}");
        let ran = shell(folder.path(), &script);
        assert_eq!(ran.code, Some(1), "{ran:#?}");
        (
            fs::read_to_string(folder.path().join("a.txt")).unwrap(),
            ran.err,
        )
    };
    let (first, second) = (save("1").0, save("-1").0);
    assert_ne!(first, second);
    assert_files(&folder, &[("a.txt", &second)]);

    fs::write(folder.path().join("a.txt"), TWO_TILTS).unwrap();
    assert!(save("1").1.contains("kept as a.kept-1.txt"));
    assert_files(&folder, &[("a.kept-1.txt", TWO_TILTS), ("a.txt", &first)]);

    // A saved board may be where the program reads, so that it can be debugged on that board.
    let script = "$0 check --save a.txt --input-file a.txt -- echo -1";
    assert_eq!(shell(folder.path(), script).code, Some(1));
    assert_files(&folder, &[("a.kept-1.txt", TWO_TILTS), ("a.txt", &second)]);
}

#[test]
fn a_file_that_is_saved_before_the_result_is_ready_stays() {
    for before in ["true", "touch a.txt", "$0 check --save a.txt -- echo 1"] {
        let folder = tempfile::tempdir().unwrap();
        let script = format!("{before}; $0 check --save a.txt -- sh -c 'echo mine >a.txt; echo 7'");
        let ran = shell(folder.path(), &script);
        assert!(
            ran.code == Some(1) && ran.err.contains("result is in a.kept-1.txt"),
            "{ran:#?}"
        );
        let board = fs::read_to_string(folder.path().join("a.kept-1.txt")).unwrap();
        assert!(ran.out.contains(&board));
        assert_files(&folder, &[("a.kept-1.txt", &board), ("a.txt", "mine\n")]);
    }
}

#[test]
fn a_save_to_the_input_file_stops_the_check_and_both_versions_are_kept() {
    for save in ["echo new >a.txt", "echo new >b; mv b a.txt"] {
        let folder = tempfile::tempdir().unwrap();
        let check = format!("$0 check --input-file a.txt -- sh -c '{save}; echo 1'");
        shell(folder.path(), &check).assert_fails(2, "it changed during the check");
        assert_files(&folder, &[("a.txt", "new\n")]);

        shell(folder.path(), &format!("echo old >a.txt; {check}"))
            .assert_fails(2, "your earlier version is in a.kept-1.txt");
        assert_files(&folder, &[("a.kept-1.txt", "old\n"), ("a.txt", "new\n")]);
    }
}

#[test]
fn a_file_that_was_taken_back_from_a_suspended_check_stays() {
    let first_board = {
        let folder = tempfile::tempdir().unwrap();
        shell(folder.path(), "$0 check -- sh -c 'cat >>boards; exit 1'");
        let boards = fs::read_to_string(folder.path().join("boards")).unwrap();
        marble_tests::boards::split(&boards).remove(0)
    };
    // The second is the hard case, where the user's file can't be told from the board by its text.
    for own in ["mine", &first_board] {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.txt");
        fs::write(&path, own).unwrap();
        let solver = "touch started; sleep 60";
        let arguments = [
            "check",
            "--timeout=60",
            "--input-file=a.txt",
            "--",
            "sh",
            "-c",
            solver,
        ];
        let check = Running::start(command(&arguments).current_dir(&folder));
        wait_until("the program runs", || {
            folder.path().join("started").exists()
        });
        assert_eq!(fs::read_to_string(&path).unwrap(), first_board);
        signal("STOP", check.0.id());
        shell(
            folder.path(),
            "mv a.txt.marble/a.txt . && rmdir a.txt.marble",
        )
        .success();
        // This is what a shell sends to a suspended job when its terminal closes.
        signal("HUP", check.0.id());
        signal("CONT", check.0.id());
        check.finish().assert_fails(130, "your file was taken back");
        assert_files(&folder, &[("a.txt", own), ("started", "")]);
    }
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
fn a_write_that_fails_leaves_the_old_file_whole() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.txt"), EASY).unwrap();
    fs::write(folder.path().join("a.svg"), "<svg/>").unwrap();
    shell(
        folder.path(),
        "trap '' XFSZ; ulimit -f 1; $0 show --svg a.svg a.txt",
    )
    .assert_fails(2, "can't write a.svg");
    assert_eq!(fs::read(folder.path().join("a.svg")).unwrap(), b"<svg/>");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
}

/// Makes the kernel refuse to set any file's mode for this command, as it may on FAT.
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn refuse_chmod(command: &mut std::process::Command) {
    use libc::{BPF_ABS, BPF_JEQ, BPF_JMP, BPF_LD, BPF_RET};

    let instruction = |code: u32, k: u32, skip_if_false| libc::sock_filter {
        code: code as u16,
        jt: 0,
        jf: skip_if_false,
        k,
    };
    let refusal = libc::SECCOMP_RET_ERRNO | libc::EPERM as u32;
    let mut filter = vec![instruction(BPF_LD | BPF_ABS, 0, 0)];
    for call in [libc::SYS_chmod, libc::SYS_fchmod, libc::SYS_fchmodat] {
        filter.push(instruction(BPF_JMP | BPF_JEQ, call as u32, 1));
        filter.push(instruction(BPF_RET, refusal, 0));
    }
    filter.push(instruction(BPF_RET, libc::SECCOMP_RET_ALLOW, 0));
    // SAFETY: the closure only makes system calls, which is allowed between fork and exec.
    unsafe {
        std::os::unix::process::CommandExt::pre_exec(command, move || {
            let program = libc::sock_fprog {
                len: filter.len() as u16,
                filter: filter.as_mut_ptr(),
            };
            libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
            libc::prctl(libc::PR_SET_SECCOMP, libc::SECCOMP_MODE_FILTER, &program);
            Ok(())
        });
    }
}

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[test]
fn a_result_is_replaced_where_no_mode_can_be_set() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.svg"), "").unwrap();
    let mut sh = program("sh");
    sh.args([
        "-c",
        r#"! chmod 600 a.svg && "$0" show --svg a.svg"#,
        MARBLE,
    ]);
    refuse_chmod(&mut sh);
    run(sh.current_dir(&folder), EASY).success();
    assert!(files_in(&folder)[0].1.starts_with("<svg"));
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
