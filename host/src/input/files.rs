//! The files named on the command line, read as one sequence of boards.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::ValueHint;
use glob::MatchOptions;
use indicatif::ProgressBar;
use marble_core::Board;

use crate::base::failure::{Failure, Result};
use crate::base::terminal;
use crate::input::reader::{BoardReader, Complaint, Entry};

/// What Windows' programs expand in a path. No file there can have these in its name.
const WILDCARDS: [char; 2] = ['*', '?'];

/// Where a board starts, as `FILE:LINE`.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub file: &'a str,
    pub line: u64,
}

/// What a command does with each board of its input.
pub trait Visitor {
    /// Takes the next valid board.
    fn board(&mut self, board: &Board, place: Place<'_>) -> Result;

    /// Marks a bad board's place in the output. Its complaint goes to standard error anyway.
    fn bad_board(&mut self, _complaint: &Complaint, _file: &str) -> Result {
        Ok(())
    }

    /// Finishes and flushes the output for every board so far. It is called before a message, at
    /// the end, and before a read that may wait, since the boards' writer may be waiting too.
    fn catch_up(&mut self) -> Result {
        Ok(())
    }

    /// The progress bar, if there is one. It is hidden while a message is written.
    fn progress(&self) -> Option<&ProgressBar> {
        None
    }
}

/// The files of boards that a command was given.
#[derive(clap::Args)]
pub struct Inputs {
    /// Files of boards; none, or -, means standard input
    #[arg(value_name = "FILE", value_hint = ValueHint::AnyPath)]
    files: Vec<Argument>,
}

/// The paths that one argument stands for.
///
/// Windows' shells leave `*.txt` for the program to expand. That is done here and not for the
/// whole command line, because `check` must pass its program's arguments on as they were typed.
#[derive(Clone)]
struct Argument(Vec<PathBuf>);

impl From<OsString> for Argument {
    fn from(text: OsString) -> Self {
        let expanded = text.to_str().filter(|_| cfg!(windows)).and_then(expand);
        Self(expanded.unwrap_or_else(|| vec![text.into()]))
    }
}

/// The paths that match `pattern`, by name, if it holds a `*` or a `?` and any do.
fn expand(pattern: &str) -> Option<Vec<PathBuf>> {
    if !pattern.contains(WILDCARDS) {
        return None;
    }
    // On Windows, case does not matter, and a bracket is an ordinary character.
    let options = MatchOptions {
        case_sensitive: false,
        ..MatchOptions::new()
    };
    let matches = glob::glob_with(&pattern.replace('[', "[[]"), options).ok()?;
    // A folder that can't be listed is kept, so that the failure is reported.
    let paths = matches.map(|found| found.unwrap_or_else(|error| error.path().into()));
    Some(Vec::from_iter(paths)).filter(|paths| !paths.is_empty())
}

impl Inputs {
    /// Replaces each folder by the files in it that hold something like a board, and says how many
    /// others it passed over. A folder with no such file stays, so that [`Self::visit`] reports it.
    pub fn with_folders(arguments: &[PathBuf]) -> Self {
        let paths = arguments
            .iter()
            .flat_map(|path| Argument::from(path.clone().into_os_string()).0);
        let files = paths.map(|path| {
            if !path.is_dir() {
                return Argument(vec![path]);
            }
            let (files, others): (Vec<_>, Vec<_>) = files_in(&path)
                .into_iter()
                .partition(|file| may_hold_boards(file));
            let (links, others): (Vec<_>, Vec<_>) = others.into_iter().partition(|it| it.is_dir());
            for link in links {
                terminal::note(&format!(
                    "{}: passed over, as a link to a folder",
                    link.display()
                ));
            }
            if !others.is_empty() {
                let others = terminal::count(others.len() as u64, "file");
                terminal::note(&format!(
                    "{}: passed over {others} with no board",
                    path.display()
                ));
            }
            Argument(if files.is_empty() { vec![path] } else { files })
        });
        Self {
            files: files.collect(),
        }
    }

    /// The files that were named. With none, [`Self::visit`] reads standard input.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.files
            .iter()
            .flat_map(|argument| &argument.0)
            .map(PathBuf::as_path)
    }

    /// Visits every board, and only then fails if any input was bad.
    pub fn visit(&self, visitor: &mut impl Visitor) -> Result {
        let mut is_all_good = true;
        for path in self.paths() {
            is_all_good &= visit_file(path, visitor)?;
        }
        visitor.catch_up()?;
        if is_all_good {
            Ok(())
        } else {
            Err(Failure::BadInput)
        }
    }

    /// Whether the boards come from a person at a terminal.
    pub fn is_typed(&self) -> bool {
        self.files().all(|path| path == Path::new("-")) && io::stdin().is_terminal()
    }

    /// How many boards there are, if the files can be read twice.
    pub fn count(&self) -> Option<u64> {
        let counts = self.files().map(|path| {
            let file = File::open(Some(path).filter(|path| path.is_file())?).ok()?;
            let entries = BoardReader::new(file).ok()?;
            Some(
                entries
                    .filter(|entry| matches!(entry, Ok(Entry::Board(..))))
                    .count() as u64,
            )
        });
        counts.sum::<Option<u64>>().filter(|&count| count > 0)
    }

