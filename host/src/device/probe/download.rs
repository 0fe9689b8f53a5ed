//! Writes an image into a chip's flash through a debug probe.

use std::error::Error;

use probe_rs::Session;
use probe_rs::flashing::{
    DownloadOptions, FlashError, FlashProgress, ProgressEvent, ProgressOperation,
};

use super::stamp::Stamp;
use super::watchdog::Watchdog;
use super::{Target, cause};
use crate::base::failure::{Failure, Result};
use crate::base::{stop, terminal};
use crate::device::image::Image;

/// Programs the chip, verifies it and resets it. A locked chip is erased first if `may_erase`.
pub fn flash(target: &Target, image: &Image, may_erase: bool) -> Result {
    let watchdog = Watchdog::start();
    stop::defer(Some(
        "finishing, so that the chip is not left half written; Ctrl-C again stops at once",
    ));
    let mut session = target.attach(may_erase, &watchdog)?;
    if stop::is_requested() {
        return Err(Failure::Interrupted);
    }
    let mut options = DownloadOptions::new();
    options.verify = true;
    options.progress = progress(image, watchdog.clone());
    let loaded = load(&mut session, image, options);
    // The core is reset even after a failure, because it would otherwise stay halted.
    let reset = session.core(0).and_then(|mut core| core.reset());
    let failure = |reason| Failure::Device(format!("flashing failed {reason}"));
    let retry = |error: &dyn Error| {
        failure(format!(
            "({}); plug the board in again, and retry",
            cause(error)
        ))
    };
    match loaded {
        Err(FlashError::Verify) => Err(failure(
            "to verify: the chip does not hold what was written; \
             retry, and if it fails again its flash may be worn or protected"
                .into(),
        )),
        Err(error) => Err(retry(&error)),
        Ok(()) => reset.map_err(|error| retry(&error)),
    }
}

/// Draws a progress bar for each stage, and feeds the watchdog at every sign of life.
fn progress(image: &Image, watchdog: Watchdog) -> FlashProgress<'static> {
    let bar = terminal::progress(Some(image.flash_size() as u64), "bytes");
    let mut totals = Vec::new();
    FlashProgress::new(move |event| {
        watchdog.feed();
        match event {
            ProgressEvent::AddProgressBar { operation, total } => {
                totals.push((label(operation), total))
            }
            ProgressEvent::Started(operation) => {
                let total = totals.iter().find(|(other, _)| *other == label(operation));
                bar.set_length(total.and_then(|(_, total)| *total).unwrap_or(0));
                bar.set_position(0);
                bar.set_message(label(operation));
            }
            ProgressEvent::Progress { size, .. } => bar.inc(size),
            _ => {}
        }
    })
}

/// Hands the image and its stamp to probe-rs's loader, and runs the loader.
pub(super) fn load(
    session: &mut Session,
    image: &Image,
    options: DownloadOptions<'_>,
) -> Result<(), FlashError> {
    let mut loader = session.target().flash_loader();
    for (address, bytes) in &image.segments {
        loader.add_data(*address, bytes)?;
    }
    if let Some(stamp) = Stamp::of(image) {
        loader.add_data(stamp.address, &stamp.bytes)?;
    }
    loader.commit(session, options)
}

fn label(operation: ProgressOperation) -> &'static str {
    match operation {
        ProgressOperation::Fill => "reading",
        ProgressOperation::Erase => "erasing",
        ProgressOperation::Program => "programming",
        ProgressOperation::Verify => "verifying",
    }
}
