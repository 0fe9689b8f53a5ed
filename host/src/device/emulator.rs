//! A board in QEMU, with its UART on a pseudo-terminal.

#[cfg(unix)]
mod debugger;
#[cfg(unix)]
mod machine;
#[cfg(unix)]
mod pace;
#[cfg(unix)]
mod pty;
#[cfg(unix)]
mod rtt;
#[cfg(unix)]
mod running;
#[cfg(not(unix))]
#[path = "emulator/unsupported.rs"]
mod running;

pub use running::Emulator;
#[cfg(unix)]
pub use {debugger::Debugger, machine::Machine, pty::Pty};
