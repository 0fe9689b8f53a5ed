//! `marble solve`, and what all commands share.

use std::fs;
use std::io::Write;

use marble_tests::boards::{self, EASY, TWO_TILTS};
use serde_json::{Value, json};

use crate::support::marble::{MARBLE, Running, command, marble, marble_on};

fn forms(folder: &str) -> Vec<String> {
    let files = fs::read_dir(boards::folder().join(folder)).unwrap();
    let names: Vec<_> = files
        .map(|file| format!("{folder}/{}", file.unwrap().file_name().display()))
        // Finder leaves a `.DS_Store` in any folder that it has shown.
        .filter(|name| name.ends_with(".txt"))
        .collect();
    assert!(!names.is_empty());
    names
}

#[test]
fn each_problem_prints_what_its_statement_asks() {
    let eleven = boards::needing(11);
    let input = [TWO_TILTS, &eleven].concat();
    for (arguments, expected) in [
        (&[][..], "2\n-1\n"),
        (&["--problem", "13459"], "1\n0\n"),
        (&["--problem", "15644"], "2\nRD\n-1\n"),
        (&["--problem", "15653", "-"], "2\n11\n"),
        (&["--limit", "11"], "2\n11\n"),
        (&["--limit", "0"], "-1\n-1\n"),
        (&["--limit", "none", "--problem", "13459"], "1\n1\n"),
    ] {
        assert_eq!(
            marble_on(&input, &[&["solve"], arguments].concat()).success(),
            expected
        );
    }
}

#[test]
fn json_has_one_object_for_each_board() {
    let input = [
        TWO_TILTS,
        &EASY.replace("R.O", "R\"O"),
        &boards::needing(11),
    ]
    .concat();
    let ran = marble_on(&input, &["solve", "--json", "--problem", "13459"]);
    let objects: Vec<Value> = ran
        .out
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let error = json!({
        "tilts": null, "path": null, "error": "expected one of # . O R B, found '\"'",
        "file": "<stdin>", "line": 9, "column": 3,
    });
    assert_eq!(
        objects,
        [
            json!({"tilts": 2, "path": "RD"}),
            error,
            json!({"tilts": null, "path": null})
        ]
    );
    assert_eq!(ran.code, Some(2));
}

#[test]
fn every_saved_form_is_read() {
    for file in forms("forms/read") {
        assert_eq!(marble(&["solve", &file]).success(), "1\n7\n-1\n", "{file}");
    }
}

#[test]
fn every_bad_form_is_refused_in_its_place() {
    for file in forms("forms/refuse") {
        let ran = marble(&["solve", &file]);
        assert_eq!(
            (ran.code, ran.out.as_str()),
            (Some(2), "1\nerror\n7\n"),
            "{file}"
        );
        assert!(
            ran.err.starts_with(&format!("{file}:")) && ran.err.ends_with("^\n"),
            "{ran:#?}"
        );
        assert_eq!(ran.err.lines().count(), 3, "{ran:#?}");
    }
}

#[test]
fn what_people_really_saved_is_read_or_refused_for_its_true_cause() {
    for file in forms("reported/read") {
        assert_eq!(marble(&["solve", &file]).success(), "1\n1\n1\n", "{file}");
    }
    let unlike = "this row is marked unlike the others";
    let cases = [
        (
            "block-walls",
            "7:4: expected 4 rows, found 0; draw them with # . O R B",
        ),
        (
            "cell-after-the-last-wall",
            "10:6: expected 5 cells in this row, found more",
        ),
        (
            "swapped-size-above-a-sizeless-board",
            "8:7: expected 6 cells in this row, found 9; rows and columns look swapped",
        ),
        (
            "tall-size-above-a-sizeless-board",
            "9:3: expected one of # . O R B, found 'x'",
        ),
        (
            "two-stray-cells-no-size",
            "8:3: expected one of # . O R B, found 'x'",
        ),
        ("uneven-row-no-size", "8:1: this row is unevenly spaced"),
        ("doubled-row", "10:2: expected # here"),
        (
            "ellipsis-no-size",
            "8:2: expected one of # . O R B, found '\u{2026}'",
        ),
        (
            "joined-rows-below-a-label",
            "9:6: expected 5 cells in this row, found 10",
        ),
        ("lost-row-above-a-rule", "12:6: expected 6 rows, found 5"),
        ("one-line-lost-row", "7:16: expected 3 rows, found 2"),
        ("open-corner", "10:5: expected # here"),
        ("row-in-a-block-comment", "10:1: this row is set apart"),
        (
            "size-above-a-fence-lost-row",
            "14:6: expected 6 rows, found 5 (the size is the 6x5 on line 7)",
        ),
        ("drawings-side-by-side", "7:9: are these two drawings"),
        (
            "ellipsis",
            "9:3: expected one of # . O R B, found '\u{2026}' (U+2026); an editor",
        ),
        ("no-blue-in-a-log", "9:11: the board has no blue marble"),
        ("open-border-with-remark", "9:11: expected # here"),
        ("row-commented-out", &format!("9:4: {unlike}")),
        ("row-commented-out-in-code", &format!("10:6: {unlike}")),
        (
            "short-wall-row",
            "10:3: expected 3 cells in this row, found 2",
        ),
        (
            "size-with-remark-lost-row",
            "11:6: expected 5 rows, found 4",
        ),
        ("size-with-x-lost-row", "11:7: expected 5 rows, found 4"),
        (
            "slip-between-touching-boards",
            "5:4: expected one of # . O R B, found ','",
        ),
    ];
    assert_eq!(cases.len(), forms("reported/refuse").len());
    for (name, words) in cases {
        let file = format!("reported/refuse/{name}.txt");
        let ran = marble(&["solve", &file]);
        assert_eq!(
            (ran.code, ran.out.as_str(), ran.err.matches(&file).count()),
            (Some(2), "1\nerror\n1\n", 1),
            "{ran:#?}"
        );
        assert!(ran.err.starts_with(&format!("{file}:{words}")), "{ran:#?}");
    }
}

