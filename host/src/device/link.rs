//! The host's end of the serial line to a device.
//!
//! Commands use a [`Device`], which turns failures into advice. That wraps a [`Client`], which
//! speaks the checked protocol over any [`Wire`]. `serial` is the wire of a real port, and `ports`
//! finds the ports that lead to dev boards.

mod client;
mod device;
pub mod ports;
mod serial;
mod wire;

pub use client::{Client, Encoding};
pub use device::Device;
pub use wire::{LinkError, Wire};
