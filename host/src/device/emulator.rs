//! A board in QEMU, with its UART on a pseudo-terminal.

#[cfg(unix)]
mod debugger;
#[cfg(unix)]
mod pty;
#[cfg_attr(not(unix), path = "emulator/unsupported.rs")]
mod qemu;

pub use qemu::Emulator;
#[cfg(unix)]
pub use {debugger::Debugger, pty::Pty, qemu::Machine};
