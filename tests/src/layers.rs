//! The service behind each of its layers, on the same awkward mocks.

use embassy_futures::block_on;
use marble_core::Solver;
use marble_firmware::{LineFault, Service};

use crate::mock::{Device, Rx, Tx};

/// What a device that has just started says to some bytes and faults.
pub type Layer = fn(&[Result<u8, LineFault>]) -> String;

/// Every layer, by name.
pub const LAYERS: [(&str, Layer); 5] = [
    ("Server", |events| {
        Device::new(&mut Solver::new()).receive(events.iter().copied())
    }),
    ("serve", |events| {
        let (mut service, mut rx, tx) = parts(events);
        while service
            .serve(&mut Solver::new(), &mut rx, tx.clone())
            .is_err()
        {}
        tx.take()
    }),
    ("serve_async", |events| {
        let (mut service, mut rx, tx) = parts(events);
        while block_on(service.serve_async(&mut Solver::new(), &mut rx, tx.clone())).is_err() {}
        tx.take()
    }),
    ("buffers of 1", bare::<1>),
    ("buffers of 64", bare::<64>),
];

/// A service, and a UART that has these events waiting.
pub fn parts(events: &[Result<u8, LineFault>]) -> (Service<'static>, Rx, Tx) {
    let rx = Rx(events.iter().copied().collect());
    (Service::new("mock"), rx, Tx::default())
}

fn bare<const SIZE: usize>(mut events: &[Result<u8, LineFault>]) -> String {
    let (mut service, mut said, mut buffer) = (Service::new("mock"), Vec::new(), [0; SIZE]);
    while let Some(first) = events.first() {
        let bytes: Vec<_> = events
            .iter()
            .take(SIZE)
            .map_while(|event| event.ok())
            .collect();
        events = &events[match first {
            Ok(_) => service.receive(&bytes),
            Err(fault) => service.receive_fault(*fault).into(),
        }..];
        // A new solver each time: nothing may be left in one between calls.
        while let length @ 1.. = service.reply(&mut Solver::new(), &mut buffer) {
            said.extend(&buffer[..length]);
        }
    }
    String::from_utf8(said).expect("the device sends text")
}
