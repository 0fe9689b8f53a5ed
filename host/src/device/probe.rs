//! Debug probes, through probe-rs.

mod advice;
mod choice;
mod dry_run;
mod flash;
mod logs;
mod stamp;
mod stm32;
mod target;
mod watchdog;

pub use choice::NoTarget;
pub use dry_run::dry_run;
pub use flash::flash;
pub use logs::follow_logs;
pub use target::Target;

use std::error::Error;

/// The root of an error, on one line. The layers above it only name probe-rs's modules.
fn cause(error: &dyn Error) -> String {
    let root = std::iter::successors(Some(error), |&error| error.source()).last();
    let words = root.unwrap_or(error).to_string().replace('\n', " ");
    words.trim_end_matches('.').to_owned()
}
