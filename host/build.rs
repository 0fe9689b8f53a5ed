//! Lists the firmware's sources for `marble` to carry, so that an installed copy can build
//! images with no checkout beside it.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let core = Path::new(marble_core::__private::SOURCE_DIR);
    let firmware = Path::new(marble_firmware::__private::SOURCE_DIR);

    let mut list = String::new();
    for part in ["Cargo.toml", "examples", "src"] {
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

    let out = env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?;
    fs::write(Path::new(&out).join("carried.rs"), format!("&[{list}]"))
}

/// Adds a file, or all the files in a folder, as `(name, bytes)`.
fn carry(path: &Path, name: &str, list: &mut String) -> io::Result<()> {
    println!("cargo::rerun-if-changed={}", path.display());
    if path.is_file() {
        return writeln!(list, "({name:?}, include_bytes!({path:?})),").map_err(io::Error::other);
    }
    let mut entries = fs::read_dir(path)?.collect::<io::Result<Vec<_>>>()?;
    entries.sort_by_key(fs::DirEntry::file_name);
    entries.iter().try_for_each(|entry| {
        let name = format!("{name}/{}", entry.file_name().display());
        carry(&entry.path(), &name, list)
    })
}
