//! One run of a program: its time limit, its output and how it ends.

use std::io::{self, Read};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use super::judge::{Response, Verdict};
use super::stdin::Stdin;
use crate::base::child::Child;

/// More bytes of output than this can't be an answer.
const MAX_OUTPUT: usize = 64 * 1024;

/// How long to wait for a pipe to close after its program was killed. A descendant that could not
/// be killed may hold it open for ever.
const PIPE_CLOSE_TIMEOUT: Duration = Duration::from_secs(1);

/// A program that has been started. Dropping this kills it.
pub struct Run {
    /// This is `None` once the run has ended.
    child: Option<Child>,
    stdin: Stdin,
    output: Capture,
    stderr: Capture,
    start: Instant,
    timeout: Duration,
}

impl Run {
    pub fn start(mut command: Command, stdin: Stdin, timeout: Duration) -> io::Result<Self> {
        command
            .stdin(stdin.for_child()?)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = Child::spawn(command)?;
        let (output, stderr) = child.take_pipes();
        Ok(Self {
            child: Some(child),
            stdin,
            output: Capture::new(output)?,
            stderr: Capture::new(stderr)?,
            start: Instant::now(),
            timeout,
        })
    }

    /// Returns the response, once, when the program has ended or has had to be killed.
    pub fn poll(&mut self) -> io::Result<Option<Response>> {
        let Some(child) = &mut self.child else {
            return Ok(None);
        };
        let mut abnormal_end = match child.try_wait()? {
            Some(status) => (!status.success()).then(|| Verdict::Crashed(status.to_string())),
            None if self.start.elapsed() > self.timeout => Some(Verdict::TimedOut(self.timeout)),
            // The verdict on too much output is given below, also for a program that has ended.
            None if self.output.is_endless() => None,
            None => return Ok(None),
        };
        // This kills anything that the program left running, which would hold the pipes open.
        self.child = None;
        let (mut output, stderr) = (self.output.finish(), self.stderr.finish());
        // Whether the program was killed for its output or ended first is chance, and so is where
        // that output stops. Neither may show in the response.
        let is_endless = self.output.is_endless();
        if is_endless {
            abnormal_end = Some(Verdict::EndlessOutput);
            output.truncate(MAX_OUTPUT);
        }
        Ok(Some(Response {
            output: String::from_utf8_lossy(&output).into_owned(),
            stderr: String::from_utf8_lossy(&stderr).into_owned(),
            has_touched_input: is_endless || self.stdin.is_touched()?,
            abnormal_end,
        }))
    }
}

/// Drains a pipe on a thread of its own, and keeps the start and the end of what came through.
struct Capture {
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
    fn new(pipe: Option<impl Read + Send + 'static>) -> io::Result<Self> {
        let mut pipe = pipe.ok_or(io::ErrorKind::BrokenPipe)?;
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
        Ok(Self { captured, is_open })
    }

    fn captured(&self) -> MutexGuard<'_, Captured> {
        self.captured.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn is_endless(&self) -> bool {
        self.captured().total > MAX_OUTPUT
    }

    /// Waits for the pipe to close, and returns what was kept of it.
    fn finish(&self) -> Vec<u8> {
        let _ = self.is_open.recv_timeout(PIPE_CLOSE_TIMEOUT);
        self.captured().bytes.clone()
    }
}
