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
        let target = self.target.find(given.as_ref())?;
        probe::follow_logs(&target, &Image::for_dev_board(target.dev_board, given)?)
    }

    #[cfg(not(feature = "flash"))]
    pub fn run(self) -> Result {
        Err(crate::cli::options::without_probe_rs())
    }
}
