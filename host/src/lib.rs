//! The `marble` command: files, serial ports, emulator, probe, pictures and checker.
//!
//! Its interface is the command line; see `marble --help`. To solve boards in a program of your
//! own, use `marble-core`. To speak to a device, use `marble_firmware::protocol`.

#![deny(missing_docs, unsafe_code)]

mod answers;
mod check;
mod child;
mod cli;
mod commands;
mod dev_board;
mod emulator;
mod failure;
mod generate;
mod image;
mod inputs;
mod link;
#[cfg(any(unix, feature = "flash"))]
mod log_decoder;
mod picture;
#[cfg(feature = "flash")]
mod probe;
mod reader;
mod replay;
mod sketch;
mod terminal;

use std::process::ExitCode;

use clap::Parser;

/// Runs the command that the process's arguments name.
#[must_use]
pub fn main() -> ExitCode {
    let result = cli::Cli::parse().command.run();
    result.map_or_else(failure::Failure::report, |()| ExitCode::SUCCESS)
}

/// Not part of the API: what the project's own tests and benchmarks reach into.
#[doc(hidden)]
pub mod __private {
    pub use crate::dev_board::{DEV_BOARDS, DevBoard};
    pub use crate::image::Image;
    pub use crate::link::{Client, LinkError, Wire};
    pub use crate::reader::{Entry, Reader};
}
