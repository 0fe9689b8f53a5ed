//! A board in QEMU, with its UART on a pseudo-terminal.

#[cfg(unix)]
mod debugger;
#[cfg(unix)]
mod pty;
#[cfg(unix)]
mod qemu;
#[cfg(unix)]
mod rtt;
#[cfg(not(unix))]
#[path = "emulator/unsupported.rs"]
mod qemu;

pub use qemu::Emulator;
