//! The QEMU process. A [`Machine`] is a bare emulated chip, and an [`Emulator`] boots an image on
//! one and shows its log.
//!
//! QEMU's standard input and output are the chip's UART, and lead to a pseudo-terminal. Its GDB
//! stub is on a socket that it inherits. Its standard error goes to a temporary file, which is read
//! only to explain a failure. The chip starts halted, so that the debugger is attached before the
//! first instruction runs.

use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use rustix::io::{FdFlags, fcntl_setfd};

use super::debugger::{Debugger, drain_rtt};
use super::pty::{Pty, paced};
use crate::base::child::Child;
use crate::base::failure::{Failure, Result};
use crate::base::stop::{CleanUp, CriticalSection};
use crate::base::terminal;
use crate::device::dev_board::Qemu;
use crate::device::image::Image;
use crate::device::log_decoder::LogDecoder;

const QEMU: &str = "qemu-system-arm";

/// The name of the image's file, in the folder in which QEMU starts.
const IMAGE_FILE: &str = "image.elf";

/// The command that installs QEMU on this system.
const INSTALL: &str = if cfg!(target_os = "macos") {
    "brew install qemu"
} else {
    "sudo apt-get install qemu-system-arm"
};

/// How long to wait for the firmware to enable an interrupt.
const BOOT_TIMEOUT: Duration = Duration::from_secs(1);
const BOOT_POLL_INTERVAL: Duration = Duration::from_millis(2);

/// The NVIC's registers that show which of the first 64 interrupts are enabled.
const ENABLED_INTERRUPTS: [u64; 2] = [0xe000_e100, 0xe000_e104];

/// An image that is running in QEMU. Dropping this stops QEMU.
pub struct Emulator {
    machine: Machine,
    logs: Option<LogDecoder>,
}

impl Emulator {
    /// Fails if QEMU is not installed. Call this first, so that no image is built for nothing.
    pub fn require_qemu() -> Result {
        let found = Command::new(QEMU).arg("--version").output();
        found.map(drop).map_err(|error| {
            Failure::Device(format!(
                "can't run {QEMU} ({error}); install it with `{INSTALL}`"
            ))
        })
    }

    /// Boots `image`, and returns once the firmware is ready for input.
    pub fn start(qemu: &Qemu, image: &Image, shows_logs: bool) -> Result<Self> {
        let logs = shows_logs.then(|| LogDecoder::new(image)).transpose()?;
        // QEMU has loaded the image by the time that it runs, so the folder is removed when this
        // function returns. Nothing is left behind if `marble` is killed after that.
        let (folder, _removal) = folder_with(image).map_err(cant_start)?;
        let mut machine = Machine::start(qemu, &folder, &["-kernel", IMAGE_FILE])?;
        boot(&mut machine.debugger).map_err(|error| machine.failure(&error))?;
        Ok(Self { machine, logs })
    }

    /// The path of the board's serial port.
    pub fn port(&self) -> &str {
        self.machine.port()
    }

    /// Shows any new log lines, frees the port if its client was killed, and fails if QEMU has
    /// stopped. Call this regularly while the emulator is in use.
    pub fn poll(&mut self) -> Result {
        self.check_and_show_logs()
            .map_err(|error| self.machine.failure(&error))
    }

    fn check_and_show_logs(&mut self) -> io::Result<()> {
        self.machine.check()?;
        self.machine.pty.release_claims()?;
        if let Some(logs) = &mut self.logs {
            let bytes = self
                .machine
                .debugger
                .halted(|chip| drain_rtt(chip, logs.control_block))?;
            logs.decode(&bytes)
                .iter()
                .for_each(|line| terminal::note(line));
        }
        Ok(())
    }
}

/// Writes `image` to a temporary folder, and returns that folder with the clean-up that removes it.
fn folder_with(image: &Image) -> io::Result<(PathBuf, CleanUp)> {
    let mut section = CriticalSection::enter();
    let folder = tempfile::tempdir()?;
    let path = folder.path().to_owned();
    fs::write(path.join(IMAGE_FILE), &image.elf)?;
    Ok((path, section.clean_up(move || drop(folder))))
}

