//! The packed form of a board, checked against `docs/protocol.md`.

use fastrand::Rng;
use marble_core::{Limit, Question, Solver};
use marble_firmware::protocol::{Batch, Frame, Reply, Request};
use marble_firmware::{Inbox, Service};
use marble_tests::boards::{self, EASY, TWO_TILTS};
use marble_tests::invariants::{packed_request_is_sound, unpacked};
use marble_tests::mock::{Device, with_crc};
use marble_tests::reference::Puzzle;

const PAGE: &str = include_str!("../../../docs/protocol.md");

/// The board as the client's request spells it.
fn packed(text: &str) -> String {
    let request = Request::Solve(Question::default(), text.parse().unwrap());
    let line = Frame::new(1, request).packed().to_string();
    line.split(' ').nth(4).unwrap().into()
}

#[test]
fn the_pages_conversation_is_what_the_device_says() {
    let frames = |sign| Vec::from_iter(PAGE.lines().filter(move |line| line.starts_with(sign)));
    let mut device = Device::boot().with_buffer(Inbox::CAPACITY);
    assert_eq!((frames('@').len(), frames('=').len()), (4, 4));
    for (request, reply) in frames('@').into_iter().zip(frames('=')) {
        let (words, _) = reply.rsplit_once(' ').unwrap();
        assert_eq!(with_crc(words).trim_end(), reply);
        let from_mock = with_crc(&words.replace("microbit-v1", "mock"));
        assert_eq!(device.reply_to(format!("{request}\n")), from_mock);
    }
    assert!(PAGE.contains(&format!("packed 15644 10 {} *", packed(TWO_TILTS))));
}

#[test]
fn boards_are_spelled_as_release_0_3_spelled_them() {
    let walled_in = format!("10 10/##########/#ROB######{}", "/##########".repeat(8));
    let maze = "10 10/##########/#R#.#..#.#/#..##...##/##.....#.#/#.#.##...#/#...#.O.##/\
                ###....#.#/#..#.#..B#/#.##...###/##########";
    for (board, digits) in [
        ("3 5/#####/#ROB#/#####", "CACBA"),
        ("5 3/###/#B#/#O#/#R#/###", "QQAIA"),
        ("4 5/#####/#R.O#/#B.##/#####", "KAICg"),
        ("4 6/######/#.R#O#/#B.#.#/######", "LBIDEB"),
        (maze, "_A3lKxYQag4QUYM"),
        (&walled_in, "_ACB4_________P"),
    ] {
        assert_eq!(packed(&board.replace('/', "\n")), digits);
        assert!(packed_request_is_sound(digits.as_bytes()));
    }
}

#[test]
fn what_release_0_3_refused_is_refused_for_the_same_reason() {
    let refusals: [(&str, &[&str]); 3] = [
        (
            "its length does not fit its size",
            &["", "C", "CAC", "CACB", "CACBAA", "_ACB4_________PA"],
        ),
        ("expected only A-Z a-z 0-9 - _", &["CACB=", "CAC+A"]),
        (
            "expected R, B and O on three floor cells, and no wall beyond the last cell",
            &[
                "AAAAA",
                "CAABA",
                "CADBA",
                "CAIBA",
                "CACBB",
                "CACBI",
                "_ACB4_________f",
            ],
        ),
    ];
    for (reason, texts) in refusals {
        for text in texts {
            let reply = Device::boot().reply_to(with_crc(&format!("@1 packed 13460 10 {text}")));
            let expected = with_crc(&format!("=1 error bad packed board: {reason}"));
            assert_eq!(reply, expected, "{text}");
        }
    }
}

#[test]
fn boards_of_every_size_survive_the_round_trip() {
    let mut rng = Rng::with_seed(20);
    for size in boards::sizes() {
        for _ in 0..50 {
            let board = boards::random(size, &mut rng);
            assert_eq!(unpacked(&packed(&board)).as_ref(), Some(&board));
            assert!(packed_request_is_sound(packed(&board).as_bytes()));
        }
    }
}

