//! The files named on the command line, read as one sequence of boards.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::ValueHint;
use indicatif::ProgressBar;
use marble_core::Board;

use crate::base::failure::{Failure, Result};
use crate::base::terminal;
use crate::input::paths::{self, Argument};
use crate::input::reader::{BoardReader, Complaint, Entry};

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

impl Inputs {
    /// Replaces each folder by the files in it that hold boards. With no `arguments`, there is nothing to
    /// read, not even standard input.
    pub fn with_folders(arguments: &[PathBuf]) -> Self {
        let paths = (arguments.iter()).flat_map(|it| Argument::from(it.as_os_str().to_owned()).0);
        let files = vec![Argument(paths.flat_map(paths::files_of_boards).collect())];
        Self { files }
    }

    /// The files that were named.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let files = self.files.iter().flat_map(|argument| &argument.0);
        files.map(PathBuf::as_path)
    }

    /// Visits every board, and only then fails if any input was bad.
    pub fn visit(&self, visitor: &mut impl Visitor) -> Result {
        let mut is_all_good = true;
        for path in self.paths() {
            is_all_good &= visit_file(path, visitor)?;
        }
        visitor.catch_up()?;
        is_all_good.then_some(()).ok_or(Failure::BadInput)
    }

    /// Whether the boards come from a person at a terminal.
    pub fn is_typed(&self) -> bool {
        self.files().all(|path| path == Path::new("-")) && io::stdin().is_terminal()
    }

    /// How many boards there are, if the files can be read twice.
    pub fn count(&self) -> Option<u64> {
        let counts = self.files().map(|path| {
            let file = File::open(Some(path).filter(|path| path.is_file())?).ok()?;
            let is_board = |entry: &_| matches!(entry, Ok(Entry::Board(..)));
            Some(BoardReader::new(file).ok()?.filter(is_board).count() as u64)
        });
        counts.sum::<Option<u64>>().filter(|&count| count > 0)
    }

    /// The files that will be read, with `-` for standard input.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        let standard_input = self.files.is_empty().then_some(Path::new("-"));
        self.files().chain(standard_input)
    }
}

/// Visits the boards of one file, reports its faults, and tells whether it had none.
fn visit_file(path: &Path, visitor: &mut impl Visitor) -> Result<bool> {
    let is_standard_input = path == Path::new("-");
    let name = is_standard_input.then_some("<stdin>".into());
    let file = name.unwrap_or_else(|| path.to_string_lossy());
    // Reading a pipe or a terminal may wait, and so may opening a named pipe.
    let may_wait = is_standard_input || !path.is_file();
    if may_wait {
        visitor.catch_up()?;
    }
    let opened = match is_standard_input {
        true => BoardReader::new(io::stdin()),
        false => File::open(path).and_then(BoardReader::new),
    };
    let fault = |error| [format!("{file}: {}", paths::why_unread(path, &error))];
    let mut reader = match opened {
        Ok(reader) => reader,
        Err(error) => return report(&fault(error), visitor),
    };

    let mut is_all_good = true;
    loop {
        while let Some(entry) = reader.next_buffered() {
            if let Entry::BadBoard(complaint) = &entry {
                visitor.bad_board(complaint, &file)?;
            }
            match entry {
                Entry::Board(board, line) => visitor.board(&board, Place { file: &file, line })?,
                Entry::BadBoard(complaint) | Entry::BadFile(complaint) => {
                    is_all_good = report(&complaint.lines(&file), visitor)?;
                }
            }
        }
        if may_wait {
            visitor.catch_up()?;
        }
        match reader.fill() {
            Ok(true) => {}
            Ok(false) => return Ok(is_all_good),
            Err(error) => return report(&fault(error), visitor),
        }
    }
}

/// Writes a fault to standard error. Returns false, for [`visit_file`] to pass on.
fn report(message: &[String], visitor: &mut impl Visitor) -> Result<bool> {
    // On a terminal, this keeps the message after the answers that came before it.
    visitor.catch_up()?;
    let print = || message.iter().for_each(|line| terminal::note(line));
    let bar = visitor.progress();
    bar.map_or_else(print, |bar| bar.suspend(print));
    Ok(false)
}
