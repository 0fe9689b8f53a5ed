//! One table of cases, against every way to drive the service.

use std::pin::pin;
use std::task::{Context, Waker};

use marble_core::{Direction, Limit, Solver};
use marble_firmware::{LineFault, Service};
use marble_tests::boards::{self, EASY, TWO_TILTS};
use marble_tests::layers::{LAYERS, parts};
use marble_tests::mock::{Device, sealed};

const EXAMPLES: &str = include_str!("../../firmware/examples.txt");
const ONE_LINE: &str = "5 5/#####/#R..#/#B#.#/##.O#/#####";

/// `!` stands for a framing error.
fn events(text: &str) -> Vec<Result<u8, LineFault>> {
    let event = |byte| {
        if byte == b'!' {
            Err(LineFault::Framing)
        } else {
            Ok(byte)
        }
    };
    text.bytes().map(event).collect()
}

fn path(text: &str) -> String {
    let mut solver = Solver::new();
    let path = solver.shortest_path(&text.parse().unwrap(), Limit::None);
    path.unwrap().map(Direction::letter).collect()
}

/// What is typed, and what is said, with LF for each CRLF.
fn cases() -> Vec<(String, String)> {
    let frame = |text: &str| sealed(text).replace('\r', "");
    let (longest, _) = boards::set("records").swap_remove(0);
    let help = Device::boot().hear("help\n").replace('\r', "");
    let version = "marble 0.1.1 mock\n";
    let short = "error: line 3, column 1: expected 4 rows, found 1\n";
    let unknown = "error: expected a size line or a command; help lists them\n";
    let too_long = "the request is too long: 192 bytes at most";
    let cases: &[(&str, &str)] = &[
        (EXAMPLES, "1\n-1\n2\n10\n-1\n"),
        ("?\r", &help),
        // Boards on one line.
        (&format!("{ONE_LINE}\r{ONE_LINE}/\r"), "2\n2\n"),
        (&format!("{}\r", ONE_LINE.replace('/', " ")), "2\n"),
        (&format!(" {} \r", ONE_LINE.replace('/', " / ")), "2\n"),
        (
            "3 5 ##### #RB# #####\r",
            "error: line 3, column 5: expected 5 cells in this row, found 4\n",
        ),
        // A short board before a good one.
        (
            &format!("4 5\n#####\n04 05{}", &EASY[3..]),
            &format!("{short}1\n"),
        ),
        (&format!("4 5\n#####\n{ONE_LINE}\n"), &format!("{short}2\n")),
        // Editing.
        ("3 6\x7f5\r#####\r#RBO\x08\x08OB#\r#####\r", "1\n"),
        ("3 5\r#####\r#oops\x15#ROB#\r#####\r", "1\n"),
        ("\x08\x7fverz\u{e9}\x7f\x7fsion\r", version),
        (
            &format!("version{}{}\r", "x".repeat(300), "\x7f".repeat(300)),
            version,
        ),
        // Escape sequences, and other programs' probes.
        ("\x1b[Aver\x1bOBsi\x1b[3~on\x1b[1;5D\r", version),
        ("\x1bversion\r", version),
        (&format!("\x1b[200~{EASY}\x1b[201~{EASY}"), "1\n1\n"),
        ("AT\r~\0x\u{f0}~version\r", &format!("{unknown}{version}")),
        (
            &format!("AT\rAT\r{EASY}"),
            &format!("{unknown}{unknown}1\n"),
        ),
        // Echo.
        (
            "echo on\rversi\tx\x7f\x7fon\r\n",
            &format!("ok: echo is on\nversi x\x08 \x08\x08 \x08on\n{version}"),
        ),
        (
            "echo on\rab\x15\x1b[2J\x07\x08ECHO off\r?x\x03",
            "ok: echo is on\nab\x08 \x08\x08 \x08?\x08 \x08ECHO off\nok: echo is off\n",
        ),
        (
            &format!("echo on\r\x03{}", sealed("@7 hello")),
            &format!("ok: echo is on\n{}", frame("=7 hello marble 0.1.1 mock")),
        ),
        ("echo\r", "error: expected on or off after echo\n"),
        // Paths.
        (
            &format!("problem 15644\r{TWO_TILTS}"),
            "ok: problem 15644, limit 10\n2\nRD\n",
        ),
        (
            &sealed(&format!(
                "@9 solve 15644 none {}",
                longest.replace('\n', "/")
            )),
            &frame(&format!("=9 answer 107 {}", path(&longest))),
        ),
        // Lines that are too long, and lines that lost a byte.
        (
            &sealed(&format!("@1 hello{:174}", "")),
            &frame("=1 hello marble 0.1.1 mock"),
        ),
        (
            &sealed(&format!("@1 hello{:175}", "")),
            &frame(&format!("=1 error {too_long}")),
        ),
        (
            &sealed(&format!("@1 hello{:400}", "")),
            &format!("error: {too_long}\n"),
        ),
        (
            &format!("3 5\r{}\r#ROB#\r#####\r{EASY}", "#".repeat(300)),
            "error: the line is too long\n1\n",
        ),
        (
            &format!("3 5\r#####\r#R!!B#\r#####\r{EASY}"),
            &format!("error: {}\n1\n", LineFault::Framing),
        ),
    ];
    let owned = |&(typed, said): &(&str, &str)| (typed.into(), said.replace('\n', "\r\n"));
    cases.iter().map(owned).collect()
}

