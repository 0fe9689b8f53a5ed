//! Runs one table of cases through every way to drive the service, and tests how the service deals
//! with a UART that fails and with other async tasks.

use std::cell::Cell;
use std::pin::pin;

use embassy_futures::block_on;
use embedded_io::ErrorKind;
use marble_core::{Direction, Limit, Solver};
use marble_firmware::{LineFault, Server, Service};
use marble_tests::VERSION;
use marble_tests::boards::{self, EASY, TWO_TILTS};
use marble_tests::drivers::{SERVE_LOOPS, output, poll_once};
use marble_tests::mock::{Device, Led, Rx, Tx, with_crc};

const EXAMPLES: &str = include_str!("../../firmware/examples.txt");
const ONE_LINE: &str = "5 5/#####/#R..#/#B#.#/##.O#/#####";

/// Turns text into what a UART receives. A `!` stands for a framing error.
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

/// Pairs of an input and the exact output that it must get. The table writes LF for each CRLF of
/// the output.
fn cases() -> Vec<(String, String)> {
    let frame = |text: &str| with_crc(text).replace('\r', "");
    let (longest, _) = boards::set("records").swap_remove(0);
    let help = Device::boot().reply_to("help\n").replace('\r', "");
    let version = &*format!("marble {VERSION} mock\n");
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
        ("AT\r~\0x\u{f0}~version\r", &format!("{unknown}{unknown}")),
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
            "echo on\rab\x15\x1b[2J\x18E\x07\x08CHO off\r?x\x03",
            "ok: echo is on\nab\x08 \x08\x08 \x08E?\x08 \x08CHO off\nok: echo is off\n",
        ),
        (
            &format!("echo on\r\x03{}", with_crc("@7 hello")),
            &format!(
                "ok: echo is on\n{}",
                frame(&format!("=7 hello marble {VERSION} mock"))
            ),
        ),
        ("echo\r", "error: expected on or off after echo\n"),
        // Paths.
        (
            &format!("problem 15644\r{TWO_TILTS}"),
            "ok: problem 15644, limit 10\n2\nRD\n",
        ),
        (
            &with_crc(&format!(
                "@9 solve 15644 none {}",
                longest.replace('\n', "/")
            )),
            &frame(&format!("=9 answer 107 {}", path(&longest))),
        ),
        // Lines that are too long, and lines that lost a byte.
        (
            &with_crc(&format!("@1 hello{:174}", "")),
            &frame(&format!("=1 hello marble {VERSION} mock")),
        ),
        (
            &with_crc(&format!("@1 hello{:175}", "")),
            &frame(&format!("=1 error {too_long}")),
        ),
        (
            &with_crc(&format!("@1 hello{:400}", "")),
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
    let owned = |&(typed, expected): &(&str, &str)| (typed.into(), expected.replace('\n', "\r\n"));
    cases.iter().map(owned).collect()
}

#[test]
fn every_serve_loop_says_the_same_and_flushes_it() {
    for (typed, expected) in cases() {
        for (name, serve_loop) in SERVE_LOOPS {
            let sent = output(serve_loop, &events(&typed), &Tx::default());
            assert_eq!(sent, expected, "{name}: {typed:?}");
        }
    }
}

#[test]
fn a_transmitter_that_fails_at_any_byte_changes_no_reply() {
    let typed = [
        &boards::needing(10),
        "help\rx\rproblem 15644\recho on\rab\x15",
        TWO_TILTS,
        &with_crc("@1 hello"),
        &with_crc(&format!("@2 solve 15644 10 {ONE_LINE}")),
    ];
    let typed = events(&typed.concat());
    for (name, serve_loop) in SERVE_LOOPS {
        let tx = Tx::default();
        let undisturbed = output(serve_loop, &typed, &tx);
        assert!(undisturbed.starts_with("10\r\n") && tx.operations() > undisturbed.len());
        // The longer failure outlasts the retries within one call.
        for (first, length) in (0..tx.operations()).flat_map(|first| [(first, 1), (first, 7)]) {
            let sent = output(serve_loop, &typed, &Tx::failing(first..first + length));
            assert_eq!(sent, undisturbed, "{name}: {length} failures from {first}");
        }
    }
}

#[test]
fn a_dead_transmitter_does_not_hang_the_server() {
    let (mut solver, mut rx) = (Solver::new(), Rx(events(&EASY.repeat(2)).into()));
    let dead = Tx::failing(0..usize::MAX);
    Server::new("mock", &mut solver, dead, Led::default()).serve(&mut rx);
    assert_eq!(rx.0.len(), EASY.len(), "the second board is left unread");
}

#[test]
fn a_name_of_any_length_is_sent_whole() {
    for name in [0, 63, 64, 65, 1000].map(|length| "n".repeat(length)) {
        let (typed, tx) = (with_crc("@1 hello"), Tx::default());
        let mut service = Service::new(&name).with_buffer(1000);
        service
            .serve(&mut Solver::new(), typed.as_bytes(), tx.clone())
            .unwrap();
        let hello = format!("=1 hello marble {VERSION} {name} window=5");
        assert_eq!(tx.take(), with_crc(&hello));
    }
}

/// A UART that never makes its task wait, so any yield is the service's own. It panics if the
/// service keeps using it without yielding.
#[derive(Clone)]
struct AlwaysReadyUart<'a> {
    read: Result<Option<u8>, ErrorKind>,
    written: Result<usize, ErrorKind>,
    calls_since_yield: &'a Cell<u32>,
}

