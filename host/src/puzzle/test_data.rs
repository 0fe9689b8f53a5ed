//! Numbered pairs of a board and its answer, as offline judges take them.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use marble_core::{Board, Question, Solver};

use super::answer;
use crate::base::failure::{Failure, Result};
use crate::base::output::cant_write;

/// A folder that gets `1.in`, `1.out`, `2.in` and so on.
pub struct TestData {
    folder: PathBuf,
    question: Question,
    written: u64,
}

impl TestData {
    /// Makes the folder, and fails if it holds a name that one of `count` pairs needs.
    pub fn claim(folder: &Path, question: Question, count: u64) -> Result<Self> {
        let list = || {
            fs::create_dir_all(folder)?;
            fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()
        };
        let is_needed = |path: &PathBuf| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let number = name.strip_suffix(".in").or(name.strip_suffix(".out"));
            number.is_some_and(|it| it.parse().is_ok_and(|it| (1..=count).contains(&it)))
        };
        let entries = list().map_err(|error| cant_write(folder, &error))?;
        if let Some(path) = entries
            .iter()
            .map(fs::DirEntry::path)
            .filter(is_needed)
            .min()
        {
            return Err(Failure::Usage(format!(
                "{} is there already; choose another folder",
                path.display()
            )));
        }
        Ok(Self {
            folder: folder.into(),
            question,
            written: 0,
        })
    }

    /// Writes both files of the next pair, or neither.
    pub fn add(&mut self, board: &Board) -> Result {
        self.written += 1;
        let [input, output] =
            ["in", "out"].map(|it| self.folder.join(format!("{}.{it}", self.written)));
        let answer = answer::solve(self.question, board, &mut Solver::new());
        create(&input, &board.to_string())?;
        create(&output, &(answer::text(answer, "\n") + "\n"))
            .inspect_err(|_| drop(fs::remove_file(&input)))
    }
}

fn create(path: &Path, text: &str) -> Result {
    let write = |mut file: File| {
        (file.write_all(text.as_bytes())).inspect_err(|_| drop(fs::remove_file(path)))
    };
    (File::create_new(path).and_then(write)).map_err(|error| cant_write(path, &error))
}
