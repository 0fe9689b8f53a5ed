//! The firmware's serve loop, on mock hardware.

mod console;
mod crash_note;
mod packed;
mod step;

use fastrand::Rng;
use marble_core::{Board, ParseError, Solver};
use marble_firmware::protocol::{Frame, Reply};
use marble_firmware::{LineFault, Service};
use marble_tests::VERSION;
use marble_tests::boards::{self, EASY, TWO_TILTS};
use marble_tests::invariants::{assert_echo_loop_ends, server_recovers};
use marble_tests::mock::{Device, Tx, with_crc};

use crate::support::console::{BAD_BOARDS, outline};

#[test]
fn a_pasted_board_is_answered_in_every_form_that_needs_no_buffer() {
    for text in [
        EASY.to_owned(),
        EASY.replace('\n', "\r"),
        EASY.replace('\n', "\r\n"),
        format!("\0\n\n{}", EASY.replace('\n', " \r\r  ")),
        EASY.replace('#', "# ").replace('O', "0").to_lowercase(),
    ] {
        assert_eq!(
            Device::boot().reply_to(text.repeat(2)),
            "1\r\n1\r\n",
            "{text:?}"
        );
    }
}

#[test]
fn a_bad_board_gets_one_error_and_the_next_is_answered() {
    for ending in ["\n", "\r\n", "\r", "\n\n"] {
        for bad in BAD_BOARDS {
            let replies =
                Device::boot().reply_to([EASY, bad, TWO_TILTS].concat().replace('\n', ending));
            assert_eq!(outline(&replies), ["1", "error", "2"], "{bad}{replies}");
        }
    }
}

#[test]
fn bad_boards_in_a_row_get_an_error_each() {
    let has_size_line =
        |bad: &&&str| bad.lines().next().unwrap().len() > 1 && !bad.starts_with('#');
    for bad in BAD_BOARDS.iter().filter(has_size_line) {
        let replies = Device::boot().reply_to([bad, "\n", bad, EASY].concat());
        assert_eq!(outline(&replies), ["error", "error", "1"], "{bad}{replies}");
    }
}

#[test]
fn an_error_counts_lines_from_the_size_line() {
    let replies = Device::boot().reply_to(format!("{EASY}\r\n\r\n{}", BAD_BOARDS[0]));
    assert_eq!(
        replies,
        "1\r\nerror: line 3, column 3: expected one of # . O R B, found 'x'\r\n"
    );
}

/// `board` with one slip: a damaged cell, a swapped size, or a wrong number in its size.
fn with_slip(board: &str, rng: &mut Rng) -> Vec<u8> {
    let (size, rows) = board.split_once('\n').unwrap();
    let (mut size, mut rows) = (Vec::from_iter(size.split(' ')), Vec::from(rows));
    let wrong_number = rng.u8(..13).to_string();
    match rng.u8(..4) {
        0 => size.reverse(),
        1 => size[rng.usize(..2)] = &wrong_number,
        _ => {
            let cells = Vec::from_iter((0..rows.len()).filter(|&at| rows[at] != b'\n'));
            rows[cells[rng.usize(..cells.len())]] =
                [rng.u8(b' '..0x7f), rng.u8(0x80..)][rng.usize(..2)];
        }
    }
    [size.join(" ").as_bytes(), b"\n", &rows].concat()
}

#[test]
fn any_one_slip_gives_one_line() {
    let mut rng = Rng::with_seed(5);
    for _ in 0..10_000 {
        let text = with_slip(&boards::any(&mut rng), &mut rng);
        let expected: &[_] = match Board::parse(&text) {
            Ok(_) => &["answer", "answer"],
            // The size has too few rows, but those make a board. It is answered before the others come.
            Err(ParseError::TrailingText { .. }) => &["answer", "error", "answer"],
            Err(_) => &["error", "answer"],
        };
        let replies = Device::boot().reply_to([&text, EASY.as_bytes()].concat());
        let lines = outline(&replies).into_iter();
        let kinds = lines.map(|line| line.parse::<i32>().map_or(line, |_| "answer"));
        assert_eq!(Vec::from_iter(kinds), expected, "{}", text.escape_ascii());
        assert!(replies.ends_with("\n1\r\n"), "{replies}");
    }
}

