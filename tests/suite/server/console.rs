//! The rules by which the device reads what is typed or pasted, as `docs/protocol.md` gives them.

use marble_firmware::LineFault;
use marble_host::__private::{BoardReader, Entry};
use marble_tests::boards::{self, EASY, TWO_TILTS};
use marble_tests::mock::{Device, Tx, with_crc};
use marble_tests::serve_loops::{SERVE_LOOPS, output};

use crate::support::console::outline;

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
    // Titles, in any script. Some end in a command, or start with a command's name.
    ("Board 2 – limit 1", Ignored),
    ("Board 2 - limit 1", Ignored),
    ("구슬 탈출 problem 13459", Ignored),
    ("예제 입력 2", Ignored),
    ("Пример входа 2", Ignored),
    ("Test case #2", Ignored),
    ("Can red get out?", Ignored),
    ("Limit of ten tilts", Ignored),
    ("Problem 1: the first board", Ignored),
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
    TWO_TILTS.split_once('\n').unwrap().1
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
    let bad = EASY.replace('.', "x");
    for before in ["", EASY, &bad] {
        for &(line, effect) in LINES {
            let mut device = Device::boot();
            device.reply_to(before);
            let replies = device.reply_to(format!("{line}\n"));
            assert_eq!(replies.is_empty(), effect == Ignored, "{before}{line:?}");
            assert_eq!(
                outline(&device.reply_to(rows())),
                ["error"],
                "{before}{line:?}"
            );
        }
    }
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

/// The text without the bytes at these places. A UART may report each loss, or miss it.
fn with_losses(text: &str, places: [usize; 2], is_reported: bool) -> Vec<Result<u8, LineFault>> {
    let event = |(place, byte)| match places.contains(&place) {
        true => is_reported.then_some(Err(LineFault::Overrun)),
        false => Some(Ok(byte)),
    };
    text.bytes().enumerate().filter_map(event).collect()
}

#[test]
fn two_boards_that_each_lose_a_byte_get_an_error_each() {
    let (_, server) = SERVE_LOOPS[0];
    for board in [
        "3 5\n#####\n#ROB#\n#####\n",
        TWO_TILTS,
        &boards::needing(11),
    ] {
        let text = [board, board, EASY].concat();
        for first in 0..board.len() {
            for second in board.len()..=board.len() + board.find('\n').unwrap() {
                for is_reported in [true, false] {
                    let events = with_losses(&text, [first, second], is_reported);
                    let replies = output(server, &events, &Tx::default());
                    assert_eq!(
                        outline(&replies),
                        ["error", "error", "1"],
                        "{board}lost {first} and {second}, reported: {is_reported}\n{replies}"
                    );
                }
            }
        }
    }
}

#[test]
fn a_board_that_loses_two_bytes_gets_one_error() {
    let text = [TWO_TILTS, EASY].concat();
    for second in 0..TWO_TILTS.len() {
        for first in 0..second {
            let replies = Device::boot().receive(with_losses(&text, [first, second], true));
            assert_eq!(
                outline(&replies),
                ["error", "1"],
                "lost {first} and {second}"
            );
        }
    }
}

/// These are the cases that `firmware/src/service/paste.rs` walks through. A `!` is a loss.
#[test]
fn the_board_after_a_loss_gets_a_result_of_its_own() {
    let lost = format!("error: {}", LineFault::Overrun);
    let no_size = Device::boot().reply_to("#ROB#\n");
    for (start, result) in [
        ("\n3 5\n", "1"),
        ("!3 5\n", "1"),
        ("\n3!5\n", &lost),
        ("\n!", no_size.trim_end()),
    ] {
        let text = format!("4 5\n#####\n#R!O#\n#B!.#\n#####{start}#####\n#ROB#\n#####\n");
        let event = |byte| (byte != b'!').then_some(byte).ok_or(LineFault::Overrun);
        let replies = Device::boot().receive(text.bytes().map(event));
        assert_eq!(replies, format!("{lost}\r\n{result}\r\n"), "{start:?}");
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

#[test]
fn any_command_that_runs_on_from_a_skipped_row_ends_the_skipping() {
    let replies = |line: &str| Device::boot().reply_to(format!("9 9\nbad\n#.{line}\n"));
    for command in [
        "?",
        "help",
        "version",
        "cancel ",
        "problem  13459",
        "limit\t005",
        "ECHO off",
    ] {
        assert_eq!(outline(&replies(command)), ["error"; 2], "{command:?}");
        assert_eq!(outline(&replies(&format!("{command} x"))), ["error"]);
    }
}
