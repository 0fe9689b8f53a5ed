//! The code of `docs/embedding.md`. Each of its blocks is an excerpt of a file that the tests run.

use std::pin::pin;

use embassy_usb::class::cdc_acm::{CdcAcmClass, State};
use embassy_usb::{Builder, Config};
use marble_core::Solver;
use marble_firmware::{LineFault, Service};
use marble_tests::boards::{EASY, TWO_TILTS};
use marble_tests::drivers::poll_once;
use marble_tests::mock::{Device, Rx, Tx};

use crate::support::embedding_recipes as recipes;
use crate::support::mock_usb::UsbHost;

/// The tests in `emulated` run the two examples, and the one for `Server` is compiled as a doc test.
const SOURCES: [&str; 4] = [
    include_str!("../../firmware/src/server.rs"),
    include_str!("support/embedding_recipes.rs"),
    include_str!("../../firmware/examples/embassy/src/main.rs"),
    include_str!("../../firmware/examples/riscv/src/main.rs"),
];

#[test]
fn all_code_on_the_page_is_an_excerpt_of_code_that_runs() {
    let bare_line = |line: &str| line.trim().trim_start_matches("///").trim().to_owned() + "\n";
    let unindented = |text: &str| String::from_iter(text.lines().map(bare_line));
    let page = include_str!("../../docs/embedding.md");
    let blocks = page.split("```").skip(1).step_by(2);
    let mut excerpts = 0;
    for block in blocks.filter(|block| !block.starts_with("sh") && !block.starts_with("toml")) {
        let (language, code) = block.split_once('\n').unwrap();
        assert_eq!(language.trim(), "rust");
        let is_in = |source: &&str| unindented(source).contains(&unindented(code));
        assert!(SOURCES.iter().any(is_in), "no source holds this:\n{code}");
        excerpts += 1;
    }
    assert!(excerpts > 0);
}

#[test]
fn both_examples_use_the_profile_that_the_page_recommends() {
    let page = include_str!("../../docs/embedding.md");
    let (_, rest) = page.split_once("```toml\n").unwrap();
    let (profile, _) = rest.split_once("```").unwrap();
    assert!(include_str!("../../firmware/examples/embassy/Cargo.toml").contains(profile));
    assert!(include_str!("../../firmware/examples/riscv/Cargo.toml").contains(profile));
}

/// Three boards, of which the second has a framing error, and the replies to them.
fn boards_with_a_fault() -> (Vec<Result<u8, LineFault>>, String) {
    let mut events = Vec::from_iter([EASY, EASY, TWO_TILTS].concat().bytes().map(Ok));
    events[EASY.len() + 12] = Err(LineFault::Framing);
    (
        events,
        format!("1\r\nerror: {}\r\n2\r\n", LineFault::Framing),
    )
}

#[test]
fn the_blocking_loop_goes_on_after_errors_on_both_sides() {
    let ((events, expected), tx) = (boards_with_a_fault(), Tx::failing(1..9));
    recipes::serve_blocking(Rx(events.into()), tx.clone());
    assert_eq!(tx.take(), expected);
}

#[test]
fn plain_buffers_of_any_size_lose_no_input_and_no_fault() {
    let (events, expected) = boards_with_a_fault();
    for size in 1..events.len() {
        let (mut service, mut solver) = (Service::new("mock"), Solver::new());
        // Even the first input finds a reply due.
        service.report_crash();
        let (mut sent, mut room) = (Vec::new(), [0, 1, 5].into_iter().cycle());
        let runs = events.chunk_by(|one, next| one.is_ok() && next.is_ok());
        for chunk in runs.flat_map(|run| run.chunks(size)) {
            let bytes = Result::<Vec<u8>, _>::from_iter(chunk.iter().copied());
            let received = bytes.as_deref().map_err(|&fault| fault);
            recipes::serve_buffer(&mut service, &mut solver, received, |output| {
                let count = output.len().min(room.next().unwrap());
                sent.extend(&output[..count]);
                count
            });
        }
        let sent = String::from_utf8(sent).unwrap();
        let (crash, replies) = sent.split_once("\r\n").unwrap();
        assert!(crash.contains("crashed"), "{crash}");
        assert_eq!(replies, expected, "buffers of {size}");
    }
}

#[test]
fn the_usb_loop_sleeps_while_unplugged_and_finishes_its_reply_after_a_reset() {
    let (host, mut state, mut buffers) = (UsbHost::default(), State::new(), [[0; 128]; 5]);
    let [config, bos, msos, control, packet] = &mut buffers;
    let mut builder = Builder::new(host.clone(), Config::new(0, 0), config, bos, msos, control);
    let class = CdcAcmClass::new(&mut builder, &mut state, 64);
    let mut task = pin!(recipes::serve_usb(class, packet));
    let mut run = || (0..200).for_each(|_| assert!(poll_once(&mut task).is_pending()));

    run();
    assert_eq!(host.failed_transfers(), 0);
    host.configure();
    // These take two packets, and the first ends inside a board.
    host.send(&[EASY, TWO_TILTS, EASY].concat());
    host.accept_packets(usize::MAX);
    run();
    assert_eq!(host.take(), "1\r\n2\r\n1\r\n");

    host.send("help\n");
    host.accept_packets(1);
    run();
    let (help, start) = (Device::boot().reply_to("help\n"), host.take());
    assert!(!start.is_empty() && start.len() < help.len());
    host.reset();
    run();
    assert_eq!(host.failed_transfers(), 1, "the task does not spin");

    host.configure();
    host.send(TWO_TILTS);
    host.accept_packets(usize::MAX);
    run();
    assert_eq!(start + &host.take(), help + "2\r\n");
}