#[test]
fn commands_choose_the_problem_and_the_limit() {
    let mut device = Device::boot();
    let mut ask = |command: &str, board: &str| device.reply_to(format!("{command}\r{board}"));
    assert_eq!(
        ask("problem 15644", TWO_TILTS),
        "ok: problem 15644, limit 10\r\n2\r\nRD\r\n"
    );
    assert_eq!(
        ask(" LIMIT  1 ", TWO_TILTS),
        "ok: problem 15644, limit 1\r\n-1\r\n"
    );
    assert_eq!(
        ask("problem 13459", TWO_TILTS),
        "ok: problem 13459, limit 10\r\n1\r\n"
    );
    assert_eq!(
        ask("problem 15653", &boards::needing(60)),
        "ok: problem 15653, limit none\r\n60\r\n"
    );
    for misuse in [
        "problem 1",
        "problem",
        "limit 65536",
        "limit -1",
        "limit 5 6",
        "help me",
        "solve",
    ] {
        assert_eq!(
            outline(&ask(misuse, &boards::needing(11))),
            ["error", "11"],
            "{misuse}"
        );
    }
}

#[test]
fn help_lists_every_command() {
    let help = Device::boot().reply_to("help\r");
    for command in ["problem", "limit", "echo", "version", "cancel", "help"] {
        assert!(help.contains(&format!("\r\n{command} ")), "{help}");
    }
    assert_eq!(
        Device::boot().reply_to("version\r"),
        format!("marble {VERSION} mock\r\n")
    );
}

#[test]
fn a_half_typed_board_can_be_dropped() {
    assert_eq!(
        Device::boot().reply_to(format!("4 5\n#####\ncancel\n{EASY}")),
        "ok\r\n1\r\n"
    );
    assert_eq!(
        Device::boot().reply_to(format!("4 5\n###\x03{EASY}")),
        "1\r\n"
    );
}

#[test]
fn the_led_is_dark_while_a_board_is_open() {
    let mut device = Device::boot();
    let mut is_lit_after = |text| (device.reply_to(text), device.led.0.get()).1;
    let states = ["", "3 5", "\n#####\n#ROB#\n", "#####\n"].map(&mut is_lit_after);
    assert_eq!(states, [true, false, false, true]);
}

#[test]
fn a_board_that_lost_a_byte_is_never_answered() {
    let board = boards::needing(7).into_bytes();
    for (fault, word) in [
        (LineFault::Overrun, "overrun"),
        (LineFault::Framing, "framing"),
        (LineFault::BufferFull, "buffer full"),
    ] {
        for lost in 0..board.len() {
            let mut events: Vec<_> = board
                .iter()
                .chain(EASY.as_bytes())
                .copied()
                .map(Ok)
                .collect();
            events[lost] = Err(fault);
            let replies = Device::boot().receive(events);
            assert_eq!(outline(&replies), ["error", "1"], "byte {lost}: {replies}");
            assert!(replies.contains(word), "{replies}");
        }
    }
}

#[test]
fn requests_get_the_replies_that_the_protocol_describes() {
    let board = "5 5/#####/#R..#/#B#.#/##.O#/#####";
    let mut device = Device::boot();
    for (request, reply) in [
        (
            "@1 hello".to_owned(),
            &*format!("=1 hello marble {VERSION} mock"),
        ),
        (format!("@2 solve 13460 10 {board}/"), "=2 answer 2"),
        (format!("@3 solve 13459 10 {board}"), "=3 answer 1"),
        (
            format!("@4294967295 solve 15644 none {board}"),
            "=4294967295 answer 2 RD",
        ),
        (format!("@5 solve 15653 1 {board}"), "=5 answer -1"),
        (
            format!("@6 solve 1 10 {board}"),
            "=6 error expected a problem and a limit, like 13460 10",
        ),
        (
            format!("@7 solve 13460 10 {board}/#"),
            "=7 error expected nothing after the last row",
        ),
        (
            "@8 solve 13460 10 2 2".to_owned(),
            "=8 error line 1, column 1: the board is smaller than 3x3",
        ),
        (
            "@9 dance".to_owned(),
            "=9 error expected hello, solve or packed",
        ),
    ] {
        assert_eq!(device.reply_to(with_crc(&request)), with_crc(reply));
    }
    assert_eq!(
        device.reply_to(TWO_TILTS),
        "2\r\n",
        "requests leave the pasted problem alone"
    );
}

