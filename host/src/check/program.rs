//! A solver that is a program: one run for each board, which it gets on standard input.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use marble_core::{Board, Question};

use super::judge::{Response, Subject, Verdict};
use crate::base::child::Child;
use crate::base::failure::{Failure, Result};

/// More output than this can't be an answer.
const MAX_OUTPUT: usize = 64 * 1024;

const TICK: Duration = Duration::from_micros(500);

/// How long a pipe may stay open after its program has been killed.
const LINGER: Duration = Duration::from_secs(1);

pub struct Program {
    pub name: OsString,
    /// Passed as they are; no shell sees them.
    pub arguments: Vec<OsString>,
    pub timeout: Duration,
}

impl Subject for Program {
    fn respond(&mut self, _: Question, board: &Board) -> Result<Response> {
        self.run(board)
            .map_err(|error| Failure::Usage(format!("can't run {}: {error}", self.name.display())))
    }
}

impl Program {
    fn run(&self, board: &Board) -> io::Result<Response> {
        let mut command = Command::new(&self.name);
        command
            .args(&self.arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = Child::spawn(command)?;
        let start = Instant::now();

        let (input, output, messages) = child.take_pipes();
        let (output, messages) = (Tap::new(output)?, Tap::new(messages)?);
        if let Some(mut input) = input {
            // A board fits in any pipe. A program that doesn't read it is judged by its output.
            let _ = input.write_all(board.to_string().as_bytes());
        }
        let mishap = loop {
            match child.try_wait()? {
                _ if output.kept().total > MAX_OUTPUT => break Some(Verdict::EndlessOutput),
                Some(status) => {
                    break (!status.success()).then(|| Verdict::Crashed(status.to_string()));
                }
                None if start.elapsed() > self.timeout => {
                    break Some(Verdict::TimedOut(self.timeout));
                }
                None => thread::sleep(TICK),
            }
        };
        // Anything that it left running would hold the pipes open.
        drop(child);
        Ok(Response {
            output: output.finish(),
            messages: messages.finish(),
            mishap,
        })
    }
}

/// Drains a pipe on a thread of its own, and keeps the end of what came through.
struct Tap {
    kept: Arc<Mutex<Kept>>,
    /// Disconnects when the pipe closes.
    is_open: mpsc::Receiver<()>,
}

#[derive(Default)]
struct Kept {
    bytes: Vec<u8>,
    total: usize,
}

impl Tap {
    fn new(pipe: Option<impl Read + Send + 'static>) -> io::Result<Self> {
        let mut pipe = pipe.ok_or(io::ErrorKind::BrokenPipe)?;
        let (open, is_open) = mpsc::channel();
        let kept = Arc::new(Mutex::new(Kept::default()));
        let shared = Arc::clone(&kept);
        thread::Builder::new().spawn(move || {
            let mut chunk = [0; 8192];
            while let Ok(length @ 1..) = pipe.read(&mut chunk) {
                let mut kept = shared.lock().unwrap_or_else(PoisonError::into_inner);
                kept.total = kept.total.saturating_add(length);
                kept.bytes.extend(&chunk[..length]);
                let excess = kept.bytes.len().saturating_sub(2 * MAX_OUTPUT);
                kept.bytes.drain(..excess);
            }
            drop(open);
        })?;
        Ok(Self { kept, is_open })
    }

    fn kept(&self) -> MutexGuard<'_, Kept> {
        self.kept.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn finish(self) -> String {
        let _ = self.is_open.recv_timeout(LINGER);
        String::from_utf8_lossy(&self.kept().bytes).into_owned()
    }
}
