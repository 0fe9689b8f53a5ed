//! The rules by which the device reads what is typed or pasted, as `docs/protocol.md` gives them.

use fastrand::Rng;
use marble_firmware::LineFault;
use marble_host::__private::{BoardReader, Entry};
use marble_tests::boards::{self, EASY, TWO_TILTS};
use marble_tests::mock::{Device, with_crc};

use crate::support::console::outline;
use crate::support::reader::sizeless;

/// What a line does when it stands between two boards.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Effect {
    /// The device passes over it, and so does the host's reader.
    Ignored,
    /// The device sends one error. The host's reader has rules of its own for such a line.
    Error,
    /// The device obeys it, and sends this reply.
    Obeyed(&'static str),
}

use Effect::{Error, Ignored, Obeyed};

const LINES: &[(&str, Effect)] = &[
    // Titles, in any script. Some end in a command.
    ("Board 2 – limit 1", Ignored),
    ("Board 2 - limit 1", Ignored),
    ("구슬 탈출 problem 13459", Ignored),
    ("예제 입력 2", Ignored),
    ("Пример входа 2", Ignored),
    ("Test case #2", Ignored),
    ("Can red get out?", Ignored),
    ("Limits of the search", Ignored),
    ("1. The first board", Ignored),
    ("### Board 2", Ignored),
    ("// the second board", Ignored),
    ("--- next board ---", Ignored),
    // A count of boards, or an expected answer.
    ("3", Ignored),
    ("-1", Ignored),
    ("RDLU", Ignored),
    ("", Ignored),
    // Commands.
    ("limit 5", Obeyed("ok: problem 13460, limit 5")),
    ("  LIMIT\t5 ", Obeyed("ok: problem 13460, limit 5")),
    ("cancel", Obeyed("ok")),
    // Slips in a command.
    ("limit", Error),
    ("limit 1 tilt", Error),
    ("Limit 1 tilt", Error),
    ("Limit 1 tilt only", Error),
    ("Limit: 1 tilt only", Error),
    ("Problem 1: the first board", Error),
    ("limit: 1", Error),
    ("limit = 1", Error),
    ("limit it to 1 tilt", Error),
    ("problem 13459 limit 1", Error),
    ("help me", Error),
    // A command that is not the whole line.
    ("xlimit 1", Error),
    ("– limit", Error),
    ("~\0x\u{f0}~limit 1", Error),
    ("~\x01 x limit 1", Error),
    // Too short for a title.
    ("hello", Error),
    ("Board 2", Error),
    ("AT+GCAP", Error),
    // Boards on one line that have run on from garbage.
    ("x3 5 ##### #ROB# #####", Error),
    ("a b c 3 5/#####/#ROB#/#####/", Error),
];

/// [`TWO_TILTS`] without its size line.
fn rows() -> &'static str {
    sizeless(TWO_TILTS)
}

fn host_entries(file: &[u8]) -> Vec<Entry> {
    let reader = BoardReader::new(file).unwrap();
    reader.map(Result::unwrap).collect()
}

fn host_finds_just_the_boards(file: &[u8], boards: &[&str]) {
    let found = host_entries(file).into_iter().map(|entry| match entry {
        Entry::Board(board, _) => board.to_string(),
        other => panic!("{other:?} in {}", file.escape_ascii()),
    });
    assert_eq!(Vec::from_iter(found), boards);
}

#[test]
fn each_line_has_its_effect_between_two_good_boards() {
    for &(line, effect) in LINES {
        let text = format!("{EASY}{line}\n{TWO_TILTS}");
        let expected: &[_] = match effect {
            Ignored => &["1", "2"],
            Error => &["1", "error", "2"],
            Obeyed(reply) => &["1", reply, "2"],
        };
        assert_eq!(
            outline(&Device::boot().reply_to(&text)),
            expected,
            "{line:?}"
        );
        if effect == Ignored {
            host_finds_just_the_boards(text.as_bytes(), &[EASY, TWO_TILTS]);
        }
    }
}

