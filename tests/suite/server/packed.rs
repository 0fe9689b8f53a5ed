//! The packed form of a board, checked against `docs/protocol.md`.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::time::Duration;

use fastrand::Rng;
use marble_core::Question;
use marble_firmware::Inbox;
use marble_firmware::protocol::{Frame, Request};
use marble_host::__private::{Client, Encoding, Wire};
use marble_tests::boards::{self, TWO_TILTS};
use marble_tests::invariants::{packed_request_is_sound, unpacked};
use marble_tests::mock::{Device, with_crc};

use crate::support::client::ask_all;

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
    assert_eq!((frames('@').len(), frames('=').len()), (3, 3));
    for (request, reply) in frames('@').into_iter().zip(frames('=')) {
        let (words, _) = reply.rsplit_once(' ').unwrap();
        assert_eq!(with_crc(words).trim_end(), reply);
        let from_mock = with_crc(&words.replace("microbit-v1", "mock"));
        assert_eq!(device.reply_to(format!("{request}\n")), from_mock);
    }
    assert!(PAGE.contains(&format!("packed 15644 10 {} *", packed(TWO_TILTS))));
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

/// A device on a perfect line, which keeps what it was sent. It may hide its offer of packed boards.
struct Recorder {
    device: Device<'static>,
    makes_offer: bool,
    received: String,
    replies: VecDeque<u8>,
}

impl Wire for &mut Recorder {
    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.received += str::from_utf8(bytes).unwrap();
        let mut reply = self.device.reply_to(bytes);
        if let (Some((words, _)), false) = (reply.split_once(" form=packed"), self.makes_offer) {
            reply = with_crc(words);
        }
        self.replies.write_all(reply.as_bytes())
    }

    fn read(&mut self, buffer: &mut [u8], _: Duration) -> io::Result<usize> {
        assert!(!self.replies.is_empty(), "the client would wait in vain");
        self.replies.read(buffer)
    }

    fn now(&self) -> Duration {
        Duration::ZERO
    }
}

#[test]
fn the_client_packs_boards_only_for_a_device_that_offers_it() {
    for makes_offer in [true, false] {
        let mut recorder = Recorder {
            device: Device::boot(),
            makes_offer,
            received: String::new(),
            replies: VecDeque::new(),
        };
        let mut client = Client::connect(&mut recorder, 0).unwrap();
        let asked = [(Question::default(), TWO_TILTS.parse().unwrap())];
        ask_all(&mut client, asked.into_iter(), Encoding::Shortest).unwrap();
        assert_eq!(recorder.received.contains(" packed "), makes_offer);
    }
}
