//! Writes the files that the user names. No file is replaced unless the user passes `--force`.
//!
//! A file is opened under its name and written, as by `cp` or `tee`. So one that was there keeps its
//! owner, its permissions and its links.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{self, Component, Path, Prefix};

use same_file::Handle;

use super::failure::{Failure, Result};
use super::stop::CriticalSection;

/// Writes a command's result to `path`.
///
/// A name that is taken needs `force`, unless nothing there would be lost. One of `inputs`, the
/// files that the command reads, is never replaced; `-` among them is standard input.
pub fn write<'a>(
    path: &Path,
    bytes: &[u8],
    force: bool,
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Result {
    let refuse = |reason| Err(Failure::Usage(format!("{} {reason}", path.display())));
    let written = if path.is_dir() {
        return refuse("is a folder; choose another name");
    } else if is_stream(path) {
        // This is no critical section, because a pipe may block for as long as its reader likes.
        let stream = File::options().write(true).open(path);
        stream.and_then(|mut stream| stream.write_all(bytes))
    } else if holds(path, bytes) {
        Ok(())
    } else if inputs.into_iter().any(|input| is_same_file(input, path)) {
        return refuse("is also an input; choose another name");
    } else if is_handle_of(Handle::stdout(), path) {
        // Opened anew, the file would have two positions, and two writers would overwrite each other.
        io::stdout().write_all(bytes)
    } else if !is_taken(path) {
        create(path, bytes, &CriticalSection::enter())
    } else if force || holds(path, b"") {
        replace(path, bytes, &CriticalSection::enter())
    } else {
        return refuse("is there already; add --force to replace it, or choose another name");
    };
    written.map_err(|error| cant_write(path, &error))
}

/// Creates the file `path`, whole or not at all, and fails if the name is taken.
pub fn create(path: &Path, bytes: &[u8], section: &CriticalSection) -> io::Result<()> {
    write_whole(path, File::options().create_new(true), bytes, section)
}

/// Replaces the contents of the file that `path` leads to.
fn replace(path: &Path, bytes: &[u8], section: &CriticalSection) -> io::Result<()> {
    let mut options = File::options();
    write_whole(path, options.create(true).truncate(true), bytes, section)
}

/// Opens `path` and writes it. If the write fails, a new file is removed and an old one is emptied,
/// so that a part is never taken for the whole. The critical section makes a signal wait.
fn write_whole(
    path: &Path,
    options: &mut OpenOptions,
    bytes: &[u8],
    _: &CriticalSection,
) -> io::Result<()> {
    let is_new = !path.exists();
    let mut file = options.write(true).open(path)?;
    let Err(error) = file.write_all(bytes) else {
        return Ok(());
    };
    // The failure to write is the one to report, whatever comes of this.
    let _ = if is_new {
        drop(file);
        // If `path` is a link that led nowhere, the new file is at its other end.
        fs::remove_file(path.canonicalize().as_deref().unwrap_or(path))
    } else {
        file.set_len(0)
    };
    Err(error)
}

/// The failure for a file or folder that could not be written.
pub fn cant_write(path: &Path, error: &io::Error) -> Failure {
    Failure::Usage(format!("can't write {}: {error}", path.display()))
}

/// Whether the name `path` is taken, if only by a link that leads nowhere.
pub fn is_taken(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok()
}

/// Whether `path` leads to a plain file that holds exactly `bytes`.
pub fn holds(path: &Path, bytes: &[u8]) -> bool {
    let has_length = |found: fs::Metadata| found.is_file() && found.len() == bytes.len() as u64;
    fs::metadata(path).is_ok_and(has_length) && fs::read(path).is_ok_and(|it| it == bytes)
}

/// Whether `path` names a device or a pipe, such as `/dev/null`, or `NUL` on Windows.
pub fn is_stream(path: &Path) -> bool {
    // Windows has no metadata for its devices, but it expands their names, as in `\\.\NUL`.
    let is_windows_device = path::absolute(path).is_ok_and(|full| {
        matches!(
            (full.components().next(), full.file_name()),
            (Some(Component::Prefix(prefix)), None) if matches!(prefix.kind(), Prefix::DeviceNS(_))
        )
    });
    is_windows_device || fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// Compares the files' identities and not their names, which sees through links and redirections.
fn is_same_file(input: &Path, output: &Path) -> bool {
    let input = match input {
        _ if input == Path::new("-") => Handle::stdin(),
        // Opening a named pipe would block, and would use up the one reader that its writer expects.
        _ if !input.is_file() => return false,
        _ => Handle::from_path(input),
    };
    is_handle_of(input, output)
}

fn is_handle_of(handle: io::Result<Handle>, path: &Path) -> bool {
    handle.is_ok_and(|handle| Handle::from_path(path).is_ok_and(|other| other == handle))
}
