//! Stand-ins for the two ends of a serial line: a person's terminal program, and a mock device.

use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use marble_firmware::protocol::BAUD_RATE;
use marble_host::__private::port_settings;
use serialport::{SerialPort, TTYPort};

use super::marble::PATIENCE;

/// A terminal program, open on a board's port.
pub struct Terminal(BufReader<Box<dyn SerialPort>>);

impl Terminal {
    pub fn open(path: &str) -> Self {
        // The port is not locked, because a process that another test forks would inherit the lock
        // for a moment.
        let port = port_settings(path, BAUD_RATE)
            .exclusive(false)
            .timeout(PATIENCE);
        Self(BufReader::new(port.open().unwrap()))
    }

    /// Types `text`, with the CR that Enter sends.
    pub fn paste(&mut self, text: &str) {
        self.0
            .get_mut()
            .write_all(text.replace('\n', "\r").as_bytes())
            .unwrap();
    }

    pub fn read_line(&mut self) -> String {
        let mut line = String::new();
        self.0.read_line(&mut line).unwrap();
        line.strip_suffix("\r\n").expect("a CRLF").to_owned()
    }

    pub fn ask(&mut self, text: &str) -> String {
        self.paste(text);
        self.read_line()
    }
}

/// A serial port with a closure behind it. The closure gets the bytes that arrive, or none after a
/// pause, and returns its reply. It returns `None` to unplug the device.
pub struct FakePort {
    pub path: String,
    is_done: Arc<AtomicBool>,
}

impl FakePort {
    pub fn new<F: FnMut(&[u8]) -> Option<Vec<u8>>>(
        device: impl FnOnce() -> F + Send + 'static,
    ) -> Self {
        let (mut line, port) = pty();
        let (path, is_done) = (port.name().unwrap(), Arc::new(AtomicBool::new(false)));
        let should_stop = Arc::clone(&is_done);
        thread::spawn(move || {
            let (mut device, _held_open, mut received) = (device(), port, [0; 256]);
            line.set_timeout(Duration::from_millis(20)).unwrap();
            while !should_stop.load(Ordering::Relaxed) {
                let length = match line.read(&mut received) {
                    Err(error) if error.kind() == ErrorKind::TimedOut => 0,
                    result => result.unwrap(),
                };
                let Some(reply) = device(&received[..length]) else {
                    return;
                };
                // The write may time out if nobody reads the port, which is no error here.
                let _ = line.write_all(&reply);
            }
        });
        Self { path, is_done }
    }
}

impl Drop for FakePort {
    fn drop(&mut self) {
        self.is_done.store(true, Ordering::Relaxed);
    }
}

/// Opens a pseudo-terminal, and returns the device's end and the port's. No child inherits them.
pub fn pty() -> (TTYPort, TTYPort) {
    let (line, port) = TTYPort::pair().unwrap();
    // Clones close on exec, and the originals don't.
    (
        line.try_clone_native().unwrap(),
        port.try_clone_native().unwrap(),
    )
}
