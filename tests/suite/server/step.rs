//! What `Service::step` promises to a main loop: it never waits, its work is bounded, and it says
//! truly whether the loop may sleep.

use std::convert::Infallible;
use std::iter;

use embedded_hal_nb::nb;
use embedded_hal_nb::serial::{self, ErrorKind};
use marble_core::Solver;
use marble_firmware::{Inbox, LineFault, Server, Service, Status};
use marble_tests::boards::{self, EASY, TWO_TILTS};
use marble_tests::mock::{Device, Led, Tx, with_crc};

/// A receiver with any type of error, which reads from an iterator.
struct Receiver<I>(I);

impl<I: Iterator<Item = Result<u8, E>>, E: serial::Error> serial::ErrorType for Receiver<I> {
    type Error = E;
}

impl<I: Iterator<Item = Result<u8, E>>, E: serial::Error> serial::Read for Receiver<I> {
    fn read(&mut self) -> nb::Result<u8, E> {
        Ok(self.0.next().ok_or(nb::Error::WouldBlock)??)
    }
}

fn receiver(bytes: impl Iterator<Item = u8>) -> impl serial::Read<Error = Infallible> {
    Receiver(bytes.map(Ok))
}

/// A transmitter that takes `room` more bytes, and then blocks.
struct Fifo {
    room: usize,
    sent: Vec<u8>,
    /// How often it has said that it would block.
    refusals: usize,
}

impl Fifo {
    fn with_room(room: usize) -> Self {
        Self {
            room,
            sent: Vec::new(),
            refusals: 0,
        }
    }

    fn check_room(&mut self) -> nb::Result<(), Infallible> {
        if self.room > 0 {
            return Ok(());
        }
        self.refusals += 1;
        assert!(self.refusals < 1000, "the service spins");
        Err(nb::Error::WouldBlock)
    }
}

impl serial::ErrorType for Fifo {
    type Error = Infallible;
}

impl serial::Write for Fifo {
    fn write(&mut self, byte: u8) -> nb::Result<(), Infallible> {
        self.check_room()?;
        self.room -= 1;
        self.sent.push(byte);
        Ok(())
    }

    fn flush(&mut self) -> nb::Result<(), Infallible> {
        self.check_room()
    }
}

/// Steps until the service waits for input, and returns what `tx` had flushed by then, with the
/// number of errors. Each step gets a new solver, which shows that none is left anything.
fn step_until_asleep(rx: &mut impl serial::Read<Error: 'static>, mut tx: Tx) -> (String, usize) {
    let (mut service, mut errors) = (Service::new("mock"), 0);
    loop {
        match service.step(&mut Solver::new(), rx, &mut tx) {
            Ok(Status::WaitingForInput) => return (tx.take(), errors),
            Ok(_) => {}
            Err(_) => errors += 1,
        }
    }
}

#[test]
fn a_step_is_bounded_however_much_input_keeps_coming() {
    let long_name = "n".repeat(1000);
    let slow = format!("problem 15644\nlimit none\n{}", boards::needing(60));
    for text in ["x", " ", "\0", "\n", "help\n", "version\n", EASY, &slow] {
        let (mut service, mut solver) = (Service::new(&long_name), Solver::new());
        let mut endless = text.bytes().cycle();
        for _ in 0..500 {
            let (mut read, mut tx) = (Vec::new(), Fifo::with_room(usize::MAX));
            let input = endless.by_ref().take(1000).inspect(|&byte| read.push(byte));
            let status = service.step(&mut solver, &mut receiver(input), &mut tx);

            assert_eq!(status, Ok(Status::Working), "{text:?}");
            assert!(read.len() <= 256 && tx.sent.len() <= 128, "{text:?}");
            assert!(read.is_empty() || tx.sent.is_empty(), "{text:?}");
            assert!(!read.iter().rev().skip(1).any(|&byte| byte == b'\n'));
            if text == slow {
                let tilts = tx.sent.iter().filter(|byte| b"LRUD".contains(byte));
                assert!(tilts.count() <= 1, "each tilt is a search");
            }
        }
    }
}

