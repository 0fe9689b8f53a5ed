//! Lists the firmware's sources for `marble` to carry, so that an installed copy can build
//! images with no checkout beside it.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> Result<(), Box<dyn Error>> {
    let core = source_folder("marble-core")?;
    let firmware = source_folder("marble-firmware")?;

    let mut list = String::new();
    for part in ["Cargo.toml", "build.rs", "examples", "src"] {
        carry(&core.join(part), &format!("core/{part}"), &mut list)?;
    }
    for part in ["Cargo.toml", "build.rs", "memory", "src"] {
        carry(&firmware.join(part), &format!("firmware/{part}"), &mut list)?;
    }
    // A package has its own lock file, and a checkout has the workspace's.
    let locks = ["Cargo.lock", "../Cargo.lock"].map(|lock| firmware.join(lock));
    if let Some(lock) = locks.iter().find(|lock| lock.exists()) {
        carry(lock, "Cargo.lock", &mut list)?;
    }

    let out = PathBuf::from(env::var("OUT_DIR")?);
    Ok(fs::write(out.join("carried.rs"), format!("&[{list}]"))?)
}

/// The folder of a `library`, be that in a checkout or in a registry. The library's build script reports
/// it, in a variable that Cargo names after the library's `links` key.
///
/// That key has to end in the version, which all three crates share. Otherwise no project could depend
/// on two versions of the library at once.
fn source_folder(library: &str) -> Result<PathBuf, String> {
    let links = format!("{library}-{}", env!("CARGO_PKG_VERSION")).replace('.', "-");
    let variable = format!("DEP_{}_SOURCE_DIR", links.to_uppercase().replace('-', "_"));
    let folder = env::var_os(variable).map(PathBuf::from);
    folder.ok_or(format!(
        "the Cargo.toml of {library} needs links = {links:?}"
    ))
}

/// Appends a file, or every file in a folder, to `list` as the Rust expression `(name, bytes)`.
fn carry(path: &Path, name: &str, list: &mut String) -> io::Result<()> {
    println!("cargo::rerun-if-changed={}", path.display());
    if path.is_file() {
        return writeln!(list, "({name:?}, include_bytes!({path:?})),").map_err(io::Error::other);
    }
    let mut entries = fs::read_dir(path)?.collect::<io::Result<Vec<_>>>()?;
    // A hidden file is no source. It may be a `.DS_Store`, or an editor's lock.
    entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    entries.sort_by_key(fs::DirEntry::file_name);
    entries.iter().try_for_each(|entry| {
        let name = format!("{name}/{}", entry.file_name().display());
        carry(&entry.path(), &name, list)
    })
}
