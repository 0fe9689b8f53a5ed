//! `marble emulate`.

use std::io::{self, Write};
use std::thread;
use std::time::Duration;

use crate::base::failure::Result;
use crate::base::terminal;
use crate::cli::options::FirmwareOptions;

const POLL: Duration = Duration::from_millis(10);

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
        writeln!(io::stdout(), "{port}")?;
        terminal::note(&format!(
            "Open it in a terminal program, or run `marble send --port {port} FILE`. Ctrl-C stops it."
        ));
        loop {
            emulator.poll()?;
            thread::sleep(POLL);
        }
    }
}
