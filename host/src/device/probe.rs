//! Debug probes, through probe-rs.

mod choice;
mod dry_run;
mod flash;
mod logs;
mod target;

pub use dry_run::dry_run;
pub use flash::flash;
pub use logs::follow_logs;
pub use target::Target;

use std::error::Error;

/// An error and its causes, on one line.
fn causes(error: &dyn Error) -> String {
    let chain = std::iter::successors(Some(error), |&error| error.source());
    let parts: Vec<_> = chain
        .map(|error| error.to_string().replace('\n', " "))
        .collect();
    parts
        .iter()
        .map(|part| part.trim_end_matches('.'))
        .collect::<Vec<_>>()
        .join(": ")
}
