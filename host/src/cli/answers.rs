//! Answers for a run of boards. `solve` and `send` differ only in who works them out.

use std::cell::RefCell;
use std::io::{self, BufWriter, StdoutLock, Write};

use indicatif::ProgressBar;
use marble_core::{Board, Problem, Question, Solver};
use serde_json::json;

use crate::base::failure::{Failure, Result};
use crate::base::terminal;
use crate::device::link::Device;
use crate::input::files::{Inputs, Place, Visitor};
use crate::input::reader::Complaint;
use crate::puzzle::answer::{self, Answer};

/// Something that solves boards.
pub trait Answerer {
    fn answer(&mut self, question: Question, board: &Board) -> Result<Answer>;
}

impl Answerer for Solver {
    fn answer(&mut self, question: Question, board: &Board) -> Result<Answer> {
        Ok(answer::solve(question, board, self))
    }
}

impl Answerer for Device {
    fn answer(&mut self, question: Question, board: &Board) -> Result<Answer> {
        Device::answer(self, question, board)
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
        count: 0,
    };
    // Whoever writes a board may be waiting for its answer. A failure shows at the next write.
    let result = inputs.visit(&mut printer, &|| drop(out.borrow_mut().flush()));
    out.borrow_mut().flush()?;
    result
}

fn json(answer: &Answer) -> String {
    let path = match answer {
        Answer::Path(_, path) => Some(String::from_iter(path.iter().map(|tilt| tilt.letter()))),
        _ => None,
    };
    json!({ "tilts": answer.tilts(), "path": path }).to_string()
}

struct Printer<'a> {
    question: Question,
    as_json: bool,
    answerer: &'a mut dyn Answerer,
    progress: Option<ProgressBar>,
    out: &'a RefCell<BufWriter<StdoutLock<'static>>>,
    /// Boards so far, good or bad.
    count: u64,
}

impl Printer<'_> {
    fn write(&mut self, mut line: String) -> Result {
        self.count += 1;
        line.push('\n');
        let mut out = self.out.borrow_mut();
        let mut write = || out.write_all(line.as_bytes());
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
        let answer = match self.answerer.answer(self.question, board) {
            Err(Failure::Device(reason)) => {
                let (done, next) = (terminal::count(self.count, "board"), self.count + 1);
                let stop = format!("{done} done, and board {next} ({file}:{line}) was next");
                return Err(Failure::Device(format!("{reason}; {stop}")));
            }
            result => result?,
        };
        if let Some(bar) = &self.progress {
            bar.inc(1);
        }
        self.write(if self.as_json {
            json(&answer)
        } else {
            answer::text(answer, "\n")
        })
    }

    fn bad_board(&mut self, complaint: &Complaint, file: &str) -> Result {
        let line = if self.as_json {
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
        self.write(line)
    }

    fn progress(&self) -> Option<&ProgressBar> {
        self.progress.as_ref()
    }
}
