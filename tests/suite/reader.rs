//! The file reader: every form, alone and combined, and bad boards among good ones.

use std::io::{self, Read};

use fastrand::Rng;
use marble_core::Board;
use marble_host::__private::{BoardReader, Entry};
use marble_tests::boards::{self, EASY, TWO_TILTS};
use marble_tests::invariants::reader_recovers;

/// Each board as tidy text, `error` for a bad one, and `bad file` for any other fault.
fn read(input: impl Read) -> Vec<String> {
    let entries = BoardReader::new(input)
        .unwrap()
        .map(|entry| match entry.unwrap() {
            Entry::Board(board, _) => board.to_string(),
            Entry::BadBoard(_) => "error".into(),
            Entry::BadFile(_) => "bad file".into(),
        });
    entries.collect()
}

#[track_caller]
fn assert_reads_as(file: &[u8], entries: &[String]) {
    let shown = || String::from_utf8_lossy(file).replace('\0', "");
    assert_eq!(read(file), entries, "{:?}", shown());
}

fn message(text: &str) -> String {
    let mut entries = BoardReader::new(text.as_bytes()).unwrap();
    let complaint = entries.find_map(|entry| match entry.unwrap() {
        Entry::BadBoard(complaint) | Entry::BadFile(complaint) => Some(complaint),
        Entry::Board(..) => None,
    });
    complaint.expect("a complaint").lines("f").join("\n")
}

fn sizeless(board: &str) -> &str {
    board.split_once('\n').unwrap().1
}

/// Writes boards in a random mix of the forms that people use.
fn save(boards: &[String], rng: &mut Rng) -> Vec<u8> {
    fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
        choices[rng.usize(..choices.len())]
    }
    let prefix = pick(
        rng,
        &[
            "", "", "", "  ", "\t", "\u{a0}", "// ", " * ", "-- ", "> ", "; ",
        ],
    );
    let suffix = pick(rng, &["", "", " ", "\u{a0}", "\u{3000}"]);
    let between_cells = pick(rng, &["", "", " "]);
    let ending = pick(rng, &["\n", "\r\n", "\r"]).repeat([1, 1, 2][rng.usize(..3)]);
    let (is_lower, is_zero) = (rng.bool(), rng.bool());

    let mut lines = vec![
        pick(
            rng,
            &["", "3", "My boards", "# Boards", "#include <iostream>"],
        )
        .to_owned(),
    ];
    for board in boards {
        let (size, rows) = board.split_once('\n').unwrap();
        let (before, after) = [
            ("", ""),
            ("", "-1"),
            ("### Board 2", "답: 0"),
            ("```text", "```"),
            ("R", "0"),
        ][rng.usize(..5)];
        lines.extend((!before.is_empty()).then(|| before.to_owned()));
        lines.extend(rng.bool().then(|| size.to_owned()));
        for row in rows.lines() {
            let row = if is_zero {
                row.replace('O', "0")
            } else {
                row.to_owned()
            };
            let row = if is_lower { row.to_lowercase() } else { row };
            lines.push(
                row.chars()
                    .map(String::from)
                    .collect::<Vec<_>>()
                    .join(between_cells),
            );
        }
        lines.push(after.to_owned());
    }
    let text: String = lines
        .iter()
        .map(|line| format!("{prefix}{line}{suffix}{ending}"))
        .collect();
    let units = || std::iter::once(0xfeff).chain(text.encode_utf16());
    match rng.u8(..8) {
        0 => format!("\u{feff}{text}").into(),
        1 => units().flat_map(u16::to_le_bytes).collect(),
        2 => units().flat_map(u16::to_be_bytes).collect(),
        3 => units().skip(1).flat_map(u16::to_le_bytes).collect(),
        4 => text
            .chars()
            .map(|it| u8::try_from(it).unwrap_or(if it == '답' { 0xe9 } else { 0xa0 }))
            .collect(),
        _ => text.into(),
    }
}

#[test]
fn combined_forms_read_as_the_boards_that_they_hold() {
    let mut rng = Rng::with_seed(10);
    for _ in 0..5000 {
        let boards = [(); 3].map(|()| boards::any(&mut rng));
        let file = save(&boards, &mut rng);
        assert_reads_as(&file, &boards);
    }
}

#[test]
fn one_bad_board_gives_one_error_and_costs_no_other() {
    let mut rng = Rng::with_seed(11);
    for _ in 0..10_000 {
        let mut boards = [(); 3].map(|()| boards::any(&mut rng));
        let mut rows: Vec<String> = boards[1].lines().map(str::to_owned).collect();
        let (row, column) = (rng.usize(1..rows.len()), rng.usize(..rows[1].len()));
        match rng.u8(..6) {
            0 => rows[row].replace_range(column..=column, "x"),
            1 => rows[row].insert(column, '.'),
            2 => _ = rows[row].remove(column),
            3 => _ = rows.pop(),
            4 => rows.iter_mut().for_each(|row| *row = row.replace('O', ".")),
            _ => rows.iter_mut().for_each(|row| *row = row.replace('B', "R")),
        }
        // With no size line, damage at the edge can leave a smaller board that is whole.
        let inner_walls = sizeless(&boards[1])
            .lines()
            .filter(|row| !row.contains(['.', 'R', 'B', 'O']));
        if inner_walls.count() > 2 || rows[1].len() < 4 {
            continue;
        }
        boards[1] = rows.join("\n") + "\n";
        let file = save(&boards, &mut rng);
        boards[1] = "error".into();
        assert_reads_as(&file, &boards);
    }
}

