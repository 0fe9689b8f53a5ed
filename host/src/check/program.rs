//! A solver that is a program. It is run once for each board, which it gets on standard input, and
//! also in a file if it needs one.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use marble_core::Board;

use super::judge::{Response, SolverUnderTest, Verdict};
use super::{InputFile, hint};
use crate::base::child::Child;
use crate::base::failure::{Failure, Result};

/// More bytes of output than this can't be an answer.
const MAX_OUTPUT: usize = 64 * 1024;

/// How often a running program is checked for its exit, a time-out or too much output.
const POLL_INTERVAL: Duration = Duration::from_micros(500);

/// How long to wait for a pipe to close after its program was killed. A descendant that could not
/// be killed may hold it open for ever.
const PIPE_CLOSE_TIMEOUT: Duration = Duration::from_secs(1);

/// The command that runs a solver, and how to run it.
pub struct Program {
    /// The executable, as the user named it.
    pub name: OsString,
    /// These are passed as they are, and no shell sees them.
    pub arguments: Vec<OsString>,
    /// How long one run may take.
    pub timeout: Duration,
    /// The file that also gets each board, if the program reads one.
    pub input_file: Option<InputFile>,
}

impl SolverUnderTest for Program {
    fn response(&mut self, board: &Board) -> Result<Response> {
        let attempt = || match &self.input_file {
            Some(file) => file.with_board(board, || self.run_or_explain(board)),
            None => self.run_or_explain(board),
        };
        let response = attempt()?;
        match response.abnormal_end {
            // The machine may have been busy, so one time-out is forgiven.
            Some(Verdict::TimedOut(_)) => attempt(),
            _ => Ok(response),
        }
    }
}

impl Program {
    fn run_or_explain(&self, board: &Board) -> Result<Response> {
        self.run(&board.to_string()).map_err(|error| {
            let hint = hint::cant_start(&self.name, &error);
            let hint = hint.map_or_else(String::new, |hint| format!("; {hint}"));
            Failure::Usage(format!("can't run {}: {error}{hint}", self.name.display()))
        })
    }

    fn run(&self, board: &str) -> io::Result<Response> {
        // A board fits in any pipe's buffer, so this write can't block. The reading end is kept, to
        // see afterwards what the program left unread.
        let (input, mut writer) = io::pipe()?;
        writer.write_all(board.as_bytes())?;
        drop(writer);
        let mut command = Command::new(&self.name);
        command
            .args(&self.arguments)
            .stdin(input.try_clone()?)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = Child::spawn(command)?;
        let start = Instant::now();

        let (output, stderr) = child.take_pipes();
        let (output, stderr) = (Capture::new(output)?, Capture::new(stderr)?);
        let abnormal_end = loop {
            match child.try_wait()? {
                _ if output.captured().total > MAX_OUTPUT => break Some(Verdict::EndlessOutput),
                Some(status) => {
                    break (!status.success()).then(|| Verdict::Crashed(status.to_string()));
                }
                None if start.elapsed() > self.timeout => {
                    break Some(Verdict::TimedOut(self.timeout));
                }
                None => thread::sleep(POLL_INTERVAL),
            }
        };
        // This kills anything that the program left running, which would hold the pipes open.
        drop(child);
        Ok(Response {
            output: output.finish(),
            stderr: stderr.finish(),
            is_input_unread: self.input_file.is_none()
                && Capture::new(Some(input))?.finish() == board,
            abnormal_end,
        })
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

    /// Waits for the pipe to close, and returns what was kept of its text.
    fn finish(self) -> String {
        let _ = self.is_open.recv_timeout(PIPE_CLOSE_TIMEOUT);
        String::from_utf8_lossy(&self.captured().bytes).into_owned()
    }
}
