//! How `marble check --port` uses the serial line, as a mock device sees it.

use std::collections::HashSet;
use std::mem;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use marble_tests::mock::{Device, with_crc};

use crate::support::marble::{Ran, UNHURRIED, marble};
use crate::support::terminal::FakePort;

fn check(port: &FakePort) -> Ran {
    marble(&["check", UNHURRIED, "--count", "0", "--port", &port.path])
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

/// A device that answers 99 to every request with this `verb`, and is right otherwise. It is
/// unplugged when it has given that answer `times` times.
fn wrong_for(verb: &'static str, mut times: usize) -> FakePort {
    FakePort::new(move || {
        let (mut device, mut line) = (Device::boot().with_buffer(1024), String::new());
        move |received: &[u8]| {
            let mut replies = String::new();
            for &byte in received {
                line.push(byte.into());
                if byte == b'\n' {
                    let request = mem::take(&mut line);
                    replies += &match sequence_number(&request) {
                        Some(number) if request.split(' ').nth(1) == Some(verb) => {
                            times = times.checked_sub(1)?;
                            with_crc(&format!("={number} answer 99"))
                        }
                        _ => device.reply_to(&request),
                    };
                }
            }
            Some(replies.into())
        }
    })
}

#[test]
fn a_device_that_is_wrong_in_only_one_form_of_request_is_caught() {
    for (verb, is_text) in [("solve", true), ("packed", false)] {
        let ran = check(&wrong_for(verb, usize::MAX));
        assert!(
            ran.code == Some(1) && ran.out.contains("actual:   99"),
            "{ran:#?}"
        );
        assert_eq!(ran.out.contains("sent as text"), is_text, "{ran:#?}");
        // The board shrinks only if the smaller ones are sent in the same form.
        let floor = ran.out.split("\n\n").nth(1).unwrap().matches('.').count();
        assert_eq!(floor, 0, "{ran:#?}");
    }
}

#[test]
fn a_fault_is_shown_though_the_device_is_unplugged_while_its_board_shrinks() {
    let ran = check(&wrong_for("solve", 3));
    assert!(ran.out.contains("actual:   99"), "{ran:#?}");
    ran.assert_fails(
        1,
        "cut short, so there may be a smaller board: the device on",
    );
}
