//! The host's end of the serial line.

mod client;
mod device;
pub mod ports;
mod serial;

pub use client::{Client, LinkError, Wire};
pub use device::Device;
