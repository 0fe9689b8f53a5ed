//! The queue between the receive interrupt and the main loop.

use embedded_hal_nb::serial::Read;
use marble_firmware::{Inbox, LineFault};
use marble_tests::mock::Rx;

/// What the main loop reads after one interrupt has drained a UART that holds `events`.
fn drained(events: &[Result<u8, LineFault>]) -> Vec<Result<u8, LineFault>> {
    let (mut inbox, mut uart) = (Inbox::new(), Rx(events.iter().copied().collect()));
    let (mut feeder, mut reader) = inbox.split();
    feeder.drain(&mut uart);
    assert!(uart.0.is_empty(), "the interrupt would come again at once");
    let next = || match reader.read() {
        Ok(byte) => Some(Ok(byte)),
        Err(embedded_hal_nb::nb::Error::Other(fault)) => Some(Err(fault)),
        Err(embedded_hal_nb::nb::Error::WouldBlock) => None,
    };
    std::iter::from_fn(next).collect()
}

#[test]
fn faults_keep_their_place_among_the_bytes() {
    let events = [
        Ok(0),
        Err(LineFault::Overrun),
        Ok(b'#'),
        Err(LineFault::Framing),
        Ok(0x80),
    ];
    assert_eq!(drained(&events), events);
}

#[test]
fn no_byte_passes_for_a_fault() {
    let bytes: Vec<_> = (0..=u8::MAX).map(Ok).collect();
    let read = drained(&bytes);
    assert!(read.len() == bytes.len() && read.iter().all(Result::is_ok));
}

#[test]
fn a_full_inbox_ends_with_a_buffer_full_fault() {
    let read = drained(&[Ok(b'.'); 3000]);
    let (last, kept) = read.split_last().unwrap();
    assert_eq!(
        (last, kept),
        (&Err(LineFault::BufferFull), &[Ok(b'.'); 1023][..])
    );
}
