//! Long time limits, whose end a test can reach without waiting for it.
//!
//! Each such limit has a name, which is given where the limit is used. A test shortens one of them.

use std::sync::OnceLock;
use std::time::Duration;

static SHORTENED: OnceLock<(String, Duration)> = OnceLock::new();

/// Replaces the limit with this `name`. Only the tests' own build of the command calls this.
pub fn shorten_time_limit(name: &str, limit: Duration) {
    SHORTENED.get_or_init(|| (name.into(), limit));
}

/// The limit with this `name`, which is the `usual` one unless a test has shortened it.
pub fn named(name: &str, usual: Duration) -> Duration {
    let shortened = SHORTENED.get().filter(|(it, _)| it == name);
    shortened.map_or(usual, |&(_, limit)| limit)
}
