//! The pseudo-terminal that stands for the emulated board's serial port.
//!
//! QEMU can make one itself, but then it takes up to a second to notice each client.

use std::io;
use std::os::fd::OwnedFd;

use rustix::fs::{self, Mode, OFlags};
use rustix::io::{FdFlags, fcntl_setfd};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, OptionalActions};

/// The client's end of a serial line.
pub struct Pty {
    /// What a client opens.
    pub path: String,
    /// Held open, so that the line stays up between clients.
    client_end: OwnedFd,
}

impl Pty {
    /// A raw pseudo-terminal, and the board's end of it.
    pub fn open() -> io::Result<(Self, OwnedFd)> {
        let chip_end = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY)?;
        fcntl_setfd(&chip_end, FdFlags::CLOEXEC)?;
        pty::grantpt(&chip_end)?;
        pty::unlockpt(&chip_end)?;
        let path = pty::ptsname(&chip_end, Vec::new())?
            .to_string_lossy()
            .into_owned();
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let client_end = fs::open(&path, flags, Mode::empty())?;

        let mut settings = termios::tcgetattr(&client_end)?;
        settings.make_raw();
        termios::tcsetattr(&client_end, OptionalActions::Now, &settings)?;
        Ok((Self { path, client_end }, chip_end))
    }

    /// A client that is killed leaves its exclusive claim behind, for as long as any end is open.
    pub(super) fn release_claims(&self) -> io::Result<()> {
        Ok(termios::ioctl_tiocnxcl(&self.client_end)?)
    }
}
