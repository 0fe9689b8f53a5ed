//! `marble image`.

use std::path::PathBuf;

use crate::base::failure::{Failure, Result};
use crate::base::output::Output;
use crate::base::terminal;
use crate::cli::options::FirmwareOptions;
use crate::device::dev_board::{self, DEV_BOARDS};
use crate::device::image::{Form, Image};

#[derive(clap::Args)]
pub struct WriteImage {
    #[command(flatten)]
    firmware: FirmwareOptions,

    /// The file to write: .uf2, .hex, .bin or .elf
    #[arg(value_name = "OUT")]
    out: PathBuf,
}

impl WriteImage {
    pub fn run(self) -> Result {
        let given = self.firmware.given_firmware()?;
        let dev_board = self.firmware.wanted_dev_board(given.as_ref());
        let dev_board = dev_board.ok_or_else(|| {
            Failure::Usage(format!(
                "pass --board with one of: {}",
                dev_board::names(DEV_BOARDS)
            ))
        })?;
        let form = self.out.extension().and_then(Form::of);
        let form = form
            .filter(|&form| form == dev_board.form || form == Form::Elf)
            .ok_or_else(|| {
                let right = dev_board.form.extension();
                Failure::Usage(format!(
                    "a {}'s drive takes only a .{right} file; write {}, or an .elf for other tools",
                    dev_board.name,
                    self.out.with_extension(right).display()
                ))
            })?;
        let kind = format!("firmware as .{}", form.extension());
        let output = Output::claim(
            &self.out,
            &kind,
            |head| form.starts(head),
            self.firmware.elf.as_deref(),
        )?;
        let image = Image::for_dev_board(dev_board, given)?;
        output.write(&form.encode(&image))?;
        let next = if form == Form::Elf {
            ""
        } else {
            "; copy it to the board's drive"
        };
        terminal::note(&format!(
            "wrote {} for a {}{next}",
            output.path().display(),
            dev_board.name
        ));
        Ok(())
    }
}
