//! Writes an image into a chip.

use std::io::Cursor;

use probe_rs::Session;
use probe_rs::flashing::{
    DownloadOptions, ElfLoader, ElfOptions, FlashProgress, ProgressEvent, ProgressOperation,
};

use super::{Target, causes};
use crate::base::failure::{Failure, Result};
use crate::base::terminal;
use crate::device::image::Image;

/// Programs the chip, verifies it and resets it.
pub fn flash(target: &Target, image: &Image, may_erase: bool) -> Result {
    let mut session = target.attach(may_erase)?;
    let bar = terminal::progress(Some(image.flash_size() as u64), "bytes");
    let mut totals = Vec::new();
    let mut options = DownloadOptions::new();
    options.verify = true;
    options.progress = FlashProgress::new(move |event| match event {
        ProgressEvent::AddProgressBar { operation, total } => totals.push((name(operation), total)),
        ProgressEvent::Started(operation) => {
            let total = totals.iter().find(|(other, _)| *other == name(operation));
            bar.set_length(total.and_then(|(_, total)| *total).unwrap_or(0));
            bar.set_position(0);
            bar.set_message(name(operation));
        }
        ProgressEvent::Progress { size, .. } => bar.inc(size),
        _ => {}
    });
    load(&mut session, image, options)
        .and_then(|()| Ok(session.core(0)?.reset()?))
        .map_err(|error| {
            Failure::Device(format!(
                "flashing failed ({}); plug the board in again, and retry",
                causes(&*error)
            ))
        })
}

pub(super) fn load(
    session: &mut Session,
    image: &Image,
    options: DownloadOptions<'_>,
) -> Result<(), Box<dyn std::error::Error>> {
    let mut loader = session.target().flash_loader();
    let format = ElfLoader(ElfOptions::default());
    loader.load_image(session, &mut Cursor::new(&image.elf), format, None)?;
    Ok(loader.commit(session, options)?)
}

fn name(operation: ProgressOperation) -> &'static str {
    match operation {
        ProgressOperation::Fill => "reading",
        ProgressOperation::Erase => "erasing",
        ProgressOperation::Program => "programming",
        ProgressOperation::Verify => "verifying",
    }
}
