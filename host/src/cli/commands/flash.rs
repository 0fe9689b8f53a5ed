//! `marble flash`: puts firmware on a dev board, through a debug probe if one opens, and otherwise
//! through the board's USB drive.

use std::path::PathBuf;

use crate::base::failure::Result;
use crate::base::terminal;
use crate::cli::options::ProbeOptions;
use crate::device::chooser::Route;
use crate::device::computer::ThisComputer;
use crate::device::dev_board::DevBoard;
use crate::device::drive::{self, Drive, Progress};
use crate::device::image::Image;
use crate::device::probe_id::ChosenProbe;

#[derive(clap::Args)]
pub struct Flash {
    #[command(flatten)]
    target: ProbeOptions,

    /// Use no probe: copy the image to this known board's drive; a Pico's port will do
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
        #[cfg(not(feature = "flash"))]
        if self.target.probe.is_some() || self.erase_locked || self.dry_run {
            return Err(crate::cli::options::without_probe_rs());
        }
        #[cfg(feature = "flash")]
        if self.dry_run {
            let dev_board = self.target.firmware.assumed_dev_board(given.as_ref());
            let image = Image::for_dev_board(dev_board, given)?;
            crate::device::probe::dry_run(dev_board, &image)?;
            report(dev_board, &image, "would load; nothing was written");
            return Ok(());
        }
        let chooser = self.target.chooser("flash", given.as_ref());
        let route = match &self.drive {
            Some(path) => Route::Drive(Drive::at(&ThisComputer, path, chooser.wanted)?),
            None => match chooser.probe_or_drive()? {
                // Only a probe can erase. Asking for it alone gives the reason why none was taken.
                Route::Drive(_) if self.erase_locked => Route::Probe(chooser.probe()?),
                route => route,
            },
        };
        match route {
            Route::Probe(probe) => self.through_probe(probe, given),
            Route::Drive(drive) => copy(&drive, given),
        }
    }

    #[cfg(feature = "flash")]
    fn through_probe(&self, chosen: ChosenProbe, given: Option<Image>) -> Result {
        use crate::base::{failure::Failure, stop};
        use crate::device::probe::{self, Target};

        let (dev_board, name) = (chosen.dev_board, chosen.dev_board.name);
        let image = Image::for_dev_board(dev_board, given)?;
        if self.erase_locked && !dev_board.can_unlock {
            terminal::note(&format!(
                "--erase-locked can't unlock a {name}; flashing as usual"
            ));
        }
        let ProbeOptions { firmware, probe } = &self.target;
        let is_only_board =
            firmware.dev_board.is_none() && firmware.elf.is_none() && probe.is_none();
        let next = if image.dev_board.is_none() {
            String::new()
        } else if !chosen.has_known_port() {
            "; now try `marble send --port PORT FILE`, with its port from `marble ports`".into()
        } else if is_only_board {
            "; now try `marble send FILE`".into()
        } else {
            format!("; now try `marble send --board {name} FILE`")
        };
        probe::flash(&Target::new(chosen)?, &image, self.erase_locked)?;
        report(dev_board, &image, &format!("flashed and verified{next}"));
        if stop::is_requested() {
            return Err(Failure::Interrupted);
        }
        Ok(())
    }

    #[cfg(not(feature = "flash"))]
    fn through_probe(&self, _: ChosenProbe, _: Option<Image>) -> Result {
        Err(crate::cli::options::without_probe_rs())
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
