//! Runs the `marble` command.

use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use marble_tests::boards;

/// The path of the command under test.
pub const MARBLE: &str = env!("CARGO_BIN_EXE_marble-under-test");

/// The path of a solver that has the flaw which its arguments name.
pub const SOLVER: &str = env!("CARGO_BIN_EXE_flawed-solver");

/// The ways in which [`SOLVER`] can read its standard input on this system, besides the plain one.
pub const READINGS: &[&str] = if cfg!(unix) {
    &["by-size", "mapped", "reopened"]
} else {
    &["by-size"]
};

/// Shrinking gets as long as `--timeout`. With this option it runs to its end, however busy the
/// machine is.
pub const UNHURRIED: &str = "--timeout=250";

/// How long to wait for something that should be immediate, on the slowest machine.
pub const PATIENCE: Duration = Duration::from_secs(30);

/// A command that takes longer than this hangs. It is enough to build a firmware image too.
pub const LONGEST_COMMAND: Duration = Duration::from_secs(300);

/// The exit code and the output of a command that has ended.
#[derive(Debug, PartialEq)]
pub struct Ran {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Ran {
    /// Asserts that the command succeeded, and returns its standard output.
    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!(self.code, Some(0), "{self:#?}");
        self.out
    }

    /// Asserts that the command failed with `code`, and with a one-line message that has `words`.
    #[track_caller]
    pub fn assert_fails(&self, code: i32, words: &str) {
        assert_eq!(
            (self.code, self.err.lines().count()),
            (Some(code), 1),
            "{self:#?}"
        );
        assert!(self.err.contains(words), "{self:#?}");
    }
}

/// The command, to be run in the folder of test boards.
pub fn command(arguments: &[&str]) -> Command {
    let mut command = program(MARBLE);
    command.args(arguments).current_dir(boards::folder());
    command
}

/// Any program, with its streams piped and the environment that `marble` is tested in.
pub fn program(name: &str) -> Command {
    let mut command = Command::new(name);
    // The tests may themselves run under `nohup`, and the program must not inherit that.
    #[cfg(unix)]
    // SAFETY: the closure only makes a system call, which is allowed between fork and exec.
    unsafe {
        std::os::unix::process::CommandExt::pre_exec(&mut command, || {
            libc::signal(libc::SIGHUP, libc::SIG_DFL);
            Ok(())
        });
    }
    // The command ignores a cache folder that is not absolute, and under Wine this one has no drive.
    let cache = std::path::absolute(env!("CARGO_TARGET_TMPDIR")).unwrap();
    command
        .env("XDG_CACHE_HOME", cache)
        // On a slow machine, any check would otherwise get the advice for a long one.
        .env("SHORTEN_LIMIT", "long-check=1000000")
        .env_remove("COLUMNS")
        .env_remove("LINES")
        .env_remove("CLICOLOR_FORCE")
        .env_remove("NO_COLOR");
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
}

/// Runs the command with no input.
pub fn marble(arguments: &[&str]) -> Ran {
    run(&mut command(arguments), "")
}

/// Runs the command with `input` on its standard input.
pub fn marble_on(input: &str, arguments: &[&str]) -> Ran {
    run(&mut command(arguments), input)
}

/// The text of each board that `marble check` tries by default.
pub fn built_in_boards() -> Vec<String> {
    boards::split(&marble(&["generate", "--built-in"]).success())
}

/// Runs `command` to its end, with `input` on its standard input.
pub fn run(command: &mut Command, input: &str) -> Ran {
    let mut running = Running::start(command);
    let mut stdin = running.0.stdin.take().unwrap();
    thread::scope(|scope| {
        // A command that fails early does not read its input.
        scope.spawn(move || drop(stdin.write_all(input.as_bytes())));
        running.finish()
    })
}

