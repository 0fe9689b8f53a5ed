//! A serial port as a [`Wire`].

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use marble_firmware::protocol::BAUD_RATE;
use serialport::{ClearBuffer, ErrorKind, SerialPort, SerialPortBuilder};

use super::{Wire, port_settings, ports};
use crate::base::failure::{Failure, Result};

/// A write fails when it has waited this long for a device that sends nothing either.
const SILENT_WRITE_TIMEOUT: Duration = Duration::from_secs(1);

/// A write fails after this long even if the device keeps sending.
const WRITE_TIMEOUT: Duration = Duration::from_secs(10);

/// The longest that a write blocks in the driver, and so goes without reading.
const WRITE_SLICE: Duration = Duration::from_millis(100);

/// Windows counts a time-out in whole milliseconds, and does not allow 0.
const MIN_READ_TIMEOUT: Duration = Duration::from_millis(1);

/// How often a write checks whether its bytes have left.
const POLL_INTERVAL: Duration = Duration::from_micros(200);

/// How long to wait for a port with unsent bytes to close.
const CLOSE_TIMEOUT: Duration = Duration::from_millis(500);

/// An open serial port. Nothing that it does waits for ever, and that includes closing it.
pub struct Serial {
    /// The port is `None` only while this is being dropped.
    port: Option<Box<dyn SerialPort>>,
    /// Bytes that arrived while a write was waiting. `read` returns these first.
    backlog: VecDeque<u8>,
    pub(super) baud_rate: u32,
    /// The port is the chip's own USB port, with no bridge or UART to pace the writes for.
    is_native_usb: bool,
    opened: Instant,
    /// This is [`WRITE_TIMEOUT`], except in a test.
    write_timeout: Duration,
}

impl Serial {
    pub fn open(path: &str, baud_rate: u32) -> Result<Self> {
        let is_native_usb = ports::is_native_usb(path);
        // A rate means nothing to such a port, except that one of them restarts a Pico as a drive.
        let baud_rate = if is_native_usb { BAUD_RATE } else { baud_rate };
        let port = open_without_blocking(port_settings(path, baud_rate));
        Ok(Self {
            port: Some(port.map_err(|error| Failure::Device(advice(path, &error)))?),
            backlog: VecDeque::new(),
            baud_rate,
            is_native_usb,
            opened: Instant::now(),
            write_timeout: WRITE_TIMEOUT,
        })
    }

    fn port(&mut self) -> io::Result<&mut Box<dyn SerialPort>> {
        self.port.as_mut().ok_or(io::ErrorKind::NotConnected.into())
    }

    /// Moves bytes that have already arrived to the backlog, and returns their number.
    fn read_ahead(&mut self) -> io::Result<usize> {
        let (port, mut buffer) = (self.port()?, [0; 4096]);
        if port.bytes_to_read()? == 0 {
            return Ok(0);
        }
        let length = nothing_yet(port.read(&mut buffer))?;
        self.backlog.extend(&buffer[..length]);
        Ok(length)
    }
}

/// Opens the port in non-blocking mode. The serialport crate polls and then reads. Another reader
/// may take the bytes in between, and a blocking read would then wait for ever.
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

/// Opens the port. Windows gives a port to one program at a time, so no other reader can make a
/// read block.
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
    /// A device with flow control, such as a Pico on USB, takes no input while its own output is
    /// unread. So a write that has to wait keeps reading, or each side would wait for the other.
    fn write(&mut self, mut piece: &[u8]) -> io::Result<()> {
        let start = Instant::now();
        let mut last_received = start;
        self.port()?.set_timeout(WRITE_SLICE)?;
        loop {
            let (is_native_usb, port) = (self.is_native_usb, self.port()?);
            if !piece.is_empty() {
                piece = &piece[nothing_yet(port.write(piece))?..];
            }
            // For a bridge, the bytes must also have left the driver, or it would join this piece to
            // the next. `flush` would wait for that, but it has no time limit.
            if piece.is_empty() && (is_native_usb || port.bytes_to_write().unwrap_or(0) == 0) {
                return Ok(());
            }
            if self.read_ahead()? > 0 {
                last_received = Instant::now();
            }
            if last_received.elapsed() > SILENT_WRITE_TIMEOUT
                || start.elapsed() > self.write_timeout
            {
                self.port()?.clear(ClearBuffer::Output)?;
                let reason = "it has stopped taking input";
                return Err(io::Error::new(io::ErrorKind::TimedOut, reason));
            }
            thread::sleep(POLL_INTERVAL);
        }
    }

    fn read(&mut self, buffer: &mut [u8], timeout: Duration) -> io::Result<usize> {
        if !self.backlog.is_empty() {
            return self.backlog.read(buffer);
        }
        let port = self.port()?;
        port.set_timeout(timeout.max(MIN_READ_TIMEOUT))?;
        match port.read(buffer) {
            Ok(0) => Err(io::ErrorKind::UnexpectedEof.into()),
            result => nothing_yet(result),
        }
    }

    fn now(&self) -> Duration {
        self.opened.elapsed()
    }
}

