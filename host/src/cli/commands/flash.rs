//! `marble flash`: puts firmware on a dev board, through a debug probe if one opens, and otherwise
//! through the board's USB drive.

use std::path::PathBuf;

use crate::base::failure::Result;
use crate::base::terminal;
use crate::cli::options::ProbeOptions;
use crate::device::dev_board::DevBoard;
use crate::device::drive::{self, Drive, Progress, ThisComputer};
use crate::device::image::Image;

#[derive(clap::Args)]
pub struct Flash {
    #[command(flatten)]
    target: ProbeOptions,

    /// Use no probe: copy the image to this drive, which must be a known board's
    #[arg(long, value_name = "PATH", conflicts_with_all = ["probe", "erase_locked", "dry_run"])]
    drive: Option<PathBuf>,

    /// Use no probe: check that the image would load, for a microbit-v1 unless told otherwise
    #[arg(long, conflicts_with_all = ["probe", "erase_locked"])]
    dry_run: bool,

    /// If a microbit-v2 is locked, unlock it by erasing all that it holds
    #[arg(long)]
    erase_locked: bool,
}

impl Flash {
    pub fn run(self) -> Result {
        let given = self.target.firmware.image_to_flash()?;
        match &self.drive {
            Some(folder) => copy(&Drive::at(folder, self.target.firmware.dev_board)?, given),
            None => self.through_probe(given),
        }
    }

    #[cfg(feature = "flash")]
    fn through_probe(&self, given: Option<Image>) -> Result {
        use crate::base::{failure::Failure, stop};
        use crate::device::probe::{self, NoTarget};

        if self.dry_run {
            let dev_board = self.target.firmware.assumed_dev_board(given.as_ref());
            let image = Image::for_dev_board(dev_board, given)?;
            probe::dry_run(dev_board, &image)?;
            report(dev_board, &image, "would load; nothing was written");
            return Ok(());
        }
        let target = match self.target.find(given.as_ref()) {
            Err(NoTarget::NoUsableProbe(reason)) => {
                return self.without_probe(Failure::Device(reason), given);
            }
            found => found?,
        };
        let (dev_board, name) = (target.dev_board, target.dev_board.name);
        let image = Image::for_dev_board(dev_board, given)?;
        if self.erase_locked && !dev_board.can_unlock {
            terminal::note(&format!(
                "--erase-locked can't unlock a {name}; flashing as usual"
            ));
        }
        probe::flash(&target, &image, self.erase_locked)?;
        let outcome = match image.dev_board {
            Some(_) => "flashed and verified; now try `marble send FILE`",
            None => "flashed and verified",
        };
        report(dev_board, &image, outcome);
        if stop::is_requested() {
            return Err(Failure::Interrupted);
        }
        Ok(())
    }

    #[cfg(not(feature = "flash"))]
    fn through_probe(&self, given: Option<Image>) -> Result {
        self.without_probe(crate::cli::options::without_probe_rs(), given)
    }

    /// Flashes through a drive, because no probe can be used for the reason `why`. That reason is
    /// the error if the options ask for something that only a probe can do.
    fn without_probe(&self, why: crate::base::failure::Failure, given: Option<Image>) -> Result {
        if self.target.probe.is_some() || self.erase_locked || self.dry_run {
            return Err(why);
        }
        let wanted = self.target.firmware.wanted_dev_board(given.as_ref());
        copy(
            &Drive::find(&ThisComputer, wanted, &why.into_message())?,
            given,
        )
    }
}

/// Flashes through `drive`, with a spinner that says what is being waited for.
fn copy(drive: &Drive, given: Option<Image>) -> Result {
    let image = Image::for_dev_board(drive.dev_board, given)?;
    let spinner = terminal::spinner(String::new());
    let outcome = drive::install(&ThisComputer, drive, &image, &|progress| match progress {
        Progress::Step(step) => spinner.set_message(terminal::printable(&step)),
        Progress::Request(request) => spinner.suspend(|| terminal::note(&request)),
    })?;
    drop(spinner);
    report(drive.dev_board, &image, &outcome);
    Ok(())
}

/// Prints the one line that sums up a successful run.
fn report(dev_board: &DevBoard, image: &Image, outcome: &str) {
    let (DevBoard { name, chip, .. }, size) = (dev_board, image.flash_size());
    let origin = image.origin();
    terminal::note(&format!("{name} ({chip}){origin}: {size} bytes {outcome}"));
}