    /// The files that will be read, with `-` for standard input.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        let standard_input = self.files.is_empty().then_some(Path::new("-"));
        self.files().chain(standard_input)
    }
}

/// Every file below `folder`, by name, except hidden ones. Links to folders are not followed, and
/// a folder that can't be listed stands for itself, so that the failure is reported.
fn files_in(folder: &Path) -> Vec<PathBuf> {
    let Ok(mut entries) = fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>)
    else {
        return vec![folder.into()];
    };
    entries.sort_by_key(fs::DirEntry::file_name);
    let mut files = Vec::new();
    for entry in entries {
        match entry.file_type() {
            _ if entry.file_name().as_encoded_bytes().starts_with(b".") => {}
            Ok(kind) if kind.is_dir() => files.extend(files_in(&entry.path())),
            _ => files.push(entry.path()),
        }
    }
    files
}

/// Whether an entry of a folder holds a board, or anything that resembles one.
///
/// A file that can't be read may hold one. So may a real folder, which [`files_in`] returns only if
/// it can't be listed. A link to a folder, a link to nothing, a socket and a named pipe hold none. A
/// file of answers is never read, since a solver's output may show half-played boards.
fn may_hold_boards(path: &Path) -> bool {
    let extension = path.extension().and_then(|it| it.to_str());
    if matches!(extension, Some("out" | "ans" | "expected")) {
        return false;
    }
    match fs::metadata(path) {
        Ok(found) if found.is_file() => {}
        Ok(found) => return found.is_dir() && !path.is_symlink(),
        Err(error) => return error.kind() == io::ErrorKind::PermissionDenied,
    }
    let is_like_board = |entry| {
        !matches!(
            entry,
            Ok(Entry::BadFile(Complaint {
                is_about_board: false,
                ..
            }))
        )
    };
    File::open(path)
        .and_then(BoardReader::new)
        .map_or(true, |mut entries| entries.any(is_like_board))
}

/// Visits the boards of one file, reports its faults, and tells whether it had none.
fn visit_file(path: &Path, visitor: &mut impl Visitor) -> Result<bool> {
    let is_standard_input = path == Path::new("-");
    let file = if is_standard_input {
        "<stdin>".into()
    } else {
        path.to_string_lossy()
    };
    // Reading a pipe or a terminal may wait, and so may opening a named pipe.
    let may_wait = is_standard_input || !path.is_file();
    if may_wait {
        visitor.catch_up()?;
    }
    let opened = if is_standard_input {
        BoardReader::new(io::stdin())
    } else {
        File::open(path).and_then(BoardReader::new)
    };
    let mut reader = match opened {
        Ok(reader) => reader,
        Err(_) if path.is_dir() && !files_in(path).iter().any(|it| may_hold_boards(it)) => {
            return report(
                &[format!("{file}: it is a folder, with no file of boards")],
                visitor,
            );
        }
        Err(_) if cfg!(windows) && file.contains(WILDCARDS) => {
            return report(&[format!("{file}: no file matches it")], visitor);
        }
        Err(error) => return report(&[format!("{file}: can't read it: {error}")], visitor),
    };

    let mut is_all_good = true;
    loop {
        while let Some(entry) = reader.next_buffered() {
            match entry {
                Entry::Board(board, line) => visitor.board(&board, Place { file: &file, line })?,
                Entry::BadBoard(complaint) => {
                    visitor.bad_board(&complaint, &file)?;
                    is_all_good = report(&complaint.lines(&file), visitor)?;
                }
                Entry::BadFile(complaint) => {
                    is_all_good = report(&complaint.lines(&file), visitor)?
                }
            }
        }
        if may_wait {
            visitor.catch_up()?;
        }
        match reader.fill() {
            Ok(true) => {}
            Ok(false) => return Ok(is_all_good),
            Err(error) => {
                return report(
                    &[format!("{file}: can't read the rest of it: {error}")],
                    visitor,
                );
            }
        }
    }
}

/// Writes a fault to standard error. Returns false, for [`visit_file`] to pass on.
fn report(message: &[String], visitor: &mut impl Visitor) -> Result<bool> {
    // On a terminal, this keeps the message after the answers that came before it.
    visitor.catch_up()?;
    let print = || message.iter().for_each(|line| terminal::note(line));
    visitor
        .progress()
        .map_or_else(print, |bar| bar.suspend(print));
    Ok(false)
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
            ("*.txt", Some(&["[a].txt", "a.txt", "b.TXT"][..])),
            ("?.txt", Some(&["a.txt", "b.TXT"])),
            ("[a].*", Some(&["[a].txt"])),
            ("*.in", None),
            ("a.txt", None),
        ] {
            let expected = names.map(|names| Vec::from_iter(names.iter().copied().map(path)));
            assert_eq!(
                expand(path(pattern).to_str().unwrap()),
                expected,
                "{pattern}"
            );
        }
    }
}
