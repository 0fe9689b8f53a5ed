//! The file reader: what it takes for a board, for an error and for text, case by case.

mod manual;
mod promises;
mod properties;
mod slips;

use std::io::{self, Read};

use fastrand::Rng;
use marble_core::Board;
use marble_host::__private::{BoardReader, Entry};
use marble_tests::boards::{self, EASY, TWO_TILTS};

use crate::support::reader::{message, read, sizeless};

#[track_caller]
fn assert_reads_as(file: &[u8], entries: &[String]) {
    let shown = || String::from_utf8_lossy(file).replace('\0', "");
    assert_eq!(read(file), entries, "{:?}", shown());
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
            if boards.iter().any(is_wall_of) {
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
    for title in [&b"\xbf\xb9\xc1\xa6 3 4\n"[..], b"### \xbf\xb9\xc1\xa6\n"] {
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
fn utf16_with_no_byte_order_mark_keeps_its_line_numbers() {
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
    for size in ["3 5", "4 5", "6 5", "9 5", "5 4", "5 6", "11 5", "2 2"] {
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
fn a_board_on_one_line_does_not_borrow_a_wall_from_the_next_line() {
    let text = "3 5/#####/#BRO#\n#####/#R.O#/#B..#/#####\n";
    assert_eq!(read(text.as_bytes()), ["error", EASY]);
}

#[test]
fn a_board_that_lost_its_only_inner_row_does_not_take_the_next_one() {
    for between in ["", "\n"] {
        let text = format!("3 5\n#####\n#####\n{between}{}", sizeless(EASY));
        assert_eq!(read(text.as_bytes()), ["error", EASY], "{text}");
    }
}

#[test]
fn a_size_line_with_no_rows_is_an_error_unless_it_may_be_a_title() {
    for (size, entries) in [
        ("4 5", &[EASY, "error", EASY][..]),
        ("// 4 5", &[EASY, "error", EASY]),
        ("4 5\nXXXXX\nXR.OX\nXB..X\nXXXXX", &[EASY, "error", EASY]),
        ("10x10", &[EASY; 2]),
        ("(3, 4),", &[EASY; 2]),
        ("1 2", &[EASY; 2]),
        ("boards 4 5", &[EASY; 2]),
    ] {
        assert_eq!(
            read(format!("{EASY}{size}\n{EASY}").as_bytes()),
            entries,
            "{size}"
        );
    }
    assert_eq!(read(format!("{EASY}4 5").as_bytes()), [EASY, "error"]);
}

#[test]
fn among_words_a_size_counts_only_if_the_rows_have_its_width() {
    for (title, entry) in [
        ("Board 6x5:", "error"),
        ("6 5\nThe maze:", "error"),
        ("10x5\nThe maze:", "error"),
        ("10x10\n### The maze", TWO_TILTS),
        ("10x10\n=====", TWO_TILTS),
        ("Size: 6x5\n\n```text", "error"),
        ("(6, 5)\nboard = [", "error"),
        ("N, M = 6, 5\nboard = [", TWO_TILTS),
        ("| Case | 6 | 5 |", TWO_TILTS),
        ("#6 7", TWO_TILTS),
        ("#6 5", "error"),
        ("### Board 6x5", "error"),
        ("Up to 10x5\none\ntwo\nthree", TWO_TILTS),
        ("N=6 M=5", TWO_TILTS),
        ("Board 6x7:", TWO_TILTS),
        ("6 7\nThe maze:", "error"),
        ("Saved on 2026-03-06 05:15", TWO_TILTS),
    ] {
        let text = format!("{title}\n{}", sizeless(TWO_TILTS));
        assert_eq!(read(text.as_bytes()), [entry], "{title}");
    }
}

#[test]
fn boards_in_code_json_and_tables_are_answered() {
    let lists = [EASY, TWO_TILTS].map(|it| Vec::from_iter(sizeless(it).lines()));
    let grids = lists
        .each_ref()
        .map(|rows| Vec::from_iter(rows.iter().map(|row| Vec::from_iter(row.chars()))));
    let table = |rows: &[Vec<char>]| {
        let line = |row| {
            format!("{row:?}\n")
                .replace(['[', ']', ','], "|")
                .replace('\'', "")
        };
        String::from_iter(rows.iter().map(line)).replacen('\n', "\n|---|---|\n", 1)
    };
    for text in [
        format!(r#"[{{"in":{EASY:?},"out":1}},{{"in":{TWO_TILTS:?},"out":2}}]"#),
        format!("{lists:?}"),
        format!("{lists:#?}"),
        format!("{grids:?}"),
        format!("a = {:?}\nb = {:?}\n", lists[0], lists[1]),
        [EASY, TWO_TILTS]
            .map(|it| it.replace('\n', "<br>"))
            .join("\n"),
        grids.each_ref().map(|rows| table(rows)).join("\n"),
        format!("a = [\"{}\"]\n{TWO_TILTS}", lists[0].join("\",\n  \"")),
        format!("4 5\n### ##\n#R .O#\n\n# B..#\n## ###\n{TWO_TILTS}"),
    ] {
        assert_eq!(read(text.as_bytes()), [EASY, TWO_TILTS], "{text}");
    }
}

#[test]
fn doubt_is_an_error() {
    for (text, cause) in [
        (
            "#####\n#R.B#\nREM ##.##\n#O..#\n#####",
            "3:5: this row is marked unlike",
        ),
        (
            "5 5\n#####\n; #R.B#\n##.##\n#O..#\n#####",
            "3:3: this row is marked unlike",
        ),
        (
            "#####, #R.B#, /* ##.## */, #O..#, #...#, #####",
            "1:18: this row is marked unlike",
        ),
        ("#####\n#R.B#\n.....\n#O..#\n#####", "3:1: expected # here"),
        (
            "#####\n#R.B#\n#xyz#\n#O..#\n#####",
            "3:2: expected one of # . O R B, found 'x'",
        ),
        (
            "#####\n#R.B# #...#\n#O..#\n#####",
            "2:7: are these two drawings",
        ),
    ] {
        assert_eq!(read(text.as_bytes()), ["error"], "{text}");
        assert!(
            message(text).starts_with(&format!("f:{cause}")),
            "{}",
            message(text)
        );
    }
}

#[test]
fn what_is_no_board_and_has_no_size_is_text() {
    for text in [
        "",
        "#####\n",
        "#ROB#\n",
        "####\n####\n",
        "XXXXX\nXROBX\nXXXXX\n",
        "expect(r#\"0\"#);\nexpect(r#\"0\"#);\n",
        "# R = red\n# B = blue\n# O = hole\n",
        "##########\n# R = red\n# B = blue\n# O = hole\n##########\n",
        "### Players\n\nRob or Bob\n",
        "#######\n# Rob #\n#######\n",
        "##########\nrx, ry, bx, by = 0, 0, 0, 0\n",
        "### Legend\n# R = red\n# B = blue\n# O = hole\n",
        "###########\n# Board 2 #\n###########\n",
        "# # # # # #\n# BOARD 2 #\n# # # # # #\n",
        "###############\n### Board 2 ###\n###############\n",
        "###########\n### Bob ###\n###########\n",
        "#######\nProblem\n#######\n",
        "##########\n# readBoard\n##########\nr, b = 0, 0\n",
        "wall = \"######\"\nprint(\"===== Board =====\")\nrow = \"#R..B#\"\n",
    ] {
        assert_eq!(
            read(format!("{EASY}\n{text}\n{EASY}").as_bytes()),
            [EASY; 2],
            "{text}"
        );
        assert_eq!(
            message(text),
            "f:1:1: no board found: marble reads plain text with rows of # . O R B"
        );
    }
}

#[test]
fn a_photo_holds_no_board() {
    let mut rng = Rng::with_seed(13);
    for _ in 0..4 {
        let photo = Vec::from_iter((0..1 << 20).map(|_| rng.u8(..)));
        assert_eq!(read(photo.as_slice()), ["bad file"]);
    }
}

#[test]
fn a_board_is_found_below_any_number_of_walls() {
    for walls in 0..70 {
        let text = "###\n".repeat(walls) + sizeless(EASY) + &"###\n".repeat(walls);
        assert_eq!(read(text.as_bytes()), [EASY], "{walls}");
    }
    let tall = format!("#####\n#ROB#\n{}#####\n", "#...#\n".repeat(100));
    assert_eq!(
        read((tall + "\n" + sizeless(EASY)).as_bytes()),
        ["error", EASY]
    );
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
    assert!(message(&EASY.replace("#B..#", "#B...")).starts_with("f:4:5: expected # here"));
    let in_comment = "# #####\n# #R.O#\n# #..#\n# #B..#\n# #####\n";
    assert!(message(in_comment).starts_with("f:3:7: expected 5 cells"));
    assert!(message(&EASY.replace("..", "…")).contains("found '…' (U+2026)"));
    assert!(message("#,#,#,#,#\n#,R,,O,#\n#,B,.,.,#\n#,#,#,#,#").contains("write . for floor"));
    assert!(!message(&EASY.replace("..", "\x1b[")).contains('\x1b'));
}

#[test]
fn a_lost_row_is_not_blamed_on_the_list_below() {
    let text =
        "\"4x5\", [\"#####\", \"#ROB#\", \"#####\"],\n[\"####\", \"#RO#\", \"#B.#\", \"####\"]";
    assert!(
        message(text).starts_with("f:1:33: expected 4 rows, found 3"),
        "{}",
        message(text)
    );
}

#[test]
fn a_wall_row_with_a_remark_is_no_heading_where_a_board_needs_it() {
    let board = "4 5\n#####\n#ROB#\n#####\n#####\n";
    for text in [
        "4 5\n#####\n#ROB#\n#####\n##### answer 1\n",
        "4 5\n\n#####\n\n#ROB#\n\n#####\n\n##### answer 1\n",
        "4 5 ##### #ROB# ##### ##### answer 1\n",
        "Board: 4x5/#####/#ROB#/#####/##### answer 1\n",
    ] {
        assert_eq!(read(text.as_bytes()), [board], "{text}");
    }
}

#[test]
fn a_board_with_several_slips_is_an_error_and_not_text() {
    let tall = "#...#\n".repeat(40);
    for (rows, cause) in [
        ("#RxyOB#", "2:3: expected one of # . O R B, found 'x'"),
        ("#rxyzob#", "2:3: expected one of # . O R B, found 'x'"),
        ("xROBy", "2:1: expected one of # . O R B, found 'x'"),
        ("|R.O|\n|B..|", "2:5: expected 5 cells"),
        ("# ROB #", "2:1: this row is unevenly spaced"),
        ("### ROB", "2:7: expected 5 cells"),
        (
            &format!("{tall}#ROB#\n{tall}#...#"),
            "1:1: the board is larger than 10x10",
        ),
    ] {
        let text = format!("#####\n{rows}\n#####\n");
        assert_eq!(read(text.as_bytes()), ["error"], "{text}");
        let message = message(&text);
        assert!(message.starts_with(&format!("f:{cause}")), "{message}");
    }
}

#[test]
fn a_board_whose_rows_have_run_together_is_an_error_and_not_text() {
    for line in ["######ROB######", "3 5 # # # # # # B R O # # # # # #"] {
        let text = format!("{EASY}\n{line}\n\n{EASY}");
        assert_eq!(read(text.as_bytes()), [EASY, "error", EASY], "{line}");
    }
}

#[test]
fn a_row_in_the_sentence_below_a_board_does_not_cost_it_its_answer() {
    let text = format!("{}Compare #ROB# with this.\n", sizeless(EASY));
    assert_eq!(read(text.as_bytes()), [EASY]);
}

#[test]
fn a_bottom_wall_below_a_blank_line_is_the_boards_own_if_no_row_follows_it() {
    for below in ["", "\n", "### Next\n", "##########\n"] {
        let text = format!("4 5\n#####\n#R.O#\n#B..#\n\n#####\n{below}");
        assert_eq!(read(text.as_bytes()), [EASY], "{text}");
    }
}

#[test]
fn an_error_that_rests_on_a_size_says_where_that_stands() {
    for (size, fault) in [
        ("Homework 4 5", "expected 4 rows, found 3"),
        ("3 6", "expected 6 cells in this row, found 5"),
    ] {
        let message = message(&format!("\n{size}\n\n#####\n#ROB#\n#####\n"));
        let numbers = size.trim_start_matches("Homework ");
        let reason = format!("{fault} (the size is the {numbers} on line 2)\n");
        assert!(message.contains(&reason), "{message}");
    }
}

#[test]
fn a_slip_on_one_row_is_pointed_at() {
    for (row, damaged, column, symbol) in [
        (0, "##x##", 3, 'x'),
        (1, "#R,O#", 3, ','),
        (1, "#R.Ox", 5, 'x'),
        (2, "#Bx.#", 3, 'x'),
        (3, "####7", 5, '7'),
    ] {
        let mut rows = Vec::from_iter(sizeless(EASY).lines());
        rows[row] = damaged;
        let message = message(&rows.join("\n"));
        let cause = format!(
            "f:{}:{column}: expected one of # . O R B, found '{symbol}'",
            row + 1
        );
        assert!(message.starts_with(&cause), "{message}");
    }
}

#[test]
fn an_endless_line_is_refused_and_costs_no_board_above_it() {
    for byte in [0, b'#'] {
        let endless = sizeless(EASY).as_bytes().chain(io::repeat(byte));
        assert_eq!(read(endless), [EASY, "bad file"]);
    }
    let long = format!("{EASY}{}", "x".repeat(17 << 20));
    assert!(message(&long).starts_with("f:6:1: this line is longer than 16 MiB"));
    let text = format!("{EASY}{}\n{TWO_TILTS}", "x".repeat(200_000));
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
