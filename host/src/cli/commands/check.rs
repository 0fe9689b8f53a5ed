//! `marble check`.

use std::ffi::OsString;
use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::ArgGroup;
use marble_core::{Board, Limit, Question};

use crate::base::failure::{Failure, Result};
use crate::base::terminal::{self, count, printable};
use crate::check::{Fault, Judge, Program, Subject, shrink, suite};
use crate::cli::options::{DeviceOptions, ProblemOption, parse_seconds};
use crate::input::files::{Inputs, Place, Visitor};
use crate::puzzle::answer;
use crate::puzzle::picture::text;
use crate::puzzle::replay::Replay;

/// Without `--count`, generated boards stop at this number, or once the check has run this long.
const DEFAULT_COUNT: usize = 500;
const DEFAULT_TIME: Duration = Duration::from_secs(40);

#[derive(clap::Args)]
#[command(group = ArgGroup::new("solver").required(true).args(["port", "emulate", "program"]))]
pub struct Check {
    #[command(flatten)]
    problem: ProblemOption,

    #[command(flatten)]
    device: DeviceOptions,

    /// Try the boards in this file first
    #[arg(long, value_name = "FILE")]
    boards: Vec<PathBuf>,

    /// Write the board that breaks the solver to this file
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,

    /// How many generated boards follow the built-in ones [default: 500, or what fits in 40 s]
    #[arg(long, short = 'n', value_name = "N")]
    count: Option<usize>,

    /// The seed of the generated boards
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,

    /// How many seconds a program may take for one board
    #[arg(long, value_name = "S", value_parser = parse_seconds, default_value = "5")]
    timeout: Duration,

    /// The program and its arguments. It runs once for each board, which it reads from standard input
    #[arg(last = true, value_name = "PROGRAM", conflicts_with_all = ["dev_board", "elf"])]
    program: Vec<OsString>,
}

impl Check {
    pub fn run(self) -> Result {
        let (own_boards, own_result) = self.own_boards()?;
        let mut subject: Box<dyn Subject> = match self.program.split_first() {
            Some((name, arguments)) => Box::new(Program {
                name: name.clone(),
                arguments: arguments.to_vec(),
                timeout: self.timeout,
            }),
            None => Box::new(self.device.connect(false)?),
        };
        let question = Question::new(self.problem.problem);
        let mut judge = Judge {
            question,
            subject: &mut *subject,
        };

        let start = Instant::now();
        let (built_in, generated) = (suite::built_in(), self.count.unwrap_or(DEFAULT_COUNT));
        let total = (own_boards.len() + built_in.len()).saturating_add(generated);
        let has_time = |_: &Board| self.count.is_some() || start.elapsed() < DEFAULT_TIME;
        let generated = suite::generated(self.seed)
            .take(generated)
            .take_while(has_time);

        let bar = terminal::progress(Some(total as u64), "boards");
        for board in own_boards.into_iter().chain(built_in).chain(generated) {
            if let Some(fault) = judge.try_board(&board)? {
                bar.set_message("found a fault; shrinking its board");
                let fault = shrink(&mut judge, fault)?;
                bar.finish_and_clear();
                return self.report(&fault);
            }
            bar.inc(1);
        }
        let passed = count(bar.position(), "board");
        bar.finish_and_clear();
        writeln!(
            io::stdout(),
            "passed: right on all {passed} for problem {}",
            question.problem
        )?;
        own_result
    }

    /// The user's good boards, and whether there were only good ones.
    fn own_boards(&self) -> Result<(Vec<Board>, Result)> {
        struct Collector(Vec<Board>);
        impl Visitor for Collector {
            fn board(&mut self, board: &Board, _: Place<'_>) -> Result {
                self.0.push(*board);
                Ok(())
            }
        }

        let inputs = Inputs {
            files: self.boards.clone(),
        };
        if let Some(path) = &self.save {
            inputs.protect_from(path)?;
        }
        let mut collector = Collector(Vec::new());
        let result = if self.boards.is_empty() {
            Ok(())
        } else {
            inputs.visit(&mut collector)
        };
        Ok((collector.0, result))
    }

    fn report(&self, fault: &Fault) -> Result {
        // The verdict stands even if it can't be saved, or nobody reads it to the end.
        let _ = describe(fault, &mut anstream::stdout().lock());
        if let Some(path) = &self.save {
            terminal::note(&match fs::write(path, fault.board.to_string()) {
                Ok(()) => format!("saved the board as {}", path.display()),
                Err(error) => format!("error: can't write {}: {error}", path.display()),
            });
        }
        Err(Failure::WrongAnswer)
    }
}

fn describe(fault: &Fault, out: &mut impl Write) -> io::Result<()> {
    let Fault {
        board,
        verdict,
        expected,
        response,
    } = fault;
    writeln!(out, "{verdict} on this board:\n\n{board}")?;
    writeln!(out, "expected: {}", answer::text(expected.clone(), " "))?;
    writeln!(out, "actual:   {}", excerpt(&response.output))?;
    let messages: Vec<_> = response.messages.lines().collect();
    for message in &messages[messages.len().saturating_sub(5)..] {
        writeln!(out, "stderr:   {}", excerpt(message))?;
    }

    let replay = Replay::shortest(board, Limit::None);
    if replay.len() == 0 {
        return writeln!(out, "solution: none, with any number of tilts");
    }
    writeln!(
        out,
        "solution: {} ({})\n",
        replay.letters(),
        count(replay.len() as u64, "tilt")
    )?;
    text::draw(&replay, text::width(), out)
}

/// The start of a solver's output, on one line.
fn excerpt(output: &str) -> String {
    const LENGTH: usize = 160;

    let words = printable(&output.split_whitespace().collect::<Vec<_>>().join(" "));
    match words.char_indices().nth(LENGTH) {
        Some((end, _)) => format!("{}...", &words[..end]),
        None if words.is_empty() => "(nothing)".into(),
        None => words,
    }
}
