//! The emulated board's serial port: a pseudo-terminal, whose input is slowed to the speed of a
//! real line.
//!
//! QEMU can make a pseudo-terminal itself, but then it takes up to a second to notice each client.
//! Its UARTs also have no baud rate, so a long paste would flood the firmware as no cable can.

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
    /// The path that a client opens.
    pub path: String,
    /// This end is held open, so that the line stays up between clients.
    client_end: OwnedFd,
}

impl Pty {
    /// Opens a pseudo-terminal in raw mode. Also returns the board's end of it.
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

    /// Clears the port's exclusive mode. A client that is killed leaves that mode set for as long
    /// as any end is open, which would lock every later client out.
    pub(super) fn release_claims(&self) -> io::Result<()> {
        Ok(termios::ioctl_tiocnxcl(&self.client_end)?)
    }
}

/// Input is delayed only when this many bytes are waiting at once. A single request is shorter, so
/// it is never delayed.
const BURST: usize = 256;

/// A start bit, eight data bits and a stop bit.
const BITS_PER_BYTE: u32 = 10;
const POLL_INTERVAL: Duration = Duration::from_micros(50);

/// Returns a pipe for QEMU to read. A thread copies `line` into the pipe, at about the real baud
/// rate, until `line` closes.
pub(super) fn paced(mut line: File) -> io::Result<PipeReader> {
    let (qemu_end, mut pipe) = io::pipe()?;
    let unread = qemu_end.try_clone()?;
    thread::Builder::new().spawn(move || -> io::Result<()> {
        let mut bytes = [0; BURST];
        loop {
            let length = match line.read(&mut bytes) {
                Ok(0) => return Ok(()),
                // QEMU writes to the same open file and makes it non-blocking, which also affects
                // this thread's reads.
                Err(error) if matches!(error.kind(), WouldBlock | Interrupted) => {
                    retry_on_intr(|| poll(&mut [PollFd::new(&line, PollFlags::IN)], None))?;
                    continue;
                }
                result => result?,
            };
            pipe.write_all(&bytes[..length])?;
            // Wait until QEMU has read the bytes. Otherwise they would pile up in the pipe whenever
            // QEMU is not scheduled, and then reach the firmware all at once.
            while ioctl_fionread(&unread)? > 0 {
                thread::sleep(POLL_INTERVAL);
            }
            if length == BURST {
                thread::sleep(Duration::from_secs(1) * BURST as u32 * BITS_PER_BYTE / BAUD_RATE);
            }
        }
    })?;
    Ok(qemu_end)
}