/// Kills the process if `wait` takes too long, so that a hang fails its test.
fn with_watchdog<T>(process: u32, wait: impl FnOnce() -> T) -> T {
    let (done, waiting) = mpsc::channel::<()>();
    thread::spawn(move || {
        if waiting.recv_timeout(LONGEST_COMMAND) == Err(RecvTimeoutError::Timeout) {
            eprintln!("process {process} hangs");
            #[cfg(unix)]
            signal("KILL", process);
            #[cfg(windows)]
            let _ = Command::new("taskkill")
                .args(["/F", "/PID", &process.to_string()])
                .status();
        }
    });
    let result = wait();
    drop(done);
    result
}

/// Reads one line a byte at a time, so that nothing of the next line is lost in a buffer.
fn read_line(process: u32, pipe: &mut impl Read) -> String {
    let (mut line, mut byte) = (Vec::new(), [0]);
    with_watchdog(process, || {
        while pipe.read(&mut byte).unwrap() > 0 && byte != *b"\n" {
            line.extend(byte);
        }
    });
    String::from_utf8(line).unwrap().trim_end().to_owned()
}

/// A process that runs beside a test, and is killed after it.
pub struct Running(pub Child);

impl Running {
    pub fn start(command: &mut Command) -> Self {
        Self(command.spawn().unwrap())
    }

    /// Reads the next line of standard output, without its ending. At the end, the line is empty.
    pub fn read_line(&mut self) -> String {
        read_line(self.0.id(), self.0.stdout.as_mut().unwrap())
    }

    /// Reads the next line of standard error, without its ending.
    #[cfg(unix)]
    pub fn read_message(&mut self) -> String {
        read_line(self.0.id(), self.0.stderr.as_mut().unwrap())
    }

    /// Waits for the process to end, and returns its exit code. Its output is left unread.
    #[cfg(unix)]
    pub fn exit_code(&mut self) -> Option<i32> {
        with_watchdog(self.0.id(), || self.0.wait().unwrap().code())
    }

    /// Waits for the process to end, and collects the rest of its output.
    pub fn finish(mut self) -> Ran {
        fn text(pipe: Option<impl Read>) -> String {
            pipe.map_or_else(String::new, |pipe| std::io::read_to_string(pipe).unwrap())
        }
        let (out, err) = (self.0.stdout.take(), self.0.stderr.take());
        with_watchdog(self.0.id(), || {
            let err = thread::spawn(|| text(err));
            Ran {
                out: text(out),
                err: err.join().unwrap(),
                code: self.0.wait().unwrap().code(),
            }
        })
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Sends a signal, named as `kill` names it.
#[cfg(unix)]
pub fn signal(name: &str, process: u32) {
    let kill = format!("kill -{name} {process}");
    assert!(
        Command::new("sh")
            .args(["-c", &kill])
            .status()
            .unwrap()
            .success()
    );
}

/// Whether the process with this id exists, and is not a zombie.
#[cfg(unix)]
pub fn is_running(process: &str) -> bool {
    // A bare Linux may have no `ps`.
    if cfg!(target_os = "linux") {
        let status = std::fs::read_to_string(format!("/proc/{process}/status"));
        return status.is_ok_and(|status| !status.contains("State:\tZ"));
    }
    let state = Command::new("ps")
        .args(["-o", "stat=", "-p", process])
        .output()
        .unwrap();
    !matches!(state.stdout.trim_ascii(), [] | [b'Z', ..])
}

/// Fails if a process that is still running has ever held 20 MB.
#[cfg(target_os = "linux")]
#[track_caller]
pub fn assert_stayed_under_20_mb(process: u32) {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).unwrap();
    let (_, peak) = status.split_once("VmHWM:").unwrap();
    let kilobytes: u32 = peak.split_whitespace().next().unwrap().parse().unwrap();
    assert!(kilobytes < 20_000, "{kilobytes} kB");
}

/// Polls `condition`, and fails the test if it is not true within [`PATIENCE`].
#[track_caller]
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < PATIENCE, "gave up waiting until {what}");
        thread::sleep(Duration::from_millis(10));
    }
}
