//! `marble check`, which tries a solver on the user's boards, then on built-in ones, and then on
//! generated ones, and stops at the first fault.

use std::ffi::OsString;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use clap::ArgGroup;
use indicatif::ProgressBar;
use marble_core::{Board, Question};

use crate::base::failure::{Failure, Result};
use crate::base::terminal::{self, count};
use crate::base::{save, time_limit};
use crate::check::limits::{MB, Usage};
use crate::check::{
    Fault, InputFile, Judge, Program, Runner, SolverUnderTest, hint, report, shrink, suite,
};
use crate::cli::options::{DeviceOptions, ProblemOption, parse_seconds};
use crate::input::files::{Inputs, Place, Visitor};

/// Without `--count`, generated boards stop at this number, or once the check has run this long.
const DEFAULT_COUNT: usize = 500;
const DEFAULT_TIME: Duration = Duration::from_secs(40);

/// A check that has run this long on one job suggests more.
const LONG_CHECK: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
#[command(group = ArgGroup::new("solver").required(true).args(["port", "emulate", "program"]))]
pub struct Check {
    #[command(flatten)]
    problem: ProblemOption,

    #[command(flatten)]
    device: DeviceOptions,

    /// Try the boards in this file or folder first
    #[arg(long, value_name = "PATH")]
    boards: Vec<PathBuf>,

    /// Write the board that breaks the solver to this file
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,

    /// Replace the file of --save if it is there already
    #[arg(long, requires = "save")]
    force: bool,

    /// How many generated boards follow the built-in ones [default: 500, or what fits in 40 s]
    #[arg(long, short = 'n', value_name = "N")]
    count: Option<usize>,

    /// The seed of the generated boards
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,

    /// Seconds of processor time for one board [default: 2; 5 for Java; 8 for Python and Node]
    #[arg(long, value_name = "S", value_parser = parse_seconds)]
    timeout: Option<Duration>,

    /// Megabytes of memory for one board [default: 512; 1040 for Java; 1056 for Python and Node]
    #[arg(long, value_name = "MB", value_parser = parse_megabytes, conflicts_with_all = ["port", "emulate"])]
    memory: Option<u64>,

    /// Run the program on this many boards at once
    #[arg(long, short, value_name = "N", default_value = "1", conflicts_with_all = ["port", "emulate"])]
    jobs: NonZeroUsize,

    /// Also put each board in this file, for a program that reads one; the name must be free
    #[arg(long, value_name = "NAME", conflicts_with_all = ["port", "emulate"])]
    input_file: Option<PathBuf>,

    /// The program and its arguments, after `--` if any starts with a dash. It runs once for each board, which it reads from standard input
    #[arg(value_name = "PROGRAM", conflicts_with_all = ["dev_board", "elf", "baud"])]
    program: Vec<OsString>,
}

/// Parses the value of `--memory`, and returns it in bytes.
fn parse_megabytes(text: &str) -> Result<u64, &'static str> {
    match text.parse::<u64>() {
        Ok(megabytes @ 1..) => Ok(megabytes.saturating_mul(MB)),
        _ => Err("expected a whole number of megabytes above 0, like 512"),
    }
}

impl Check {
    pub fn run(self) -> Result {
        if self.input_file.is_some() && self.jobs.get() > 1 {
            return Err(Failure::Usage(
                "--input-file holds one board at a time, so it can't go with more than one job; \
                 leave out --jobs"
                    .into(),
            ));
        }
        let own = Inputs::with_folders(&self.boards);
        let limits = self.limits();
        let mut solver: Box<dyn SolverUnderTest> = match self.program.split_first() {
            Some((name, arguments)) => Box::new(Runner::new(Program {
                name: name.clone(),
                arguments: arguments.to_vec(),
                limits,
                jobs: self.jobs,
                input_file: (self.input_file.as_deref().map(InputFile::new)).transpose()?,
            })?),
            None => Box::new(self.device.connect(false)?),
        };
        let question = Question::new(self.problem.problem);
        let (built_in, generated) = (suite::built_in(), self.count.unwrap_or(DEFAULT_COUNT));
        let own_count = own.count();
        let total = own_count.unwrap_or(0) + built_in.len() as u64;
        let mut checker = Checker {
            judge: Judge::new(question, &mut *solver),
            options: &self,
            own: &own,
            start: Instant::now(),
            jobs: self.jobs,
            jobs_advice: self.jobs_advice(),
            are_own_counted: own_count.is_some(),
            bar: terminal::progress(Some(total.saturating_add(generated as u64)), "boards"),
        };

        let start = checker.start;
        // With no files, `visit` would read standard input.
        let are_own_read = own.files().next().is_none()
            || match own.visit(&mut checker) {
                Ok(()) => true,
                Err(Failure::BadInput) => false,
                Err(failure) => return Err(failure),
            };
        for board in &built_in {
            checker.submit(board)?;
        }
        let mut left_out = generated;
        let has_time = |_: &Board| {
            self.count.is_some() || start.elapsed() < time_limit::named("check", DEFAULT_TIME)
        };
        let boards = suite::generated(self.seed).take(generated);
        for board in boards.take_while(has_time) {
            checker.submit(&board)?;
            left_out -= 1;
        }
        checker.judge_all()?;
        let boards = count(checker.bar.position(), "board");
        checker.bar.finish_and_clear();
        let problem = question.problem;
        if !are_own_read {
            return Err(Failure::Usage(format!(
                "no verdict, since not all of your boards could be read; \
                 it was right on the other {boards}"
            )));
        }
        let mut out = io::stdout();
        writeln!(out, "passed: right on all {boards} for problem {problem}")
            .map_err(Failure::Output)?;
        if !self.program.is_empty() {
            let Usage { time, memory } = checker.judge.peak;
            writeln!(
                out,
                "at most: {:.3} s of the {} s allowed, and {} MB of the {} MB",
                time.as_secs_f64(),
                limits.time.as_secs_f64(),
                memory.div_ceil(MB),
                limits.memory / MB
            )
            .map_err(Failure::Output)?;
        }
        if left_out > 0 {
            writeln!(
                out,
                "left out: {left_out} of the {generated} generated boards, which did not fit in \
                 {DEFAULT_TIME:?}; add --count {generated} to try them all"
            )
            .map_err(Failure::Output)?;
        }
        Ok(())
    }

