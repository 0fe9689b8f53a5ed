//! Finds the firmware's sources: in a checkout, or else in the copy that `marble` carries.
//!
//! Building runs code from the sources, so a checkout is used only if it is the user's own. Anyone
//! could otherwise leave one in a shared folder such as `/tmp`, for `marble` to build and run.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use gix_sec::identity::is_path_owned_by_current_user;

use crate::base::cache;
use crate::base::failure::{Failure, Result};
use crate::base::stop::CriticalSection;

/// The name and the contents of each source file of the core and the firmware, as they were when
/// this program was built. The build script makes the list.
static CARRIED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/carried.rs"));

/// The workspace's manifest for the carried crates. `tests/install` checks that its profile gives
/// the same image as the checkout's.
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

/// What makes a folder a checkout. All of these must belong to the user.
const CHECKOUT_PARTS: [&str; 6] = [
    ".",
    "Cargo.toml",
    "core",
    "firmware",
    "firmware/Cargo.toml",
    "host",
];

/// A workspace in which `marble-firmware` builds.
pub(super) struct Sources {
    pub(super) folder: PathBuf,
    /// Tells the user which sources these are, after the words "built from".
    pub(super) description: String,
}

/// The nearest checkout above the current folder or above this program, if it is the user's own.
/// Otherwise the carried sources, which are unpacked into the user's cache.
pub(super) fn find() -> Result<Sources> {
    let starts = [env::current_dir(), env::current_exe()];
    let folders = starts.iter().flatten().flat_map(|start| start.ancestors());
    let checkouts = folders.filter(|folder| is_checkout(folder));
    let (own, foreign): (Vec<_>, Vec<_>) = checkouts.partition(|folder| is_users_own(folder));

    let (folder, mut description) = match own.first() {
        Some(&checkout) => (checkout.into(), checkout.display().to_string()),
        None => (carried()?, "the sources inside marble".into()),
    };
    if let Some(checkout) = foreign.first() {
        description += &format!(" ({} belongs to another user)", checkout.display());
    }
    Ok(Sources {
        folder,
        description,
    })
}

fn is_checkout(folder: &Path) -> bool {
    let manifest = folder.join("firmware/Cargo.toml");
    // The test for a regular file comes first, because reading a named pipe would block.
    CHECKOUT_PARTS.iter().all(|part| folder.join(part).exists())
        && manifest.is_file()
        && fs::read_to_string(manifest).is_ok_and(|it| it.contains(r#"name = "marble-firmware""#))
}

/// This is the test that git applies to a repository, so under `sudo` the caller's files count too.
fn is_users_own(checkout: &Path) -> bool {
    let is_owned = |path: &Path| is_path_owned_by_current_user(path).unwrap_or(false);
    // Where a part is a symbolic link, both the link and its target have to be the user's.
    let mut parts = CHECKOUT_PARTS.iter().map(|part| checkout.join(part));
    parts.all(|part| is_owned(&part) && part.canonicalize().is_ok_and(|it| is_owned(&it)))
}

/// The folder of the carried sources.
fn carried() -> Result<PathBuf> {
    let cache = cache::folder()
        .ok_or_else(|| Failure::Device("no cache folder to build in; pass --elf".into()))?;
    unpack(&cache).map_err(|error| {
        let cache = cache.display();
        Failure::Device(format!(
            "can't unpack the firmware into {cache} ({error}); pass --elf"
        ))
    })
}

/// Writes the carried sources once, into a folder named after their contents.
fn unpack(cache: &Path) -> io::Result<PathBuf> {
    let mut hasher = DefaultHasher::new();
    (WORKSPACE, CARRIED).hash(&mut hasher);
    let folder = cache.join(format!("firmware-{:016x}", hasher.finish()));
    if folder.is_dir() {
        return Ok(folder);
    }
    fs::create_dir_all(cache)?;
    // Ctrl-C waits until the staging folder has gone.
    let _section = CriticalSection::enter();
    // The folder gets its name only when it is complete, so that neither a run that is killed nor a
    // concurrent one can leave half of the sources there.
    let staging = tempfile::tempdir_in(cache)?;
    for (name, contents) in CARRIED
        .iter()
        .chain([&("Cargo.toml", WORKSPACE.as_bytes())])
    {
        let path = staging.path().join(name);
        fs::create_dir_all(path.parent().unwrap_or(staging.path()))?;
        fs::write(path, contents)?;
    }
    match fs::rename(&staging, &folder) {
        Err(error) if !folder.is_dir() => Err(error),
        _ => Ok(folder),
    }
}
