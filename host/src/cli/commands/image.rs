//! `marble image`: writes firmware to a file, for the user to copy to a drive or to give to another
//! flashing tool.

use std::path::PathBuf;

use crate::base::failure::{Failure, Result};
use crate::base::{save, terminal};
use crate::cli::options::FirmwareOptions;
use crate::device::dev_board::{self, DEV_BOARDS, DevBoard};
use crate::device::image::{Format, Image};

#[derive(clap::Args)]
pub struct WriteImage {
    #[command(flatten)]
    firmware: FirmwareOptions,

    /// The file to write: .uf2, .hex, .bin or .elf
    #[arg(value_name = "OUT")]
    out: PathBuf,

    /// Replace OUT if it is there already
    #[arg(long)]
    force: bool,
}

impl WriteImage {
    pub fn run(self) -> Result {
        let given = self.firmware.image_to_flash()?;
        let dev_board = self.firmware.wanted_dev_board(given.as_ref());
        let dev_board = dev_board.ok_or_else(|| {
            Failure::Usage(format!(
                "pass --board with one of: {}",
                dev_board::names(DEV_BOARDS)
            ))
        })?;
        let format = self.format_for(dev_board)?;
        let image = Image::for_dev_board(dev_board, given)?;
        let inputs = self.firmware.elf.as_deref();
        save::write(&self.out, &format.encode(&image), self.force, inputs)?;
        let next = if format == Format::Elf || dev_board.drive.is_none() {
            ""
        } else {
            "; copy it to the board's drive"
        };
        terminal::note(&format!(
            "wrote {} for a {}{}{next}",
            self.out.display(),
            dev_board.name,
            image.origin()
        ));
        Ok(())
    }

    /// The format that the output's extension asks for, if it is of use for `dev_board`.
    fn format_for(&self, dev_board: &DevBoard) -> Result<Format> {
        let extension = self.out.extension().unwrap_or_default();
        let mut formats = Format::all_for(dev_board).into_iter();
        let format = formats.find(|format| extension.eq_ignore_ascii_case(format.extension()));
        format.ok_or_else(|| {
            let name = dev_board.name;
            let Some(right) = dev_board.drive.map(|it| Format::for_drive(it).extension()) else {
                return Failure::Usage(format!("for a {name}, write a .hex, .bin or .elf file"));
            };
            Failure::Usage(format!(
                "a {name}'s drive takes only a .{right} file; write {}, or an .elf for other tools",
                self.out.with_extension(right).display()
            ))
        })
    }
}
