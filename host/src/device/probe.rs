//! Flashing and logging through a debug probe, with the probe-rs library.
//!
//! A [`Target`] is the chosen probe with the dev board behind it. [`flash()`] and [`follow_logs`]
//! attach to that board's chip, and [`dry_run()`] needs no probe at all.

mod advice;
mod download;
mod dry_run;
mod listing;
mod rtt;
mod stamp;
mod stm32;
mod target;
mod watchdog;

pub use download::flash;
pub use dry_run::dry_run;
pub use listing::{list, try_open};
pub use rtt::follow_logs;
pub use target::Target;

use std::error::Error;

/// The root cause of a probe-rs error, on one line. The errors that wrap it are left out, because
/// they only say which part of probe-rs failed.
fn cause(error: &dyn Error) -> String {
    let root = std::iter::successors(Some(error), |&error| error.source()).last();
    let words = root.unwrap_or(error).to_string().replace('\n', " ");
    words.trim_end_matches('.').to_owned()
}
