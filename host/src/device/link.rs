//! The host's end of the serial line.

mod client;
mod device;
pub mod ports;
mod serial;
mod wire;

pub use client::Client;
pub use device::Device;
pub use wire::{LinkError, Wire};
