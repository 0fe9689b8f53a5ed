//! A second build of the `marble` command. Cargo lets tests run only their own package's binaries.
//!
//! It differs in one way: `SHORTEN_LIMIT=NAME=MILLISECONDS` replaces one of its long time limits.

use std::env;
use std::process::ExitCode;
use std::time::Duration;

fn main() -> ExitCode {
    if let Some((name, milliseconds)) = env::var("SHORTEN_LIMIT")
        .unwrap_or_default()
        .split_once('=')
    {
        let limit = Duration::from_millis(milliseconds.parse().expect("a number"));
        marble_host::__private::shorten_time_limit(name, limit);
    }
    marble_host::main()
}