/// Lets the chip run, and waits until the firmware has enabled an interrupt.
///
/// An emulated UART drops bytes that arrive before it is set up. The firmware enables the UART's
/// interrupt as the last step of its set-up, so from then on no input is lost.
fn boot(debugger: &mut Debugger) -> io::Result<()> {
    debugger.resume()?;
    let start = Instant::now();
    // Other firmware may never enable an interrupt, so a time-out is not an error.
    while start.elapsed() < BOOT_TIMEOUT {
        let [low, high] = ENABLED_INTERRUPTS;
        if debugger.halted(|chip| Ok(chip.read_word(low)? | chip.read_word(high)?))? != 0 {
            break;
        }
        thread::sleep(BOOT_POLL_INTERVAL);
    }
    Ok(())
}

/// An emulated chip. Dropping it stops QEMU.
pub struct Machine {
    process: Process,
    pty: Pty,
    /// The debugger on the chip's core. The core is halted at reset until this resumes it.
    pub debugger: Debugger,
}

/// QEMU's process, which is stopped when this is dropped.
struct Process {
    child: Child,
    /// The file that receives QEMU's standard error.
    messages: File,
}

impl Machine {
    /// Starts QEMU with `folder` as its working directory, and with `options` added to its
    /// arguments.
    pub fn start(qemu: &Qemu, folder: &Path, options: &[&str]) -> Result<Self> {
        let start = || {
            // A socket pair needs no path. A path in the temporary folder could be too long for a
            // Unix socket.
            let (stub, socket) = UnixStream::pair()?;
            // Clearing close-on-exec lets QEMU inherit its end of the pair.
            fcntl_setfd(&stub, FdFlags::empty())?;
            let gdb = format!("socket,id=gdb,fd={}", stub.as_raw_fd());
            let options = [&["-S", "-chardev", &gdb, "-gdb", "chardev:gdb"], options].concat();
            let (process, pty) = spawn(qemu, folder, &options)?;
            Ok(Self {
                process,
                pty,
                debugger: Debugger::new(socket)?,
            })
        };
        start().map_err(cant_start)
    }

    /// The path of the chip's serial port.
    #[must_use]
    pub fn port(&self) -> &str {
        &self.pty.path
    }

    /// Fails if QEMU has stopped.
    fn check(&mut self) -> io::Result<()> {
        self.process.check()
    }

    fn failure(&mut self, error: &io::Error) -> Failure {
        self.process.failure(error)
    }
}

fn cant_start(error: io::Error) -> Failure {
    Failure::Device(format!("can't start the emulator: {error}"))
}

fn spawn(qemu: &Qemu, folder: &Path, options: &[&str]) -> io::Result<(Process, Pty)> {
    let (pty, chip_end) = Pty::open()?;
    let messages = tempfile::tempfile()?;

    let mut command = Command::new(QEMU);
    command
        .current_dir(folder)
        .args(["-machine", qemu.machine])
        .args(["-display", "none", "-monitor", "none"])
        // QEMU gives its `-serial` options to the UARTs in order, so the unused ones come first.
        .args(["-serial", "null"].repeat(qemu.serial_port))
        .args(["-chardev", "stdio,id=uart,signal=off"])
        .args(["-serial", "chardev:uart"])
        .args(options)
        .stdin(paced(chip_end.try_clone()?.into())?)
        .stdout(chip_end)
        .stderr(messages.try_clone()?);
    let child = Child::spawn(command)?;
    Ok((Process { child, messages }, pty))
}

impl Process {
    fn check(&mut self) -> io::Result<()> {
        let status = self.child.try_wait()?;
        status.map_or(Ok(()), |status| Err(io::Error::other(status.to_string())))
    }

    /// Explains why the emulator stopped, with the first line of QEMU's standard error, or with
    /// `error` if QEMU printed nothing.
    fn failure(&mut self, error: &io::Error) -> Failure {
        let mut messages = String::new();
        let _ = self
            .messages
            .rewind()
            .and_then(|()| self.messages.read_to_string(&mut messages));
        let reason = messages
            .lines()
            .next()
            .map_or_else(|| error.to_string(), str::to_owned);
        Failure::Device(format!("the emulator stopped ({reason})"))
    }
}
