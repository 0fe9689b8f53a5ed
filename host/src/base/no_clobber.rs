//! File operations that never lose what a user has written.
//!
//! The rule is that `marble` removes a file only if it holds exactly what `marble` wrote there, and
//! never writes into or over a file that exists. Every file that a user names is created, moved and
//! removed through this module.
//!
//! An editor may save a file at any moment, so it is not enough to look first and act afterwards.
//! A file is created under a private name, and gets its real name by a rename that fails if the
//! name is taken. A file is removed by moving it to a private name, and comparing it there a moment
//! later.
//!
//! Two things get past that, and the manual names both. One is a program that holds the file open,
//! and first writes to it more than [`GRACE`] after it was moved. The other is a file system that
//! has only a plain rename, where [`rename`] has to look first and act afterwards.
//!
//! Callers hold a [`CriticalSection`](super::stop::CriticalSection), so that a signal does not
//! leave a file under its private name.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use tempfile::{NamedTempFile, TempPath};

/// How long a file waits under a private name before it is compared and deleted. A save that had
/// already looked up the old name needs this time to reach the file.
const GRACE: Duration = Duration::from_millis(50);

/// Creates the file `path`, whole or not at all. Fails with `AlreadyExists` if the name is taken.
pub fn create(path: &Path, bytes: &[u8]) -> io::Result<()> {
    rename(&stage(path, bytes)?, path)
}

/// Writes `bytes` to a hidden file beside `path`. It is removed on drop, unless it was renamed.
///
/// The file is closed, because a virtual machine's shared folder refuses to rename an open one.
pub fn stage(path: &Path, bytes: &[u8]) -> io::Result<TempPath> {
    // `File::create_new` gives the usual permissions, where a temporary file would be private.
    let mut staged =
        tempfile::Builder::new().make_in(folder_of(path), |name| File::create_new(name))?;
    staged.as_file_mut().write_all(bytes)?;
    Ok(staged.into_temp_path())
}

/// Renames `from`, a name that only `marble` uses. Fails with `AlreadyExists` if `to` is taken.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    let mut file = TempPath::try_from_path(from)?;
    file.disable_cleanup(true);
    match file.persist_noclobber(to).map_err(io::Error::from) {
        Ok(()) => Ok(()),
        Err(error) if error.kind() == ErrorKind::AlreadyExists || exists(to) => Err(
            io::Error::new(ErrorKind::AlreadyExists, "it is there already"),
        ),
        // Some file systems, such as a virtual machine's shared folders, have only a plain rename.
        Err(_) => fs::rename(from, to),
    }
}

/// Moves whatever is at `from` to `to`, a name that only `marble` uses, and returns whether there
/// was anything to move. Fails with `AlreadyExists` if `to` is taken.
pub fn move_aside(from: &Path, to: &Path) -> io::Result<bool> {
    // Only a plain rename is a single step on every file system, and it replaces its target. So
    // the target is first reserved with an empty file.
    File::create_new(to)?;
    move_onto_placeholder(from, to)
}

fn move_onto_placeholder(from: &Path, placeholder: &Path) -> io::Result<bool> {
    let Err(error) = fs::rename(from, placeholder) else {
        return Ok(true);
    };
    fs::remove_file(placeholder)?;
    match error.kind() {
        ErrorKind::NotFound => Ok(false),
        _ => Err(error),
    }
}

/// Moves the file `version`, if there is one, to a free name beside `path`, and returns that name.
/// For `a.svg` the names are `a.kept-1.svg`, `a.kept-2.svg` and so on.
pub fn keep_beside(path: &Path, version: &Path) -> io::Result<Option<PathBuf>> {
    let mut number = 1_u64;
    loop {
        let mut name = OsString::from(path.file_stem().unwrap_or_default());
        name.push(format!(".kept-{number}"));
        if let Some(extension) = path.extension() {
            name.extend([".".as_ref(), extension]);
        }
        let kept = path.with_file_name(name);
        match move_aside(version, &kept) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
            result => return Ok(result?.then_some(kept)),
        }
    }
}

