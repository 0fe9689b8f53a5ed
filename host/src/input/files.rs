//! The files named on the command line, read as one run of boards.

use std::fs::{self, File};
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use indicatif::ProgressBar;
use marble_core::Board;

use crate::base::failure::{Failure, Result};
use crate::base::terminal;
use crate::input::reader::{BoardReader, Complaint, Entry};

/// Where a board starts, as `FILE:LINE`.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub file: &'a str,
    pub line: u64,
}

/// What a command does with each board of its input.
pub trait Visitor {
    fn board(&mut self, board: &Board, place: Place<'_>) -> Result;

    /// Marks a bad board's place in the output. Its complaint goes to standard error anyway.
    fn bad_board(&mut self, _complaint: &Complaint, _file: &str) -> Result {
        Ok(())
    }

    /// Writes out all that is due. It is called before a read that may wait, because whoever
    /// writes the boards may be waiting too; before a message; and at the end.
    fn catch_up(&mut self) -> Result {
        Ok(())
    }

    /// The bar that messages must not run into.
    fn progress(&self) -> Option<&ProgressBar> {
        None
    }
}

#[derive(clap::Args)]
pub struct Inputs {
    /// Files of boards; none, or -, means standard input
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
}

impl Inputs {
    /// With the files in each folder in its place. A folder with none stays, to be reported.
    pub fn with_folders(paths: &[PathBuf]) -> Self {
        let files = paths.iter().flat_map(|path| match files_in(path) {
            files if files.is_empty() => vec![path.clone()],
            files => files,
        });
        Self {
            files: files.collect(),
        }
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
        self.files.iter().all(|path| path == Path::new("-")) && io::stdin().is_terminal()
    }

    /// How many boards there are, if the files can be read twice.
    pub fn count(&self) -> Option<u64> {
        let counts = self.files.iter().map(|path| {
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

    /// The files, with `-` for standard input.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        let standard_input = self.files.is_empty().then_some(Path::new("-"));
        self.files
            .iter()
            .map(PathBuf::as_path)
            .chain(standard_input)
    }
}

/// All below `folder` by name, but for hidden files and answers. Links to folders are not entered.
fn files_in(folder: &Path) -> Vec<PathBuf> {
    let Ok(mut entries) = fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>)
    else {
        return vec![folder.into()];
    };
    entries.sort_by_key(fs::DirEntry::file_name);
    let mut files = Vec::new();
    for entry in entries {
        let path = entry.path();
        let extension = path.extension().and_then(|it| it.to_str());
        match entry.file_type() {
            _ if entry.file_name().as_encoded_bytes().starts_with(b".") => {}
            Ok(kind) if kind.is_dir() => files.extend(files_in(&path)),
            _ if matches!(extension, Some("out" | "ans" | "expected")) => {}
            _ => files.push(path),
        }
    }
    files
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
        Err(_) if path.is_dir() && files_in(path).is_empty() => {
            return report(
                &[format!("{file}: it is a folder, with no file of boards")],
                visitor,
            );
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
