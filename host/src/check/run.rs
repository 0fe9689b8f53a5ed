//! One run of a program: its input, its output, its limits and how it ends.

use std::fs::File;
use std::io::{self, PipeWriter, Read, Seek, Write};
use std::process::Command;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use super::judge::{Response, Verdict};
use super::limits::Usage;
use super::processes::{Processes, SAMPLE_INTERVAL};
use super::watcher::Request;

/// How often a running program is checked for its exit or too much output.
const POLL_INTERVAL: Duration = Duration::from_micros(250);

/// More bytes of output than this can't be an answer.
const MAX_OUTPUT: usize = 64 * 1024;

/// How long to wait for a pipe to close after its program was killed. A descendant that could not
/// be killed may hold it open for ever.
const PIPE_CLOSE_TIMEOUT: Duration = Duration::from_secs(1);

/// Runs a program to its end or to a limit, and kills all that it started. This waits only through
/// `pause`, whose failure ends the run early.
pub fn run(request: &Request, pause: impl Fn(Duration) -> io::Result<()>) -> io::Result<Response> {
    let input = standard_input(&request.input)
        .map_err(|error| io::Error::other(format!("no temporary file for its input: {error}")))?;
    let ((output, output_pipe), (stderr, stderr_pipe)) = (Capture::new()?, Capture::new()?);
    let mut command = Command::new(&request.name);
    command.args(&request.arguments);
    command.stdin(input).stdout(output_pipe).stderr(stderr_pipe);

    let limits = request.limits;
    let mut processes = Processes::spawn(command, limits)?;
    let mut usage = Usage::default();
    let (start, mut sampled) = (Instant::now(), Instant::now());
    let mut watch = || loop {
        if let Some(status) = processes.try_wait()? {
            return Ok((!status.success()).then(|| Verdict::Crashed(status.to_string())));
        }
        if sampled.elapsed() > SAMPLE_INTERVAL {
            usage = usage.max(processes.sample()?);
            sampled = Instant::now();
        }
        // These two verdicts are given below, also for a program that has ended by itself.
        if output.is_endless() || usage.verdict(limits).is_some() {
            return Ok(None);
        }
        if start.elapsed() > usage.deadline(limits) {
            return Ok(Some(Verdict::Stalled(limits.time)));
        }
        pause(POLL_INTERVAL)?;
    };
    let end: io::Result<_> = watch();
    let usage = usage.max(processes.kill());
    let mut abnormal_end = usage.verdict(limits).or(end?);

    let (mut text, stderr) = (output.finish(), stderr.finish());
    // Whether the program was killed for its output or ended first is chance, and so is where
    // that output stops. Neither may show in the response.
    if output.is_endless() {
        abnormal_end = Some(Verdict::EndlessOutput);
        text.truncate(MAX_OUTPUT);
    }
    Ok(Response {
        output: String::from_utf8_lossy(&text).into_owned(),
        stderr: String::from_utf8_lossy(&stderr).into_owned(),
        usage,
        abnormal_end,
    })
}

/// A regular file that holds `text`, as a judge and `< board.txt` give it. Fast input needs that,
/// because it asks for the file's size or maps the file into memory.
fn standard_input(text: &str) -> io::Result<File> {
    let mut file = tempfile::tempfile()?;
    file.write_all(text.as_bytes())?;
    file.rewind()?;
    Ok(file)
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
    /// Returns the capture, and the program's end of its pipe.
    fn new() -> io::Result<(Self, PipeWriter)> {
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

    fn is_endless(&self) -> bool {
        self.captured().total > MAX_OUTPUT
    }

    /// Waits for the pipe to close, and returns what was kept of it.
    fn finish(&self) -> Vec<u8> {
        let _ = self.is_open.recv_timeout(PIPE_CLOSE_TIMEOUT);
        self.captured().bytes.clone()
    }
}
