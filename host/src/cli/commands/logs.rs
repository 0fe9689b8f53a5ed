//! `marble logs`: prints a dev board's log, which it reads through the debug probe.

use crate::base::failure::Result;
use crate::cli::options::ProbeOptions;

#[derive(clap::Args)]
pub struct Logs {
    #[command(flatten)]
    target: ProbeOptions,
}

impl Logs {
    #[cfg(feature = "flash")]
    pub fn run(self) -> Result {
        use crate::device::image::Image;
        use crate::device::probe;

        let given = self.target.firmware.given_image()?;
        let chosen = self.target.chooser("logs", given.as_ref()).probe()?;
        let image = Image::for_dev_board(chosen.dev_board, given)?;
        probe::follow_logs(&probe::Target::new(chosen)?, &image)
    }

    #[cfg(not(feature = "flash"))]
    pub fn run(self) -> Result {
        Err(crate::cli::options::without_probe_rs())
    }
}
