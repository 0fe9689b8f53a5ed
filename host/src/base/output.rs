//! The one rule for files that a command writes: replace a file only if it is empty or already of
//! the kind being written, and is not an input. A write that fails leaves the old file whole.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::failure::{Failure, Result};

/// How much of a file its kind is told by.
const HEAD: u64 = 4096;

/// A place that may be written.
pub struct Output {
    path: PathBuf,
}

impl Output {
    /// Checks `path`, before any work is done. `kind` names what is written, and `is_kind` tells
    /// that from a file's start. Among the `inputs`, `-` is standard input.
    pub fn claim<'a>(
        path: &Path,
        kind: &str,
        is_kind: impl Fn(&[u8]) -> bool,
        inputs: impl IntoIterator<Item = &'a Path>,
    ) -> Result<Self> {
        let output = Self { path: path.into() };
        let refuse = |fault: &str| {
            Failure::Usage(format!("{} {fault}; choose another name", path.display()))
        };
        match fs::metadata(path) {
            Ok(found) if found.is_dir() => return Err(refuse("is a folder")),
            // A device or a pipe holds nothing to lose.
            Ok(found) if !found.is_file() => return Ok(output),
            Ok(_) => {
                let head = head(path).map_err(|error| cant_write(path, &error))?;
                if inputs.into_iter().any(|input| is_same_file(input, path)) {
                    return Err(refuse("is also an input"));
                }
                if !head.is_empty() && !is_kind(&head) {
                    return Err(refuse(&format!("is there already, and is not {kind}")));
                }
            }
            Err(_) => {}
        }
        if !is_standard_output(path) {
            output.draft().map_err(|error| cant_write(path, &error))?;
        }
        Ok(output)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn write(&self, bytes: &[u8]) -> Result {
        self.replace(bytes)
            .map_err(|error| cant_write(&self.path, &error))
    }

    fn replace(&self, bytes: &[u8]) -> io::Result<()> {
        let old = fs::metadata(&self.path).ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) || is_standard_output(&self.path) {
            return File::create(&self.path)?.write_all(bytes);
        }
        let (mut draft, target) = self.draft()?;
        draft.write_all(bytes)?;
        if let Some(old) = old {
            draft.as_file().set_permissions(old.permissions())?;
        }
        draft.persist(target)?;
        Ok(())
    }

    /// A new file beside the one that the path leads to, so that a link stays a link.
    fn draft(&self) -> io::Result<(tempfile::NamedTempFile, PathBuf)> {
        let mut target = std::path::absolute(&self.path)?;
        // As many links as Linux follows.
        for _ in 0..40 {
            let Ok(next) = fs::read_link(&target) else {
                break;
            };
            target.pop();
            target.push(next);
        }
        let folder = target.parent().unwrap_or(&target);
        // With the usual permissions, and not a temporary file's.
        let draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        Ok((draft, target))
    }
}

pub fn cant_write(path: &Path, error: &io::Error) -> Failure {
    Failure::Usage(format!("can't write {}: {error}", path.display()))
}

/// Opened for writing too, so that a read-only file is refused.
fn head(path: &Path) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    let file = File::options().read(true).write(true).open(path)?;
    file.take(HEAD).read_to_end(&mut head)?;
    Ok(head)
}

/// By what the system knows it as, which sees through links and redirections.
fn is_same_file(input: &Path, output: &Path) -> bool {
    let input = match input {
        _ if input == Path::new("-") => Handle::stdin(),
        // Opening a named pipe would wait, and take its writer's only reader.
        _ if !input.is_file() => return false,
        _ => Handle::from_path(input),
    };
    is_at(input, output)
}

/// As `/dev/stdout` is, when that is redirected to a file.
fn is_standard_output(path: &Path) -> bool {
    path.is_file() && is_at(Handle::stdout(), path)
}

fn is_at(handle: io::Result<Handle>, path: &Path) -> bool {
    handle.is_ok_and(|handle| Handle::from_path(path).is_ok_and(|other| other == handle))
}
