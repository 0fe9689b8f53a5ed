//! Every way in which firmware can drive the service, each on the same mock UART. Tests run
//! one table of cases through all of them.

use std::pin::pin;
use std::task::{Context, Poll, Waker};

use embassy_futures::block_on;
use embedded_hal_nb::{nb, serial};
use marble_core::Solver;
use marble_firmware::{LineFault, Server, Service, Status};

use crate::mock::{Led, Rx, Tx};

/// A function that starts a device, and serves until all input is read and all replies are flushed.
/// It carries on after every error, as the manual tells firmware to.
pub type ServeLoop = fn(Rx, Tx);

/// Every serve loop, by name.
pub const SERVE_LOOPS: [(&str, ServeLoop); 7] = [
    ("Server", server),
    ("serve", |mut rx, mut tx| {
        let (mut service, mut solver) = start();
        while service.serve(&mut solver, &mut rx, &mut tx).is_err() {}
    }),
    ("serve_async", |mut rx, mut tx| {
        let (mut service, mut solver) = start();
        while block_on(service.serve_async(&mut solver, &mut rx, &mut tx)).is_err() {}
    }),
    ("serve_async, cancelled at every wait", always_cancelled),
    ("step", |mut rx, mut tx| {
        let (mut service, mut solver) = start();
        while service.step(&mut solver, &mut rx, &mut tx) != Ok(Status::WaitingForInput) {}
    }),
    ("buffers of 1", buffers::<1>),
    ("buffers of 64", buffers::<64>),
];

/// What a serve loop sends through `tx` in reply to these bytes and faults.
pub fn output(serve_loop: ServeLoop, events: &[Result<u8, LineFault>], tx: &Tx) -> String {
    serve_loop(Rx(events.iter().copied().collect()), tx.clone());
    tx.take()
}

/// Polls a future once, and drops it.
pub fn poll_once<T>(future: impl Future<Output = T>) -> Poll<T> {
    pin!(future).poll(&mut Context::from_waker(Waker::noop()))
}

fn start() -> (Service<'static>, Solver) {
    (Service::new("mock"), Solver::new())
}

fn server(mut rx: Rx, tx: Tx) {
    let mut solver = Solver::new();
    let mut server = Server::new("mock", &mut solver, tx.clone(), Led::default());
    // `serve` returns when the transmitter keeps failing, so it is called until a call leaves the
    // transmitter untouched.
    let mut operations = None;
    while operations.replace(tx.operations()) != Some(tx.operations()) {
        server.serve(&mut rx);
    }
}

fn always_cancelled(mut rx: Rx, mut tx: Tx) {
    let (mut service, mut solver) = start();
    // Each future is dropped after one poll, so none can report the end of the input. The loop ends
    // when three calls in a row have moved no byte.
    let mut idle_calls = 0;
    while idle_calls < 3 {
        let before = (rx.0.len(), tx.operations());
        _ = poll_once(service.serve_async(&mut solver, &mut rx, &mut tx));
        let is_idle = before == (rx.0.len(), tx.operations());
        idle_calls = if is_idle { idle_calls + 1 } else { 0 };
    }
}

/// Drives the service with no I/O traits, through `receive` and `output` and buffers of `SIZE`
/// bytes.
fn buffers<const SIZE: usize>(mut rx: Rx, mut tx: Tx) {
    let mut service = Service::new("mock");
    while let Some(&first) = rx.0.front() {
        let bytes = Vec::from_iter(rx.0.iter().take(SIZE).map_while(|event| event.ok()));
        let taken = match first {
            Ok(_) => service.receive(&bytes),
            Err(fault) => service.receive_fault(fault).into(),
        };
        rx.0.drain(..taken);
        // A new solver for each call shows that nothing is left in one between calls.
        while let output @ [_, ..] = service.output(&mut Solver::new()) {
            let count = output.len().min(SIZE);
            for &byte in &output[..count] {
                while serial::Write::write(&mut tx, byte).is_err() {}
            }
            service.consume(count);
        }
    }
    flush(&mut tx);
}

fn flush(tx: &mut Tx) {
    while nb::block!(serial::Write::flush(tx)).is_err() {}
}
