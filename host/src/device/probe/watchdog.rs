//! Ends the command if a probe stops answering. Some of probe-rs's waits have no time-out, and
//! none can be cancelled.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;
use std::{process, thread};

use crate::base::failure::Failure;

/// Twice the longest single step, which is erasing a large sector.
const TIMEOUT: Duration = Duration::from_secs(15);

/// Watches until its last clone is dropped.
#[derive(Clone)]
pub(super) struct Watchdog(Sender<Duration>);

impl Watchdog {
    pub(super) fn start() -> Self {
        let (sender, progress) = mpsc::channel();
        thread::spawn(move || {
            let mut timeout = TIMEOUT;
            loop {
                match progress.recv_timeout(timeout) {
                    Ok(next) => timeout = next,
                    Err(RecvTimeoutError::Disconnected) => return,
                    Err(RecvTimeoutError::Timeout) => break,
                }
            }
            let reason = "the probe has stopped answering; plug it in again, and retry";
            process::exit(Failure::Device(reason.into()).report().into());
        });
        Self(sender)
    }

    pub(super) fn feed(&self) {
        let _ = self.0.send(TIMEOUT);
    }

    /// For `work` that may take any time, such as writing to a pager.
    pub(super) fn paused<T>(&self, work: impl FnOnce() -> T) -> T {
        let _ = self.0.send(Duration::MAX);
        let result = work();
        self.feed();
        result
    }
}