#[test]
fn every_layer_says_the_same_and_flushes_it() {
    for (typed, said) in cases() {
        for (name, layer) in LAYERS {
            assert_eq!(layer(&events(&typed)), said, "{name}: {typed:?}");
        }
    }
}

#[test]
fn the_async_layer_yields_between_the_tilts_of_a_path() {
    let typed = format!("problem 15644\rlimit none\r{}", boards::needing(60));
    let ((mut service, rx, tx), mut solver) = (parts(&events(&typed)), Solver::new());
    let mut serving = pin!(service.serve_async(&mut solver, rx, tx.clone()));
    let mut tilts_at_yields = Vec::new();
    while serving
        .as_mut()
        .poll(&mut Context::from_waker(Waker::noop()))
        .is_pending()
    {
        tilts_at_yields.push(
            tx.held()
                .iter()
                .filter(|byte| b"LRUD".contains(byte))
                .count(),
        );
    }
    assert!((1..=60).all(|tilts| tilts_at_yields.contains(&tilts)));
}

#[test]
fn two_services_take_turns_with_one_solver() {
    let (boards, mut solver) = ([60, 45].map(boards::needing), Solver::new());
    let mut lines = boards.each_ref().map(|board| {
        let mut service = Service::new("mock");
        let request = sealed(&format!("@1 solve 15644 none {}", board.replace('\n', "/")));
        // It stops at the CR, and takes nothing more until it has replied.
        assert_eq!(service.receive(request.as_bytes()), request.len() - 1);
        assert!(service.receive(b"\n") == 0 && !service.receive_fault(LineFault::Overrun));
        assert_eq!(service.reply(&mut solver, &mut []), 0);
        (service, Vec::<u8>::new())
    });
    while lines.iter().any(|(service, _)| !service.is_idle()) {
        for (service, said) in &mut lines {
            let mut buffer = [0; 5];
            let length = service.reply(&mut solver, &mut buffer);
            said.extend(&buffer[..length]);
        }
    }
    for ((_, said), board) in lines.into_iter().zip(boards) {
        let path = path(&board);
        assert_eq!(
            said,
            sealed(&format!("=1 answer {} {path}", path.len())).as_bytes()
        );
    }
}

#[test]
fn serving_goes_on_after_the_transmitter_has_failed() {
    let ((mut service, mut rx, tx), mut solver) =
        (parts(&events(&[EASY, TWO_TILTS].concat())), Solver::new());
    let full: &mut [u8] = &mut [];
    assert!(service.serve(&mut solver, &mut rx, full).is_err());
    service.serve(&mut solver, &mut rx, tx.clone()).unwrap();
    assert!(tx.take().ends_with("\r\n2\r\n"));
}
