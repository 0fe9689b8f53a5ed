//! The host's end of the serial line to a device.
//!
//! Commands use a [`Device`], which turns failures into advice. Its [`Batcher`] groups boards
//! into requests. Below that, `client` numbers and retries the requests over any [`Wire`], with the
//! help of `in_flight` and `timeout`. `serial` is the wire of a real port, `open` has the settings for
//! opening one, and `ports` lists the ports.

mod batcher;
mod client;
mod connection;
mod in_flight;
mod open;
pub mod ports;
mod serial;
mod timeout;
mod wire;

pub use batcher::Batcher;
pub use connection::{Device, Greeting};
pub use open::port_settings;
pub use wire::{LinkError, Wire};
