//! What is the user's stays as it is: their files, their processes and their terminal.

use std::fs::{self, File};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::{Command, Stdio};

use marble_tests::boards::{EASY, TWO_TILTS};

use crate::support::marble::{
    MARBLE, Ran, Running, command, is_running, marble, run, signal, wait_until,
};

/// Runs a script in `folder`, with the command as `$0`.
fn shell(folder: &Path, script: &str) -> Ran {
    let mut shell = Command::new("bash");
    shell.args(["-c", script, MARBLE]).current_dir(folder);
    run(
        shell
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped()),
        "",
    )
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
fn so_is_its_orphan_while_our_own_is_not() {
    let folder = tempfile::tempdir().unwrap();
    // The foster child leaves its orphan once the check is under way.
    let script = r#"
        (until [ -s ours ]; do sleep 0.01; done; (setsid sleep 60 >/dev/null 2>&1 & echo $! >theirs)) &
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
    let program = "touch started; until [ -e go ]; do sleep 0.01; done; echo 7";
    let mut nohup = Command::new("nohup");
    nohup
        .args([
            MARBLE,
            "check",
            "--timeout",
            "60",
            "--",
            "sh",
            "-c",
            program,
        ])
        .current_dir(&folder);
    let check = Running::start(
        nohup
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped()),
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
fn no_input_takes_20_mb() {
    use std::io::Write;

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
    while solve.read_line() != "2" {}
    let status = fs::read_to_string(format!("/proc/{}/status", solve.0.id())).unwrap();
    let (_, peak) = status.split_once("VmHWM:").unwrap();
    let kilobytes: u32 = peak.split_whitespace().next().unwrap().parse().unwrap();
    assert!(kilobytes < 20_000, "{kilobytes} kB");
}