#[test]
fn a_blocked_transmitter_is_tried_once_and_holds_back_the_input() {
    // With room for all three bytes of the reply, it is the flush that blocks.
    for room in 0..=3 {
        let (mut service, mut solver) = (Service::new("mock"), Solver::new());
        let mut rx = receiver(EASY.bytes().chain(TWO_TILTS.bytes()));
        let mut step_while_working = |tx: &mut Fifo| {
            iter::repeat_with(|| service.step(&mut solver, &mut rx, tx))
                .find(|status| *status != Ok(Status::Working))
        };
        let mut tx = Fifo::with_room(room);
        for tries in 1..=5 {
            assert_eq!(step_while_working(&mut tx), Some(Ok(Status::WaitingToSend)));
            assert_eq!((tx.refusals, &*tx.sent), (tries, &b"1\r\n"[..room]));
        }
        tx.room = usize::MAX;
        let status = step_while_working(&mut tx);
        assert_eq!(status, Some(Ok(Status::WaitingForInput)));
        assert_eq!(tx.sent, b"1\r\n2\r\n");
    }
}

#[test]
fn every_failure_is_returned_and_the_loop_never_sleeps_on_an_unsent_reply() {
    let request = with_crc("@1 solve 15644 10 5 5/#####/#R..#/#B#.#/##.O#/#####");
    let typed = [EASY, "4 5\n", TWO_TILTS, &request, "echo on\nab\x15"].concat();
    let (expected, tx) = (Device::boot().reply_to(&typed), Tx::default());
    step_until_asleep(&mut receiver(typed.bytes()), tx.clone());
    assert!(tx.operations() > expected.len());
    for first in 0..tx.operations() {
        let tx = Tx::failing(first..first + 7);
        let stepped = step_until_asleep(&mut receiver(typed.bytes()), tx);
        assert_eq!(stepped, (expected.clone(), 7), "failures from {first}");
    }
}

#[test]
fn a_hals_own_error_costs_only_the_board_that_it_hit() {
    #[derive(Debug)]
    struct HalError(ErrorKind);

    impl serial::Error for HalError {
        fn kind(&self) -> ErrorKind {
            self.0
        }
    }

    for (kind, fault) in [
        (ErrorKind::Overrun, LineFault::Overrun),
        (ErrorKind::Parity, LineFault::Framing),
        (ErrorKind::Other, LineFault::Unknown),
    ] {
        let mut events = Vec::from_iter(EASY.bytes().chain(TWO_TILTS.bytes()).map(Ok));
        events.insert(12, Err(HalError(kind)));
        let (replies, _) = step_until_asleep(&mut Receiver(events.into_iter()), Tx::default());
        assert_eq!(replies, format!("error: {fault}\r\n2\r\n"));
    }
}

#[test]
fn a_full_inbox_is_reported_as_that() {
    let mut inbox = Inbox::new();
    let (mut feeder, mut reader) = inbox.split();
    feeder.drain(&mut receiver(EASY.repeat(100).bytes()));
    let (replies, _) = step_until_asleep(&mut reader, Tx::default());
    let answers = "1\r\n".repeat(Inbox::CAPACITY / EASY.len());
    let error = LineFault::BufferFull;
    assert_eq!(replies, format!("{answers}error: {error}\r\n"));
}

#[test]
fn one_call_of_a_server_outlasts_two_failures_in_a_row_but_not_three() {
    for (failures, expected) in [(2, "1\r\n2\r\n"), (3, "")] {
        let (mut solver, tx) = (Solver::new(), Tx::failing(1..1 + failures));
        let input = EASY.bytes().chain(TWO_TILTS.bytes());
        Server::new("mock", &mut solver, tx.clone(), Led::default()).serve(&mut receiver(input));
        assert_eq!(tx.take(), expected);
    }
}
