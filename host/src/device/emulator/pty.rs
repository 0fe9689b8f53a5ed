//! The pseudo-terminal that stands for the emulated board's serial port.

use std::fs::File;
use std::io::ErrorKind::{Interrupted, WouldBlock};
use std::io::{self, PipeReader, Read, Write};
use std::os::fd::OwnedFd;
use std::thread;
use std::time::Duration;

use marble_firmware::protocol::BAUD_RATE;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::{self, Mode, OFlags};
use rustix::io::{FdFlags, fcntl_setfd, ioctl_fionread, retry_on_intr};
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

/// Less than this at a time is not held up, and so no request is.
const BURST: usize = 256;

const BITS_PER_BYTE: u32 = 10;
const TICK: Duration = Duration::from_micros(50);

/// A pipe for QEMU to read, which carries what arrives on `line` until that closes.
pub(super) fn paced(mut line: File) -> io::Result<PipeReader> {
    let (qemu_end, mut pipe) = io::pipe()?;
    let unread = qemu_end.try_clone()?;
    thread::Builder::new().spawn(move || -> io::Result<()> {
        let mut bytes = [0; BURST];
        loop {
            let length = match line.read(&mut bytes) {
                Ok(0) => return Ok(()),
                // QEMU writes to the same line, and makes it non-blocking for both of us.
                Err(error) if matches!(error.kind(), WouldBlock | Interrupted) => {
                    retry_on_intr(|| poll(&mut [PollFd::new(&line, PollFlags::IN)], None))?;
                    continue;
                }
                result => result?,
            };
            pipe.write_all(&bytes[..length])?;
            // Otherwise bytes would pile up whenever QEMU is kept from running.
            while ioctl_fionread(&unread)? > 0 {
                thread::sleep(TICK);
            }
            if length == BURST {
                thread::sleep(Duration::from_secs(1) * BURST as u32 * BITS_PER_BYTE / BAUD_RATE);
            }
        }
    })?;
    Ok(qemu_end)
}
