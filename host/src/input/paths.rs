//! Turns wildcards and folders into the paths of files.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use glob::MatchOptions;
use walkdir::WalkDir;

use crate::base::terminal;
use crate::input::reader::{BoardReader, Entry};

/// What Windows' programs expand in a path. No file there can have these in its name.
const WILDCARDS: [char; 2] = ['*', '?'];

/// The paths that one argument stands for.
///
/// Windows' shells leave `*.txt` for the program to expand. That is done here and not for the
/// whole command line, because `check` must pass its program's arguments on as they were typed.
#[derive(Clone)]
pub struct Argument(pub Vec<PathBuf>);

impl From<OsString> for Argument {
    fn from(text: OsString) -> Self {
        let expanded = text.to_str().filter(|_| cfg!(windows)).and_then(expand);
        Self(expanded.unwrap_or_else(|| vec![text.into()]))
    }
}

/// The paths that match `pattern`, by name, if it holds a `*` or a `?` and any do.
fn expand(pattern: &str) -> Option<Vec<PathBuf>> {
    pattern.find(WILDCARDS)?;
    // On Windows, case does not matter, and a bracket is an ordinary character.
    let mut options = MatchOptions::new();
    options.case_sensitive = false;
    let matches = glob::glob_with(&pattern.replace('[', "[[]"), options).ok()?;
    // A folder that can't be listed is kept, so that the failure is reported.
    let paths = matches.map(|found| found.unwrap_or_else(|error| error.path().into()));
    Some(Vec::from_iter(paths)).filter(|paths| !paths.is_empty())
}

/// The files below a folder that hold boards, by name, with a note on the others. Any other path
/// stands for itself, and so does a folder with no such file, so that reading it reports the fault.
pub fn files_of_boards(path: PathBuf) -> Vec<PathBuf> {
    if !path.is_dir() {
        return vec![path];
    }
    let (files, others): (Vec<_>, Vec<_>) = files_in(&path).partition(|it| may_hold_boards(it));
    let (links, others): (Vec<_>, Vec<_>) = others.into_iter().partition(|it| it.is_dir());
    for link in links.iter().map(|link| link.display()) {
        terminal::note(&format!("{link}: passed over, as a link to a folder"));
    }
    if !others.is_empty() {
        let (path, others) = (path.display(), terminal::count(others.len() as u64, "file"));
        terminal::note(&format!("{path}: passed over {others} with no board"));
    }
    if files.is_empty() { vec![path] } else { files }
}

/// Why reading `path` as a file of boards gave this `error`.
pub fn why_unread(path: &Path, error: &io::Error) -> String {
    if path.is_dir() && !files_in(path).any(|file| may_hold_boards(&file)) {
        "it is a folder, with no file of boards".into()
    } else if cfg!(windows) && path.to_string_lossy().contains(WILDCARDS) {
        "no file matches it".into()
    } else {
        format!("can't read it: {error}")
    }
}

/// Every file below `folder`, by name, except hidden ones and files of answers. Links to folders
/// are not followed, and a folder that can't be listed stands for itself, so that the failure is
/// reported.
fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let walk = WalkDir::new(folder).min_depth(1).sort_by_file_name();
    walk.into_iter()
        .filter_entry(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
        .filter_map(|entry| match entry {
            Ok(entry) => (!entry.file_type().is_dir()).then(|| entry.into_path()),
            Err(error) => Some(error.path().unwrap_or(folder).into()),
        })
        .filter(|path| !holds_answers(path))
}

/// Whether a file's name is one that judges give to answers. Such a file is never read, since a
/// solver's output may show half-played boards.
fn holds_answers(path: &Path) -> bool {
    let extension = path.extension().and_then(|it| it.to_str());
    matches!(extension, Some("out" | "ans" | "expected"))
}

/// Whether an entry of a folder holds a board, valid or not.
///
/// A file that can't be read may hold one. So may a real folder, which [`files_in`] returns only if
/// it can't be listed. A link to a folder, a link to nothing, a socket and a named pipe hold none.
fn may_hold_boards(path: &Path) -> bool {
    match fs::metadata(path) {
        Ok(found) if found.is_file() => {}
        Ok(found) => return found.is_dir() && !path.is_symlink(),
        Err(error) => return error.kind() == io::ErrorKind::PermissionDenied,
    }
    let first = File::open(path).and_then(|file| BoardReader::new(file)?.next().transpose());
    !matches!(first, Ok(Some(Entry::BadFile(_))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wildcards_match_as_on_windows() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name| folder.path().join(name);
        for name in ["b.TXT", "a.txt", "[a].txt", "a.out"] {
            fs::write(path(name), "").unwrap();
        }
        for (pattern, names) in [
            ("*.txt", &["[a].txt", "a.txt", "b.TXT"][..]),
            ("?.txt", &["a.txt", "b.TXT"]),
            ("[a].*", &["[a].txt"]),
            ("*.in", &[]),
        ] {
            let expected = Vec::from_iter(names.iter().copied().map(path));
            let found = expand(path(pattern).to_str().unwrap());
            assert_eq!(found, (!names.is_empty()).then_some(expected), "{pattern}");
        }
    }
}
