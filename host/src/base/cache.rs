//! The folder for what `marble` keeps between runs, all of which is safe to delete.

use std::env;
use std::path::PathBuf;

/// The folder `marble` in the user's cache folder. It may not exist yet.
///
/// `XDG_CACHE_HOME` moves it on every system, although the dirs crate heeds that variable only on
/// Linux. The tests rely on this to keep out of the user's real cache.
pub fn folder() -> Option<PathBuf> {
    let chosen = env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
    let cache = chosen.filter(|it| it.is_absolute());
    Some(cache.or_else(dirs::cache_dir)?.join("marble"))
}
