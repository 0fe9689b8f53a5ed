//! The real inbox and service at the end of a line that keeps real time and never waits, as no
//! emulated UART does. Time is simulated, so waiting costs a test nothing.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io;
use std::time::Duration;

use embedded_hal_nb::{nb, serial::Read};
use marble_core::Solver;
use marble_firmware::{Feeder, Inbox, Reader, Service};
use marble_host::__private::Wire;

use crate::costs;

/// Ten bits at 115200 baud.
pub const BYTE_TIME: Duration = Duration::from_nanos(86_806);

/// Two cycles at 16 MHz.
const INSTRUCTION: Duration = Duration::from_nanos(125);

/// What a USB bridge adds, each way.
const LATENCY: Duration = Duration::from_millis(2);

/// A micro:bit v1 on its cable.
pub struct TimedLine {
    /// The host's clock.
    pub now: Duration,
    /// How long the line to the device has carried bytes.
    pub busy: Duration,
    /// Everything that the device has said.
    pub replies: Vec<u8>,
    /// Bytes, each with the time of its arrival.
    to_device: VecDeque<(Duration, u8)>,
    to_host: VecDeque<(Duration, u8)>,
    device_now: Duration,
    board_time: Duration,
    service: Service<'static>,
    solver: Solver,
    feeder: Feeder<'static>,
    reader: Reader<'static>,
}

impl TimedLine {
    /// Its device takes `instructions` to answer a board, and says that it buffers `bytes`.
    pub fn new(instructions: u32, bytes: usize) -> Self {
        let (feeder, reader) = Box::leak(Box::new(Inbox::new())).split();
        Self {
            now: Duration::ZERO,
            busy: Duration::ZERO,
            replies: Vec::new(),
            to_device: VecDeque::new(),
            to_host: VecDeque::new(),
            device_now: Duration::ZERO,
            board_time: INSTRUCTION * instructions,
            service: Service::new("mock").with_buffer(bytes),
            solver: Solver::new(),
            feeder,
            reader,
        }
    }

    /// Puts bytes on the line, after any that wait for it. Gives the time when they have left.
    pub fn send(&mut self, bytes: &[u8]) -> Duration {
        let last = self.to_device.back().map(|(arrival, _)| *arrival - LATENCY);
        let mut left = last.unwrap_or_default().max(self.now);
        for &byte in bytes {
            (left, self.busy) = (left + BYTE_TIME, self.busy + BYTE_TIME);
            self.to_device.push_back((left + LATENCY, byte));
        }
        left
    }

    /// Lets the device do one thing, and tells whether there was one to do by the `deadline`.
    pub fn step(&mut self, deadline: Duration) -> bool {
        while let Some((_, byte)) = pop_arrived(&mut self.to_device, self.device_now) {
            self.feeder.push(Ok(byte));
        }
        let is_taken = match (self.reader.read(), self.to_device.front()) {
            (Ok(byte), _) => self.service.receive(&[byte]) == 1,
            (Err(nb::Error::Other(fault)), _) => self.service.receive_fault(fault),
            (_, Some(&(arrival, _))) if arrival <= deadline => {
                self.device_now = arrival;
                return true;
            }
            _ => return false,
        };
        assert!(is_taken);
        self.device_now += INSTRUCTION * costs::PER_BYTE;
        self.reply();
        true
    }

    fn reply(&mut self) {
        let (mut piece, mut reply) = ([0; 64], Vec::new());
        while let length @ 1.. = self.service.reply(&mut self.solver, &mut piece) {
            reply.extend(&piece[..length]);
        }
        let text = String::from_utf8_lossy(&reply);
        if text.contains(" answer ") || text.starts_with(|first| "-0123456789".contains(first)) {
            self.device_now += self.board_time;
        }
        // Sending blocks for each byte.
        for &byte in &reply {
            self.device_now += BYTE_TIME;
            self.to_host.push_back((self.device_now + LATENCY, byte));
        }
        self.replies.extend(reply);
    }
}

/// Takes the next byte off a line, with its time of arrival, if that is no later than `time`.
fn pop_arrived(line: &mut VecDeque<(Duration, u8)>, time: Duration) -> Option<(Duration, u8)> {
    line.front().filter(|(arrival, _)| *arrival <= time)?;
    line.pop_front()
}

/// The host's end of a [`TimedLine`].
pub struct HostEnd<'a>(pub &'a RefCell<TimedLine>);

impl Wire for HostEnd<'_> {
    fn write(&mut self, piece: &[u8]) -> io::Result<()> {
        let line = &mut *self.0.borrow_mut();
        line.now = line
            .send(piece)
            .min(line.now + BYTE_TIME * piece.len() as u32);
        Ok(())
    }

    fn read(&mut self, buffer: &mut [u8], timeout: Duration) -> io::Result<usize> {
        let line = &mut *self.0.borrow_mut();
        let deadline = line.now + timeout;
        while line.to_host.is_empty() && line.device_now < deadline && line.step(deadline) {}
        let Some((arrival, byte)) = pop_arrived(&mut line.to_host, deadline) else {
            line.now = deadline;
            return Ok(0);
        };
        (line.now, buffer[0]) = (line.now.max(arrival), byte);
        Ok(1)
    }

    fn now(&self) -> Duration {
        self.0.borrow().now
    }
}
