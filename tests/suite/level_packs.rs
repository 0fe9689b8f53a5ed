//! Level packs and packed boards, checked against `docs/level-packs.md`.

use fastrand::Rng;
use marble_core::{Board, PackedBoard, boards, packed_boards};
use marble_tests::boards::{self, EASY, TWO_TILTS};
use marble_tests::invariants::{level_pack_recovers, stored_bytes_are_sound};

use crate::support::reader::{read, sizeless};

const PAGE: &str = include_str!("../../docs/level-packs.md");

const LINE_ENDINGS: [&str; 3] = ["\n", "\r\n", "\r"];

/// Each board of a pack as tidy text, or else its error.
fn results(pack: impl AsRef<[u8]>) -> Vec<String> {
    let show = |result: Result<Board, _>| match result {
        Ok(board) => board.to_string(),
        Err(error) => format!("{error}"),
    };
    Board::parse_all(pack.as_ref()).map(show).collect()
}

/// The example lines in the row of the page's table that ends in this `meaning`.
fn example_lines(meaning: &str) -> impl Iterator<Item = &'static str> {
    let ending = format!("| {meaning} |");
    let row = PAGE.lines().find(|row| row.ends_with(&ending));
    row.expect(meaning).split('`').skip(1).step_by(2)
}

/// The lines of `board`, with spaces and spellings that change nothing, each followed by `ending`.
fn respelled(board: &str, ending: &str, rng: &mut Rng) -> String {
    let respell = |line: &str| match rng.u8(..8) {
        0 => line.to_lowercase().replace('o', "0"),
        1 => line.replace('#', " #\t"),
        2 => format!(" {line} "),
        3 => line.replace(' ', "\t00"),
        _ => line.into(),
    };
    let lines = board.lines().map(respell);
    lines.map(|line| line + ending).collect()
}

/// A title that is put together from words, numbers and marks. It may be too awkward to be one.
fn awkward_title(rng: &mut Rng) -> String {
    const PARTS: &str = "Level par Room Bob or 레벨 Уровень 第3关 é 🙂 0 1 3 4 5 7 10 11 05 2024 \
                         5x5 3×5 1-2 4,5 # # ## ### #2 #01 C# // /* */ ; , : . ... - = | \" ( ) ```";
    let parts = Vec::from_iter(PARTS.split(' '));
    let mut title = String::new();
    for _ in 0..rng.u8(1..=5) {
        title += rng.choice(&parts).unwrap();
        title += rng.choice([" ", " ", "", "\t"]).unwrap();
    }
    title
}

/// Whether the `titles` between two boards are of a kind for which the page says that `marble solve` may
/// print an error.
fn may_look_like_a_damaged_board(titles: &[String]) -> bool {
    let has_heading = titles.iter().any(|title| title.starts_with("### "));
    let with_walls = titles.iter().filter(|title| title.contains('#'));
    has_heading && with_walls.count() > 1 || titles.iter().any(|title| is_size_among_marks(title))
}

/// Whether a title is like `// 5 7`: a size with no word and no third number beside it.
fn is_size_among_marks(title: &str) -> bool {
    let pair = title.trim_matches(|symbol: char| !symbol.is_alphanumeric());
    let numbers = Vec::from_iter(pair.split_whitespace().map(str::parse));
    matches!(numbers[..], [Ok(3..=10), Ok(3..=10u8)])
}

#[test]
fn the_macros_and_the_iterator_read_the_same_titled_pack() {
    const PACK: &str = concat!("\u{feff}", include_str!("../../firmware/examples.txt"));
    static BOARDS: &[Board] = boards!(PACK);
    static PACKED: &[PackedBoard] = packed_boards!(PACK);

    assert_eq!(results(PACK), read(PACK.as_bytes()));
    assert!(Board::parse_all(PACK.as_bytes()).eq(BOARDS.iter().copied().map(Ok)));
    assert_eq!(
        Vec::from_iter(PACKED.iter().map(PackedBoard::unpack)),
        BOARDS
    );
    assert_eq!(
        (size_of_val(BOARDS), size_of_val(PACKED)),
        (5 * 108, 5 * 11)
    );
}

#[test]
fn the_pages_pack_gives_the_pages_bytes() {
    let pack = PAGE.split("```").nth(1).unwrap();
    let boards = Result::<Vec<_>, _>::from_iter(Board::parse_all(pack.as_bytes())).unwrap();
    assert_eq!(boards.len(), 2);
    let bytes = boards[1].pack().to_bytes().map(|it| format!("{it:02x}"));
    assert!(PAGE.contains(&format!("`{}`", bytes.join(" "))));
}