impl Drop for Serial {
    /// Linux waits 30 seconds to close a port that has unsent bytes, and not every driver can
    /// discard them. The end of the process cuts that wait short, if it is on another thread.
    fn drop(&mut self) {
        let has_unsent = |port: &mut Box<dyn SerialPort>| port.bytes_to_write().unwrap_or(0) > 0;
        if let Some(port) = self.port.take_if(has_unsent) {
            drop_within(CLOSE_TIMEOUT, port);
        }
    }
}

/// Drops `value` on a thread of its own, and waits no longer than `timeout` for that to finish.
fn drop_within(timeout: Duration, value: impl Send + 'static) {
    let (sender, receiver) = mpsc::channel::<()>();
    // A tuple's fields are dropped in order, so the channel closes when `value` is gone.
    let _ = thread::Builder::new().spawn(move || drop((value, sender)));
    let _ = receiver.recv_timeout(timeout);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_close_that_blocks_is_left_behind() {
        /// Its drop blocks until it receives from the channel.
        struct Stuck(mpsc::Receiver<()>);
        impl Drop for Stuck {
            fn drop(&mut self) {
                let _ = self.0.recv_timeout(Duration::from_secs(30));
            }
        }

        let (release, stuck) = mpsc::channel();
        drop_within(Duration::from_millis(10), Stuck(stuck));
        assert!(release.send(()).is_ok(), "the drop was waited for");
    }

    /// Writes to a pseudo-terminal until it has had no room for a while, and returns the count.
    #[cfg(unix)]
    fn fill(end: &mut dyn SerialPort, byte: u8) -> usize {
        end.set_timeout(WRITE_SLICE).unwrap();
        std::iter::repeat_with(|| end.write(&[byte]))
            .take_while(io::Result::is_ok)
            .count()
    }

    /// A device's end of a line, and a `Serial` whose writes block until the device reads.
    #[cfg(unix)]
    fn blocked_line() -> (serialport::TTYPort, Serial) {
        let (device, port) = serialport::TTYPort::pair().unwrap();
        let mut serial = Serial::open(&port.name().unwrap(), BAUD_RATE).unwrap();
        fill(serial.port().unwrap().as_mut(), b'.');
        (device, serial)
    }

    #[test]
    #[cfg(unix)]
    fn no_read_time_out_rounds_to_zero_milliseconds() {
        let (_device, mut serial) = blocked_line();
        assert_eq!(serial.read(&mut [0], Duration::from_micros(1)).unwrap(), 0);
        assert_eq!(serial.port().unwrap().timeout().as_millis(), 1);
    }

    #[test]
    #[cfg(unix)]
    fn a_write_that_waits_keeps_reading_and_loses_nothing() {
        let (mut device, mut serial) = blocked_line();
        let mut old_replies = vec![b'#'; fill(&mut device, b'#')];
        let still_due: Vec<u8> = (0..=u8::MAX).cycle().take(old_replies.len()).collect();
        old_replies.extend(&still_due);

        // Like a Pico, this device reads nothing until it has sent all that is due.
        let device = thread::spawn(move || {
            device.set_timeout(WRITE_TIMEOUT).unwrap();
            device.write_all(&still_due).unwrap();
            let request = io::BufReader::new(&mut device)
                .bytes()
                .map(io::Result::unwrap);
            (request.take_while(|&byte| byte != b'\n').last(), device)
        });
        serial.write(b"?\n").unwrap();
        let (last_byte, _device) = device.join().unwrap();
        assert_eq!(last_byte, Some(b'?'));

        let (mut received, mut buffer) = (Vec::<u8>::new(), [0; 256]);
        while received.len() < old_replies.len() {
            let length = serial.read(&mut buffer, WRITE_TIMEOUT).unwrap();
            assert_ne!(length, 0, "only {} bytes came", received.len());
            received.extend(&buffer[..length]);
        }
        assert_eq!(received, old_replies);
    }

    #[test]
    #[cfg(unix)]
    fn a_write_gives_up_on_a_device_that_talks_and_never_reads() {
        let (mut device, mut serial) = blocked_line();
        serial.write_timeout = 3 * WRITE_SLICE;
        let write = thread::spawn(move || serial.write(b"?\n"));
        while !write.is_finished() {
            let _ = device.write(b"chatter");
            thread::sleep(WRITE_SLICE);
        }
        let error = write.join().unwrap().unwrap_err();
        assert_eq!(error.kind(), io::ErrorKind::TimedOut);
    }
}
