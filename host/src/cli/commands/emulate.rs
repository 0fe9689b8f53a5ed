//! `marble emulate`: runs the firmware in QEMU, behind a serial port that any program can open.

use std::io::{self, Write};
use std::thread;
use std::time::Duration;

use crate::base::failure::{Failure, Result};
use crate::base::terminal;
use crate::cli::options::FirmwareOptions;

const POLL_INTERVAL: Duration = Duration::from_millis(10);

#[derive(clap::Args)]
pub struct Emulate {
    #[command(flatten)]
    firmware: FirmwareOptions,

    /// Show the board's log on standard error
    #[arg(long)]
    logs: bool,
}

impl Emulate {
    pub fn run(self) -> Result {
        let mut emulator = self.firmware.emulate(self.logs)?;
        let port = emulator.port();
        writeln!(io::stdout(), "{port}").map_err(Failure::Output)?;
        terminal::note(&format!(
            "Run `marble send --port {port} FILE`, or open the port in a terminal program and type \
             `help` or `echo on`. Ctrl-C stops the emulator."
        ));
        loop {
            emulator.poll()?;
            thread::sleep(POLL_INTERVAL);
        }
    }
}
