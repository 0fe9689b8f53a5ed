//! A simulated serial line at 115200 baud, with the real inbox and service at its far end.
//!
//! An emulated UART waits until the firmware has read each byte, so it never shows an overflow.
//! Here bytes arrive on time whether or not the device is ready. The host and the device each have
//! a simulated clock, so waiting costs a test nothing. The device's clock advances by the budgets
//! in [`costs`], and before each step the inbox gets every byte that has arrived by that clock.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io;
use std::time::Duration;

use embedded_hal_nb::{nb, serial::Read};
use marble_core::Solver;
use marble_firmware::{Feeder, Inbox, Reader, Service};
use marble_host::__private::Wire;

use crate::costs;

/// The time of one byte, which is ten bits at 115200 baud.
pub const BYTE_TIME: Duration = Duration::from_nanos(86_806);

/// The time of one instruction, taken as two cycles at 16 MHz.
const INSTRUCTION: Duration = Duration::from_nanos(125);

/// The delay that a USB bridge adds in each direction.
const LATENCY: Duration = Duration::from_millis(2);

/// A simulated micro:bit v1 and its cable.
pub struct TimedLine {
    /// The host's clock.
    pub now: Duration,
    /// How long the line to the device has carried bytes.
    pub busy: Duration,
    /// Everything that the device has sent.
    pub replies: Vec<u8>,
    /// The bytes in flight in each direction, each with the time of its arrival.
    to_device: VecDeque<(Duration, u8)>,
    to_host: VecDeque<(Duration, u8)>,
    /// The device's clock.
    device_now: Duration,
    /// How long the device takes to solve a board.
    board_time: Duration,
    service: Service<'static>,
    solver: Solver,
    feeder: Feeder<'static>,
    reader: Reader<'static>,
}

impl TimedLine {
    /// Makes a line whose device takes `instructions` to answer a board, and claims a buffer of
    /// `bytes`.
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

    /// Queues `bytes` behind any that are still being sent, and returns the time at which the last
    /// one leaves the host.
    pub fn send(&mut self, bytes: &[u8]) -> Duration {
        let last = self.to_device.back().map(|(arrival, _)| *arrival - LATENCY);
        let mut left = last.unwrap_or_default().max(self.now);
        for &byte in bytes {
            (left, self.busy) = (left + BYTE_TIME, self.busy + BYTE_TIME);
            self.to_device.push_back((left + LATENCY, byte));
        }
        left
    }

    /// Lets the device handle one byte or fault, or sleep until the next byte arrives. Returns
    /// `false` if the device is idle and no byte arrives by `deadline`.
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
        while let part @ [first, ..] = self.service.output(&mut self.solver) {
            // An answer starts a line, or follows a reply's verb or another answer.
            let starts = [&b"\n"[..], b" answer ", b","];
            let may_start =
                self.replies.is_empty() || starts.iter().any(|it| self.replies.ends_with(it));
            if may_start && (first.is_ascii_digit() || *first == b'-') {
                self.device_now += self.board_time;
            }
            // The firmware waits for each byte to be sent, and reads nothing meanwhile.
            for &byte in part {
                self.device_now += BYTE_TIME;
                self.to_host.push_back((self.device_now + LATENCY, byte));
            }
            self.replies.extend(part);
            let count = part.len();
            self.service.consume(count);
        }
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
