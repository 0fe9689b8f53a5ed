//! Where the firmware's sources are: in a checkout, or carried inside `marble` itself.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use crate::base::failure::{Failure, Result};

/// The core and the firmware that this program was built with: names and contents.
static CARRIED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/carried.rs"));

/// Holds the carried crates together. `tests/install` holds its profile to the checkout's.
const WORKSPACE: &str = r#"[workspace]
members = ["firmware"]
resolver = "3"

[patch.crates-io]
marble-core = { path = "core" }

[profile.release]
codegen-units = 1
lto = true

[profile.release.package]
defmt.opt-level = "z"
defmt-rtt.opt-level = "z"
marble-firmware = { opt-level = "z", debug = true }
"#;

/// A workspace in which `marble-firmware` builds.
pub(super) fn workspace() -> Result<PathBuf> {
    let starts = [env::current_dir(), env::current_exe()];
    let mut folders = starts.iter().flatten().flat_map(|start| start.ancestors());
    if let Some(checkout) = folders.find(|folder| is_checkout(folder)) {
        return Ok(checkout.to_owned());
    }
    let cache = dirs::cache_dir().map(|cache| cache.join("marble"));
    let cache =
        cache.ok_or_else(|| Failure::Device("no cache folder to build in; pass --elf".into()))?;
    unpack(&cache).map_err(|error| {
        let cache = cache.display();
        Failure::Device(format!(
            "can't unpack the firmware into {cache} ({error}); pass --elf"
        ))
    })
}

fn is_checkout(folder: &Path) -> bool {
    let manifest = fs::read_to_string(folder.join("firmware/Cargo.toml"));
    manifest.is_ok_and(|manifest| manifest.contains(r#"name = "marble-firmware""#))
        && folder.join("host").is_dir()
}

/// Writes the carried sources once, into a folder named after their contents.
fn unpack(cache: &Path) -> io::Result<PathBuf> {
    let mut hasher = DefaultHasher::new();
    (WORKSPACE, CARRIED).hash(&mut hasher);
    let folder = cache.join(format!("firmware-{:016x}", hasher.finish()));
    if folder.is_dir() {
        return Ok(folder);
    }
    // Renamed when whole, so that a run that is interrupted, or one beside this, does no harm.
    fs::create_dir_all(cache)?;
    let draft = tempfile::tempdir_in(cache)?;
    for (name, contents) in CARRIED
        .iter()
        .chain([&("Cargo.toml", WORKSPACE.as_bytes())])
    {
        let path = draft.path().join(name);
        fs::create_dir_all(path.parent().unwrap_or(draft.path()))?;
        fs::write(path, contents)?;
    }
    match fs::rename(&draft, &folder) {
        Err(error) if !folder.is_dir() => Err(error),
        _ => Ok(folder),
    }
}
