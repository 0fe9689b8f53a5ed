//! Numbered pairs of a board and its answer, as offline judges take them.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use marble_core::{Board, Question, Solver};

use super::answer;
use crate::base::failure::{Failure, Result};
use crate::base::save::{self, cant_write};
use crate::base::stop::CriticalSection;

/// A folder that gets `1.in`, `1.out`, `2.in` and so on.
pub struct TestData {
    folder: PathBuf,
    question: Question,
    pairs_written: u64,
}

impl TestData {
    /// Makes the folder, and fails if it holds a name that one of `count` pairs needs.
    pub fn claim(folder: &Path, question: Question, count: u64) -> Result<Self> {
        let taken = fs::create_dir_all(folder).and_then(|()| first_taken_name(folder, count));
        if let Some(path) = taken.map_err(|error| cant_write(folder, &error))? {
            return Err(Failure::Usage(format!(
                "{} is there already; choose another folder",
                path.display()
            )));
        }
        Ok(Self {
            folder: folder.into(),
            question,
            pairs_written: 0,
        })
    }

    /// Writes both files of the next pair, or neither, even if Ctrl-C is pressed.
    pub fn add(&mut self, board: &Board) -> Result {
        let number = self.pairs_written + 1;
        let [board_path, answer_path] =
            ["in", "out"].map(|extension| self.folder.join(format!("{number}.{extension}")));
        let answer = answer::solve(self.question, board, &mut Solver::new());
        let (board, answer) = (board.to_string(), answer::text(answer, "\n") + "\n");

        let section = CriticalSection::enter();
        let create = |path: &Path, text: String| {
            save::create(path, text.as_bytes(), &section).map_err(|error| cant_write(path, &error))
        };
        create(&board_path, board)?;
        create(&answer_path, answer).inspect_err(|_| drop(fs::remove_file(&board_path)))?;
        self.pairs_written = number;
        Ok(())
    }
}

/// The first file in `folder`, by name, that one of `count` pairs would need. The listing is not
/// collected, because such a folder may hold millions of files.
fn first_taken_name(folder: &Path, count: u64) -> io::Result<Option<PathBuf>> {
    let mut first = None;
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let stem = name.strip_suffix(".in").or(name.strip_suffix(".out"));
        let number = stem.and_then(|stem| stem.parse().ok());
        if number.is_some_and(|number| (1..=count).contains(&number)) {
            first = first.into_iter().chain([path]).min();
        }
    }
    Ok(first)
}
