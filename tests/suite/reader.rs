//! The file reader: every form, alone and combined, and bad boards among good ones.

mod lookalikes;

use std::io;

use fastrand::Rng;
use marble_core::Board;
use marble_host::__private::{BoardReader, Entry};
use marble_tests::boards::{self, EASY, TWO_TILTS};
use marble_tests::invariants::reader_recovers;

use crate::support::reader::{message, read, sizeless};

#[track_caller]
fn assert_reads_as(file: &[u8], entries: &[String]) {
    let shown = || String::from_utf8_lossy(file).replace('\0', "");
    assert_eq!(read(file), entries, "{:?}", shown());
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
    let between_cells = pick(rng, &["", "", "", " ", ",", "; "]);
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
        let size = size.replace(' ', pick(rng, &[" ", " ", "x", ", ", ";"]));
        lines.extend(rng.bool().then_some(size));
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
fn whatever_befalls_one_board_the_others_keep_their_places() {
    let mut rng = Rng::with_seed(14);
    for _ in 0..20_000 {
        let boards = [(); 3].map(|()| boards::any(&mut rng));
        let [first, mut victim, last] = boards.each_ref().map(|board| {
            let text = if rng.bool() { board } else { sizeless(board) };
            Vec::from_iter(text.lines().map(str::to_owned))
        });
        let top = usize::from(victim[0].contains(' '));
        let (row, wall) = (rng.usize(top..victim.len()), victim[top].clone());
        let column = rng.usize(..wall.len());
        match rng.u8(..9) {
            0 => victim[row].replace_range(column..=column, ["x", "\u{2026}", "7"][rng.usize(..3)]),
            1 => victim[row].insert(column, ['.', '#'][rng.usize(..2)]),
            2 => _ = victim[row].remove(column),
            3 => victim[row].push_str(" <- here"),
            4 => victim.insert(row, wall),
            5 => victim.push(wall),
            6 if top == 1 => victim[0] = format!("{} {}", rng.u8(3..=10), rng.u8(3..=10)),
            7 if top == 1 || victim[row] == wall => _ = victim.remove(row),
            _ => victim.insert(0, ["## B", "# BOB", "### R 0"][rng.usize(..3)].into()),
        }
        let file = [first, victim, last]
            .map(|rows| rows.join("\n") + "\n")
            .join("\n");
        let mut lines = read(file.as_bytes());
        lines.retain(|entry| entry != "bad file");
        assert!(
            lines.len() == 3 && lines[0] == boards[0] && lines[2] == boards[2],
            "{file}{lines:#?}"
        );
    }
}

#[test]
fn utf8_that_is_appended_to_utf16_is_told_of() {
    let utf16 = "\u{feff}".encode_utf16().chain(EASY.encode_utf16());
    let file: Vec<_> = utf16
        .flat_map(u16::to_le_bytes)
        .chain(EASY.bytes())
        .collect();
    assert_reads_as(&file, &[EASY.into(), "bad file".into()]);
}

#[test]
fn a_bad_board_on_one_line_takes_one_place() {
    let text = "4 5/#####/#R.O#/#B.#/#####\n3 5 ##### #ROB# #####\n";
    assert_eq!(
        read(text.as_bytes()),
        ["error", "3 5\n#####\n#ROB#\n#####\n"]
    );
    assert!(message(text).starts_with("f:1:21: expected 5 cells in this row, found 4"));
    for size in ["", "4x5/", "4 5 "] {
        let text = format!("{size}#####/#R.O#/#B.x#/#####\n{EASY}");
        assert_eq!(read(text.as_bytes()), ["error", EASY], "{text}");
    }
}

#[test]
fn a_spaced_row_with_a_bad_last_cell_is_not_a_heading() {
    let text = "# # # # # #\n\n# . B O R x\n\n# # # # # #\n";
    assert_eq!(read(text.as_bytes()), ["error"]);
    assert!(message(text).contains("found 'x'"));
}

#[test]
fn titles_and_banners_are_passed_over() {
    let titles = [
        "Board 2 \u{2013} limit 1",
        "구슬 탈출 problem 13459",
        "Test case #2",
        "Can red get out?",
        "Limit of ten tilts",
        "1. The first board",
        "예제 입력 2",
        "#Board1",
        "#0.",
        "#10.",
        "#10. Bob",
        "===== Board =====",
        "# Bob",
        "### 1 ###",
        "### 0 ###",
        "### 10 ###",
        "###1###",
        "##### Board 2 #####",
        "##### ##### #####",
        "############",
        "####################",
        "#########\n# Bob 1 #\n#########",
    ];
    let mut rng = Rng::with_seed(16);
    for title in titles {
        for _ in 0..200 {
            let boards = [(); 3].map(|()| boards::any(&mut rng));
            // A wall as wide as the board that it touches is one of that board's rows.
            let is_wall_of =
                |board: &String| title.lines().any(|line| board.lines().nth(1) == Some(line));
            if boards.iter().any(is_wall_of)
                || title == "###1###" && boards.iter().any(|it| it.contains(" 7\n"))
            {
                continue;
            }
            let mut file = String::new();
            for board in &boards {
                let [above, below] = [(); 2].map(|()| ["", "\n"][rng.usize(..2)]);
                let board = if rng.bool() { board } else { sizeless(board) };
                file += &format!("{above}{title}\n{below}{board}");
            }
            assert_reads_as(file.as_bytes(), &boards);
        }
    }
}

#[test]
fn boards_need_nothing_between_them() {
    let text = [EASY, EASY, TWO_TILTS].map(sizeless).concat();
    assert_eq!(read(text.as_bytes()), [EASY, EASY, TWO_TILTS]);
}

#[test]
fn a_remark_after_the_size_leaves_one_board() {
    for remark in ["// rows cols", "# rows cols"] {
        let text = format!("5 5 {remark}\n{}", sizeless(TWO_TILTS));
        assert_eq!(read(text.as_bytes()), [TWO_TILTS], "{text}");
    }
}

#[test]
fn stray_bytes_are_passed_over_and_the_size_line_still_counts() {
    let short = TWO_TILTS.replace("5 5", "6 5");
    for stray in [&b"\0"[..], b"\xff", b"\xa0", b"\xa1\xa1", b"\x81\x40"] {
        let file = [
            stray,
            EASY.as_bytes(),
            stray,
            short.as_bytes(),
            stray,
            EASY.as_bytes(),
        ];
        assert_reads_as(&file.concat(), &[EASY, "error", EASY].map(String::from));
    }
}

#[test]
fn a_title_in_a_legacy_encoding_is_no_size_and_no_wall() {
    // The word is "example" in CP949.
    for title in [&b"\xbf\xb9\xc1\xa6 3 5\n"[..], b"### \xbf\xb9\xc1\xa6\n"] {
        let file = [
            EASY.as_bytes(),
            title,
            sizeless(TWO_TILTS).as_bytes(),
            title,
        ];
        assert_reads_as(&file.concat(), &[EASY, TWO_TILTS].map(String::from));
    }
}

#[test]
fn odd_spaces_are_read_in_encodings_that_no_mark_names() {
    let indented = format!("a title\n{}", EASY.replace('\n', "\n\u{3000}"));
    for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let file = Vec::from_iter(indented.encode_utf16().flat_map(bytes));
        assert_reads_as(&file, &[EASY.into()]);
    }
    let latin1_comment =
        b"# 3 5\n# #\xa0#\xa0#\xa0#\xa0#\n# #\xa0R\xa0O\xa0B\xa0#\n# #\xa0#\xa0#\xa0#\xa0#\n";
    assert_reads_as(latin1_comment, &["3 5\n#####\n#ROB#\n#####\n".into()]);
}

