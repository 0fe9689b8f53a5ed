//! Whether a solver's response to one board is right.

use std::time::Duration;

use marble_core::{Board, Problem, Question, Solver};

use crate::base::failure::Result;
use crate::device::link::Device;
use crate::puzzle::answer::{self, Answer, ReadError};
use crate::puzzle::replay::Replay;

/// A solver under test.
pub trait SolverUnderTest {
    /// Fails only if the solver can't be tried at all.
    fn respond(&mut self, question: Question, board: &Board) -> Result<Response>;
}

impl SolverUnderTest for Device {
    fn respond(&mut self, question: Question, board: &Board) -> Result<Response> {
        Ok(Response {
            output: self.ask(question, board)?,
            ..Response::default()
        })
    }
}

/// What a solver did with one board.
#[derive(Default)]
pub struct Response {
    pub output: String,
    /// The start and the end of what it wrote to standard error.
    pub stderr: String,
    /// It can't have seen the board.
    pub is_input_unread: bool,
    /// What went wrong before its output could count.
    pub abnormal_end: Option<Verdict>,
}

/// The ways to be wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    WrongAnswer,
    /// The count is right, and this is what is wrong with the tilts.
    WrongPath(String),
    Unreadable,
    /// With this exit status.
    Crashed(String),
    TimedOut(Duration),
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
    pub verdict: Verdict,
    pub expected: Answer,
    pub response: Response,
}

pub struct Judge<'a> {
    pub question: Question,
    solver: &'a mut dyn SolverUnderTest,
    problems_solved: Vec<Problem>,
}

impl<'a> Judge<'a> {
    pub fn new(question: Question, solver: &'a mut dyn SolverUnderTest) -> Self {
        Self {
            question,
            solver,
            problems_solved: Problem::ALL.into(),
        }
    }

    /// The problems for which every response so far has been right.
    pub fn problems_solved(&self) -> &[Problem] {
        &self.problems_solved
    }

    /// `None` if the solver is right.
    pub fn try_board(&mut self, board: &Board) -> Result<Option<Fault>> {
        let response = self.solver.respond(self.question, board)?;
        let judge_as = |question: Question| {
            let expected = answer::solve(question, board, &mut Solver::new());
            let verdict = (response.abnormal_end.clone())
                .or_else(|| compare(question.problem, board, &expected, &response.output));
            (expected, verdict)
        };
        self.problems_solved
            .retain(|&problem| judge_as(Question::new(problem)).1.is_none());
        let (expected, verdict) = judge_as(self.question);
        Ok(verdict.map(|verdict| Fault {
            board: *board,
            verdict,
            expected,
            response,
        }))
    }
}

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