#[test]
fn titles_and_comments_are_passed_over() {
    let more = [
        "#",
        "#1",
        "#comment",
        "# Level #01",
        "C# minor",
        "레벨 2",
        "1. 5x5",
        "3 4 5",
    ];
    for title in example_lines("passed over").chain(more) {
        for ending in LINE_ENDINGS {
            let pack = format!("\u{feff}{title}\n{EASY}{title}\n\n {title}\n{TWO_TILTS}{title}");
            assert_eq!(results(pack.replace('\n', ending)), [EASY, TWO_TILTS]);
        }
    }
    // This title is Korean in a legacy encoding.
    assert_eq!(
        results([b"\xb7\xb9\xba\xa7\n", EASY.as_bytes()].concat()),
        [EASY]
    );
    assert_eq!(results(format!("\u{feff}{EASY}").repeat(2)), [EASY, EASY]);
    assert!(results("").is_empty() && results("Level #1\n").is_empty());
}

#[test]
fn two_numbers_start_a_board() {
    for size in example_lines("a size line") {
        let results = results(format!("{size}\n{EASY}"));
        assert!(results[0].starts_with("line "), "{results:?}");
        assert_eq!(results[1..], [EASY]);
    }
}

#[test]
fn a_row_outside_a_board_is_an_error_however_it_is_written() {
    let more = [
        "###",
        "### ",
        "#0#",
        "# R #",
        "# # # # #",
        "#,R,O,B,#",
        "\"#ROB#\",",
        "##### top",
        "3 5/#####/#ROB#/#####",
    ];
    for row in example_lines("a row with no board, and so an error").chain(more) {
        let error = "line 6, column 2: expected a size line, found a row (a line with two #)";
        let pack = format!("{EASY} {row}\n{TWO_TILTS}");
        assert_eq!(results(pack), [EASY, error, TWO_TILTS], "{row}");
    }
}

#[test]
fn a_bad_board_gets_one_error_on_the_packs_own_line_and_the_others_are_read() {
    for (bad, error) in [
        ("#####/#ROB#/#####", "8, column 1: expected a size line"),
        (
            "3x5/#####/#ROB#/#####",
            "8, column 2: expected the size line",
        ),
        (
            "3 5 wide/#####/#ROB#/#####",
            "8, column 5: expected the size line",
        ),
        ("S 5/#####/#ROB#/#####", "9, column 1: expected a size line"),
        (
            "  3 11/###########/#ROB......#",
            "8, column 5: the board is larger",
        ),
        (
            "3 5//#####//#ROR#//#####",
            "12, column 4: the board has a second",
        ),
        (
            "4 5/#####/xR.O#/xB..#/#####",
            "10, column 1: expected one of",
        ),
        (
            "3 5/Title/#####/#ROB#/#####",
            "9, column 1: expected one of",
        ),
        (
            "3 6/###/#R#/#O#/#B#/#.#/###",
            "9, column 4: expected 6 cells",
        ),
        ("4 5/#####/#ROB#/#####", "12, column 1: expected one of"),
    ] {
        for ending in LINE_ENDINGS {
            let pack = format!("One\n{EASY}\n{}\n{TWO_TILTS}", bad.replace('/', "\n"));
            let results = results(pack.replace('\n', ending));
            let is_named = results[1].starts_with(&format!("line {error}"));
            assert!(is_named, "{bad}: {results:?}");
            assert_eq!(results, [EASY, &results[1], TWO_TILTS], "{bad}");
        }
    }
    let cut_short = results(format!("{EASY}3 5\n#####"));
    assert_eq!(
        cut_short[1..],
        ["line 7, column 6: expected 3 rows, found 1"]
    );
}

#[test]
fn each_board_that_lacks_its_size_gets_an_error_of_its_own() {
    let rows = sizeless(EASY);
    let pack = format!("3 5\n#####\n#ROR#\n#####\n\n{rows}\n{rows}Level 4\n{rows}");
    let errors = Board::parse_all(pack.as_bytes()).map(|it| it.unwrap_err().location().line);
    assert_eq!(Vec::from_iter(errors), [3, 6, 11, 16]);
}

#[test]
fn a_pack_without_titles_may_be_spaced_as_release_0_3_allowed() {
    let mut rng = Rng::with_seed(50);
    for _ in 0..500 {
        let (boards, mut pack) = ([(); 3].map(|()| boards::any(&mut rng)), String::new());
        for board in &boards {
            for _ in 0..rng.u8(..4) {
                pack.extend(rng.choice([' ', '\t', '\r', '\n', '\x0c']));
            }
            for line in board.lines() {
                let ending = rng.choice(["\n", "\r\n", "\r", "\n \n"]).unwrap();
                pack += &respelled(line, ending, &mut rng);
            }
        }
        assert_eq!(results(&pack), boards, "{pack:?}");
    }
}

