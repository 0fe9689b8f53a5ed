//! The `marble` command: files, serial ports, emulator, probe, pictures and checker.
//!
//! Its interface is the command line; see `marble --help`. To solve boards in a program of your
//! own, use `marble-core`. To speak to a device, use `marble_firmware::protocol`.
//!
//! The code has five parts: `cli`, `check`, `device`, `input` and `puzzle`. Each imports only from
//! the parts that follow it in that list, and from `base`, which all of them share.

#![deny(missing_docs, unsafe_code)]

mod base;
mod check;
mod cli;
mod device;
mod input;
mod puzzle;

use std::process::ExitCode;

/// Runs the command that the process's arguments name.
#[must_use]
pub fn main() -> ExitCode {
    #[cfg(unix)]
    base::child::keep_exit_statuses();
    cli::run().map_or_else(|failure| failure.report().into(), |()| ExitCode::SUCCESS)
}

/// Not part of the API: what the project's own tests and benchmarks reach into.
#[doc(hidden)]
pub mod __private {
    pub use crate::base::failure::Failure;
    pub use crate::base::time_limit::shorten_time_limit;
    pub use crate::check::suite::built_in;
    pub use crate::check::{Judge, Response, SolverUnderTest, hint, reason, shrink};
    pub use crate::device::chooser::{Chooser, Route};
    pub use crate::device::computer::{Computer, DriveFile, ThisComputer};
    pub use crate::device::dev_board::{DEV_BOARDS, DevBoard, DriveKind, Qemu};
    pub use crate::device::drive::{Drive, Progress, install};
    #[cfg(unix)]
    pub use crate::device::emulator::{Debugger, Machine, Pty};
    pub use crate::device::image::{Format, Image};
    pub use crate::device::link::ports::Port;
    pub use crate::device::link::{Batcher, Greeting, LinkError, Wire, port_settings};
    pub use crate::device::probe_id::ProbeId;
    pub use crate::device::volume::Volume;
    pub use crate::input::reader::{BoardReader, Entry};
    pub use crate::puzzle::variation;
}
