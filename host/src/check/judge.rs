//! Gives boards to a solver, and decides whether each response is right.
//!
//! A device can work on one board while the next ones are on the wire, so submitting a board and
//! judging its response are separate steps. Responses come in the order of their boards.

use std::collections::VecDeque;
use std::time::Duration;

use marble_core::{Board, Problem, Question, Solver};

use crate::base::failure::Result;
use crate::device::link::{Device, Encoding};
use crate::puzzle::answer::{self, Answer, ReadError};
use crate::puzzle::replay::Replay;

/// A program or a device that answers boards. The provided methods suit a solver that takes one
/// board at a time, and does all its work in [`response`](Self::response).
pub trait SolverUnderTest {
    /// Sends a board ahead, without waiting for its response. A program always gets text.
    fn submit(&mut self, _: Question, _: &Board, _: Encoding) {}

    /// Whether a response has to be taken before another board is submitted.
    fn is_full(&self) -> bool {
        true
    }

    /// Waits for the response to `board`, the oldest one submitted. A wrong answer or a crash is a
    /// response too, so this fails only if the solver can't be tried at all.
    fn response(&mut self, board: &Board) -> Result<Response>;
}

impl SolverUnderTest for Device {
    fn submit(&mut self, question: Question, board: &Board, encoding: Encoding) {
        Device::submit(self, question, board, encoding);
    }

    fn is_full(&self) -> bool {
        Device::is_full(self)
    }

    fn response(&mut self, _: &Board) -> Result<Response> {
        Ok(Response {
            output: self.next_reply()?,
            ..Response::default()
        })
    }
}

/// What a solver did with one board.
#[derive(Default)]
pub struct Response {
    /// What a program wrote to standard output, or the text of a device's answer.
    pub output: String,
    /// The start and the end of what a program wrote to standard error.
    pub stderr: String,
    /// Whether a program left its input untouched, and so can't have seen the board.
    pub is_input_unread: bool,
    /// The verdict on a program that crashed or had to be killed, whatever its output says.
    pub abnormal_end: Option<Verdict>,
}

/// The ways in which a response can be wrong. As on an online judge, each is a verdict.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The number is wrong.
    WrongAnswer,
    /// The number is right, but the path is not. The text says why.
    WrongPath(String),
    /// The output does not have the form that the problem asks for.
    Unreadable,
    /// The program ended with this exit status, which is not success.
    Crashed(String),
    /// The program was still running after this long.
    TimedOut(Duration),
    /// The program printed far more than any answer.
    EndlessOutput,
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::WrongAnswer => write!(f, "wrong answer"),
            Self::WrongPath(reason) => write!(f, "wrong path ({reason})"),
            Self::Unreadable => write!(f, "unreadable output"),
            Self::Crashed(status) => write!(f, "crash ({status})"),
            Self::TimedOut(limit) => write!(
                f,
                "time-out (no end within the --timeout of {limit:?}, twice)"
            ),
            Self::EndlessOutput => write!(f, "endless output"),
        }
    }
}

/// A board that a solver got wrong.
pub struct Fault {
    pub board: Board,
    /// The form in which the board was sent, if the solver is a device.
    pub encoding: Encoding,
    pub verdict: Verdict,
    pub expected: Answer,
    pub response: Response,
}

/// Judges one solver on one question.
pub struct Judge<'a> {
    pub question: Question,
    solver: &'a mut dyn SolverUnderTest,
    /// The boards that have been submitted and not yet judged, oldest first.
    in_flight: VecDeque<(Board, Encoding)>,
    problems_solved: Vec<Problem>,
}

impl<'a> Judge<'a> {
    pub fn new(question: Question, solver: &'a mut dyn SolverUnderTest) -> Self {
        Self {
            question,
            solver,
            in_flight: VecDeque::new(),
            problems_solved: Problem::ALL.into(),
        }
    }

    /// The problems for which every response so far has been right.
    pub fn problems_solved(&self) -> &[Problem] {
        &self.problems_solved
    }

    /// How many boards have been submitted and not yet judged.
    pub fn in_flight(&self) -> usize {
        self.in_flight.len()
    }