#[test]
fn no_line_hides_the_error_of_a_board_that_lacks_its_size() {
    for &(line, _) in LINES.iter().filter(|(line, _)| !line.contains("#R")) {
        let mut device = Device::boot();
        device.reply_to(format!("{line}\n"));
        assert_eq!(outline(&device.reply_to(rows())), ["error"], "{line:?}");
    }
}

#[test]
fn each_board_with_no_size_line_gets_its_own_error() {
    let mut rng = Rng::with_seed(43);
    for _ in 0..500 {
        let boards = [(); 3].map(|()| boards::any(&mut rng));
        let between = ["", "\n", "Test case #2\n"][rng.usize(..3)];
        let row_end = ["\n", "/", " "][rng.usize(..3)];
        let paste = |board: &String| sizeless(board).trim_end().replace('\n', row_end) + "\n";

        let mut device = Device::boot();
        for board in &boards {
            let replies = device.reply_to(paste(board) + between);
            assert_eq!(outline(&replies), ["error"], "{boards:?}");
        }
        assert_eq!(device.reply_to(EASY), "1\r\n");
    }
}

#[test]
fn a_bad_board_gets_one_error_and_the_paste_after_it_another() {
    for bad in [
        "4 5\n#####\n#RxO#\n#B..#\n#####\n",
        "3 5\n#####\n#ROB#\n#ROB#\n#####\n",
        "3 5\n#####\n#...#\n#...#\n#ROB#\n#####\n",
        "6 5\n#####\n#ROB#\n#####\n#####\n#R..#\n#####\n",
        "4 6\n####\n#..#\n#..#\n#O.#\n#RB#\n####\n",
        "3 5\n#####\n#O..#\n#...#\n#####\n#RB.#\n#####\n",
        "4 5\n#####\n#O..#\n@...#\n#####\n#RB.#\n#####\n",
        "5x5\n#####\n#R..#\n#####\n#OB.#\n#####\n",
        "3 5/#####/#RxB#/#####\n",
        "#####\n#ROB#\n",
        "# # # # #\n# R O B #\n# # # # #\n",
        "###\n#R#\n###\n",
    ] {
        let mut device = Device::boot();
        for paste in [bad, rows(), bad] {
            assert_eq!(
                outline(&device.reply_to(paste)),
                ["error"],
                "{paste} after {bad}"
            );
        }
    }
}

#[test]
fn a_byte_order_mark_at_the_start_of_a_file_costs_nothing() {
    let files = [TWO_TILTS, "limit 1\n", EASY].map(|text| format!("\u{feff}{text}"));
    let replies = Device::boot().reply_through_inbox(files.concat().as_bytes());
    assert_eq!(outline(&replies), ["2", "ok: problem 13460, limit 1", "1"]);
}

#[test]
fn the_bytes_of_a_port_that_opens_are_dropped() {
    for noise in [b"\0".as_slice(), b"\xff", b"\xff\0\xfe\xf8"] {
        let text = [noise, TWO_TILTS.as_bytes()].concat();
        assert_eq!(Device::boot().reply_to(&text), "2\r\n");
        assert_eq!(Device::boot().reply_through_inbox(&text), "2\r\n");
    }
}

#[test]
fn a_stray_control_key_at_the_start_of_a_line_costs_nothing() {
    let request = with_crc("@1 hello");
    for key in (0..b' ').map(char::from) {
        for text in [TWO_TILTS, "version\n", &request] {
            let expected = Device::boot().reply_to(text);
            for junk in [format!("{key}"), format!(" {key}\x11{key}")] {
                let replies = Device::boot().reply_to(format!("{junk}{text}"));
                assert_eq!(replies, expected, "{junk:?}");
            }
        }
        // Only Ctrl-C is meant to drop the board that it interrupts.
        let before_rows = TWO_TILTS.replace("\n#", &format!("\n{key}#"));
        let is_answered = Device::boot().reply_to(before_rows) == "2\r\n";
        assert_eq!(is_answered, key != '\x03', "{key:?}");
    }
}

