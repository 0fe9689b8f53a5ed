//! Stands in for the emulator where there are no pseudo-terminals.

use crate::base::failure::{Failure, Result};
use crate::device::dev_board::Qemu;
use crate::device::image::Image;

/// An emulator that can't be started. The enum is empty, so its methods can never be called.
pub enum Emulator {}

impl Emulator {
    pub fn require_qemu() -> Result {
        Err(unsupported())
    }

    pub fn start(_: &Qemu, _: &Image, _shows_logs: bool) -> Result<Self> {
        Err(unsupported())
    }

    pub fn port(&self) -> &str {
        match *self {}
    }

    pub fn poll(&mut self) -> Result {
        match *self {}
    }
}

fn unsupported() -> Failure {
    Failure::Device("the emulator needs pseudo-terminals; run marble in WSL, or pass --port".into())
}
