//! `marble flash`.

use crate::base::failure::Result;
use crate::cli::options::ProbeOptions;

#[derive(clap::Args)]
pub struct Flash {
    #[command(flatten)]
    target: ProbeOptions,

    /// Use no probe: check that the image would load, for a microbit-v1 unless told otherwise
    #[arg(long, conflicts_with_all = ["probe", "erase_locked"])]
    dry_run: bool,

    /// If a microbit-v2 is locked, unlock it by erasing all that it holds
    #[arg(long)]
    erase_locked: bool,
}

impl Flash {
    #[cfg(feature = "flash")]
    pub fn run(self) -> Result {
        use crate::base::failure::Failure;
        use crate::base::terminal;
        use crate::device::image::Image;
        use crate::device::probe;

        let firmware = &self.target.firmware;
        let given = firmware.given_image()?;
        if given
            .as_ref()
            .is_some_and(|image| image.dev_board.is_none())
        {
            let reason = "that image is not marble's firmware for any known board; leave out --elf to build one";
            return Err(Failure::Usage(reason.into()));
        }
        let find = || self.target.find(given.as_ref());
        let target = (!self.dry_run).then(find).transpose()?;
        let dev_board = target.as_ref().map_or_else(
            || firmware.assumed_dev_board(given.as_ref()),
            |it| it.dev_board,
        );
        let image = Image::for_dev_board(dev_board, given)?;

        let done = if let Some(target) = &target {
            if self.erase_locked && !dev_board.can_unlock {
                terminal::note(&format!(
                    "--erase-locked can't unlock a {}; flashing as usual",
                    dev_board.name
                ));
            }
            probe::flash(target, &image, self.erase_locked)?;
            "flashed and verified; now try `marble send FILE`"
        } else {
            probe::dry_run(dev_board, &image)?;
            "would load; nothing was written"
        };
        terminal::note(&format!(
            "{} ({}): {} bytes {done}",
            dev_board.name,
            dev_board.chip,
            image.flash_size()
        ));
        if crate::base::stop::is_requested() {
            return Err(Failure::Interrupted);
        }
        Ok(())
    }

    #[cfg(not(feature = "flash"))]
    pub fn run(self) -> Result {
        Err(crate::cli::options::without_probe_rs())
    }
}
