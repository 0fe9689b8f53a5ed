//! A solver that is a program. It is run once for each board, which it gets on standard input, and
//! also in a file if it needs one.
//!
//! Several runs may be under way at once. They start in the order of their boards, and their
//! responses are taken in that order, so the number of jobs changes nothing but the time.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::io;
use std::num::NonZeroUsize;
use std::process::Command;
use std::thread;
use std::time::Duration;

use marble_core::{Board, Question};

use super::judge::{Fault, Response, SolverUnderTest, Verdict};
use super::run::Run;
use super::stdin::Stdin;
use super::{InputFile, hint};
use crate::base::failure::{Failure, Result};
use crate::device::link::Encoding;

/// How often a running program is checked for its exit, a time-out or too much output.
const POLL_INTERVAL: Duration = Duration::from_micros(500);

/// Makes a run's standard input from a board's text.
type MakeStdin = fn(String) -> io::Result<Stdin>;

/// The command that runs a solver, and how to run it.
pub struct Program {
    /// The executable, as the user named it.
    pub name: OsString,
    /// These are passed as they are, and no shell sees them.
    pub arguments: Vec<OsString>,
    /// How long one run may take.
    pub timeout: Duration,
    /// How many runs may be under way at once. With an input file it must be 1.
    pub jobs: NonZeroUsize,
    /// The file that also gets each board, if the program reads one.
    pub input_file: Option<InputFile>,
}

/// A [`Program`], with the boards that it has been given and whose responses are yet to be taken.
pub struct Runner {
    program: Program,
    /// The oldest comes first.
    queue: VecDeque<(Board, Job)>,
}

enum Job {
    Waiting,
    Running(Run),
    Done(Result<Response>),
}

impl Runner {
    pub fn new(program: Program) -> Self {
        Self {
            program,
            queue: VecDeque::new(),
        }
    }

    /// Keeps every job busy until the oldest board has its response, and takes that board out.
    fn finish_oldest(&mut self) -> (Board, Result<Response>) {
        loop {
            self.advance();
            match self.queue.pop_front().expect("a board was submitted") {
                (board, Job::Done(response)) => return (board, response),
                unfinished => self.queue.push_front(unfinished),
            }
            thread::sleep(POLL_INTERVAL);
        }
    }

    /// Collects the runs that have ended, and starts waiting ones in their place.
    fn advance(&mut self) {
        let mut free_jobs = self.program.jobs.get();
        for (board, job) in &mut self.queue {
            if let Job::Running(run) = job
                && let Some(response) = self.program.poll(run)
            {
                *job = Job::Done(response);
            }
            // Runs start in order, so all that are under way have been counted by now.
            if matches!(job, Job::Waiting) && free_jobs > 0 {
                *job = self.program.start_job(board);
            }
            free_jobs -= usize::from(matches!(job, Job::Running(_)));
        }
    }

    /// Kills the runs that are under way. They start again later.
    fn suspend(&mut self) {
        for (_, job) in &mut self.queue {
            if matches!(job, Job::Running(_)) {
                *job = Job::Waiting;
            }
        }
    }
}

impl SolverUnderTest for Runner {
    fn submit(&mut self, _: Question, board: &Board, _: Encoding) {
        self.queue.push_back((*board, Job::Waiting));
    }

    /// The queue holds a board for each job, and a spare one for each job but one. While the oldest
    /// run is slow, the other jobs then still have boards to start on.
    fn is_full(&self) -> bool {
        self.queue.len() >= self.program.jobs.get().saturating_mul(2) - 1
    }

    fn response(&mut self) -> Result<Response> {
        let (board, response) = self.finish_oldest();
        let response = response?;
        if !matches!(response.abnormal_end, Some(Verdict::TimedOut(_))) {
            return Ok(response);
        }
        // The machine may have been busy, if only with the other jobs. So a time-out counts only if
        // it repeats with nothing else running.
        self.suspend();
        self.program.run_alone(&board, Stdin::file)
    }

    fn discard(&mut self) -> Result {
        self.queue.clear();
        Ok(())
    }

    /// A pipe shows any read, even through `/dev/stdin`. But a program that needs a file leaves a
    /// pipe unread too, so it must also respond just as it did to the file.
    fn ignores_its_input(&mut self, fault: &Fault) -> Result<bool> {
        let before = &fault.response;
        if before.has_touched_input || self.program.input_file.is_some() {
            return Ok(false);
        }
        let again = self.program.run_alone(&fault.board, Stdin::pipe)?;
        Ok(!again.has_touched_input && again.is_like(before))
    }
}

impl Program {
    /// The input file holds one board at a time, so a program that has one is waited for here.
    fn start_job(&self, board: &Board) -> Job {
        if self.input_file.is_some() {
            return Job::Done(self.run_alone(board, Stdin::file));
        }
        let run = self.start(board, Stdin::file);
        run.map_or_else(|failure| Job::Done(Err(failure)), Job::Running)
    }

    /// Runs the program to its end, with the board in the input file if there is one.
    fn run_alone(&self, board: &Board, stdin: MakeStdin) -> Result<Response> {
        let run_to_end = || {
            let mut run = self.start(board, stdin)?;
            loop {
                match self.poll(&mut run) {
                    Some(response) => return response,
                    None => thread::sleep(POLL_INTERVAL),
                }
            }
        };
        match &self.input_file {
            Some(file) => file.with_board(board, run_to_end),
            None => run_to_end(),
        }
    }

    fn start(&self, board: &Board, stdin: MakeStdin) -> Result<Run> {
        let stdin = stdin(board.to_string()).map_err(|error| {
            Failure::Usage(format!("can't put a board on standard input: {error}"))
        })?;
        let mut command = Command::new(&self.name);
        command.args(&self.arguments);
        Run::start(command, stdin, self.timeout).map_err(|error| self.cant_run(&error))
    }

    /// The response of `run`, once it has ended.
    fn poll(&self, run: &mut Run) -> Option<Result<Response>> {
        run.poll()
            .map_err(|error| self.cant_run(&error))
            .transpose()
    }

    fn cant_run(&self, error: &io::Error) -> Failure {
        let hint = hint::cant_start(&self.name, error);
        let hint = hint.map_or_else(String::new, |hint| format!("; {hint}"));
        Failure::Usage(format!("can't run {}: {error}{hint}", self.name.display()))
    }
}
