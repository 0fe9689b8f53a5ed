//! A device that takes tilt-puzzle boards over a serial line and answers them.
//!
//! The [`Service`] answers pasted boards, line commands and the checked requests of [`protocol`].
//! It owns no I/O, so it can be driven in several ways:
//!
//! | your UART has | use |
//! |---|---|
//! | embedded-io | [`Service::serve`] |
//! | embedded-io-async | `Service::serve_async`, with the `async` feature |
//! | embedded-hal-nb, and an interrupt | an [`Inbox`] and a [`Server`], as below |
//! | anything else | [`Service::receive`], [`Service::output`] and [`Service::consume`] |
//!
//! The project's own images use an inbox and a server. The inbox keeps the bytes that arrive while
//! a board is solved, and records where any were lost.
//!
//! ```text
//! UART interrupt -> Feeder -> Inbox -> Reader -> Server -> UART
//! ```
//!
//! ```
//! # use core::convert::Infallible;
//! # use embedded_hal::digital::{self, OutputPin};
//! # use embedded_hal_nb::{nb, serial};
//! # struct Tx(Vec<u8>);
//! # impl serial::ErrorType for Tx { type Error = Infallible; }
//! # impl serial::Write for Tx {
//! #     fn write(&mut self, byte: u8) -> nb::Result<(), Infallible> { Ok(self.0.push(byte)) }
//! #     fn flush(&mut self) -> nb::Result<(), Infallible> { Ok(()) }
//! # }
//! # struct Led;
//! # impl digital::ErrorType for Led { type Error = Infallible; }
//! # impl OutputPin for Led {
//! #     fn set_low(&mut self) -> Result<(), Infallible> { Ok(()) }
//! #     fn set_high(&mut self) -> Result<(), Infallible> { Ok(()) }
//! # }
//! # let (mut tx, led) = (Tx(Vec::new()), Led);
//! use marble_core::Solver;
//! use marble_firmware::{Inbox, Server};
//!
//! let (mut inbox, mut solver) = (Inbox::new(), Solver::new());
//! let (mut feeder, mut reader) = inbox.split();
//! let mut server = Server::new("my-board", &mut solver, &mut tx, led);
//!
//! // In the receive interrupt:
//! for byte in b"4 5\r#####\r#R.O#\r#B..#\r#####\r" {
//!     feeder.push(Ok(*byte));
//! }
//! // In the main loop:
//! server.serve(&mut reader);
//!
//! assert_eq!(tx.0, b"1\r\n");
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

pub use inbox::{Feeder, Inbox, LineFault, Reader};
pub use marble_core::{Problem, Question};
pub use server::Server;
pub use service::Service;

/// Not part of the API: what the `marble` command shares with the images.
#[doc(hidden)]
pub mod __private {
    /// The vendor and product id of the Pico's USB port. They are Raspberry Pi's ids for any serial
    /// device on an RP2040, so the port is identified by [`USB_NAME`].
    pub const USB_IDS: (u16, u16) = (0x2e8a, 0x000a);

    /// The product string of that port, and its serial number too.
    pub const USB_NAME: &str = "marble";

    /// Opening that port at this baud rate restarts the Pico as a drive.
    pub const BOOTSEL_BAUD_RATE: u32 = 1200;
}
