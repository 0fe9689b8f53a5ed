//! How long the client waits for a reply. That grows if the device turns out to be slow.

use std::time::Duration;

/// The time-out starts at the first of these, and grows to the second at most.
const FIRST: Duration = Duration::from_secs(1);
const MAX: Duration = Duration::from_secs(16);

/// A time-out that doubles with each silence, and keeps that length only if a late reply shows the need.
pub struct Timeout {
    current: Duration,
    usual: Duration,
}

impl Timeout {
    pub fn new() -> Self {
        Self {
            current: FIRST,
            usual: FIRST,
        }
    }

    /// How long to wait for the next reply.
    pub fn current(&self) -> Duration {
        self.current
    }

    /// The time-out that this device has been seen to need.
    pub fn usual(&self) -> Duration {
        self.usual
    }

    /// The time-out has passed in silence. The attempts may be lost, or the device may be slow.
    pub fn note_silence(&mut self) {
        self.current = MAX.min(2 * self.current);
    }

    /// A reply has come in time, so any silence before it was a loss.
    pub fn note_timely_reply(&mut self) {
        self.current = self.usual;
    }

    /// A reply has come after its time-out, so the device is slow and needs the longer one from now on.
    pub fn note_late_reply(&mut self) {
        self.usual = self.current;
    }
}
