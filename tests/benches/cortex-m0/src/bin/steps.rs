//! Times `Service::step` on QEMU's micro:bit, with an inbox for its receiver.
//!
//! The image reads texts from the UART, each ended by a NUL, and steps a new service through each. It
//! then writes, as little-endian words, the TIMER0 ticks of the longest step, the most bytes of stack
//! that a step used, the length of the output, and each of its bytes.
//!
//! `tests/benches/chip/steps.rs` is the host's end.

#![no_std]
#![no_main]

use core::convert::Infallible;

use embedded_hal_nb::{nb, serial};
use marble_chip::{measure, receive, send};
use marble_core::Solver;
use marble_firmware::{Inbox, Reader, Service, Status};

/// At opt-level 0, filling the stack with a pattern makes calls, which need this many bytes.
const SPARED_STACK: usize = 256;

/// A transmitter that is always ready, so that each step writes as much as it can.
struct Tx(heapless::Vec<u8, 512>);

impl serial::ErrorType for Tx {
    type Error = Infallible;
}

impl serial::Write for Tx {
    fn write(&mut self, byte: u8) -> nb::Result<(), Infallible> {
        self.0.push(byte).expect("room for the output");
        Ok(())
    }

    fn flush(&mut self) -> nb::Result<(), Infallible> {
        Ok(())
    }
}

#[inline(never)]
fn step(
    service: &mut Service<'_>,
    solver: &mut Solver,
    rx: &mut Reader<'_>,
    tx: &mut Tx,
) -> Status {
    let Ok(status) = service.step(solver, rx, tx);
    status
}

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut SOLVER: Solver = Solver::new();
    static mut INBOX: Inbox = Inbox::new();

    marble_chip::start();
    let (mut feeder, mut reader) = INBOX.split();
    loop {
        while let byte @ 1.. = receive() {
            feeder.push(Ok(byte));
        }
        let (mut service, mut tx) = (Service::new("mock"), Tx(heapless::Vec::new()));
        let (mut longest, mut deepest) = (0, 0);
        loop {
            let (status, ticks, stack) = measure(SPARED_STACK, || {
                step(&mut service, SOLVER, &mut reader, &mut tx)
            });
            (longest, deepest) = (longest.max(ticks), deepest.max(stack));
            if status == Status::WaitingForInput {
                break;
            }
        }
        for word in [longest, deepest, tx.0.len() as u32] {
            send(word);
        }
        tx.0.iter().for_each(|&byte| send(byte.into()));
    }
}