#[test]
fn a_program_that_prints_a_banner_is_no_file_of_boards() {
    let folder = tempfile::tempdir().unwrap();
    let source = "print(\"===== Board =====\")\nwall = \"##########\"\n#10.\n";
    fs::write(folder.path().join("mine.py"), source).unwrap();
    fs::write(folder.path().join("easy.txt"), EASY).unwrap();
    let (own, solver) = (folder.path().to_str().unwrap(), [MARBLE, "solve"]);
    let ran = marble(&[&["check", "--count", "0", "--boards", own][..], &solver].concat());
    assert!(ran.err.contains("passed over 1 file"), "{ran:#?}");
    ran.success();
}

#[test]
fn a_file_that_cannot_be_read_costs_no_other() {
    let ran = marble(&["solve", "absent\x1b[2J.txt", "forms/read/crlf.txt"]);
    ran.assert_fails(2, "absent\u{fffd}[2J.txt: can't read it");
    assert_eq!(ran.out, "1\n7\n-1\n");
    marble(&["solve", "forms"]).assert_fails(2, "forms: can't read it");
    marble(&["solve"]).assert_fails(2, "<stdin>:1:1: no board found");
}

#[test]
fn bad_usage_exits_with_2() {
    for arguments in [
        &["solve", "--problem", "1"][..],
        &["solve", "--limit", "x"],
        &["show", "--moves", "", "ladder.txt"],
        &["check"],
        &["dance"],
        &[],
    ] {
        let ran = marble(arguments);
        assert_eq!((ran.code, ran.out.as_str()), (Some(2), ""), "{arguments:?}");
    }
}

#[test]
fn a_board_on_an_open_pipe_is_answered() {
    let mut solve = Running::start(&mut command(&["solve"]));
    for (board, answer) in [
        (EASY.to_owned(), "1"),
        (TWO_TILTS.replace('\n', "\r"), "2"),
        (EASY.replace('O', "x"), "error"),
        (format!("\n{}\n", &TWO_TILTS[4..]), "2"),
        (format!("{}\n", EASY[4..].replace('B', "x")), "error"),
    ] {
        solve
            .0
            .stdin
            .as_mut()
            .unwrap()
            .write_all(board.as_bytes())
            .unwrap();
        assert_eq!(solve.read_line(), answer);
    }
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    let many = ["ladder.txt"; 200];
    let solve = [&["solve", "--limit", "none", "--json"][..], &many].concat();
    for arguments in [
        &solve[..],
        &["show", "ladder.txt"],
        &["generate", "--count", "100000000"],
    ] {
        let mut running = Running::start(&mut command(arguments));
        assert_ne!(running.read_line(), "");
        drop(running.0.stdout.take());
        let ran = running.finish();
        assert_eq!((ran.code, ran.err.as_str()), (Some(0), ""));
    }
}

#[test]
fn completions_know_the_commands() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(
            marble(&["completions", shell])
                .success()
                .contains("unsolvable"),
            "{shell}"
        );
    }
}
