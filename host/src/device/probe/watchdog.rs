//! Ends the command if a probe stops answering. Some of probe-rs's waits have no timeout and none
//! can be cancelled, so another thread has to end the whole process.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;
use std::{process, thread};

use crate::base::failure::Failure;
use crate::base::time_limit;

/// How long the probe may show no progress. It is twice the longest single step, which is erasing a
/// large sector.
fn timeout() -> Duration {
    time_limit::named("probe", Duration::from_secs(15))
}

/// Ends the process unless it is fed in time. It stops watching when its last clone is dropped.
/// Each message to its thread is the time allowed until the next message.
#[derive(Clone)]
pub(super) struct Watchdog(Sender<Duration>);

impl Watchdog {
    pub(super) fn start() -> Self {
        let (sender, progress) = mpsc::channel();
        thread::spawn(move || {
            let mut timeout = timeout();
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

    /// Reports progress, which starts the timeout afresh.
    pub(super) fn feed(&self) {
        let _ = self.0.send(timeout());
    }

    /// Suspends the timeout during `work` that may take any time, such as writing to a pager.
    pub(super) fn paused<T>(&self, work: impl FnOnce() -> T) -> T {
        let _ = self.0.send(Duration::MAX);
        let result = work();
        self.feed();
        result
    }
}
