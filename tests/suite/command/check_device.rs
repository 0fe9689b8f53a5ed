//! How `marble check --port` uses the serial line, as a mock device sees it.

use std::collections::HashSet;
use std::mem;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use marble_tests::mock::{Device, with_crc};

use crate::support::line_ends::FakePort;
use crate::support::marble::{Ran, UNHURRIED, marble, marble_on};

fn check(port: &FakePort) -> Ran {
    marble(&["check", UNHURRIED, "--port", &port.path])
}

/// The first word of a request or a reply, without its sign, is its sequence number.
fn sequence_number(line: &str) -> Option<&str> {
    line.split(['@', '=']).nth(1)?.split(' ').next()
}

#[test]
fn the_window_is_kept_full() {
    let hello = Device::boot()
        .with_buffer(1024)
        .reply_to(with_crc("@1 hello"));
    let window = hello
        .split(' ')
        .find_map(|word| word.strip_prefix("window="));
    let window: usize = window.unwrap().parse().unwrap();
    assert!(window > 1);

    // This device holds its replies back until the line is quiet, and then counts them.
    let most_in_flight = Arc::new(AtomicUsize::new(0));
    let most = Arc::clone(&most_in_flight);
    let port = FakePort::new(move || {
        let (mut device, mut held) = (Device::boot().with_buffer(1024), String::new());
        move |received: &[u8]| {
            held += &device.reply_to(received);
            if !received.is_empty() {
                return Some(Vec::new());
            }
            let requests: HashSet<_> = held.lines().filter_map(sequence_number).collect();
            most.fetch_max(requests.len(), SeqCst);
            Some(mem::take(&mut held).into())
        }
    });
    assert!(check(&port).success().starts_with("passed"));
    assert!(most_in_flight.load(SeqCst) >= window);
}

/// A device that answers 99 for the boards that `is_wrong` picks, by their place in the request and
/// their right answer. It is unplugged when it has replied to `times` requests with one board.
fn wrong_for(is_wrong: fn(usize, &str) -> bool, mut times: usize) -> FakePort {
    FakePort::new(move || {
        let mut device = Device::boot().with_buffer(1024);
        move |received: &[u8]| {
            let mut replies = String::new();
            for line in device.reply_to(received).lines() {
                let (words, _) = line.rsplit_once(" *").unwrap();
                let Some((head, answers)) = words.split_once(" answer ") else {
                    replies += &with_crc(words);
                    continue;
                };
                let mut answers = Vec::from_iter(answers.split(','));
                times = times.checked_sub(usize::from(answers.len() == 1))?;
                for (place, answer) in answers.iter_mut().enumerate() {
                    if is_wrong(place, answer) {
                        *answer = "99";
                    }
                }
                replies += &with_crc(&format!("{head} answer {}", answers.join(",")));
            }
            Some(replies.into())
        }
    })
}

#[test]
fn json_has_no_time_or_memory_for_a_device() {
    let port = wrong_for(|_, _| false, usize::MAX);
    let out = marble(&["check", "--json", "--port", &port.path]).success();
    assert!(out.starts_with(r#"{"verdict":"passed","#), "{out}");
    assert!(out.contains(r#""seconds":null,"megabytes":null"#), "{out}");
}

#[test]
fn the_very_board_that_was_wrong_in_a_request_with_several_is_shown() {
    // Alone, the board gets its right answer, so it can't shrink to another.
    let ran = check(&wrong_for(
        |place, right| place > 0 && right == "10",
        usize::MAX,
    ));
    let board = ran.out.split("\n\n").nth(1).unwrap();
    assert!(
        ran.code == Some(1) && ran.out.contains("actual:   99"),
        "{ran:#?}"
    );
    assert_eq!(marble_on(board, &["solve"]).success(), "10\n");
}

#[test]
fn a_fault_is_shown_though_the_device_is_unplugged_while_its_board_shrinks() {
    let ran = check(&wrong_for(|_, right| right == "10", 3));
    assert!(ran.out.contains("actual:   99"), "{ran:#?}");
    ran.assert_fails(
        1,
        "cut short, so there may be a smaller board: the device on",
    );
}
