//! A serial port as a [`Wire`].

use std::io::{self, Read, Write};
use std::thread;
use std::time::{Duration, Instant};

use marble_firmware::protocol::BAUD_RATE;
use serialport::{ClearBuffer, ErrorKind, SerialPort};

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
        let port = serialport::new(path, BAUD_RATE).dtr_on_open(true).open();
        Ok(Self {
            port: port.map_err(|error| Failure::Device(advice(path, &error)))?,
            opened: Instant::now(),
        })
    }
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

impl Wire for Serial {
    fn write(&mut self, piece: &[u8]) -> io::Result<()> {
        self.port.set_timeout(WRITE_TIMEOUT)?;
        self.port.write_all(piece)?;
        // Otherwise the driver joins the pieces again. `flush` would do, but has no time limit.
        let start = Instant::now();
        while self.port.bytes_to_write().unwrap_or(0) > 0 {
            if start.elapsed() > WRITE_TIMEOUT {
                // Or closing the port would wait for these bytes too.
                self.port.clear(ClearBuffer::Output)?;
                return Err(io::ErrorKind::TimedOut.into());
            }
            thread::sleep(Duration::from_micros(200));
        }
        Ok(())
    }

    fn read(&mut self, buffer: &mut [u8], timeout: Duration) -> io::Result<usize> {
        use io::ErrorKind::{Interrupted, TimedOut, UnexpectedEof};

        self.port.set_timeout(timeout)?;
        match self.port.read(buffer) {
            Ok(0) => Err(UnexpectedEof.into()),
            Err(error) if matches!(error.kind(), TimedOut | Interrupted) => Ok(0),
            result => result,
        }
    }

    fn now(&self) -> Duration {
        self.opened.elapsed()
    }
}
