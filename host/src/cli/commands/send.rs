//! `marble send`.

use std::io::{self, IsTerminal};

use indicatif::ProgressBar;

use crate::base::failure::Result;
use crate::base::terminal;
use crate::cli::options::{AnswerOptions, DeviceOptions};
use crate::cli::results;
use crate::input::files::Inputs;

/// Fewer boards than this are done before a bar could be read.
const LONG_BATCH: u64 = 50;

#[derive(clap::Args)]
pub struct Send {
    #[command(flatten)]
    inputs: Inputs,

    #[command(flatten)]
    answer: AnswerOptions,

    #[command(flatten)]
    device: DeviceOptions,

    /// Show the emulated board's log on standard error
    #[arg(long, requires = "emulate", conflicts_with = "port")]
    logs: bool,
}

impl Send {
    pub fn run(self) -> Result {
        let device = self.device.connect(self.logs)?;
        // A log, or boards being typed, would run into the bar.
        let is_hidden = self.logs || self.inputs.is_typed() || !io::stderr().is_terminal();
        let progress = match (!is_hidden).then(|| self.inputs.count()) {
            None | Some(Some(..LONG_BATCH)) => ProgressBar::hidden(),
            Some(total) => terminal::progress(total, "boards"),
        };
        results::send(
            &self.inputs,
            self.answer.question(),
            self.answer.json,
            device,
            progress,
        )
    }
}
