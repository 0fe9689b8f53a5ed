//! Runs a dev board's image in QEMU, so that it can be used like a board on a serial port.
//!
//! `qemu` starts and watches the process, `pty` is the serial port that clients open, and
//! `debugger` does what a debug probe would: it sees when the firmware has booted, and reads its
//! log. All of this needs Unix, so on other systems a stand-in only returns an error.

#[cfg(unix)]
mod debugger;
#[cfg(unix)]
mod pty;
#[cfg_attr(not(unix), path = "emulator/unsupported.rs")]
mod qemu;

pub use qemu::Emulator;
#[cfg(unix)]
pub use {debugger::Debugger, pty::Pty, qemu::Machine};
