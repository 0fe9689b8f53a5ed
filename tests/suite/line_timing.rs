//! The real inbox and serve loop on a line that keeps real time and never waits, as no emulated
//! UART does.

use std::cell::RefCell;
use std::convert::Infallible;

use embedded_hal_nb::{nb, serial};
use marble_core::Solver;
use marble_firmware::{Feeder, Inbox, Server};
use marble_tests::boards::{self, answer_13460};
use marble_tests::mock::Led;

/// In microseconds, at 115200 baud.
const BYTE_TIME: usize = 87;

/// The sender and the receive interrupt.
struct Sender<'a> {
    text: &'a [u8],
    arrived: usize,
    now: usize,
    feeder: Feeder<'a>,
}

impl Sender<'_> {
    fn pass(&mut self, time: usize) {
        self.now += time;
        while self.arrived < self.text.len().min(self.now / BYTE_TIME) {
            self.feeder.push(Ok(self.text[self.arrived]));
            self.arrived += 1;
        }
    }
}

/// A transmitter that hands each byte to a closure.
struct Tx<F>(F);

impl<F> serial::ErrorType for Tx<F> {
    type Error = Infallible;
}

impl<F: FnMut(u8)> serial::Write for Tx<F> {
    fn write(&mut self, byte: u8) -> nb::Result<(), Infallible> {
        self.0(byte);
        Ok(())
    }

    fn flush(&mut self) -> nb::Result<(), Infallible> {
        Ok(())
    }
}

/// The lines that come back when all of `text` is pasted at once.
fn paste(text: &str, solve_time: usize) -> Vec<String> {
    let (mut inbox, mut solver, mut said) = (Inbox::new(), Solver::new(), Vec::new());
    let (feeder, mut reader) = inbox.split();
    let line = RefCell::new(Sender {
        text: text.as_bytes(),
        arrived: 0,
        now: 0,
        feeder,
    });
    let tx = Tx(|byte| {
        // An answer's first byte comes after its solve, and sending blocks for each byte.
        let is_answer = matches!(said.last(), None | Some(b'\n')) && byte != b'e';
        line.borrow_mut()
            .pass(BYTE_TIME + if is_answer { solve_time } else { 0 });
        said.push(byte);
    });
    let mut server = Server::new("mock", &mut solver, tx, Led::default());
    while line.borrow().arrived < text.len() {
        line.borrow_mut().pass(BYTE_TIME);
        server.serve(&mut reader);
    }
    String::from_utf8(said)
        .unwrap()
        .lines()
        .map(str::to_owned)
        .collect()
}

#[test]
fn a_hundred_boards_pasted_at_once_are_all_answered() {
    let (texts, tilts): (Vec<_>, Vec<_>) = boards::set("random").into_iter().take(100).unzip();
    let expected: Vec<_> = tilts.into_iter().map(answer_13460).collect();
    assert_eq!(paste(&texts.concat(), 10_000), expected);
}

#[test]
fn an_overflow_gives_errors_and_never_a_wrong_answer() {
    // Board K needs K tilts, so each answer says which board it is for.
    let ladder: String = boards::set("ladder")
        .into_iter()
        .map(|(text, _)| text)
        .collect();
    for solve_time in (15_000..200_000).step_by(1_300) {
        let said = paste(&format!("problem 15653\n{ladder}"), solve_time);
        let (mut last, mut was_warned) = (0, false);
        for line in &said[1..] {
            if let Ok(tilts) = line.parse::<u16>() {
                assert!(tilts == last + 1 || tilts > last && was_warned, "{said:?}");
                (last, was_warned) = (tilts, false);
            } else {
                assert!(line.starts_with("error: "), "{said:?}");
                was_warned = true;
            }
        }
        assert!(
            last == 60 || was_warned,
            "the last boards were lost in silence: {said:?}"
        );
        assert!(
            said.iter()
                .any(|line| line.starts_with("error: buffer full")),
            "{said:?}"
        );
    }
}
