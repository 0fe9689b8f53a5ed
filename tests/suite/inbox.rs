//! The queue between the receive interrupt and the main loop.

use embedded_hal_nb::serial::Read;
use marble_firmware::{Inbox, LineFault, Reader};
use marble_tests::mock::Rx;

/// What the main loop reads after one interrupt has drained a UART that holds `events`.
fn drained(events: &[Result<u8, LineFault>]) -> Vec<Result<u8, LineFault>> {
    let (mut inbox, mut uart) = (Inbox::new(), Rx(events.iter().copied().collect()));
    let (mut feeder, mut reader) = inbox.split();
    feeder.drain(&mut uart);
    assert!(uart.0.is_empty(), "the interrupt would come again at once");
    read_all(&mut reader)
}

fn read_all(reader: &mut Reader<'_>) -> Vec<Result<u8, LineFault>> {
    let next = || match reader.read() {
        Ok(byte) => Some(Ok(byte)),
        Err(embedded_hal_nb::nb::Error::Other(fault)) => Some(Err(fault)),
        Err(embedded_hal_nb::nb::Error::WouldBlock) => None,
    };
    std::iter::from_fn(next).collect()
}

/// What is read of a run of `byte` that overflowed after `kept` bytes.
fn run_and_gap(byte: u8, kept: usize) -> Vec<Result<u8, LineFault>> {
    [vec![Ok(byte); kept], vec![Err(LineFault::BufferFull)]].concat()
}

#[test]
fn faults_keep_their_place_among_the_bytes() {
    let events = [
        Ok(0),
        Err(LineFault::Overrun),
        Ok(b'#'),
        Err(LineFault::Framing),
        Ok(0x80),
        Err(LineFault::Unknown),
    ];
    assert_eq!(drained(&events), events);
}

#[test]
fn an_error_that_stays_until_it_is_cleared_gives_one_fault() {
    let mut inbox = Inbox::new();
    let (mut feeder, mut reader) = inbox.split();
    let mut uart = Rx([Ok(b'#')].into());
    uart.0.extend([Err(LineFault::Framing); 1000]);
    feeder.drain(&mut uart);
    assert!(uart.0.len() > 990, "the interrupt hangs on the error");
    assert_eq!(read_all(&mut reader), [Ok(b'#'), Err(LineFault::Framing)]);
}

#[test]
fn no_byte_passes_for_a_fault() {
    let bytes: Vec<_> = (0..=u8::MAX).map(Ok).collect();
    let read = drained(&bytes);
    assert!(read.len() == bytes.len() && read.iter().all(Result::is_ok));
}

#[test]
fn a_full_inbox_ends_with_a_buffer_full_fault() {
    assert_eq!(drained(&[Ok(b'.'); 3000]), run_and_gap(b'.', 1023));
}

#[test]
fn an_overflow_lasts_until_half_of_the_inbox_is_free() {
    let mut inbox = Inbox::new();
    let (mut feeder, mut reader) = inbox.split();
    for _ in 0..=Inbox::CAPACITY {
        feeder.push(Ok(b'.'));
    }
    // With 511 of the 1,024 slots free, bytes and faults still fall into the same gap.
    for _ in 0..511 {
        assert_eq!(reader.read(), Ok(b'.'));
        feeder.push(Ok(b'x'));
        feeder.push(Err(LineFault::Framing));
    }
    assert_eq!(reader.read(), Ok(b'.'));
    // Once the overflow has ended, the inbox may fill beyond half again, up to its capacity.
    for _ in 0..600 {
        feeder.push(Ok(b'#'));
    }
    assert_eq!(
        read_all(&mut reader),
        [run_and_gap(b'.', 511), run_and_gap(b'#', 511)].concat()
    );
}

#[test]
fn a_full_inbox_that_is_split_again_overwrites_nothing() {
    let mut inbox = Inbox::new();
    for byte in [b'.', b'x'] {
        let (mut feeder, _) = inbox.split();
        for _ in 0..=Inbox::CAPACITY {
            feeder.push(Ok(byte));
        }
    }
    assert_eq!(read_all(&mut inbox.split().1), run_and_gap(b'.', 1023));
}

#[test]
fn the_reader_is_empty_only_while_no_byte_and_no_fault_waits() {
    let mut inbox = Inbox::new();
    let (mut feeder, mut reader) = inbox.split();
    assert!(reader.is_empty());
    for event in [Ok(b'#'), Err(LineFault::Overrun)] {
        feeder.push(event);
        assert!(!reader.is_empty());
        assert_eq!(read_all(&mut reader), [event]);
        assert!(reader.is_empty());
    }
}