/// A file of `marble`'s own that has given up its name, and is yet to be deleted.
#[must_use]
pub struct Removal {
    path: PathBuf,
    moved_to: PathBuf,
    bytes: Vec<u8>,
    due: Instant,
}

impl Removal {
    /// Moves the file `path` into `folder` if it holds exactly `bytes`, and otherwise leaves it.
    pub fn start(path: &Path, bytes: &[u8], folder: &Path) -> io::Result<Option<Self>> {
        if !holds(path, bytes) {
            return Ok(None);
        }
        let moved_to = NamedTempFile::new_in(folder)?.into_temp_path().keep()?;
        Ok(move_onto_placeholder(path, &moved_to)?.then(|| Self {
            path: path.into(),
            moved_to,
            bytes: bytes.into(),
            due: Instant::now() + GRACE,
        }))
    }

    /// Whether [`finish`](Self::finish) would not have to wait.
    pub fn is_due(&self) -> bool {
        self.due <= Instant::now()
    }

    /// Deletes the file, unless a save has reached it. Then it is kept, and the error says where.
    pub fn finish(self) -> io::Result<()> {
        thread::sleep(self.due.saturating_duration_since(Instant::now()));
        if holds(&self.moved_to, &self.bytes) {
            return fs::remove_file(&self.moved_to);
        }
        match keep_beside(&self.path, &self.moved_to)? {
            Some(kept) => Err(io::Error::other(format!(
                "it was saved just as marble replaced it; that version is in {}",
                kept.display()
            ))),
            None => Ok(()),
        }
    }
}

/// The folder that holds `path`.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// Whether `path` is a plain file, and not a link, that holds exactly `bytes`.
pub fn holds(path: &Path, bytes: &[u8]) -> bool {
    let has_length = |found: fs::Metadata| found.is_file() && found.len() == bytes.len() as u64;
    fs::symlink_metadata(path).is_ok_and(has_length) && fs::read(path).is_ok_and(|it| it == bytes)
}

/// Whether the name `path` is taken, if only by a link that leads nowhere.
pub fn exists(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_is_taken_is_never_written() {
        let folder = tempfile::tempdir().unwrap();
        let [path, other] = ["a.txt", "b.txt"].map(|name| folder.path().join(name));
        fs::write(&path, "user").unwrap();
        create(&other, b"ours").unwrap();
        for result in [
            create(&path, b"ours"),
            rename(&other, &path),
            move_aside(&other, &path).map(drop),
        ] {
            assert_eq!(result.unwrap_err().kind(), ErrorKind::AlreadyExists);
        }
        assert!(
            Removal::start(&path, b"ours", folder.path())
                .unwrap()
                .is_none()
        );
        assert!(holds(&path, b"user") && holds(&other, b"ours"));
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_staged_file_is_closed() {
        let folder = tempfile::tempdir().unwrap();
        let staged = stage(&folder.path().join("a.txt"), b"ours").unwrap();
        let is_open = || {
            let descriptors = fs::read_dir("/proc/self/fd").unwrap().flatten();
            let mut files = descriptors.filter_map(|it| fs::read_link(it.path()).ok());
            files.any(|file| file == staged.canonicalize().unwrap())
        };
        assert!(!is_open());
        let _file = File::open(&staged).unwrap();
        assert!(is_open());
    }

    #[test]
    fn a_save_that_arrives_during_a_removal_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.txt");
        for kept in ["a.kept-1.txt", "a.kept-2.txt"] {
            create(&path, b"ours").unwrap();
            let mut editor = File::options().write(true).open(&path).unwrap();
            let removal = Removal::start(&path, b"ours", folder.path())
                .unwrap()
                .unwrap();
            editor.write_all(b"user").unwrap();
            assert!(removal.finish().unwrap_err().to_string().ends_with(kept));
            assert!(holds(&folder.path().join(kept), b"user"));
        }
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
    }
}
