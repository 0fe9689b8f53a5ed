//! The real host client and the real inbox and serve loop, joined by a line that damages what it
//! carries.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io::{self, Read};
use std::mem;
use std::rc::Rc;
use std::time::Duration;

use fastrand::Rng;
use marble_core::{Board, Limit, Problem, Question};
use marble_firmware::Inbox;
use marble_host::__private::{Batcher, LinkError, Wire};
use marble_tests::boards::{self, EASY};
use marble_tests::mock::Device;
use marble_tests::timed_line::BYTE_TIME;

use crate::support::client::ask_all;

/// A device on a line that flips bits, drops, repeats and inserts bytes, and sometimes resets it.
struct Cable {
    device: Device<'static>,
    /// The size of the buffer that the device claims. With 0 it claims none.
    buffer: usize,
    to_host: VecDeque<u8>,
    rng: Rng,
    /// One byte in this many meets a fault.
    odds: u32,
    /// The simulated clock. A time-out only advances it, and so costs the test nothing.
    now: Duration,
    /// Until this time, the line carries nothing to the device.
    outage_ends: Duration,
    /// The device never gets the end of a longer line than this.
    longest_line: usize,
    line_len: usize,
    faults: u32,
    resets: u32,
    sent: usize,
}

impl Cable {
    /// Returns what arrives when `bytes` are sent, in either direction.
    fn carry(&mut self, bytes: &[u8]) -> Vec<u8> {
        let mut carried = Vec::new();
        for &byte in bytes {
            self.now += BYTE_TIME;
            if self.rng.u32(..self.odds) > 0 {
                carried.push(byte);
                continue;
            }
            self.faults += 1;
            match self.rng.u8(..41) {
                0..10 => carried.push(byte ^ 1 << self.rng.u8(..8)),
                10..20 => {}
                20..30 => carried.extend([byte, byte]),
                30..40 => carried.extend([self.rng.u8(..), byte]),
                // The device resets. The rest of the bytes are lost, and the chip may send a stray
                // NUL as it starts.
                _ => {
                    self.device = Device::boot().with_buffer(self.buffer);
                    self.to_host.push_back(0);
                    self.resets += 1;
                    break;
                }
            }
        }
        carried
    }
}

/// A cable that the client owns as its wire, and that the test can still inspect.
#[derive(Clone)]
struct SharedCable(Rc<RefCell<Cable>>);

impl SharedCable {
    fn new(odds: u32, seed: u64) -> Self {
        Self::with_buffer(Inbox::CAPACITY, odds, seed)
    }

    fn with_buffer(buffer: usize, odds: u32, seed: u64) -> Self {
        Self(Rc::new(RefCell::new(Cable {
            device: Device::boot().with_buffer(buffer),
            buffer,
            to_host: VecDeque::new(),
            rng: Rng::with_seed(seed),
            odds,
            now: Duration::ZERO,
            outage_ends: Duration::ZERO,
            longest_line: usize::MAX,
            line_len: 0,
            faults: 0,
            resets: 0,
            sent: 0,
        })))
    }
}

impl Wire for SharedCable {
    fn write(&mut self, piece: &[u8]) -> io::Result<()> {
        assert!(piece.len() <= 64, "some bridges would corrupt this write");
        let line = &mut *self.0.borrow_mut();
        line.sent += piece.len();
        let length = mem::take(&mut line.line_len) + piece.len();
        if !piece.ends_with(b"\n") {
            line.line_len = length;
        }
        if line.now < line.outage_ends || length > line.longest_line {
            return Ok(());
        }
        let received = line.carry(piece);
        let replies = line.device.reply_through_inbox(&received);
        let arrived = line.carry(replies.as_bytes());
        line.to_host.extend(arrived);
        Ok(())
    }

    fn read(&mut self, buffer: &mut [u8], timeout: Duration) -> io::Result<usize> {
        let line = &mut *self.0.borrow_mut();
        if line.to_host.is_empty() {
            line.now += timeout;
        }
        let most = line.rng.usize(1..=buffer.len().min(40));
        line.to_host.read(&mut buffer[..most])
    }

    fn now(&self) -> Duration {
        self.0.borrow().now
    }
}

/// Asks `count` random questions. The link may fail, but a wrong answer fails the test.
fn ask(client: &mut Batcher<SharedCable>, count: u32, rng: &mut Rng) -> Result<(), LinkError> {
    let mut question = Question::default();
    let asked = (0..count).map(|_| {
        // Only boards with the same question can share a request.
        if rng.u8(..20) == 0 {
            question = Question::new(Problem::ALL[rng.usize(..Problem::ALL.len())]);
            question.limit = [question.limit, Limit::Tilts(rng.u16(..8))][rng.usize(..2)];
        }
        let board: Board = boards::random((10, 10), rng).parse().unwrap();
        (question, board)
    });
    ask_all(client, asked)
}

fn answers_every_board(count: u32) {
    for buffer in [Inbox::CAPACITY, 0] {
        answers_every_board_with(buffer, count);
    }
}