    /// Whether a board has to be judged before another is submitted.
    pub fn is_full(&self) -> bool {
        self.in_flight() > 0 && self.solver.is_full()
    }

    /// Gives the solver a board, whose response [`judge_oldest`](Self::judge_oldest) will take.
    pub fn submit(&mut self, board: &Board, encoding: Encoding) {
        self.solver.submit(self.question, board, encoding);
        self.in_flight.push_back((*board, encoding));
    }

    /// Waits for the response to the oldest board in flight, and returns its fault if it is wrong.
    pub fn judge_oldest(&mut self) -> Result<Option<Fault>> {
        let Some((board, encoding)) = self.in_flight.pop_front() else {
            return Ok(None);
        };
        let response = self.solver.response(&board)?;
        let judge_as = |question: Question| {
            let expected = answer::solve(question, &board, &mut Solver::new());
            let verdict = (response.abnormal_end.clone())
                .or_else(|| compare(question.problem, &board, &expected, &response.output));
            (expected, verdict)
        };
        self.problems_solved
            .retain(|&problem| judge_as(Question::new(problem)).1.is_none());
        let (expected, verdict) = judge_as(self.question);
        Ok(verdict.map(|verdict| Fault {
            board,
            encoding,
            verdict,
            expected,
            response,
        }))
    }

    /// Submits `board` and judges it at once. This is for use after a fault has been found, so the
    /// results of any boards that are still in flight are dropped.
    pub fn try_board(&mut self, board: &Board, encoding: Encoding) -> Result<Option<Fault>> {
        while self.in_flight() > 0 {
            self.judge_oldest()?;
        }
        self.submit(board, encoding);
        self.judge_oldest()
    }
}

/// The verdict on `output`, or `None` if it is right.
fn compare(problem: Problem, board: &Board, expected: &Answer, output: &str) -> Option<Verdict> {
    match answer::read(problem, output) {
        Err(ReadError::Unreadable) => Some(Verdict::Unreadable),
        Err(ReadError::Path(tilts, reason)) if tilts == expected.tilts() => {
            Some(Verdict::WrongPath(reason))
        }
        // Any shortest path is right.
        Ok(Answer::Path(tilts, path)) if Some(tilts) == expected.tilts() => {
            let replay = Replay::new(board, path);
            (!replay.is_won()).then(|| Verdict::WrongPath(replay.ending()))
        }
        Ok(actual) if actual == *expected => None,
        _ => Some(Verdict::WrongAnswer),
    }
}

#[cfg(test)]
mod tests {
    use marble_core::{Direction, board};

    use super::*;

    /// Both RD and DR win.
    const BOARD: Board = board!("5 7\n#######\n#R..#B#\n#.#.###\n#..O###\n#######");

    fn judge_path(actual: &str) -> Option<String> {
        let expected = Answer::Path(2, vec![Direction::Right, Direction::Down]);
        compare(Problem::ShortestPath, &BOARD, &expected, actual).map(|verdict| verdict.to_string())
    }

    #[test]
    fn any_shortest_path_is_right() {
        assert_eq!(judge_path("2\nRD\n"), None);
        assert_eq!(judge_path(" 2 \r\nDR"), None);
    }

    #[test]
    fn each_wrong_path_says_why() {
        for (actual, verdict) in [
            ("2", "wrong path (it is missing)"),
            ("2\nRDL", "wrong path (its length is 3, not 2)"),
            (
                "2\nRL",
                "wrong path (neither marble falls, so the game goes on)",
            ),
            ("2\nrd", "wrong path (it may hold only L, R, U and D)"),
            ("3\nLRD", "wrong answer"),
            ("2\nR D", "unreadable output"),
        ] {
            assert_eq!(
                judge_path(actual).as_deref(),
                Some(verdict),
                "for {actual:?}"
            );
        }
    }

    #[test]
    fn a_count_stands_alone() {
        let judge = |actual| compare(Problem::FewestTilts, &BOARD, &Answer::Tilts(2), actual);
        assert_eq!(judge("2\r\n"), None);
        assert_eq!(judge("-1"), Some(Verdict::WrongAnswer));
        for unreadable in ["", "two", "2 2", "answer: 2"] {
            assert_eq!(judge(unreadable), Some(Verdict::Unreadable));
        }
    }
}
