//! The attempts that the client has sent, and that the device may still hold.
//!
//! A device replies in order. So a reply shows that all earlier attempts have been answered or lost.

use std::collections::VecDeque;

/// The sequence numbers of the attempts in flight, oldest first.
#[derive(Default)]
pub struct InFlight {
    /// Those whose time-out has passed. They are all older than the others.
    overdue: VecDeque<u32>,
    awaited: VecDeque<u32>,
}

/// Whether a reply came before its attempt's time-out had passed.
pub enum Arrival {
    Timely,
    Late,
}

impl InFlight {
    /// The attempts whose time-out has not passed.
    pub fn awaited(&self) -> &VecDeque<u32> {
        &self.awaited
    }

    pub fn has_overdue(&self) -> bool {
        !self.overdue.is_empty()
    }

    /// All attempts in flight, overdue or not.
    pub fn all(&self) -> impl Iterator<Item = u32> {
        self.overdue.iter().chain(&self.awaited).copied()
    }

    /// An attempt has been sent.
    pub fn note_attempt(&mut self, sequence: u32) {
        self.awaited.push_back(sequence);
    }

    /// The time-out has passed with no reply.
    pub fn note_timeout(&mut self) {
        self.overdue.append(&mut self.awaited);
    }

    /// A reply has come, which ends its attempt and all earlier ones. `None` if it is for no attempt in
    /// flight.
    pub fn note_reply(&mut self, sequence: u32) -> Option<Arrival> {
        let find = |attempts: &VecDeque<u32>| attempts.iter().position(|&it| it == sequence);
        if let Some(index) = find(&self.overdue) {
            self.overdue.drain(..=index);
            return Some(Arrival::Late);
        }
        let index = find(&self.awaited)?;
        self.overdue.clear();
        self.awaited.drain(..=index);
        Some(Arrival::Timely)
    }
}
