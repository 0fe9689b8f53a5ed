//! Answers for a run of boards. `solve` and `send` differ only in who works them out.

use std::cell::RefCell;
use std::io::{self, BufWriter, StdoutLock, Write};

use indicatif::ProgressBar;
use marble_core::{Board, Solver};
use marble_firmware::{Problem, Question};
use serde_json::json;

use crate::base::failure::{Failure, Result};
use crate::base::terminal;
use crate::input::files::{Inputs, Place, Visitor};
use crate::input::reader::Complaint;

/// Something that solves boards.
pub trait Answerer {
    /// Adds to `answer` what the problem prints, without the last line's ending.
    fn answer(&mut self, question: Question, board: &Board, answer: &mut String) -> Result;
}

impl Answerer for Solver {
    fn answer(&mut self, question: Question, board: &Board, answer: &mut String) -> Result {
        let written = question.answer(board, self, "\n", answer);
        written
            .map(drop)
            .map_err(|error| io::Error::other(error).into())
    }
}

/// Prints an answer for each board, or `error` in its place.
///
/// A `progress` bar marks a slow answerer: then each answer is also written out at once.
pub fn print(
    inputs: &Inputs,
    mut question: Question,
    as_json: bool,
    answerer: &mut dyn Answerer,
    progress: Option<ProgressBar>,
) -> Result {
    if as_json {
        question.problem = Problem::ShortestPath;
    }
    let out = RefCell::new(BufWriter::new(io::stdout().lock()));
    let mut printer = Printer {
        question,
        as_json,
        answerer,
        progress,
        out: &out,
        answer: String::new(),
        count: 0,
    };
    // Whoever writes a board may be waiting for its answer. A failure shows at the next write.
    let result = inputs.visit(&mut printer, &|| drop(out.borrow_mut().flush()));
    out.borrow_mut().flush()?;
    result
}

struct Printer<'a> {
    question: Question,
    as_json: bool,
    answerer: &'a mut dyn Answerer,
    progress: Option<ProgressBar>,
    out: &'a RefCell<BufWriter<StdoutLock<'static>>>,
    answer: String,
    /// Boards so far, good or bad.
    count: u64,
}

impl Printer<'_> {
    fn write(&mut self) -> Result {
        self.count += 1;
        self.answer.push('\n');
        let mut out = self.out.borrow_mut();
        let mut write = || out.write_all(self.answer.as_bytes());
        match &self.progress {
            Some(bar) => {
                write()?;
                Ok(bar.suspend(|| out.flush())?)
            }
            None => Ok(write()?),
        }
    }
}

impl Visitor for Printer<'_> {
    fn board(&mut self, board: &Board, Place { file, line }: Place<'_>) -> Result {
        self.answer.clear();
        match self.answerer.answer(self.question, board, &mut self.answer) {
            Err(Failure::Device(reason)) => {
                let (done, next) = (terminal::count(self.count, "board"), self.count + 1);
                let stop = format!("{done} done, and board {next} ({file}:{line}) was next");
                return Err(Failure::Device(format!("{reason}; {stop}")));
            }
            result => result?,
        }
        if self.as_json {
            let path = self.answer.split_once('\n').map(|(_, path)| path);
            self.answer = json!({ "tilts": path.map(str::len), "path": path }).to_string();
        }
        if let Some(bar) = &self.progress {
            bar.inc(1);
        }
        self.write()
    }

    fn bad_board(&mut self, complaint: &Complaint, file: &str) -> Result {
        self.answer = if self.as_json {
            let Complaint {
                line,
                column,
                reason,
                ..
            } = complaint;
            let (file, reason) = (terminal::printable(file), terminal::printable(reason));
            let error = json!({
                "tilts": null, "path": null,
                "error": reason, "file": file, "line": line, "column": column,
            });
            error.to_string()
        } else {
            "error".into()
        };
        self.write()
    }

    fn progress(&self) -> Option<&ProgressBar> {
        self.progress.as_ref()
    }
}
