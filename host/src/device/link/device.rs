//! A board on a serial port, real or emulated, that answers questions.

use marble_core::{Board, Question};

use super::serial::Serial;
use super::{Client, LinkError};
use crate::base::failure::{Failure, Result};
use crate::device::emulator::Emulator;
use crate::puzzle::answer::{self, Answer};

pub struct Device {
    client: Client<Serial>,
    /// What messages call it.
    name: String,
    emulator: Option<Emulator>,
}

impl Device {
    pub fn on_port(path: &str) -> Result<Self> {
        Self::connect(path, format!("the device on {path}"))
    }

    pub fn in_emulator(emulator: Emulator) -> Result<Self> {
        let mut device = Self::connect(emulator.port(), "the emulated board".into())?;
        device.emulator.insert(emulator).poll()?;
        Ok(device)
    }

    fn connect(path: &str, name: String) -> Result<Self> {
        let client = Client::connect(Serial::open(path)?, fastrand::u32(..1_000_000_000));
        let client = client.map_err(|error| {
            Failure::Device(match error {
                LinkError::Gone(_) => format!("{name} {error}; plug it in again"),
                LinkError::Silent => {
                    format!("{name} {error}; check the port and the wiring, or run `marble flash`")
                }
                _ => format!("{name} seems to run other firmware; run `marble flash`"),
            })
        })?;
        Ok(Self {
            client,
            name,
            emulator: None,
        })
    }

    /// What the device says of `board`, be it an answer or not.
    pub fn ask(&mut self, question: Question, board: &Board) -> Result<String> {
        let reply = self.client.ask(question, board);
        // First, because an emulator's own account of a failure says more.
        self.emulator.as_mut().map_or(Ok(()), Emulator::poll)?;
        reply.map_err(|error| Failure::Device(format!("{} {error}", self.name)))
    }

    pub fn answer(&mut self, question: Question, board: &Board) -> Result<Answer> {
        let (text, problem) = (self.ask(question, board)?, question.problem);
        answer::read(problem, &text).map_err(|_| {
            Failure::Device(format!(
                "{} sent `{text}`, which is no answer to {problem}",
                self.name
            ))
        })
    }
}