#[test]
fn a_dev_boards_name_stays_text() {
    let (mock_version, long) = (Device::boot().reply_to("version\n"), "n".repeat(60));
    for (name, shown) in [
        ("my board (rev. 2) *", "my board (rev. 2) *".to_owned()),
        ("two\r\nlines", "two??lines".into()),
        ("x window=9", "x window?9".into()),
        ("\x1b[2J\0\x7f\u{85}", "?[2J????".into()),
        (&format!("{long} window=9\n"), format!("{long} window?9?")),
    ] {
        for (buffer, window, offer) in [(389, 1, ""), (390, 2, " window=2")] {
            let (typed, tx) = (with_crc("@1 hello") + "version\n", Tx::default());
            let mut service = Service::new(name).with_buffer(buffer);
            let served = service.serve(&mut Solver::new(), typed.as_bytes(), tx.clone());

            let version = mock_version.replace("mock\r\n", &shown);
            let hello = with_crc(&format!("=1 hello {version}{offer}"));
            assert_eq!(
                (served, tx.take()),
                (Ok(()), format!("{hello}{version}\r\n"))
            );
            let reply = Frame::<Reply>::parse(hello.trim_end().as_bytes()).unwrap();
            assert_eq!(reply.body.window(), window);
        }
    }
}

#[test]
fn a_damaged_request_is_never_served() {
    let request = with_crc("@2 solve 13460 10 3 5/#####/#ROB#/#####/").into_bytes();
    for at in 0..request.len() - 2 {
        let mut damaged = request.clone();
        damaged[at] ^= 1;
        assert_eq!(
            outline(&Device::boot().reply_to(damaged)),
            ["error"],
            "byte {at}"
        );
    }
}

#[test]
fn after_any_garbage_the_device_is_never_silent_and_never_endless() {
    let mut rng = Rng::with_seed(6);
    let (long, request) = (
        "x".repeat(300),
        with_crc("@1 solve 15644 10 3 5/#####/#ROB#/#####"),
    );
    let parts = [
        EASY,
        "limit 1\n",
        "help\n",
        "echo on\n",
        "@1 hello *00000000\n",
        "10 10\n",
        "3 5\n#R\n",
        "AT+GCAP\r",
        "~\0x\u{f0}~",
        "\x1b[A",
        "\x1b[200~",
        "a b c ",
        "12",
        "\x08\x7f",
        &long,
        &request,
    ];
    for _ in 0..3000 {
        let mut part = || {
            let part = parts[rng.usize(..parts.len())];
            match rng.u8(..5) {
                0 => part.into(),
                1 => part.as_bytes()[..rng.usize(..part.len())].into(),
                2 => (0..rng.u8(..8)).map(|_| rng.u8(..)).collect(),
                3 => vec![0xff],
                _ => boards::damaged(part, &mut rng),
            }
        };
        server_recovers(&[part(), part(), part(), part()].concat());
    }
}

#[test]
fn the_devices_own_output_gets_no_reply() {
    let mut device = Device::boot();
    let requests = [
        "@1 hello",
        "@2 solve 15644 10 3 5/#####/#ROB#/#####",
        "@3 dance",
    ]
    .map(with_crc);
    let commands = [
        "help\n",
        "version\n",
        "problem 15644\n",
        "echo off\n",
        "x\n",
        "cancel\n",
    ];
    let requests = requests.iter().map(String::as_str);
    let eleven = boards::needing(11);
    let boards = BAD_BOARDS.iter().copied().chain([TWO_TILTS, &eleven]);
    for input in requests.chain(commands).chain(boards) {
        let replies = device.reply_to(input);
        assert_eq!(
            assert_echo_loop_ends(&mut device, &replies),
            "",
            "{replies}"
        );
    }
}

#[test]
fn a_line_that_echoes_too_turns_echo_off() {
    for typed in [
        "x",
        "\n",
        "ab\x08",
        "a title of sorts\n",
        "version\n",
        "echo on\n",
        EASY,
    ] {
        let mut device = Device::boot();
        device.reply_to("echo on\n");
        let replies = device.reply_to(typed);
        assert_echo_loop_ends(&mut device, &replies);
        assert_eq!(
            device.reply_to("\x03version\n"),
            format!("marble {VERSION} mock\r\n"),
            "{typed:?}"
        );
    }
}
