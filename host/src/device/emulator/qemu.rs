//! Starts QEMU, and watches over it.

use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use super::debugger::Debugger;
use super::pace::paced;
use super::pty::Pty;
use super::rtt;
use crate::base::child::Child;
use crate::base::failure::{Failure, Result};
use crate::base::terminal;
use crate::device::dev_board::Qemu;
use crate::device::image::Image;
use crate::device::log_decoder::LogDecoder;

const QEMU: &str = "qemu-system-arm";

const INSTALL: &str = if cfg!(target_os = "macos") {
    "brew install qemu"
} else {
    "sudo apt-get install qemu-system-arm"
};

const START_TIMEOUT: Duration = Duration::from_secs(10);
const BOOT_TIMEOUT: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(2);

/// The NVIC's registers that show which of the first 64 interrupts are enabled.
const ENABLED_INTERRUPTS: [u64; 2] = [0xe000_e100, 0xe000_e104];

/// A running emulator. Dropping it stops it.
pub struct Emulator {
    process: Process,
    pty: Pty,
    debugger: Debugger,
    logs: Option<LogDecoder>,
}

struct Process {
    child: Child,
    /// Its standard error.
    messages: File,
}

impl Emulator {
    /// Fails early, before an image is built for nothing.
    pub fn require_qemu() -> Result {
        let found = Command::new(QEMU).arg("--version").output();
        found.map(drop).map_err(|error| {
            Failure::Device(format!(
                "can't run {QEMU} ({error}); install it with `{INSTALL}`"
            ))
        })
    }

    /// Boots `image`, and returns when it listens.
    pub fn start(qemu: &Qemu, image: &Image, shows_logs: bool) -> Result<Self> {
        let logs = shows_logs.then(|| LogDecoder::new(image)).transpose()?;
        let cant_start = |error| Failure::Device(format!("can't start the emulator: {error}"));
        // QEMU is done with this folder once it runs, so nothing is left if we are killed later.
        let folder = tempfile::tempdir().map_err(cant_start)?;
        let (mut process, pty) = spawn(qemu, image, folder.path()).map_err(cant_start)?;
        let debugger = process
            .connect(&folder.path().join("gdb"))
            .and_then(|socket| {
                let mut debugger = Debugger::start(socket)?;
                await_boot(&mut debugger)?;
                Ok(debugger)
            });
        let debugger = debugger.map_err(|error| process.failure(&error))?;
        Ok(Self {
            process,
            pty,
            debugger,
            logs,
        })
    }

    /// The path of the board's serial port.
    pub fn port(&self) -> &str {
        &self.pty.path
    }

    /// Shows any new logs, and fails if QEMU has stopped.
    pub fn poll(&mut self) -> Result {
        self.tend().map_err(|error| self.process.failure(&error))
    }

    fn tend(&mut self) -> io::Result<()> {
        self.process.check()?;
        self.pty.release_claims()?;
        if let Some(logs) = &mut self.logs {
            let bytes = self
                .debugger
                .halted(|chip| rtt::drain(chip, logs.control_block))?;
            logs.decode(&bytes)
                .iter()
                .for_each(|line| terminal::note(line));
        }
        Ok(())
    }
}

fn spawn(qemu: &Qemu, image: &Image, folder: &Path) -> io::Result<(Process, Pty)> {
    fs::write(folder.join("image.elf"), &image.elf)?;
    let (pty, chip_end) = Pty::open()?;
    let messages = tempfile::tempfile()?;

    let mut command = Command::new(QEMU);
    command
        .current_dir(folder)
        .args([
            "-machine",
            qemu.machine,
            "-display",
            "none",
            "-monitor",
            "none",
        ])
        .args([
            "-kernel",
            "image.elf",
            "-S",
            "-gdb",
            "unix:gdb,server=on,wait=off",
        ])
        .args(["-serial", "null"].repeat(qemu.serial_port))
        .args([
            "-chardev",
            "stdio,id=uart,signal=off",
            "-serial",
            "chardev:uart",
        ])
        .stdin(paced(chip_end.try_clone()?.into())?)
        .stdout(chip_end)
        .stderr(messages.try_clone()?);
    let child = Child::spawn(&mut command)?;
    Ok((Process { child, messages }, pty))
}

/// An emulated UART drops what arrives too early. The firmware enables its interrupt last.
fn await_boot(debugger: &mut Debugger) -> io::Result<()> {
    let start = Instant::now();
    // Other firmware may never enable one, and is let run all the same.
    while start.elapsed() < BOOT_TIMEOUT {
        let [low, high] = ENABLED_INTERRUPTS;
        if debugger.halted(|chip| Ok(chip.read_word(low)? | chip.read_word(high)?))? != 0 {
            break;
        }
        thread::sleep(TICK);
    }
    Ok(())
}

impl Process {
    fn check(&mut self) -> io::Result<()> {
        let status = self.child.0.try_wait()?;
        status.map_or(Ok(()), |status| Err(io::Error::other(status.to_string())))
    }

    fn connect(&mut self, path: &Path) -> io::Result<UnixStream> {
        let start = Instant::now();
        loop {
            self.check()?;
            match UnixStream::connect(path) {
                Err(_) if start.elapsed() < START_TIMEOUT => thread::sleep(TICK),
                result => return result,
            }
        }
    }

    /// In QEMU's own words, if it left any.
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
