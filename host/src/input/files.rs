//! The files named on the command line, read as one run of boards.

use std::cell::RefCell;
use std::fs::{self, File};
use std::io::{self, IsTerminal, Read};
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

/// Tells whether all of the file was good.
fn visit_file(path: &Path, visitor: &mut impl Visitor) -> Result<bool> {
    let is_standard_input = path == Path::new("-");
    let file = if is_standard_input {
        "<stdin>".into()
    } else {
        path.to_string_lossy()
    };
    // Both the loop below and the input within its reader call on the visitor.
    let (visitor, failure) = (RefCell::new(visitor), RefCell::new(None));
    let before_wait = || {
        visitor.borrow_mut().catch_up().map_err(|error| {
            failure.replace(Some(error));
            io::ErrorKind::Other.into()
        })
    };
    let open = || {
        if path.is_file() && !is_standard_input {
            return BoardReader::new(File::open(path)?);
        }
        // Even opening a named pipe may wait.
        before_wait()?;
        let input: Box<dyn Read> = if is_standard_input {
            Box::new(io::stdin())
        } else {
            Box::new(File::open(path)?)
        };
        BoardReader::new(Announced(input, &before_wait))
    };
    let entries: Box<dyn Iterator<Item = io::Result<Entry>>> = match open() {
        Ok(reader) => Box::new(reader),
        Err(error) => Box::new([Err(error)].into_iter()),
    };

    let mut is_all_good = true;
    for (index, entry) in entries.enumerate() {
        let mut visitor = visitor.borrow_mut();
        let message = match entry {
            Ok(Entry::Board(board, line)) => {
                visitor.board(&board, Place { file: &file, line })?;
                continue;
            }
            Ok(Entry::BadBoard(complaint)) => {
                visitor.bad_board(&complaint, &file)?;
                complaint.lines(&file)
            }
            Ok(Entry::BadFile(complaint)) => complaint.lines(&file),
            Err(error) => match failure.take() {
                Some(failure) => return Err(failure),
                None if path.is_dir() && files_in(path).is_empty() => {
                    vec![format!("{file}: it is a folder, with no file of boards")]
                }
                None if index == 0 => vec![format!("{file}: can't read it: {error}")],
                None => vec![format!("{file}: can't read the rest of it: {error}")],
            },
        };
        is_all_good = false;
        // On a terminal, this keeps the message after the answers that came before it.
        visitor.catch_up()?;
        let print = || message.iter().for_each(|line| terminal::note(line));
        visitor
            .progress()
            .map_or_else(print, |bar| bar.suspend(print));
    }
    Ok(is_all_good)
}

struct Announced<'a>(Box<dyn Read>, &'a dyn Fn() -> io::Result<()>);

impl Read for Announced<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (self.1)()?;
        self.0.read(buffer)
    }
}
