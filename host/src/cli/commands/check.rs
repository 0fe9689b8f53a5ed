//! `marble check`, which tries a solver on the user's boards, then on the built-in ones, and then on
//! any generated ones, and stops at the first fault.

use std::ffi::OsString;
use std::io;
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
use crate::check::limits::{Limits, MB};
use crate::check::{
    Advice, Fault, InputFile, Judge, Language, Program, Runner, SolverUnderTest, Summary, hint,
    reason, report, shrink, suite,
};
use crate::cli::options::{DeviceOptions, ProblemOption, parse_seconds};
use crate::input::files::{Inputs, Place, Visitor};

/// How many boards are generated for a `--seed` that comes with no `--count`.
const COUNT_FOR_A_SEED: usize = 500;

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

    /// How many generated boards follow the built-in ones [default: none, or 500 with --seed]
    #[arg(long, short = 'n', value_name = "N")]
    count: Option<usize>,

    /// The seed of the generated boards [default: 0]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,

    /// Print the verdict as one JSON object
    #[arg(long)]
    json: bool,

    /// Seconds of processor time for one board [default: 2; 5 for Java; 8 for Python, PyPy and Node]
    #[arg(long, value_name = "S", value_parser = parse_seconds)]
    timeout: Option<Duration>,

    /// Megabytes of memory for one board [default: 512; 1024 for Node; 1040 for Java; 1056 for Python; 1152 for PyPy]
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
        let limits = Limits {
            language: Language::of(&self.program),
            timeout: self.timeout,
            memory: self.memory,
        };
        let mut solver = self.solver(limits)?;
        let built_in = suite::built_in();
        let generated_count = self.generated_count();
        let own_count = own.count();
        let total = built_in.len().saturating_add(generated_count) as u64;
        let total = total.saturating_add(own_count.unwrap_or(0));
        let mut checker = Checker {
            judge: Judge::new(Question::new(self.problem.problem), &mut *solver),
            options: &self,
            limits,
            own: &own,
            start: Instant::now(),
            jobs: self.jobs,
            jobs_advice: self.jobs_advice(),
            are_own_counted: own_count.is_some(),
            bar: terminal::progress(Some(total), "boards"),
        };

        let are_own_read = checker.submit_own()?;
        let generated = suite::generated(self.seed.unwrap_or(0)).take(generated_count);
        for board in built_in.iter().copied().chain(generated) {
            checker.submit(&board)?;
        }
        checker.judge_all()?;
        let summary = checker.summary();
        checker.bar.finish_and_clear();

        if !are_own_read {
            return Err(Failure::Usage(format!(
                "no verdict, since not all of your boards could be read; \
                 it was right on the other {}",
                count(summary.boards, "board")
            )));
        }
        let written = if self.json {
            summary.write_json(None, &Advice::default(), &mut io::stdout())
        } else {
            summary.write_pass(&mut io::stdout())
        };
        written.map_err(Failure::Output)
    }

    /// The program that the command line names, or else the device.
    fn solver(&self, limits: Limits) -> Result<Box<dyn SolverUnderTest>> {
        let Some((name, arguments)) = self.program.split_first() else {
            return Ok(Box::new(self.device.connect(false)?));
        };
        let input_file = self.input_file.as_deref().map(InputFile::new);
        Ok(Box::new(Runner::new(Program {
            name: name.clone(),
            arguments: arguments.to_vec(),
            limits: limits.allowed(),
            jobs: self.jobs,
            input_file: input_file.transpose()?,
        })?))
    }

    /// How many generated boards follow the built-in ones.
    fn generated_count(&self) -> usize {
        match (self.count, self.seed) {
            (Some(count), _) => count,
            (None, Some(_)) => COUNT_FOR_A_SEED,
            (None, None) => 0,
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
    limits: Limits,
    /// The user's own boards.
    own: &'a Inputs,
    start: Instant,
    /// How many jobs the user knows to be in use.
    jobs: NonZeroUsize,
    /// This is taken when it is shown.
    jobs_advice: Option<String>,
    /// Whether the bar's length includes the user's boards. Those in a pipe can't be counted ahead.
    are_own_counted: bool,
    /// Its position is the number of boards that have been judged.
    bar: ProgressBar,
}

impl Checker<'_> {
    /// Submits the user's own boards, and returns whether all of them could be read.
    fn submit_own(&mut self) -> Result<bool> {
        match self.own.visit(self) {
            Ok(()) => Ok(true),
            Err(Failure::BadInput) => Ok(false),
            Err(failure) => Err(failure),
        }
    }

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
        let fault = self.judge.judge_oldest()?;
        self.bar.inc(1);
        if let Some(fault) = fault {
            self.report(fault);
            return Err(Failure::WrongAnswer);
        }
        self.comment_on_jobs();
        Ok(())
    }

    fn summary(&self) -> Summary {
        let is_program = !self.options.program.is_empty();
        Summary {
            problem: self.judge.question.problem,
            boards: self.bar.position(),
            peak: is_program.then_some(self.judge.peak),
            limits: self.limits,
        }
    }

    /// Shrinks and prints `fault`, gives any hint, and saves its board. The verdict stands whatever
    /// fails here, so no failure is passed on.
    fn report(&mut self, mut fault: Fault) {
        let summary = self.summary();
        self.bar.set_message("found a fault; shrinking its board");
        let shrunk = shrink(&mut self.judge, &mut fault, self.limits.allowed().time);
        // A solver that can no longer be run has no more evidence to give.
        let why = shrunk.is_ok().then(|| self.why(&fault)).flatten();
        self.bar.finish_and_clear();
        // A hint may take long to find, so the report does not wait for it.
        if !self.options.json {
            let out = &mut anstream::stdout().lock();
            let _ = report::write(self.limits, &fault, why.as_deref(), out);
        }
        let hint = shrunk.is_ok().then(|| self.hint(&fault)).flatten();
        let advice = Advice { why, hint };
        if self.options.json {
            let _ = summary.write_json(Some(&fault), &advice, &mut io::stdout());
        }
        if let Some(hint) = advice.hint {
            terminal::note(&format!("hint: {hint}"));
        }
        if let Err(failure) = shrunk {
            terminal::note(&format!(
                "shrinking was cut short, so there may be a smaller board: {}",
                failure.into_message()
            ));
        }
        // This comes after the last run, so that the board can be saved as the `--input-file`.
        if let Err(failure) = self.save(&fault.board) {
            failure.report();
        }
    }

    fn why(&mut self, fault: &Fault) -> Option<String> {
        self.bar.set_message("found a fault; looking for its cause");
        let found = reason::find(&mut self.judge, fault);
        found.map_err(|it| self.bar.suspend(|| it.report())).ok()?
    }

    fn hint(&mut self, fault: &Fault) -> Option<String> {
        let (command, has_input_file) = (&self.options.program, self.options.input_file.is_some());
        let spinner = terminal::spinner("running it on more boards, for a hint".into());
        let found = hint::after_fault(command, has_input_file, &mut self.judge, fault);
        drop(spinner);
        found.map_err(Failure::report).ok()?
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
                "going on with one job: a board got \"{}\" with {} jobs, but passed alone; \
                 runs that share a file or a busy machine can disturb each other",
                verdict.describe(self.limits),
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
