//! A solver that is a program. It is run once for each board, which it gets on standard input, and
//! also in a file if it needs one.
//!
//! Several runs may be under way at once. They start in the order of their boards, and their
//! responses are taken in that order, so the number of jobs changes nothing but the time.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::{mem, thread};

use marble_core::{Board, Question};

use super::input_file::InputFile;
use super::judge::SolverUnderTest;
use super::limits::Usage;
use super::response::{Response, Verdict};
use super::run::Request;
use super::watcher::Watcher;
use crate::base::failure::Result;

/// The command that runs a solver, and how to run it.
pub struct Program {
    /// The executable, as the user named it.
    pub name: OsString,
    /// These are passed as they are, and no shell sees them.
    pub arguments: Vec<OsString>,
    /// What one run may use.
    pub limits: Usage,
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
    /// The watchers that have no run.
    idle: Vec<Watcher>,
    /// Whether the runs that start now get their board through a pipe.
    is_piped: bool,
}

enum Job {
    Waiting,
    Running(Watcher),
    Done(Result<Response>),
}

impl Runner {
    pub fn new(program: Program) -> Result<Self> {
        // A signal's clean-ups run oldest first. So a watcher that starts before the input file is
        // written ends its run before that file is removed, as Windows needs.
        Ok(Self {
            program,
            queue: VecDeque::new(),
            idle: vec![Watcher::start()?],
            is_piped: false,
        })
    }

    /// How many boards are worked on: one for each job, and a spare one for each job but one. While
    /// the oldest run is slow, the other jobs then still have boards to start on.
    fn window(&self) -> usize {
        self.program.jobs.get().saturating_mul(2) - 1
    }

    /// Keeps every job busy until the oldest board has its response, and takes that board out.
    fn finish_oldest(&mut self) -> Result<Response> {
        loop {
            let running = self.collect();
            self.start(self.program.jobs.get() - running);
            match self.queue.pop_front().expect("a board was submitted") {
                (_, Job::Done(response)) => return response,
                unfinished => self.queue.push_front(unfinished),
            }
            thread::park();
        }
    }

    /// Takes the response of each run that has ended, and returns how many are still under way.
    fn collect(&mut self) -> usize {
        let mut running = 0;
        for (_, job) in &mut self.queue {
            let Job::Running(watcher) = job else { continue };
            let Some(response) = watcher.poll() else {
                running += 1;
                continue;
            };
            let is_reusable = response.is_ok();
            let ended = mem::replace(job, Job::Done(response));
            // After a failure the watcher is dropped. If a signal was the cause, dropping its child
            // process waits for the signal's handler, which ends `marble` before any error is shown.
            if is_reusable && let Job::Running(watcher) = ended {
                self.idle.push(watcher);
            }
        }
        running
    }

    /// Starts up to `count` runs.
    fn start(&mut self, count: usize) {
        let window = self.window();
        let jobs = self.queue.iter_mut().take(window);
        for (board, job) in jobs.filter(|it| matches!(it.1, Job::Waiting)).take(count) {
            *job = match self.idle.pop().map_or_else(Watcher::start, Ok) {
                Ok(watcher) => {
                    watcher.begin(&Request {
                        name: self.program.name.clone(),
                        arguments: self.program.arguments.clone(),
                        limits: self.program.limits,
                        input: board.to_string(),
                        is_piped: self.is_piped,
                    });
                    Job::Running(watcher)
                }
                Err(failure) => Job::Done(Err(failure)),
            };
        }
    }
}

impl SolverUnderTest for Runner {
    fn submit(&mut self, _: Question, board: &Board) {
        self.queue.push_back((*board, Job::Waiting));
    }

    fn is_full(&self) -> bool {
        self.queue.len() >= self.window()
    }

    fn response(&mut self) -> Result<Response> {
        match (self.program.input_file.clone(), self.queue.front()) {
            (Some(file), Some(&(board, _))) => file.with_board(&board, || self.finish_oldest()),
            _ => self.finish_oldest(),
        }
    }

    /// Runs may disturb each other, and even one alone may be slowed by a busy machine. If the
    /// fault repeats, the check ends, and if not, it needs one job. So there is one from here on.
    fn second_try(&mut self, board: &Board, verdict: &Verdict) -> Result<Option<Response>> {
        if self.program.jobs == NonZeroUsize::MIN && !verdict.is_time_out() {
            return Ok(None);
        }
        // The other runs are not killed, because that could leave a file that they share half done.
        while self.collect() > 0 {
            thread::park();
        }
        self.program.jobs = NonZeroUsize::MIN;
        self.queue.push_front((*board, Job::Waiting));
        for (_, job) in &mut self.queue {
            *job = Job::Waiting;
        }
        self.response().map(Some)
    }

    fn try_through_pipe(&mut self, board: &Board) -> Result<Option<Response>> {
        self.queue.push_front((*board, Job::Waiting));
        self.is_piped = true;
        let response = self.response();
        self.is_piped = false;
        response.map(Some)
    }

    fn discard(&mut self) -> Result {
        self.queue.clear();
        Ok(())
    }
}
