//! A result that is written to a file which the user names, as with `show --svg`.
//!
//! The name is checked before any work is done, and the file is written afterwards. What happens to
//! a file that is already there follows from the rule in [`no_clobber`]:
//!
//! | the file | what happens |
//! |---|---|
//! | is an input, or of another kind | the command is refused, since the name is likely a slip |
//! | is empty, or exactly what `marble` wrote there | it is replaced |
//! | is of the same kind, but may be the user's work | it is kept under another name |
//! | changes while the command runs | it stays, and the result gets another name |
//!
//! To recognise its own results in a later run, `marble` leaves a receipt for each in the user's
//! cache folder. A lost receipt costs only a file that is kept needlessly.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{self, Component, Path, PathBuf, Prefix};

use same_file::Handle;

use super::failure::{Failure, Result};
use super::no_clobber::{self, Removal};
use super::{cache, stop, terminal};

/// How many bytes from the start of a file are enough to identify its kind.
const HEAD_LENGTH: u64 = 4096;

/// As many links in a row as Linux follows.
const MAX_LINKS: usize = 40;

/// A place that has been checked, and may be written.
pub struct Output {
    /// The name as the user gave it.
    path: PathBuf,
    destination: Destination,
}

enum Destination {
    /// A device or a pipe, which holds nothing that could be lost.
    Stream,
    /// The file that standard output is redirected to, which `/dev/stdout` may name.
    StandardOutput,
    File {
        /// Where the name leads. Writing there lets a link stay a link.
        target: PathBuf,
        /// What the file held when it was checked, if it existed.
        old: Option<Vec<u8>>,
    },
}

impl Output {
    /// Checks that `path` may be written, before any work is done.
    ///
    /// `kind` names what will be written, for messages, and `is_kind` recognises that from the
    /// start of a file. `inputs` are the files that the command reads, with `-` for standard input.
    pub fn claim<'a>(
        path: &Path,
        kind: &str,
        is_kind: impl Fn(&[u8]) -> bool,
        inputs: impl IntoIterator<Item = &'a Path>,
    ) -> Result<Self> {
        let refuse = |reason: &str| {
            Failure::Usage(format!("{} {reason}; choose another name", path.display()))
        };
        let failed = |error| cant_write(path, &error);
        let destination = if path.is_dir() {
            return Err(refuse("is a folder"));
        } else if is_stream(path) {
            Destination::Stream
        } else if inputs.into_iter().any(|input| is_same_file(input, path)) {
            return Err(refuse("is also an input"));
        } else if is_handle_of(Handle::stdout(), path) {
            Destination::StandardOutput
        } else {
            // Opening it for writing too means that a read-only file is refused.
            let old = match File::options().read(true).write(true).open(path) {
                Ok(file) => Some(
                    (read_if_kind(&file, is_kind).map_err(failed)?)
                        .ok_or_else(|| refuse(&format!("is there already, and is not {kind}")))?,
                ),
                Err(error) if error.kind() == ErrorKind::NotFound => None,
                Err(error) => return Err(failed(error)),
            };
            let target = follow_links(path);
            // A trial shows now, and not after the work, whether the folder takes new files.
            stop::uninterrupted(|| no_clobber::stage(&target, b"").map(drop).map_err(failed))?;
            Destination::File { target, old }
        };
        Ok(Self {
            path: path.into(),
            destination,
        })
    }

    /// The name as the user gave it.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Writes the whole result. If that fails, a file that was there before stays whole.
    pub fn write(&self, bytes: &[u8]) -> Result {
        let failed = |error| cant_write(&self.path, &error);
        match &self.destination {
            Destination::Stream => (File::options().write(true).open(&self.path))
                .and_then(|mut stream| stream.write_all(bytes))
                .map_err(failed),
            Destination::StandardOutput => io::stdout().write_all(bytes).map_err(Failure::Output),
            Destination::File { target, old } => {
                stop::uninterrupted(|| replace(target, old.as_deref(), bytes).map_err(failed))
            }
        }
    }
}

/// The failure for a file or folder that could not be written.
pub fn cant_write(path: &Path, error: &io::Error) -> Failure {
    Failure::Usage(format!("can't write {}: {error}", path.display()))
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

/// Whether the file `path` holds exactly what an [`Output`] wrote there.
pub fn is_earlier_result(path: &Path) -> bool {
    path.is_file() && fs::read(path).is_ok_and(|bytes| has_receipt(path, &bytes))
}

/// Puts `new` at `target`, where `old` was found when the command started.
fn replace(target: &Path, old: Option<&[u8]>, new: &[u8]) -> io::Result<()> {
    let staged = no_clobber::stage(target, new)?;
    let mut removal = None;
    if let Some(old) = old.filter(|old| no_clobber::holds(target, old)) {
        // A file system such as FAT gives every file the same mode, and may refuse to set one.
        let _ = fs::set_permissions(&staged, fs::metadata(target)?.permissions());
        if old.is_empty() || old == new || has_receipt(target, old) {
            removal = Removal::start(target, old, no_clobber::folder_of(target))?;
        } else if let Some(kept) = no_clobber::keep_beside(target, target)? {
            terminal::note(&format!(
                "the earlier {} may be your own work, so it was kept as {}",
                target.display(),
                kept.display()
            ));
        }
    }
    let placed = place(&staged, target).inspect(|()| leave_receipt(target, new));
    removal.map_or(Ok(()), Removal::finish).and(placed)
}

/// Gives the file `staged` the name `target`. If that is taken, the error says which name it got.
fn place(staged: &Path, target: &Path) -> io::Result<()> {
    match no_clobber::rename(staged, target) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            let kept = no_clobber::keep_beside(target, staged)?.ok_or(error)?;
            Err(io::Error::other(format!(
                "it changed while marble ran, so it was left as it is; the result is in {}",
                kept.display()
            )))
        }
        result => result,
    }
}

/// A receipt is an empty file, named after a hash of the place and the bytes that were written.
fn receipt(path: &Path, bytes: &[u8]) -> Option<PathBuf> {
    let mut hasher = DefaultHasher::new();
    (path.canonicalize().ok()?, bytes).hash(&mut hasher);
    let folder = cache::folder()?.join("receipts");
    Some(folder.join(format!("{:016x}", hasher.finish())))
}

fn has_receipt(path: &Path, bytes: &[u8]) -> bool {
    receipt(path, bytes).is_some_and(|receipt| receipt.exists())
}

fn leave_receipt(path: &Path, bytes: &[u8]) {
    if let Some(receipt) = receipt(path, bytes)
        && let Some(folder) = receipt.parent()
    {
        // The result has been written, so a cache that can't be is no reason to fail.
        let _ = fs::create_dir_all(folder).and_then(|()| File::create(&receipt));
    }
}

/// Reads all of `file`, unless its start shows that it is of another kind.
fn read_if_kind(mut file: &File, is_kind: impl Fn(&[u8]) -> bool) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    file.take(HEAD_LENGTH).read_to_end(&mut bytes)?;
    if !bytes.is_empty() && !is_kind(&bytes) {
        return Ok(None);
    }
    file.read_to_end(&mut bytes)?;
    Ok(Some(bytes))
}

/// Unlike `canonicalize`, this also follows a link to a file that does not exist yet.
fn follow_links(path: &Path) -> PathBuf {
    let mut target = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Ok(next) = fs::read_link(&target) else {
            break;
        };
        target.pop();
        target.push(next);
    }
    target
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
