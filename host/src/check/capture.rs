//! Collects what a program writes to a pipe, in bounded memory and without ever blocking it.

use std::io::{self, PipeWriter, Read};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread;
use std::time::Duration;

/// More bytes of output than this can't be an answer.
pub const MAX_OUTPUT: usize = 64 * 1024;

/// How long to wait for a pipe to close after its program was killed. A descendant that could not
/// be killed may hold it open for ever.
const PIPE_CLOSE_TIMEOUT: Duration = Duration::from_secs(1);

/// Drains a pipe on a thread of its own, and keeps the start and the end of what came through.
pub struct Capture {
    captured: Arc<Mutex<Captured>>,
    /// Nothing is sent on this channel. It disconnects when the pipe closes.
    is_open: mpsc::Receiver<()>,
}

#[derive(Default)]
struct Captured {
    bytes: Vec<u8>,
    /// How many bytes came through, including those that were dropped from the middle.
    total: usize,
}

impl Capture {
    /// Returns the capture, and the program's end of its pipe.
    pub fn new() -> io::Result<(Self, PipeWriter)> {
        let (mut pipe, writer) = io::pipe()?;
        let (open, is_open) = mpsc::channel();
        let captured = Arc::new(Mutex::new(Captured::default()));
        let shared = Arc::clone(&captured);
        thread::Builder::new().spawn(move || {
            let mut chunk = [0; 8192];
            while let Ok(length @ 1..) = pipe.read(&mut chunk) {
                let mut captured = shared.lock().unwrap_or_else(PoisonError::into_inner);
                captured.total = captured.total.saturating_add(length);
                captured.bytes.extend(&chunk[..length]);
                let length = captured.bytes.len();
                if length > 2 * MAX_OUTPUT {
                    captured.bytes.drain(MAX_OUTPUT..length - MAX_OUTPUT);
                }
            }
            drop(open);
        })?;
        Ok((Self { captured, is_open }, writer))
    }

    fn captured(&self) -> MutexGuard<'_, Captured> {
        self.captured.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether more has come through than any answer holds.
    pub fn is_endless(&self) -> bool {
        self.captured().total > MAX_OUTPUT
    }

    /// Waits for the pipe to close, and returns what was kept of it.
    pub fn finish(&self) -> Vec<u8> {
        let _ = self.is_open.recv_timeout(PIPE_CLOSE_TIMEOUT);
        self.captured().bytes.clone()
    }
}
