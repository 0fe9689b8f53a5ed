//! The core's parser.

use fastrand::Rng;
use marble_core::__private::OneLine;
use marble_core::{Board, Location, Parser, Piece};
use marble_tests::boards::{self, EASY};
use marble_tests::invariants::parser_is_sound;

#[test]
fn each_fault_is_named_and_placed() {
    let size = "expected the size line: rows and columns, like 5 7";
    for (text, line, column, reason) in [
        ("", 1, 1, size),
        ("#####", 1, 1, size),
        ("3/#####", 1, 2, size),
        ("3 5 7", 1, 5, size),
        ("-3 5", 1, 1, size),
        ("2 5", 1, 1, "the board is smaller than 3x3"),
        ("/ 3  11", 2, 5, "the board is larger than 10x10"),
        ("100 5", 1, 1, "the board is larger than 10x10"),
        ("259 5", 1, 1, "the board is larger than 10x10"),
        (
            "18446744073709551620 6",
            1,
            1,
            "the board is larger than 10x10",
        ),
        (
            "3 5/#####/#RxO#",
            3,
            3,
            "expected one of # . O R B, found 'x'",
        ),
        (
            "3 5/#####/#R\x1bO#",
            3,
            3,
            "expected one of # . O R B, found byte 27",
        ),
        (
            "3 5/#####/#RB#/",
            3,
            5,
            "expected 5 cells in this row, found 4",
        ),
        (
            "3 5/#####/# R B O . #/",
            3,
            11,
            "expected 5 cells in this row, found 6",
        ),
        ("3 5/#####/#RBO#/", 4, 1, "expected 3 rows, found 2"),
        (
            "3 5/##.##/",
            2,
            3,
            "expected # here: the border is all wall",
        ),
        (
            "3 5/#####/.RBO#/",
            3,
            1,
            "expected # here: the border is all wall",
        ),
        (
            "3 5/#####/#RB.O/",
            3,
            5,
            "expected # here: the border is all wall",
        ),
        (
            "3 5/#####/#RB.#/##O##/",
            4,
            3,
            "expected # here: the border is all wall",
        ),
        (
            "3 5/#####/#RBr#/",
            3,
            4,
            "the board has a second red marble (R)",
        ),
        ("3 5/#####/#O0B#/", 3, 3, "the board has a second hole (O)"),
        (
            "3 5/#####/#R.O#/#####/",
            4,
            6,
            "the board has no blue marble (B)",
        ),
        (
            "3 5/#####/#RBO#/#####/#####/",
            5,
            1,
            "expected nothing after the last row",
        ),
    ] {
        for ending in ["\n", "\r", "\r\n"] {
            let error = text.replace('/', ending).parse::<Board>().unwrap_err();
            assert_eq!(
                error.to_string(),
                format!("line {line}, column {column}: {reason}"),
                "{text}"
            );
            assert_eq!(
                error.location().to_string(),
                format!("line {line}, column {column}")
            );
            assert_eq!(error.reason().to_string(), reason);
        }
    }
}

#[test]
fn harmless_differences_read_the_same() {
    for text in [
        EASY.replace('\n', "\r\n"),
        EASY.replace('\n', "\r"),
        EASY.replace('\n', " \t\n\n  "),
        EASY.replace('#', " # "),
        EASY.replace('O', "0"),
        EASY.replace("4 5", "04\t005"),
        EASY.to_lowercase(),
        EASY.trim_end().to_owned(),
    ] {
        assert_eq!(text.parse::<Board>().unwrap().to_string(), EASY, "{text:?}");
    }
}

#[test]
fn a_board_ends_at_its_last_line_ending_and_the_next_can_follow() {
    let text = EASY.replace('\n', "\r\n").repeat(2);
    let mut parser = Parser::new();
    let ends: Vec<_> = (0..text.len())
        .filter(|&at| parser.feed(text.as_bytes()[at]).unwrap().is_some())
        .collect();
    assert_eq!(ends, [text.len() / 2 - 2, text.len() - 2]);
}

#[test]
fn the_line_ending_of_one_board_is_no_line_of_the_next() {
    for ending in ["\n", "\r", "\r\n"] {
        for (gap, line) in [("", 3), ("\n", 4)] {
            let text = format!("{EASY}{gap}3 5\n#####\n#RxO#").replace('\n', ending);
            for piece_len in [1, text.len()] {
                let (mut parser, mut results) = (Parser::new(), Vec::new());
                for mut piece in text.as_bytes().chunks(piece_len) {
                    while !piece.is_empty() && results.len() < 2 {
                        let result = parser.feed_slice(&mut piece).transpose();
                        results.extend(result.map(|it| it.map_err(|error| error.location())));
                    }
                }
                let expected = [Ok(EASY.parse().unwrap()), Err(Location { line, column: 3 })];
                assert_eq!(results, expected, "{text:?} in pieces of {piece_len}");
            }
        }
    }
}

#[test]
fn the_size_is_known_from_the_end_of_its_line_to_the_end_of_the_board() {
    let mut parser = Parser::new();
    for (text, size) in [
        ("", None),
        ("3 5", None),
        ("\n", Some((3, 5))),
        ("#####\n#ROB#\n#####", Some((3, 5))),
        ("\n", None),
    ] {
        parser.feed_slice(&mut text.as_bytes()).unwrap();
        assert_eq!(parser.size(), size, "after {text:?}");
    }
}

#[test]
fn a_piece_is_known_from_its_cell_to_the_end_of_the_board() {
    let mut parser = Parser::new();
    for (text, pieces) in [
        ("3 5\n#####\n#", [false, false, false]),
        ("B", [false, true, false]),
        ("0", [false, true, true]),
        ("R#\n#####", [true, true, true]),
        ("\n", [false, false, false]),
    ] {
        parser.feed_slice(&mut text.as_bytes()).unwrap();
        let read = [Piece::Red, Piece::Blue, Piece::Hole].map(|piece| parser.has_read(piece));
        assert_eq!(read, pieces, "after {text:?}");
    }
}

#[test]
fn a_board_on_one_line_may_have_slashes_spaces_or_tabs_between_its_rows() {
    for line in [
        "4 5/#####/#R.O#/#B..#/#####",
        "4 5 #####/# R . O #/#B..#/#####/",
        "4 5 ##### #R.O# #B..# #####",
        "4 5 ##### #\tR\t.\tO\t# #B..# #####",
        "4 5\t#####\t#R.O#\t#B..#\t#####",
    ] {
        assert_eq!(Board::parse_line(line.as_bytes()), EASY.parse(), "{line:?}");
    }
}

#[test]
fn a_line_has_rows_only_if_it_is_more_than_a_remark() {
    for (line, has_rows) in [
        ("3 5 #### rows, columns ####", false),
        ("3 5 ##### #ROB# ##", true),
    ] {
        let split = OneLine::split(line.as_bytes());
        assert_eq!(split.has_rows(), has_rows, "{line}");
    }
}

#[test]
fn an_enormous_row_keeps_its_count() {
    let error = format!("3 5\n{}", "#".repeat(70_000))
        .parse::<Board>()
        .unwrap_err();
    assert_eq!(
        error.to_string(),
        "line 2, column 6: expected 5 cells in this row, found 70000"
    );
}

#[test]
fn damaged_boards_are_refused_or_read_for_what_they_are() {
    let mut rng = Rng::with_seed(4);
    for _ in 0..40_000 {
        let text = boards::any(&mut rng).replace('\n', ["\n", "\r", "\r\n"][rng.usize(..3)]);
        parser_is_sound(&boards::damaged(&text, &mut rng));
    }
}
