//! A device that takes tilt-puzzle boards over a serial line and answers them.
//!
//! The [`Service`] answers pasted boards, line commands and the checked requests of [`protocol`].
//! It owns no I/O, so it can be driven in several ways:
//!
//! | your firmware has | use |
//! |---|---|
//! | a main loop with other jobs, and embedded-hal-nb | [`Service::step`] |
//! | no other job, embedded-hal-nb and an LED | a [`Server`] |
//! | embedded-io | [`Service::serve`] |
//! | embedded-io-async | `Service::serve_async`, with the `async` feature |
//! | anything else | [`Service::receive`], [`Service::receive_fault`], [`Service::output`] and [`Service::consume`] |
//!
//! An [`Inbox`] keeps the bytes that arrive while a board is solved, and records where any were
//! lost.
//!
//! ```text
//! UART interrupt -> Feeder -> Inbox -> Reader -> Service::step -> UART
//! ```

#![no_std]
#![forbid(unsafe_code)]
#![deny(missing_docs, missing_debug_implementations)]

mod inbox;
mod io;
mod log;
pub mod protocol;
mod ring;
mod server;
mod service;
mod step;

pub use inbox::{Feeder, Inbox, LineFault, Reader};
pub use server::Server;
pub use service::Service;
pub use step::Status;

/// Not part of the API: what the `marble` command shares with the images.
#[doc(hidden)]
pub mod __private {
    /// The version that the firmware reports.
    pub const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// The vendor and product id of the Pico's USB port. They are Raspberry Pi's ids for any serial
    /// device on an RP2040, so the port is identified by [`USB_NAME`].
    pub const USB_IDS: (u16, u16) = (0x2e8a, 0x000a);

    /// The product string of that port, and the start of its serial number.
    pub const USB_NAME: &str = "marble";

    /// Opening that port at this baud rate restarts the Pico as a drive.
    pub const BOOTSEL_BAUD_RATE: u32 = 1200;
}
