//! The loops that `docs/embedding.md` shows, and that are in neither example.

use embassy_usb::class::cdc_acm::CdcAcmClass;
use embassy_usb::driver::Driver;
use embedded_io::{Read, Write};
use marble_core::Solver;
use marble_firmware::{LineFault, Service};

pub fn serve_blocking(mut rx: impl Read, mut tx: impl Write) {
    let (mut service, mut solver) = (Service::new("my-board"), Solver::new());
    while service.serve(&mut solver, &mut rx, &mut tx).is_err() {}
}

pub async fn serve_usb<'d>(class: CdcAcmClass<'d, impl Driver<'d>>, packet: &'d mut [u8]) {
    let (mut service, mut solver) = (Service::new("my-board"), Solver::new());
    let (mut tx, rx) = class.split();
    // The service reads a byte at a time, so the receiver needs room for a packet.
    let mut rx = rx.into_buffered(packet);
    loop {
        // Without this, other tasks would still run, but the chip would never sleep.
        rx.wait_connection().await;
        let _ = service.serve_async(&mut solver, &mut rx, &mut tx).await;
    }
}

pub fn serve_buffer(
    service: &mut Service<'_>,
    solver: &mut Solver,
    mut received: Result<&[u8], LineFault>,
    mut write: impl FnMut(&[u8]) -> usize,
) {
    loop {
        while let output @ [_, ..] = service.output(solver) {
            let count = write(output);
            service.consume(count);
        }
        // The service takes a line at a time, so whatever it leaves is offered again.
        received = match received {
            Ok([]) => return,
            Ok(bytes) => Ok(&bytes[service.receive(bytes)..]),
            Err(fault) if service.receive_fault(fault) => Ok(&[]),
            refused => refused,
        };
    }
}
