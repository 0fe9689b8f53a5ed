//! A serial port as a [`Wire`].

use std::io::{self, Read, Write};
use std::thread;
use std::time::{Duration, Instant};

use marble_firmware::protocol::BAUD_RATE;
use serialport::{ClearBuffer, ErrorKind, SerialPort, SerialPortBuilder};

use super::Wire;
use crate::base::failure::{Failure, Result};

const WRITE_TIMEOUT: Duration = Duration::from_secs(1);

pub struct Serial {
    port: Box<dyn SerialPort>,
    opened: Instant,
}

impl Serial {
    pub fn open(path: &str) -> Result<Self> {
        // Some bridges pass nothing until DTR is set.
        let port = open_without_blocking(serialport::new(path, BAUD_RATE).dtr_on_open(true));
        Ok(Self {
            port: port.map_err(|error| Failure::Device(advice(path, &error)))?,
            opened: Instant::now(),
        })
    }
}

/// serialport polls, and then reads. Another reader may take the bytes in between, and a blocking
/// read would then wait for ever.
#[cfg(unix)]
#[allow(unsafe_code)]
fn open_without_blocking(builder: SerialPortBuilder) -> serialport::Result<Box<dyn SerialPort>> {
    use std::os::fd::{AsRawFd, BorrowedFd};

    let port = builder.open_native()?;
    // SAFETY: the port keeps its descriptor open.
    let descriptor = unsafe { BorrowedFd::borrow_raw(port.as_raw_fd()) };
    rustix::io::ioctl_fionbio(descriptor, true).map_err(io::Error::from)?;
    Ok(Box::new(port))
}

/// Windows gives a port to one program at a time.
#[cfg(not(unix))]
fn open_without_blocking(builder: SerialPortBuilder) -> serialport::Result<Box<dyn SerialPort>> {
    builder.open()
}

fn advice(path: &str, error: &serialport::Error) -> String {
    match error.kind() {
        ErrorKind::Io(io::ErrorKind::NotFound) => {
            format!("there is no port {path}; `marble ports` lists the ports")
        }
        ErrorKind::Io(io::ErrorKind::PermissionDenied) => format!(
            "permission denied for {path}; join its group (often `sudo usermod -aG dialout $USER`) \
             and log in again"
        ),
        // Windows gives the same kind for a port that does not exist.
        ErrorKind::NoDevice if cfg!(windows) => {
            format!("{path} is busy or absent; close what uses it, or see `marble ports`")
        }
        ErrorKind::NoDevice => format!("{path} is busy; close the program that has it open"),
        _ => {
            format!("can't open {path} as a serial port ({error}); `marble ports` lists the ports")
        }
    }
}

/// Turns the errors that only mean "not now" into a count of 0.
fn nothing_yet(result: io::Result<usize>) -> io::Result<usize> {
    use io::ErrorKind::{Interrupted, TimedOut, WouldBlock};

    match result {
        Err(error) if matches!(error.kind(), TimedOut | Interrupted | WouldBlock) => Ok(0),
        result => result,
    }
}

impl Wire for Serial {
    fn write(&mut self, mut piece: &[u8]) -> io::Result<()> {
        let start = Instant::now();
        self.port.set_timeout(WRITE_TIMEOUT / 10)?;
        // The piece has to leave too, or the driver joins the pieces again. `flush` would see to
        // that, but has no time limit.
        loop {
            if !piece.is_empty() {
                piece = &piece[nothing_yet(self.port.write(piece))?..];
            }
            if piece.is_empty() && self.port.bytes_to_write().unwrap_or(0) == 0 {
                return Ok(());
            }
            if start.elapsed() > WRITE_TIMEOUT {
                // Or closing the port would wait for these bytes too.
                self.port.clear(ClearBuffer::Output)?;
                return Err(io::ErrorKind::TimedOut.into());
            }
            thread::sleep(Duration::from_micros(200));
        }
    }

    fn read(&mut self, buffer: &mut [u8], timeout: Duration) -> io::Result<usize> {
        self.port.set_timeout(timeout)?;
        match self.port.read(buffer) {
            Ok(0) => Err(io::ErrorKind::UnexpectedEof.into()),
            result => nothing_yet(result),
        }
    }

    fn now(&self) -> Duration {
        self.opened.elapsed()
    }
}