impl AlwaysReadyUart<'_> {
    fn count_call(&self) {
        self.calls_since_yield.set(self.calls_since_yield.get() + 1);
        assert!(self.calls_since_yield.get() < 100, "other tasks starve");
    }
}

impl embedded_io::ErrorType for AlwaysReadyUart<'_> {
    type Error = ErrorKind;
}

impl embedded_io_async::Read for AlwaysReadyUart<'_> {
    async fn read(&mut self, buffer: &mut [u8]) -> Result<usize, ErrorKind> {
        self.count_call();
        Ok(self.read?.map(|byte| buffer[0] = byte).map_or(0, |()| 1))
    }
}

impl embedded_io_async::Write for AlwaysReadyUart<'_> {
    async fn write(&mut self, _: &[u8]) -> Result<usize, ErrorKind> {
        self.count_call();
        self.written
    }

    async fn flush(&mut self) -> Result<(), ErrorKind> {
        self.count_call();
        self.written.map(drop)
    }
}

#[test]
fn no_way_through_serve_async_starves_other_tasks() {
    use ErrorKind::{NotConnected, Other};

    let reads = [
        Err(NotConnected),
        Err(Other),
        Ok(None),
        Ok(Some(b'x')),
        Ok(Some(b'\n')),
    ];
    for read in reads {
        for written in [Ok(0), Ok(1), Err(NotConnected)] {
            let uart = AlwaysReadyUart {
                read,
                written,
                calls_since_yield: &Cell::new(0),
            };
            let (mut service, mut solver) = (Service::new("mock"), Solver::new());
            service.report_crash();
            // This is the loop that the manual gives.
            let mut task = pin!(async {
                loop {
                    _ = (service.serve_async(&mut solver, uart.clone(), uart.clone())).await;
                }
            });
            let calls: u32 = (0..500)
                .map(|_| (poll_once(&mut task), uart.calls_since_yield.take()).1)
                .sum();
            assert!(calls >= 200, "{read:?}, {written:?}: it has stopped trying");
        }
    }
}

#[test]
fn a_read_error_is_reported_only_as_what_it_is() {
    for (kind, reply) in [
        (ErrorKind::NotConnected, "1\r\n".into()),
        (ErrorKind::TimedOut, "1\r\n".into()),
        (ErrorKind::Interrupted, "1\r\n".into()),
        (
            ErrorKind::InvalidData,
            format!("error: {}\r\n", LineFault::Framing),
        ),
        (
            ErrorKind::Other,
            format!("error: {}\r\n", LineFault::Unknown),
        ),
    ] {
        let (mut service, mut solver, mut tx) =
            (Service::new("mock"), Solver::new(), Tx::default());
        let broken = AlwaysReadyUart {
            read: Err(kind),
            written: Ok(0),
            calls_since_yield: &Cell::new(0),
        };
        let (start, end) = EASY.as_bytes().split_at(12);
        block_on(service.serve_async(&mut solver, start, &mut tx)).unwrap();
        assert_eq!(
            block_on(service.serve_async(&mut solver, broken, &mut tx)),
            Err(kind)
        );
        block_on(service.serve_async(&mut solver, end, &mut tx)).unwrap();
        assert_eq!(tx.take(), reply);
        assert!(!reply.contains("overrun"));
    }
}

#[test]
fn serve_async_yields_between_the_tilts_of_a_path() {
    let typed = format!("problem 15644\rlimit none\r{}", boards::needing(60));
    let (mut service, mut solver, mut sent) = (Service::new("mock"), Solver::new(), [0; 200]);
    let (mut rx, mut room) = (typed.as_bytes(), sent.as_mut_slice());
    let mut turns_of_one_byte = 0;
    for _ in 0..100 {
        let before = room.len();
        _ = poll_once(service.serve_async(&mut solver, &mut rx, &mut room));
        turns_of_one_byte += usize::from(before - room.len() == 1);
    }
    // The last tilt comes together with the line ending.
    assert_eq!(turns_of_one_byte, 59);
}

#[test]
fn two_services_take_turns_with_one_solver() {
    let (boards, mut solver) = ([60, 45].map(boards::needing), Solver::new());
    let mut lines = boards.each_ref().map(|board| {
        let mut service = Service::new("mock");
        let request = with_crc(&format!("@1 solve 15644 none {}", board.replace('\n', "/")));
        // The service stops at the CR, and takes nothing more until it has replied.
        assert_eq!(service.receive(request.as_bytes()), request.len() - 1);
        assert!(service.receive(b"\n") == 0 && !service.receive_fault(LineFault::Overrun));
        (service, Vec::<u8>::new())
    });
    // Each turn must yield a byte at least, and neither reply is 100 bytes long.
    for _ in 0..100 {
        for (service, replies) in &mut lines {
            let output = service.output(&mut solver);
            let count = output.len().min(5);
            replies.extend(&output[..count]);
            service.consume(count);
        }
    }
    for ((service, replies), board) in lines.into_iter().zip(boards) {
        assert!(service.is_idle());
        let path = path(&board);
        assert_eq!(
            replies,
            with_crc(&format!("=1 answer {} {path}", path.len())).as_bytes()
        );
    }
}