#[test]
fn a_slip_in_a_pack_loses_no_board_in_silence_and_spares_the_other_boards() {
    let mut rng = Rng::with_seed(51);
    for _ in 0..10_000 {
        let board = boards::any(&mut rng).replace('\n', rng.choice(LINE_ENDINGS).unwrap());
        let damaged = boards::damaged(&board, &mut rng);
        level_pack_recovers(&damaged);

        let results = results([EASY.as_bytes(), b"Level #2\n", &damaged].concat());
        assert!(results[0] == EASY && results.len() > 1, "{results:?}");
    }
}

#[test]
fn any_jumble_of_a_packs_parts_is_read_to_its_end() {
    let parts = "3 5\n|0 0|4|#####\n|#ROB#|#|## |.| |\n|\n|\r|\x0c|\u{feff}|x";
    let (parts, mut rng) = (Vec::from_iter(parts.split('|')), Rng::with_seed(54));
    for _ in 0..20_000 {
        let text = String::from_iter((0..rng.u8(..16)).map(|_| *rng.choice(&parts).unwrap()));
        level_pack_recovers(text.as_bytes());
    }
}

#[test]
fn the_command_finds_the_same_boards_in_a_pack_that_the_core_accepts() {
    let (mut rng, mut without_exception) = (Rng::with_seed(52), 0);
    for _ in 0..5_000 {
        let (boards, mut pack) = ([(); 3].map(|()| boards::any(&mut rng)), String::new());
        let mut has_exception = false;
        for board in boards.iter().map(String::as_str).chain([""]) {
            let titles = Vec::from_iter((0..rng.u8(..3)).map(|_| awkward_title(&mut rng)));
            has_exception |= may_look_like_a_damaged_board(&titles);
            for title in titles {
                pack += &(title + ["\n", "\n\n"][rng.usize(..2)]);
            }
            pack += ["", "", "", "\u{feff}"][rng.usize(..4)];
            pack += &respelled(board, ["\n", "\n\n"][rng.usize(..2)], &mut rng);
        }
        let pack = pack.replace('\n', rng.choice(LINE_ENDINGS).unwrap());
        if Board::parse_all(pack.as_bytes()).all(|it| it.is_ok()) {
            without_exception += u32::from(!has_exception);
            assert_eq!(results(&pack), boards, "{pack:?}");
            let mut found = read(pack.as_bytes());
            if has_exception {
                found.retain(|entry| entry != "error");
            }
            assert_eq!(found, boards, "{pack:?}");
        }
    }
    assert!(without_exception > 2_500, "{without_exception}");
}

#[test]
fn the_stored_bytes_of_a_board_never_change() {
    let maze = "10 10/##########/#R#.#..#.#/#..##...##/##.....#.#/#.#.##...#/#...#.O.##/\
                ###....#.#/#..#.#..B#/#.##...###/##########";
    for (board, bytes) in [
        ("3 5/#####/#ROB#/#####", b"\x02\x20\x04\0\0\0\0\0\0\0\0"),
        ("5 3/###/#B#/#O#/#R#/###", b"\x10\x04\x20\0\0\0\0\0\0\0\0"),
        (
            "4 6/######/#.R#O#/#B.#.#/######",
            b"\x4b\x80\x0c\x44\0\0\0\0\0\0\0",
        ),
        (maze, b"\x3f\x70\x97\x4a\x8c\x41\x1a\x88\x43\x14\xc6"),
    ] {
        let board = Board::parse_line(board.as_bytes()).unwrap();
        assert_eq!(board.pack().to_bytes(), *bytes);
        assert_eq!(PackedBoard::from_bytes(*bytes).unwrap().unpack(), board);
    }
}

#[test]
fn boards_of_every_size_come_back_from_their_bytes_and_a_flipped_bit_gives_no_invalid_one() {
    let mut rng = Rng::with_seed(53);
    for size in boards::sizes() {
        for _ in 0..10 {
            let board: Board = boards::random(size, &mut rng).parse().unwrap();
            let bytes = board.pack().to_bytes();
            assert_eq!(PackedBoard::from_bytes(bytes).unwrap().unpack(), board);
            for bit in 0..8 * PackedBoard::LEN {
                let mut flipped = bytes;
                flipped[bit / 8] ^= 1 << (bit % 8);
                stored_bytes_are_sound(flipped);
            }
        }
    }
}

#[test]
fn each_board_has_exactly_one_form() {
    // These bytes have the size of 4x5, any three positions, and any seven bits of walls, which is one
    // more than the board has cells.
    let forms = (0..1u32 << 25).filter(|bits| {
        let mut bytes = [0; PackedBoard::LEN];
        bytes[..4].copy_from_slice(&(bits << 6 | 10).to_le_bytes());
        stored_bytes_are_sound(bytes)
    });
    // The three pieces take three of the six cells, and each of the others is wall or floor.
    assert_eq!(forms.count(), 6 * 5 * 4 * 2 * 2 * 2);
}
