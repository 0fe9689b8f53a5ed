//! One run of a program: its input, its output, its limits and how it ends.

use std::ffi::OsString;
use std::io::{self, Read, Seek, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::capture::{Capture, MAX_OUTPUT};
use super::limits::Usage;
use super::processes::{Processes, SAMPLE_INTERVAL};
use super::response::{Response, Verdict};

/// How often a running program is checked for its exit or too much output.
const POLL_INTERVAL: Duration = Duration::from_micros(250);

/// A program that gets as little as one part in this many of a core is still taken to be at work.
const BUSIEST_MACHINE: u32 = 10;

/// What to run, and on what.
#[derive(Serialize, Deserialize)]
pub struct Request {
    pub name: OsString,
    pub arguments: Vec<OsString>,
    /// What the run may use.
    pub limits: Usage,
    /// The text of the board.
    pub input: String,
    /// Whether standard input is a pipe, and not the usual file.
    pub is_piped: bool,
}

/// What watching a program has shown.
struct Watched {
    /// How the program ended, or `None` if it has to be killed.
    status: Option<ExitStatus>,
    /// The most time and memory that any sample showed.
    usage: Usage,
}

/// Runs a program to its end or to a limit, and kills all that it started. This waits only through
/// `pause`, whose failure ends the run early.
pub fn run(request: &Request, pause: impl Fn(Duration) -> io::Result<()>) -> io::Result<Response> {
    let (input, mut rest_of_input) = standard_input(request)
        .map_err(|error| io::Error::other(format!("no temporary file for its input: {error}")))?;
    let (stdout, stdout_pipe) = Capture::new()?;
    let (stderr, stderr_pipe) = Capture::new()?;
    let mut command = Command::new(&request.name);
    command.args(&request.arguments);
    command.stdin(input).stdout(stdout_pipe).stderr(stderr_pipe);

    let mut processes = Processes::spawn(command, request.limits)?;
    let watched = watch(&mut processes, &stdout, request.limits, pause);
    // The processes are killed even if watching them has failed.
    let final_usage = processes.kill();
    let watched = watched?;
    let usage = watched.usage.max(final_usage);

    let mut output = stdout.finish();
    // Where endless output stops is chance, which must not show in the response.
    output.truncate(MAX_OUTPUT);
    let mut rest = vec![0; request.input.len()];
    Ok(Response {
        output: String::from_utf8_lossy(&output).into_owned(),
        stderr: String::from_utf8_lossy(&stderr.finish()).into_owned(),
        is_input_left: rest_of_input.read_exact(&mut rest).is_ok(),
        usage,
        abnormal_end: abnormal_end(watched.status, usage, request.limits, &stdout),
    })
}

/// Waits until the program ends by itself, or has done something for which it has to be killed.
fn watch(
    processes: &mut Processes,
    stdout: &Capture,
    limits: Usage,
    pause: impl Fn(Duration) -> io::Result<()>,
) -> io::Result<Watched> {
    let start = Instant::now();
    let mut last_sample = start;
    let mut usage = Usage::default();
    loop {
        let status = processes.try_wait()?;
        if status.is_some() {
            return Ok(Watched { status, usage });
        }
        if last_sample.elapsed() > SAMPLE_INTERVAL {
            usage = usage.max(processes.sample()?);
            last_sample = Instant::now();
        }
        let is_over_a_limit = usage.memory > limits.memory || usage.time > limits.time;
        let is_overdue = start.elapsed() > deadline(usage.time, limits.time);
        if is_over_a_limit || is_overdue || stdout.is_endless() {
            return Ok(Watched { status, usage });
        }
        pause(POLL_INTERVAL)?;
    }
}

/// How long by the clock a run may last, if it has `used` this much of its `limit` on processor
/// time. Work extends that, so that the clock ends a program that sleeps, but not one that waits its
/// turn on a busy machine.
fn deadline(used: Duration, limit: Duration) -> Duration {
    limit
        .saturating_mul(2)
        .saturating_add(used * BUSIEST_MACHINE)
}

/// The verdict on how a run has ended, or `None` if its output is to be judged. `status` is `None`
/// for a program that was killed.
///
/// The limits come before the status, because it is chance whether a program that passes one is
/// killed for that or ends first.
fn abnormal_end(
    status: Option<ExitStatus>,
    usage: Usage,
    limits: Usage,
    stdout: &Capture,
) -> Option<Verdict> {
    match status {
        _ if stdout.is_endless() => Some(Verdict::EndlessOutput),
        _ if usage.memory > limits.memory => Some(Verdict::OutOfMemory),
        _ if usage.time > limits.time => Some(Verdict::TimedOut),
        // The deadline is the only other reason to kill a program.
        None => Some(Verdict::Stalled),
        Some(status) if status.success() => None,
        Some(status) => Some(Verdict::Crashed(status.to_string())),
    }
}

/// The program's standard input, and a second handle that reads what the program has left of it.
///
/// Usually it is a regular file, as a judge and `< board.txt` give it. Fast input needs that,
/// because it asks for the file's size or maps the file into memory.
fn standard_input(request: &Request) -> io::Result<(Stdio, Box<dyn Read>)> {
    let text = request.input.as_bytes();
    if request.is_piped {
        // A board is far smaller than a pipe's buffer, so this does not block.
        let (pipe, mut writer) = io::pipe()?;
        writer.write_all(text)?;
        return Ok((pipe.try_clone()?.into(), Box::new(pipe)));
    }
    let mut file = tempfile::tempfile()?;
    file.write_all(text)?;
    file.rewind()?;
    Ok((file.try_clone()?.into(), Box::new(file)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_postpones_the_deadline() {
        let seconds = Duration::from_secs;
        assert_eq!(deadline(seconds(0), seconds(2)), seconds(4));
        assert_eq!(deadline(seconds(2), seconds(2)), seconds(24));
    }
}
