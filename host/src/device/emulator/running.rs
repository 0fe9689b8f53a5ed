//! An image that runs in QEMU, and its log.

use std::process::Command;
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use super::debugger::Debugger;
use super::machine::{Machine, QEMU, cant_start};
use super::rtt;
use crate::base::failure::{Failure, Result};
use crate::base::terminal;
use crate::device::dev_board::Qemu;
use crate::device::image::Image;
use crate::device::log_decoder::LogDecoder;

const INSTALL: &str = if cfg!(target_os = "macos") {
    "brew install qemu"
} else {
    "sudo apt-get install qemu-system-arm"
};

const BOOT_TIMEOUT: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(2);

/// The NVIC's registers that show which of the first 64 interrupts are enabled.
const ENABLED_INTERRUPTS: [u64; 2] = [0xe000_e100, 0xe000_e104];

/// A running emulator. Dropping it stops it.
pub struct Emulator {
    machine: Machine,
    logs: Option<LogDecoder>,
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
        // QEMU is done with this folder once it runs, so nothing is left if we are killed later.
        let folder = tempfile::tempdir().map_err(cant_start)?;
        fs::write(folder.path().join("image.elf"), &image.elf).map_err(cant_start)?;
        let mut machine = Machine::start(qemu, folder.path(), &["-kernel", "image.elf"])?;
        boot(&mut machine.debugger).map_err(|error| machine.failure(&error))?;
        Ok(Self { machine, logs })
    }

    /// The path of the board's serial port.
    pub fn port(&self) -> &str {
        self.machine.port()
    }

    /// Shows any new logs, and fails if QEMU has stopped.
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
                .halted(|chip| rtt::drain(chip, logs.control_block))?;
            logs.decode(&bytes)
                .iter()
                .for_each(|line| terminal::note(line));
        }
        Ok(())
    }
}

/// An emulated UART drops what arrives too early. The firmware enables its interrupt last.
fn boot(debugger: &mut Debugger) -> io::Result<()> {
    debugger.resume()?;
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