fn answers_every_board_with(buffer: usize, count: u32) {
    let (wire, mut rng) = (SharedCable::with_buffer(buffer, 1000, 7), Rng::with_seed(8));
    let mut client = Batcher::connect(wire.clone(), u32::MAX - 100).unwrap();
    ask(&mut client, count, &mut rng).unwrap();
    let Cable {
        faults,
        resets,
        now,
        sent,
        ..
    } = *wire.0.borrow();
    println!(
        "a buffer of {buffer}: {count} boards, {faults} faults, {resets} of them resets, {now:.0?} on the line"
    );
    // The line must really have been noisy. Faults hit the replies too, so there are more than the bytes
    // sent account for. One in 41 is a reset, and a board takes some 60 bytes there and back.
    assert!(faults as usize > sent / 1000 && resets > count / 1000);
}

#[test]
fn one_fault_in_a_thousand_bytes_costs_no_answer() {
    answers_every_board(5_000);
}

#[test]
#[ignore = "the full run; tests/run includes it"]
fn one_fault_in_a_thousand_bytes_costs_no_answer_in_100_000_boards() {
    answers_every_board(100_000);
}

#[test]
fn a_hopeless_line_fails_in_bounded_time_and_is_never_wrong() {
    // The client gives a board up after 20 seconds of silence and one last attempt, or after twenty
    // attempts that take about a second each.
    const LONGEST_FOR_A_BOARD: Duration = Duration::from_secs(25);

    let mut failures = 0;
    for odds in [1, 10, 50] {
        for board_count in [1, 10] {
            for seed in 0..50 {
                let wire = SharedCable::new(u32::MAX, seed);
                let mut client = Batcher::connect(wire.clone(), 0).unwrap();
                wire.0.borrow_mut().odds = odds;
                // `ask` itself fails the test if any answer is wrong.
                let result = ask(&mut client, board_count, &mut Rng::with_seed(seed));
                assert!(wire.now() < LONGEST_FOR_A_BOARD * board_count);
                // With a fault in every byte nothing gets through. At longer odds, chance decides.
                assert!(result.is_err() || odds > 1);
                failures += u32::from(result.is_err());
            }
        }
    }
    // Each of the three odds has 100 runs. Nearly all must fail at the first two, or the line is not
    // hopeless. Some must succeed at the third, or no answer is ever checked.
    assert!((190..300).contains(&failures), "{failures} failures");
}

#[test]
fn a_line_that_carries_only_single_boards_is_survived() {
    for buffer in [Inbox::CAPACITY, 0] {
        for (odds, longest_line) in [(u32::MAX, 64), (150, usize::MAX)] {
            let wire = SharedCable::with_buffer(buffer, odds, 3);
            wire.0.borrow_mut().longest_line = longest_line;
            let mut client = Batcher::connect(wire.clone(), 500_000_000).unwrap();
            ask(&mut client, 1000, &mut Rng::with_seed(4)).unwrap();
            // If the client did not shorten its requests, each nine boards would cost it a time-out of
            // a second or more, on top of their being asked one at a time.
            assert!(wire.now() < Duration::from_secs(200), "{:?}", wire.now());
        }
    }
}

/// How ten questions end after an outage of this length, and how long they take.
fn ask_after_outage(outage: Duration, buffer: usize) -> (Result<(), LinkError>, Duration) {
    let wire = SharedCable::with_buffer(buffer, u32::MAX, 0);
    let mut client = Batcher::connect(wire.clone(), 0).unwrap();
    let start = wire.now();
    wire.0.borrow_mut().outage_ends = start + outage;
    let result = ask(&mut client, 10, &mut Rng::with_seed(1));
    (result, wire.now() - start)
}

#[test]
fn any_outage_of_up_to_20_seconds_is_survived() {
    for buffer in [Inbox::CAPACITY, 0] {
        for outage in (0..=20_000).step_by(250).map(Duration::from_millis) {
            let (result, _) = ask_after_outage(outage, buffer);
            assert!(result.is_ok(), "{result:?} after {outage:?}");
        }
        let (result, time) = ask_after_outage(Duration::from_millis(20_250), buffer);
        assert!(matches!(result, Err(LinkError::Silent)), "{result:?}");
        // The last attempt is made after 20 seconds, and gets the usual time-out of one.
        assert_eq!(time, Duration::from_secs(21));
    }
}

#[test]
fn a_greeting_on_a_hopeless_line_fails_within_five_seconds() {
    let wire = SharedCable::new(1, 9);
    assert!(Batcher::connect(wire.clone(), 0).is_err());
    assert!(wire.now() < Duration::from_secs(5));
}

#[test]
fn the_client_gets_in_step_at_once_whatever_came_before() {
    let sent_after = |typed: &str, stale: &str| {
        let wire = SharedCable::new(u32::MAX, 0);
        wire.0.borrow_mut().device.reply_to(typed);
        wire.0.borrow_mut().to_host.extend(stale.bytes());
        let mut client = Batcher::connect(wire.clone(), 0).unwrap();
        client.submit(Question::default(), &EASY.parse().unwrap());
        assert_eq!(client.next_answer().unwrap().unwrap(), "1");
        wire.0.borrow().sent
    };
    let undisturbed = sent_after("", "");
    for typed in ["10 1", "4 5\n#####\n#R", "limit 0\nprob", "@1 solve 1346"] {
        for stale in [
            "\0\0",
            "<DAPLink:Overflow>\n",
            "<DAPLink:Overflow>",
            "7\r\n=2 ans",
        ] {
            assert_eq!(sent_after(typed, stale), undisturbed, "{typed:?} {stale:?}");
        }
    }
}