#[test]
fn a_board_with_junk_in_place_of_a_cell_or_a_digit_is_never_answered() {
    let one_line = TWO_TILTS.trim_end().replace('\n', "\t") + "\n";
    for board in [TWO_TILTS, &one_line, &boards::needing(7)] {
        for (at, _) in board.match_indices(|symbol: char| symbol.is_ascii_graphic()) {
            for junk in (0..b' ').chain([0x7f, 0xf8, 0xff]) {
                let mut text = [board, "cancel\n"].concat().into_bytes();
                text[at] = junk;
                let replies = Device::boot().reply_to(&text);
                let is_answer = |line: &str| line.parse::<i32>().is_ok();
                assert!(!replies.lines().any(is_answer), "{}", text.escape_ascii());
            }
        }
    }
}

#[test]
fn a_comment_on_the_size_line_gives_one_result() {
    let text = format!("5 5 // rows cols\n{}{EASY}", rows());
    assert_eq!(outline(&Device::boot().reply_to(&text)), ["error", "1"]);
    assert_eq!(host_entries(text.as_bytes()).len(), 2);
}

#[test]
fn any_one_garbled_byte_in_a_size_line_gives_one_error() {
    for board in [TWO_TILTS.to_owned(), boards::needing(11)] {
        for at in 0..=board.find('\n').unwrap() {
            for byte in *b"x#./,-\x01\x80" {
                let mut text = [board.as_bytes(), EASY.as_bytes()].concat();
                text[at] = byte;
                if byte != b'/' || board.as_bytes()[at] != b'\n' {
                    let replies = Device::boot().reply_to(&text);
                    assert_eq!(outline(&replies), ["error", "1"], "{}", text.escape_ascii());
                }
            }
        }
    }
}

#[test]
fn each_line_that_loses_input_gets_one_error_and_the_next_board_its_answer() {
    let text = [TWO_TILTS, TWO_TILTS, EASY].concat();
    for second in 0..2 * TWO_TILTS.len() {
        for first in 0..second {
            let mut events = Vec::from_iter(text.bytes().map(Ok));
            (events[first], events[second]) = (Err(LineFault::Overrun), Err(LineFault::Overrun));
            // A lost line ending joins two lines into one.
            let is_one_line = !text[first + 1..second].contains('\n');
            let mut expected = vec!["error"; if is_one_line { 1 } else { 2 }];
            if first >= TWO_TILTS.len() {
                expected.insert(0, "2");
            } else if second < TWO_TILTS.len() {
                expected.push("2");
            }
            expected.push("1");
            let replies = Device::boot().receive(events);
            assert_eq!(outline(&replies), expected, "lost {first} and {second}");
        }
    }
}

#[test]
fn a_board_that_loses_a_byte_unnoticed_gets_one_error() {
    for board in [TWO_TILTS, &boards::needing(11)] {
        // Without its last line ending, a board would run on into the next one.
        for lost in 0..board.len() - 1 {
            let text = [&board[..lost], &board[lost + 1..], EASY].concat();
            let replies = Device::boot().reply_to(&text);
            assert_eq!(outline(&replies), ["error", "1"], "{text}");
        }
    }
}

#[test]
fn tabs_separate_the_rows_of_a_board_on_one_line() {
    let line = TWO_TILTS.trim_end();
    for line in [
        line.replace('\n', "\t"),
        line.replace(['\n', ' '], "\t"),
        line.replace('\n', " \t\t"),
        line.replacen('\n', "\t", 3).replace('\n', " "),
    ] {
        host_finds_just_the_boards(line.as_bytes(), &[TWO_TILTS]);
        let reply = |line: &str| Device::boot().reply_to(format!("{line}\n"));
        assert_eq!(reply(&line), "2\r\n", "{line:?}");
        // A row that lacks a cell gets the error that it would get between spaces.
        let short = line.replace("#B#.#", "#B##");
        assert!(reply(&short).ends_with("expected 5 cells in this row, found 4\r\n"));
        assert_eq!(reply(&short), reply(&short.replace('\t', " ")));
    }
}
