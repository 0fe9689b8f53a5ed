//! A dev board on a serial port, real or emulated, as the commands use it. This layer turns the
//! link's errors into messages that name the device and say what to do.

use marble_core::{Board, Problem, Question};
use marble_firmware::protocol::BAUD_RATE;

use super::serial::Serial;
use super::{Batcher, LinkError};
use crate::base::failure::{Failure, Result};
use crate::device::emulator::Emulator;
use crate::puzzle::answer::{self, Answer};

/// The advice names `--board`, because a bare `marble flash` may choose another of the user's boards.
const FLASH: &str = "run `marble flash --board NAME`";

/// A connected device. Several questions may be in flight, and answers come in the order of their
/// questions.
pub struct Device {
    client: Batcher<Serial>,
    /// How error messages refer to the device.
    name: String,
    /// The emulator that runs the device, if it is not real. It stops when the device is dropped.
    emulator: Option<Emulator>,
}

/// What came of greeting the firmware on a serial port.
pub enum Greeting {
    /// marble's firmware answered on the port at this path.
    Answered(String),
    /// The port opened, but no right answer came, for this reason.
    Unanswered(String),
    /// No port could be opened, for this reason. That says nothing about the firmware.
    Unsent(String),
}

impl Device {
    /// Finds out whether marble's firmware answers on the serial port at `path`.
    pub fn greet(path: &str) -> Greeting {
        let serial = match Serial::open(path, BAUD_RATE) {
            Ok(serial) => serial,
            Err(failure) => return Greeting::Unsent(failure.into_message()),
        };
        match Self::connect(serial, format!("the device on {path}")) {
            Ok(_) => Greeting::Answered(path.into()),
            Err(failure) => Greeting::Unanswered(failure.into_message()),
        }
    }

    /// Connects to the device on the serial port at `path`.
    pub fn on_port(path: &str, baud_rate: u32) -> Result<Self> {
        Self::connect(
            Serial::open(path, baud_rate)?,
            format!("the device on {path}"),
        )
    }

    /// Connects to the board in `emulator`, and shows what the firmware logged as it started.
    pub fn in_emulator(emulator: Emulator) -> Result<Self> {
        let mut device = Self::connect(
            Serial::open(emulator.port(), BAUD_RATE)?,
            "the emulated board".into(),
        )?;
        device.emulator.insert(emulator).poll()?;
        Ok(device)
    }

    fn connect(serial: Serial, name: String) -> Result<Self> {
        let baud_rate = serial.baud_rate;
        let client = Batcher::connect(serial, fastrand::u32(..1_000_000_000));
        let client = client.map_err(|it| Failure::Device(cant_connect(&name, baud_rate, &it)))?;
        Ok(Self {
            client,
            name,
            emulator: None,
        })
    }

    /// Whether an answer has to be taken before the next question.
    pub fn is_full(&self) -> bool {
        self.client.is_full()
    }

    /// Asks a question, and does not wait for the answer.
    pub fn submit(&mut self, question: Question, board: &Board) {
        self.client.submit(question, board);
    }

    /// The device's reply to the oldest question, as text that may not be a valid answer.
    pub fn next_reply(&mut self) -> Result<String> {
        let reply = self.client.next_answer();
        self.explain(reply.unwrap_or(Err(LinkError::Silent)))
    }

    /// Waits for the reply to every question so far, and drops it.
    pub fn skip_replies(&mut self) -> Result {
        while let Some(reply) = self.client.next_answer() {
            self.explain(reply)?;
        }
        Ok(())
    }

    /// The answer to the oldest question, which was about `problem`.
    pub fn next_answer(&mut self, problem: Problem) -> Result<Answer> {
        let text = self.next_reply()?;
        answer::read(problem, &text).map_err(|_| {
            Failure::Device(format!(
                "{} sent `{text}`, which is no answer to {problem}",
                self.name
            ))
        })
    }

    /// Polls the emulator, if there is one, and turns a link error into a failure that names the
    /// device.
    fn explain(&mut self, reply: Result<String, LinkError>) -> Result<String> {
        // If the emulator has failed, its own error says more than the link's, so it comes first.
        self.emulator.as_mut().map_or(Ok(()), Emulator::poll)?;
        reply.map_err(|error| Failure::Device(format!("{} {error}", self.name)))
    }
}

/// The message for a device that does not reply to `hello`.
fn cant_connect(name: &str, baud_rate: u32, error: &LinkError) -> String {
    let other =
        format!("if it does not run at {baud_rate} baud, pass --baud; if it runs other firmware");
    match error {
        LinkError::Gone(_) => format!("{name} {error}; plug it in again"),
        LinkError::Silent => {
            format!("{name} {error}; check the port and the wiring, or {FLASH}")
        }
        LinkError::Loopback => {
            format!("{name} {error}: a loopback; check that TX is not wired to RX")
        }
        LinkError::Talking => {
            format!("{name} {error}; let a long paste end; {other}, {FLASH}")
        }
        LinkError::Garbled => format!("{name} {error}; {other}, {FLASH}"),
        LinkError::Outdated(_) => format!(
            "{name} {error}; if that is your own firmware, rebuild it with this version of \
             marble-firmware; otherwise flash it again: {FLASH}"
        ),
        _ => format!("{name} seems to run other firmware; {FLASH}"),
    }
}

#[cfg(test)]
mod tests {
    use std::collections::VecDeque;
    use std::io::{self, Read};
    use std::time::Duration;

    use super::*;
    use crate::device::link::Wire;

    /// A device that has no marble on it, on a clock that only reading advances.
    #[derive(Default)]
    struct OtherFirmware {
        echoes: bool,
        /// What it prints whenever it has nothing else to send.
        chatter: &'static [u8],
        unread: VecDeque<u8>,
        now: Duration,
    }

    impl Wire for OtherFirmware {
        fn write(&mut self, piece: &[u8]) -> io::Result<()> {
            self.unread.extend(piece.iter().filter(|_| self.echoes));
            Ok(())
        }

        fn read(&mut self, buffer: &mut [u8], timeout: Duration) -> io::Result<usize> {
            if self.unread.is_empty() {
                self.now += timeout.min(Duration::from_millis(20));
                self.unread.extend(self.chatter);
            }
            self.unread.read(buffer)
        }

        fn now(&self) -> Duration {
            self.now
        }
    }

    #[test]
    fn a_device_without_this_firmware_gets_its_own_advice() {
        for (echoes, chatter, advice) in [
            (
                false,
                "",
                "does not answer, or another program is reading the port; check the port",
            ),
            (true, "", "a loopback; check that TX is not wired to RX"),
            (
                false,
                "temperature = 21",
                "if it runs other firmware, run `marble flash --board NAME`",
            ),
            (
                false,
                "\u{fe}x\u{80}",
                "if it does not run at 9600 baud, pass --baud",
            ),
        ] {
            let wire = OtherFirmware {
                echoes,
                chatter: chatter.as_bytes(),
                ..OtherFirmware::default()
            };
            let message = cant_connect("it", 9600, &Batcher::connect(wire, 1).err().unwrap());
            assert!(message.contains(advice), "{message}");
        }
    }
}
