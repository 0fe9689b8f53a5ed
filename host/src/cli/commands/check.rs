//! `marble check`.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::ArgGroup;
use indicatif::ProgressBar;
use marble_core::{Board, Limit, Question};

use crate::base::failure::{Failure, Result};
use crate::base::output::Output;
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
        let save = self
            .save
            .as_deref()
            .map(|path| self.claim(path))
            .transpose()?;
        let mut subject: Box<dyn Subject> = match self.program.split_first() {
            Some((name, arguments)) => Box::new(Program {
                name: name.clone(),
                arguments: arguments.to_vec(),
                timeout: self.timeout,
            }),
            None => Box::new(self.device.connect(false)?),
        };
        let question = Question::new(self.problem.problem);
        let (built_in, generated) = (suite::built_in(), self.count.unwrap_or(DEFAULT_COUNT));
        let mut trial = Trial {
            judge: Judge {
                question,
                subject: &mut *subject,
            },
            bar: terminal::progress(
                Some(built_in.len().saturating_add(generated) as u64),
                "boards",
            ),
            save,
        };

        let start = Instant::now();
        let own = Inputs {
            files: self.boards.clone(),
        };
        let own_result = match (!own.files.is_empty()).then(|| own.visit(&mut trial)) {
            Some(Err(Failure::BadInput)) => Err(Failure::BadInput),
            result => Ok(result.unwrap_or(Ok(()))?),
        };
        let has_time = |_: &Board| self.count.is_some() || start.elapsed() < DEFAULT_TIME;
        let generated = suite::generated(self.seed)
            .take(generated)
            .take_while(has_time);
        for board in built_in.into_iter().chain(generated) {
            trial.try_board(&board)?;
        }
        let passed = count(trial.bar.position(), "board");
        trial.bar.finish_and_clear();
        writeln!(
            io::stdout(),
            "passed: right on all {passed} for problem {}",
            question.problem
        )?;
        own_result
    }

    fn claim(&self, save: &Path) -> Result<Output> {
        let arguments = self
            .program
            .iter()
            .map(Path::new)
            .filter(|&it| it != Path::new("-"));
        let inputs = self.boards.iter().map(PathBuf::as_path).chain(arguments);
        Output::claim(
            save,
            "a file of one board",
            |head| Board::parse(head).is_ok(),
            inputs,
        )
    }
}

struct Trial<'a> {
    judge: Judge<'a>,
    bar: ProgressBar,
    save: Option<Output>,
}

impl Trial<'_> {
    /// Reports a fault, and then fails.
    fn try_board(&mut self, board: &Board) -> Result {
        let Some(fault) = self.judge.try_board(board)? else {
            self.bar.inc(1);
            return Ok(());
        };
        self.bar.set_message("found a fault; shrinking its board");
        let fault = shrink(&mut self.judge, fault)?;
        self.bar.finish_and_clear();
        // The verdict stands even if it can't be saved, or nobody reads it to the end.
        let _ = describe(&fault, &mut anstream::stdout().lock());
        if let Some(save) = &self.save {
            terminal::note(&match save.write(fault.board.to_string().as_bytes()) {
                Ok(()) => format!("saved the board as {}", save.path().display()),
                Err(failure) => format!("error: {}", failure.into_message()),
            });
        }
        Err(Failure::WrongAnswer)
    }
}

/// The user's own boards are tried as they are read, so there may be any number.
impl Visitor for Trial<'_> {
    fn board(&mut self, board: &Board, _: Place<'_>) -> Result {
        self.bar.inc_length(1);
        self.try_board(board)
    }

    fn progress(&self) -> Option<&ProgressBar> {
        Some(&self.bar)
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
