//! Prints the answers for the boards of some files. `marble solve` works them out on this computer,
//! and `marble send` asks a device; both print the same text.

use std::collections::VecDeque;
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

/// Prints an answer for each board, or `error` in its place.
pub fn solve(inputs: &Inputs, question: Question, as_json: bool) -> Result {
    inputs.visit(&mut Local(Printer::new(question, as_json), Solver::new()))
}

/// Prints what [`solve`] would, but has a device work out the answers.
pub fn send(
    inputs: &Inputs,
    question: Question,
    as_json: bool,
    device: Device,
    bar: ProgressBar,
) -> Result {
    inputs.visit(&mut Remote {
        printer: Printer::new(question, as_json),
        device,
        asked: VecDeque::new(),
        bar,
    })
}

/// Writes one result for each board to standard output, as text or as JSON.
struct Printer {
    question: Question,
    as_json: bool,
    out: BufWriter<StdoutLock<'static>>,
    /// How many results have been printed, errors included.
    count: u64,
}

impl Printer {
    fn new(mut question: Question, as_json: bool) -> Self {
        // JSON always holds both the count and the path, whatever the problem.
        if as_json {
            question.problem = Problem::ShortestPath;
        }
        Self {
            question,
            as_json,
            out: BufWriter::new(io::stdout().lock()),
            count: 0,
        }
    }

    fn answer(&mut self, answer: Answer) -> Result {
        if !self.as_json {
            return self.line(&answer::text(answer, "\n"));
        }
        let tilts = answer.tilts();
        let path = match answer {
            Answer::Path(_, path) => Some(String::from_iter(path.iter().map(|tilt| tilt.letter()))),
            _ => None,
        };
        self.line(&json!({ "tilts": tilts, "path": path }).to_string())
    }

    fn error(&mut self, complaint: &Complaint, file: &str) -> Result {
        if !self.as_json {
            return self.line("error");
        }
        let (file, reason) = (
            terminal::printable(file),
            terminal::printable(&complaint.reason),
        );
        let error = json!({
            "tilts": null, "path": null,
            "error": reason, "file": file, "line": complaint.line, "column": complaint.column,
        });
        self.line(&error.to_string())
    }

    fn line(&mut self, text: &str) -> Result {
        self.count += 1;
        let written = self.out.write_all(text.as_bytes());
        written
            .and_then(|()| self.out.write_all(b"\n"))
            .map_err(Failure::Output)
    }

    fn flush(&mut self) -> Result {
        self.out.flush().map_err(Failure::Output)
    }
}

/// Solves each board on this computer.
struct Local(Printer, Solver);

impl Visitor for Local {
    fn board(&mut self, board: &Board, _: Place<'_>) -> Result {
        let Self(printer, solver) = self;
        printer.answer(answer::solve(printer.question, board, solver))
    }

    fn bad_board(&mut self, complaint: &Complaint, file: &str) -> Result {
        self.0.error(complaint, file)
    }

    fn catch_up(&mut self) -> Result {
        self.0.flush()
    }
}

/// Sends each board to a device. Several requests may be in flight, and replies come in order.
struct Remote {
    printer: Printer,
    device: Device,
    /// The place of each board that the device has yet to answer, as `FILE:LINE`.
    asked: VecDeque<String>,
    bar: ProgressBar,
}

impl Remote {
    /// Waits for the oldest board's answer and prints it. If the device fails, the message says
    /// how far the work got.
    fn print_oldest(&mut self) -> Result {
        let place = self.asked.pop_front().unwrap_or_default();
        let answer = self.device.next_answer(self.printer.question.problem);
        self.printer
            .answer(answer.map_err(|failure| match failure {
                Failure::Device(reason) => {
                    let count = self.printer.count;
                    let (done, next) = (terminal::count(count, "board"), count + 1);
                    Failure::Device(format!(
                        "{reason}; {done} done, and board {next} ({place}) was next"
                    ))
                }
                other => other,
            })?)?;
        self.bar.inc(1);
        self.bar.suspend(|| self.printer.flush())
    }
}

impl Visitor for Remote {
    fn board(&mut self, board: &Board, Place { file, line }: Place<'_>) -> Result {
        self.device.submit(self.printer.question, board);
        self.asked.push_back(format!("{file}:{line}"));
        while self.device.is_full() {
            self.print_oldest()?;
        }
        Ok(())
    }

    fn bad_board(&mut self, complaint: &Complaint, file: &str) -> Result {
        self.catch_up()?;
        self.printer.error(complaint, file)
    }

    fn catch_up(&mut self) -> Result {
        while !self.asked.is_empty() {
            self.print_oldest()?;
        }
        self.bar.suspend(|| self.printer.flush())
    }

    fn progress(&self) -> Option<&ProgressBar> {
        Some(&self.bar)
    }
}