    /// What the program may use for one board.
    fn limits(&self) -> Usage {
        let usual = Usage::allowed_for(self.program.first().unwrap_or(&OsString::new()));
        Usage {
            time: self.timeout.unwrap_or(usual.time),
            memory: self.memory.unwrap_or(usual.memory),
        }
    }

    /// The advice for a long check, if more jobs could make it shorter.
    fn jobs_advice(&self) -> Option<String> {
        let cores = thread::available_parallelism().ok()?;
        let has_one_job = !self.program.is_empty() && self.jobs.get() == 1;
        (has_one_job && cores.get() > 1 && self.input_file.is_none())
            .then(|| format!("this check uses one core; --jobs {cores} would use them all"))
    }
}

/// A check that is under way.
struct Checker<'a> {
    judge: Judge<'a>,
    options: &'a Check,
    /// The user's own boards.
    own: &'a Inputs,
    start: Instant,
    /// How many jobs the user knows to be in use.
    jobs: NonZeroUsize,
    /// This is taken when it is shown.
    jobs_advice: Option<String>,
    /// Whether the bar's length includes the user's boards. Those in a pipe can't be counted ahead.
    are_own_counted: bool,
    /// Its position is the number of boards that were answered right.
    bar: ProgressBar,
}

impl Checker<'_> {
    /// Submits `board`, and judges only as many earlier ones as it takes to make room for the next.
    /// That keeps a device's serial line busy, or all of a program's jobs.
    fn submit(&mut self, board: &Board) -> Result {
        self.judge.submit(board);
        while self.judge.is_full() {
            self.judge_oldest()?;
        }
        Ok(())
    }

    fn judge_all(&mut self) -> Result {
        while self.judge.in_flight() > 0 {
            self.judge_oldest()?;
        }
        Ok(())
    }

    fn judge_oldest(&mut self) -> Result {
        if let Some(fault) = self.judge.judge_oldest()? {
            self.report(fault);
            return Err(Failure::WrongAnswer);
        }
        self.bar.inc(1);
        self.comment_on_jobs();
        Ok(())
    }

    /// Shrinks and prints `fault`, gives any hints, and saves its board. The verdict stands whatever
    /// fails here, so no failure is passed on.
    fn report(&mut self, mut fault: Fault) {
        self.bar.set_message("found a fault; shrinking its board");
        let shrunk = shrink(&mut self.judge, &mut fault, self.options.limits().time);
        self.bar.finish_and_clear();
        let _ = report::write(self.judge.question, &fault, &mut anstream::stdout().lock());
        match shrunk.map(|()| hint::after_fault(&self.options.program, &mut self.judge, &fault)) {
            Ok(Ok(hints)) => (hints.iter()).for_each(|it| terminal::note(&format!("hint: {it}"))),
            Ok(Err(failure)) => _ = failure.report(),
            Err(failure) => terminal::note(&format!(
                "shrinking was cut short, so there may be a smaller board: {}",
                failure.into_message()
            )),
        }
        // This comes after the last run, so that the board can be saved as the `--input-file`.
        if let Err(failure) = self.save(&fault.board) {
            failure.report();
        }
    }

    fn save(&self, board: &Board) -> Result {
        let Some(path) = &self.options.save else {
            return Ok(());
        };
        let words = self.options.program.iter().map(Path::new);
        let inputs = self.own.files().chain(words.filter(|it| it.is_file()));
        save::write(
            path,
            board.to_string().as_bytes(),
            self.options.force,
            inputs,
        )?;
        terminal::note(&format!("saved the board as {}", path.display()));
        Ok(())
    }

    /// Says so, once, if the check has gone back to one job, or has run long on one.
    fn comment_on_jobs(&mut self) {
        let note = |line: &str| self.bar.suspend(|| terminal::note(line));
        if let Some(verdict) = &self.judge.forgiven
            && self.jobs.get() > 1
        {
            note(&format!(
                "going on with one job: a board got \"{verdict}\" with {} jobs, but passed alone; \
                 runs that share a file or a busy machine can disturb each other",
                self.jobs
            ));
            self.jobs = NonZeroUsize::MIN;
        }
        let is_long = self.start.elapsed() >= time_limit::named("long-check", LONG_CHECK);
        if let Some(advice) = self.jobs_advice.take_if(|_| is_long) {
            note(&advice);
        }
    }
}

/// The user's own boards are tried as they are read, so there may be any number.
impl Visitor for Checker<'_> {
    fn board(&mut self, board: &Board, _: Place<'_>) -> Result {
        if !self.are_own_counted {
            self.bar.inc_length(1);
        }
        self.submit(board)
    }

    fn catch_up(&mut self) -> Result {
        self.judge_all()
    }

    fn progress(&self) -> Option<&ProgressBar> {
        Some(&self.bar)
    }
}
