//! A QEMU process, with its UART on a pseudo-terminal and a debugger on its core.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::Command;

use rustix::io::{FdFlags, fcntl_setfd};

use super::debugger::Debugger;
use super::pace::paced;
use super::pty::Pty;
use crate::base::child::Child;
use crate::base::failure::{Failure, Result};
use crate::device::dev_board::Qemu;

pub(super) const QEMU: &str = "qemu-system-arm";

/// An emulated chip. Dropping it stops QEMU.
pub struct Machine {
    process: Process,
    pub(super) pty: Pty,
    /// Its core, which at first waits at reset.
    pub debugger: Debugger,
}

struct Process {
    child: Child,
    /// Its standard error.
    messages: File,
}

impl Machine {
    /// Starts QEMU in `folder`, with some more `options`.
    pub fn start(qemu: &Qemu, folder: &Path, options: &[&str]) -> Result<Self> {
        let start = || {
            // A pair needs no path, which could be too long for a socket.
            let (stub, socket) = UnixStream::pair()?;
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

    /// The path of its serial port.
    #[must_use]
    pub fn port(&self) -> &str {
        &self.pty.path
    }

    /// Fails if QEMU has stopped.
    pub(super) fn check(&mut self) -> io::Result<()> {
        self.process.check()
    }

    pub(super) fn failure(&mut self, error: &io::Error) -> Failure {
        self.process.failure(error)
    }
}

pub(super) fn cant_start(error: io::Error) -> Failure {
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
