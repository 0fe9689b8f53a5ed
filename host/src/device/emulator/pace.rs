//! Slows a long paste to the speed of a real line.
//!
//! QEMU's UARTs have no baud rate, so they would flood the firmware as no cable can.

use std::fs::File;
use std::io::ErrorKind::{Interrupted, WouldBlock};
use std::io::{self, PipeReader, Read, Write};
use std::thread;
use std::time::Duration;

use marble_firmware::protocol::BAUD_RATE;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::{ioctl_fionread, retry_on_intr};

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