#[test]
fn a_full_batch_fits_the_device_and_gives_each_board_its_answer() {
    let mut rng = Rng::with_seed(22);
    // This limit and this sequence number are the longest.
    let question = Question::default().with_limit(Limit::Tilts(u16::MAX));
    for size in boards::sizes() {
        let mut texts = vec![boards::random(size, &mut rng)];
        let mut batch = Batch::new(question, &texts[0].parse().unwrap());
        loop {
            let (text, before) = (boards::random(size, &mut rng), batch.clone());
            if batch.push(&text.parse().unwrap()).is_err() {
                assert_eq!(batch, before);
                break;
            }
            texts.push(text);
        }
        assert!(batch.board_count() == texts.len() && texts.len() >= 9);

        let line = Frame::new(u32::MAX, batch.clone()).to_string();
        assert_eq!(line.len(), batch.line_len());
        let reply = Device::boot().reply_to(line + "\n");
        let reply = Frame::<Reply>::parse(reply.trim_end().as_bytes()).unwrap();
        let answers = batch.answers(reply.body).unwrap();
        let expected = texts
            .iter()
            .map(|text| Puzzle::new(text).fewest_tilts(None));
        let expected = expected.map(|tilts| tilts.map_or(-1, i32::from).to_string());
        assert!(answers.eq(expected.map(String::into_bytes)));
    }
}

#[test]
fn a_batch_takes_no_reply_that_lacks_one_answer_for_each_board() {
    let board = EASY.parse().unwrap();
    let mut batch = Batch::new(Question::default(), &board);
    batch.push(&board).unwrap();
    for reply in [
        Reply::Answer(b"1"),
        Reply::Answer(b"1,1,1"),
        Reply::Error(b"a,b"),
    ] {
        assert!(batch.answers(reply).is_none(), "{reply:?}");
    }
}

#[test]
fn what_is_no_valid_board_gets_an_error() {
    let (mut rng, mut answered) = (Rng::with_seed(21), 0);
    for _ in 0..20_000 {
        let mut text = packed(&boards::any(&mut rng)).into_bytes();
        let (at, byte) = (rng.usize(..text.len()), rng.u8(b'-'..=b'z'));
        match rng.u8(..8) {
            0 => text.truncate(at),
            1 => text.insert(at, byte),
            _ => text[at] = byte,
        }
        answered += u32::from(packed_request_is_sound(&text));
    }
    assert!((1000..10_000).contains(&answered), "{answered}");
}

#[test]
fn several_boards_get_their_answers_in_order_and_a_bad_one_gets_error_in_its_place() {
    let [one, two, none] = [EASY, TWO_TILTS, &boards::needing(11)].map(packed);
    for (words, answers) in [
        (format!("13460 10 {one} {none} {two}"), "1,-1,2"),
        (format!("13459 10 {none}  {one}"), "0,1"),
        (format!("15644 10 {two} {none} {one} "), "2 RD,-1,1 R"),
        (format!("15644 10 ? {two} A"), "error,2 RD,error"),
        (
            format!("15653 none{}", format!(" {none}").repeat(10)),
            &["11"; 10].join(","),
        ),
    ] {
        let typed = format!(
            "echo on\n {}version\n",
            with_crc(&format!("@7 packed {words}"))
        );
        let replies = Device::boot().reply_to(typed);
        let expected = with_crc(&format!("=7 answer {answers}"));
        assert!(
            replies.contains(&format!("{expected}version\r\nmarble ")),
            "{replies}"
        );
    }
}

#[test]
fn each_board_of_a_request_is_solved_in_a_call_of_its_own() {
    let request = with_crc(&format!("@7 packed 13460 10 {0} {0} {0}", packed(EASY)));
    let (mut service, mut parts) = (Service::new("mock"), Vec::new());
    assert!(service.receive(request.as_bytes()) > 0);
    while let part @ [_, ..] = service.output(&mut Solver::new()) {
        parts.push(String::from_utf8(part.into()).unwrap());
        service.consume(parts.last().unwrap().len());
    }
    assert_eq!(parts[..3], ["=7 answer ", "1,", "1,"]);
    assert_eq!(parts.concat(), with_crc("=7 answer 1,1,1"));
}
