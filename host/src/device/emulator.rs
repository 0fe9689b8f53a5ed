//! A board in QEMU, with its UART on a pseudo-terminal.

#[cfg(unix)]
mod debugger;
#[cfg(unix)]
mod pace;
#[cfg(unix)]
mod pty;
#[cfg(unix)]
mod qemu;
#[cfg(not(unix))]
#[path = "emulator/unsupported.rs"]
mod qemu;
#[cfg(unix)]
mod rtt;

pub use qemu::Emulator;