#[test]
fn long_utf16_with_no_byte_order_mark_is_not_taken_for_binary() {
    let text = format!("예제 입력\n{EASY}")
        .replace('\n', "\r\n")
        .repeat(100);
    let file: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let entries = BoardReader::new(file.as_slice())
        .unwrap()
        .map(Result::unwrap);
    let expected = (0..100).map(|index| Entry::Board(EASY.parse().unwrap(), 6 * index + 2));
    assert_eq!(Vec::from_iter(entries), Vec::from_iter(expected));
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
    for stray in [
        "#####\n",
        "#R.O#\n",
        "..B.#\n",
        "\n#ROB#\n\n",
        "## . ##\n",
        "\n####\n####\n",
    ] {
        let text = format!("{EASY}{stray}{TWO_TILTS}");
        assert_eq!(
            read(text.as_bytes()),
            [EASY, "bad file", TWO_TILTS],
            "{text}"
        );
    }
    assert_eq!(
        read(format!("{EASY}4 5\n{EASY}").as_bytes()),
        [EASY, "error", EASY]
    );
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
    assert!(message(&EASY.replace("#B..#", ".B...")).starts_with("f:4:1: expected # here"));
    let in_comment = "# #####\n# #R.O#\n# #..#\n# #B..#\n# #####\n";
    assert!(message(in_comment).starts_with("f:3:7: expected 5 cells"));
    assert!(message(&format!("{EASY}#####")).contains("belongs to no board"));
    assert!(message(&EASY.replace("..", "…")).contains("found '…' (U+2026)"));
    assert!(!message(&EASY.replace("..", "\x1b[")).contains('\x1b'));
}

#[test]
fn a_slip_or_a_remark_on_one_row_is_pointed_at() {
    for (row, damaged, place) in [
        (0, "x####", "1:1: expected one of # . O R B, found 'x'"),
        (3, "####7", "4:5: expected one of # . O R B, found '7'"),
        (
            2,
            "#B...# <- here",
            "3:8: expected one of # . O R B, found '<'",
        ),
        (1, "#R,O#", "2:3: expected one of # . O R B, found ','"),
        (1, "#R.Ox", "2:5: expected one of # . O R B, found 'x'"),
        (
            2,
            "#B..# <- here",
            "3:7: expected one of # . O R B, found '<'",
        ),
        (
            2,
            "# B . . # <- here",
            "3:11: expected one of # . O R B, found '<'",
        ),
        (2, "see #B..#", "3:1: expected one of # . O R B, found 's'"),
        (
            3,
            "#####\", 1);",
            "4:6: expected one of # . O R B, found '\"'",
        ),
    ] {
        let mut rows = Vec::from_iter(sizeless(EASY).lines());
        rows[row] = damaged;
        let text = rows.join("\n");
        assert_eq!(read(text.as_bytes()), ["error"], "{text}");
        let message = message(&text);
        assert!(message.starts_with(&format!("f:{place}")), "{message}");
    }
}

#[test]
fn endless_input_that_is_not_text_is_refused() {
    assert_eq!(read(io::repeat(0)), ["bad file"]);
    assert_eq!(read(io::repeat(b'#')), ["bad file"]);
    let endless = BoardReader::new(io::repeat(b'x')).unwrap().next();
    assert!(format!("{endless:?}").contains("the rest of the file is not read"));
    assert!(message(&"\0\x01\n".repeat(1000)).starts_with("f:65:1: this is binary data"));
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
