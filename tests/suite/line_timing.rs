//! Pastes and `marble`'s client on a simulated line, where bytes arrive at the true baud rate
//! whether or not the device is ready.

use std::cell::RefCell;
use std::time::Duration;

use marble_core::{Limit, Problem, Question};
use marble_firmware::Inbox;
use marble_host::__private::{Batcher, LinkError};
use marble_tests::boards::{self, answer_13460};
use marble_tests::costs::{RANDOM_BOARD, SLOWEST_PATH};
use marble_tests::invariants::no_board_is_lost_in_silence;
use marble_tests::timed_line::{HostEnd, TimedLine};

use crate::support::client::ask_all;

fn texts(set: &str) -> Vec<String> {
    boards::set(set).into_iter().map(|(text, _)| text).collect()
}

/// The lines that come back when all of `text` is pasted at once.
fn paste(text: &str, instructions: u32) -> Vec<String> {
    let mut line = TimedLine::new(instructions, Inbox::CAPACITY);
    line.send(text.as_bytes());
    while line.step(Duration::MAX) {}
    let replies = String::from_utf8(line.replies).unwrap();
    replies.lines().map(str::to_owned).collect()
}

/// Sends the boards as `marble send` does, asserts that every answer is right, and returns the
/// line.
fn send(question: Question, texts: &[String], line: TimedLine) -> TimedLine {
    let line = RefCell::new(line);
    let mut client = Batcher::connect(HostEnd(&line), 500_000_000).unwrap();
    let asked = texts.iter().map(|text| (question, text.parse().unwrap()));
    ask_all(&mut client, asked).unwrap();
    line.into_inner()
}

fn count_answers(replies: &str) -> usize {
    replies.matches(" answer ").count() + replies.matches(',').count()
}

#[test]
fn a_thousand_boards_pasted_at_once_are_all_answered() {
    let (texts, tilts): (String, Vec<_>) = boards::set("random").into_iter().unzip();
    let expected: Vec<_> = tilts.into_iter().map(answer_13460).collect();
    assert_eq!(paste(&texts, RANDOM_BOARD), expected);
}

#[test]
fn send_keeps_the_line_busy() {
    let boards_a_second = |buffer| {
        let line = TimedLine::new(RANDOM_BOARD, buffer);
        let line = send(Question::default(), &texts("random"), line);
        let busy = 100.0 * line.busy.div_duration_f64(line.now);
        let rate = 1000.0 / line.now.as_secs_f64();
        println!("a buffer of {buffer}: {rate:.1} boards a second, {busy:.1}% busy");
        rate
    };
    // The simulated device takes its whole budgets, so it is slower than the real one.
    assert!(boards_a_second(Inbox::CAPACITY) > 320.0);
    assert!(
        (150.0..250.0).contains(&boards_a_second(0)),
        "a device that offers no window gets one request at a time, with several boards"
    );
}

#[test]
fn a_slow_device_is_not_flooded_with_retries() {
    const INSTRUCTIONS_A_SECOND: f32 = 8e6;

    // While the time-out grows, a request may be given up, and its nine boards asked again.
    for (seconds, most_retries) in [(0.9, 0), (1.2, 1), (3.0, 12), (12.0, 13)] {
        for buffer in [Inbox::CAPACITY, 0] {
            let line = TimedLine::new((seconds * INSTRUCTIONS_A_SECOND) as u32, buffer);
            let texts = &texts("random")[..100];
            let line = send(Question::default(), texts, line);
            let replies = String::from_utf8(line.replies).unwrap();
            let answers = count_answers(&replies);
            assert!(
                answers <= texts.len() + most_retries,
                "{answers} answers at {seconds} s a board, with a buffer of {buffer}"
            );
        }
    }
}

#[test]
fn the_inbox_never_overflows_behind_the_slowest_paths() {
    let question = Question::new(Problem::ShortestPath).with_limit(Limit::None);
    let texts = [texts("extreme"), texts("records"), texts("ladder")].concat();
    let texts = [&texts[..], &texts].concat();
    let line = send(
        question,
        &texts,
        TimedLine::new(SLOWEST_PATH, Inbox::CAPACITY),
    );
    let replies = String::from_utf8(line.replies).unwrap();
    assert!(
        !replies.contains("error") && count_answers(&replies) == texts.len(),
        "{replies}"
    );

    // As a control, a device that claims twice its real buffer does overflow, and this test sees
    // it.
    let line = send(
        question,
        &texts,
        TimedLine::new(SLOWEST_PATH, 2 * Inbox::CAPACITY),
    );
    assert!(
        String::from_utf8(line.replies)
            .unwrap()
            .contains("buffer full")
    );
}

#[test]
fn a_greeting_waits_for_a_paste_to_end_but_not_for_ever() {
    let greet = |boards: usize| {
        let mut line = TimedLine::new(RANDOM_BOARD, Inbox::CAPACITY);
        // A board of this set is 116 bytes long.
        line.send(&texts("random").concat().repeat(2).as_bytes()[..116 * boards]);
        let line = RefCell::new(line);
        let result = Batcher::connect(HostEnd(&line), 1).map(drop);
        (result, line.borrow().now.as_secs())
    };
    assert!(matches!(greet(200), (Ok(()), 2)));
    assert!(matches!(greet(2000), (Err(LinkError::Talking), 10)));
}

#[test]
fn an_overflow_gives_errors_and_never_a_wrong_answer() {
    // Board K needs K tilts, so each answer says which board it is for.
    let ladder: String = boards::set("ladder")
        .into_iter()
        .map(|(text, _)| text)
        .collect();
    for instructions in (120_000..1_600_000).step_by(10_400) {
        let replies = paste(&format!("problem 15653\n{ladder}"), instructions);
        no_board_is_lost_in_silence(&replies[1..], 60);
        assert!(
            replies
                .iter()
                .any(|line| line.starts_with("error: buffer full")),
            "{replies:?}"
        );
    }
}