#[test]
fn a_spaced_row_with_a_bad_last_cell_is_not_a_heading() {
    let text = "# # # # # #\n\n# . B O R x\n\n# # # # # #\n";
    assert_eq!(read(text.as_bytes()), ["error"]);
    assert!(message(text).contains("found 'x'"));
}

#[test]
fn a_wrong_size_line_gives_one_error() {
    for size in [
        "3 5", "4 5", "6 5", "9 5", "5 4", "5 6", "11 5", "2 2", "-5 5",
    ] {
        for next in [EASY, sizeless(EASY)] {
            let text = format!("{size}\n{}\n{next}", sizeless(TWO_TILTS));
            assert_eq!(read(text.as_bytes()), ["error", EASY], "{text}");
        }
    }
}

#[test]
fn a_missing_bottom_wall_is_not_borrowed_from_the_next_board() {
    let text = format!("4 5\n#####\n#R.O#\n#B..#\n\n{}", sizeless(TWO_TILTS));
    assert_eq!(read(text.as_bytes()), ["error", TWO_TILTS]);
}

#[test]
fn nothing_that_was_meant_as_a_board_is_dropped_in_silence() {
    for stray in ["#####\n", "#R.O#\n", "..B.#\n", "4 5\n", "\n#####\n\n"] {
        let text = format!("{EASY}{stray}{TWO_TILTS}");
        assert_eq!(read(text.as_bytes()), [EASY, "error", TWO_TILTS], "{text}");
    }
    let after_a_bad_board = format!("4 5\n#####\n#R.O#\nnotes here\n\n#####\n{EASY}");
    assert_eq!(read(after_a_bad_board.as_bytes()), ["error", "error", EASY]);
    for empty in ["", "\n\n", "## Title\n0\nR\n"] {
        assert_eq!(read(empty.as_bytes()), ["bad file"]);
    }
}

#[test]
fn messages_show_the_place_and_the_likely_cause() {
    assert_eq!(
        message("// 3 5\n// # # # # #\n// # R x B #\n// # # # # #\n"),
        "f:3:8: expected one of # . O R B, found 'x'\n    // # R x B #\n           ^"
    );
    assert!(message(&EASY.replace("4 5", "5 4")).contains("look swapped: try 4 5"));
    assert!(
        message("###########\n#R.O.....B#\n###########")
            .contains("larger than 10x10; what starts here is 3x11")
    );
    assert!(message(&format!("{EASY}#####")).contains("belongs to no board"));
    assert!(message(&sizeless(EASY).repeat(2)).contains("not clear where each ends"));
    assert!(message(&EASY.replace("..", "…")).contains("'…' is not plain ASCII"));
    assert!(!message(&EASY.replace("..", "\x1b[")).contains('\x1b'));
}

#[test]
fn endless_input_that_is_not_text_is_refused() {
    assert_eq!(read(io::repeat(0)), ["bad file"]);
    assert_eq!(read(io::repeat(b'#')), ["bad file"]);
    assert_eq!(read("\0\n".repeat(1000).as_bytes()), ["bad file"]);
}

#[test]
fn a_line_that_is_too_long_costs_no_board() {
    let text = format!("{EASY}{}\n{TWO_TILTS}", "x".repeat(200_000));
    assert_eq!(read(text.as_bytes()), [EASY, "bad file", TWO_TILTS]);
    let after_a_bad_board = text.replacen('O', ".", 1);
    assert_eq!(
        read(after_a_bad_board.as_bytes()),
        ["error", "bad file", TWO_TILTS]
    );
    assert!(message(&text).starts_with("f:6:1: this line is longer than 64 KiB"));
    let text = format!("{EASY}{}\n{TWO_TILTS}", "x".repeat(64 * 1024));
    assert_eq!(read(text.as_bytes()), [EASY, TWO_TILTS]);
}

#[test]
fn boards_know_their_lines() {
    for ending in ["\n", "\r\n", "\r"] {
        let text = format!("title\n{EASY}\n{EASY}{}", sizeless(EASY)).replace('\n', ending);
        let easy: Board = EASY.parse().unwrap();
        let entries: Vec<_> = BoardReader::new(text.as_bytes())
            .unwrap()
            .map(Result::unwrap)
            .collect();
        assert_eq!(entries, [2, 8, 13].map(|line| Entry::Board(easy, line)));
    }
}

#[test]
fn no_input_costs_the_board_after_it() {
    let mut rng = Rng::with_seed(12);
    for _ in 0..5000 {
        let text = [
            boards::any(&mut rng),
            sizeless(&boards::any(&mut rng)).to_owned(),
        ]
        .concat();
        reader_recovers(&boards::damaged(&text, &mut rng));
    }
}
