//! Gives boards to a solver, and decides whether each response is right.
//!
//! A device works on one board while the next ones are on the wire, and a program may run on several
//! at once. So submitting a board and judging its response are separate steps. Responses come in
//! the order of their boards.

use std::collections::VecDeque;

use marble_core::{Board, Problem, Question, Solver};

use super::limits::Usage;
use super::response::{Response, Verdict};
use crate::base::failure::Result;
use crate::device::link::Device;
use crate::puzzle::answer::{self, Answer, ReadError};
use crate::puzzle::replay::Replay;

/// A program or a device that answers boards.
pub trait SolverUnderTest {
    /// Sends a board ahead, without waiting for its response.
    fn submit(&mut self, question: Question, board: &Board);

    /// Whether a response has to be taken before another board is submitted.
    fn is_full(&self) -> bool;

    /// Waits for the response to the oldest board submitted. A wrong answer or a crash is a
    /// response too, so this fails only if the solver can't be tried at all.
    fn response(&mut self) -> Result<Response>;

    /// Gives up on every board whose response has not been taken.
    fn discard(&mut self) -> Result;

    /// Tries `board` again with nothing else running, if the `verdict` on the response that was
    /// just taken may not be the solver's own fault.
    fn second_try(&mut self, _board: &Board, _verdict: &Verdict) -> Result<Option<Response>> {
        Ok(None)
    }

    /// Tries `board` with a pipe as standard input, if the solver has a standard input. No other
    /// board may be in flight.
    fn try_through_pipe(&mut self, _board: &Board) -> Result<Option<Response>> {
        Ok(None)
    }
}

impl SolverUnderTest for Device {
    fn submit(&mut self, question: Question, board: &Board) {
        Device::submit(self, question, board);
    }

    fn is_full(&self) -> bool {
        Device::is_full(self)
    }

    fn response(&mut self) -> Result<Response> {
        Ok(Response {
            output: self.next_reply()?,
            ..Response::default()
        })
    }

    fn discard(&mut self) -> Result {
        self.skip_replies()
    }
}

/// A board that a solver got wrong.
pub struct Fault {
    pub board: Board,
    pub verdict: Verdict,
    pub expected: Answer,
    pub response: Response,
}

/// Judges one solver on one question.
pub struct Judge<'a> {
    /// What the solver is asked about each board.
    pub question: Question,
    /// The longest time and the most memory of any response that was judged.
    pub peak: Usage,
    /// The first verdict on the latest board that had a second try, if that try was right.
    pub forgiven: Option<Verdict>,
    solver: &'a mut dyn SolverUnderTest,
    /// The boards that have been submitted and not yet judged, oldest first.
    in_flight: VecDeque<Board>,
    problems_solved: Vec<Problem>,
}

impl<'a> Judge<'a> {
    /// A judge that has seen no response yet.
    pub fn new(question: Question, solver: &'a mut dyn SolverUnderTest) -> Self {
        Self {
            question,
            peak: Usage::default(),
            forgiven: None,
            solver,
            in_flight: VecDeque::new(),
            problems_solved: Problem::ALL.into(),
        }
    }

    /// The problems for which every response that was judged has been right.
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
    pub fn submit(&mut self, board: &Board) {
        self.solver.submit(self.question, board);
        self.in_flight.push_back(*board);
    }

    /// Waits for the response to the oldest board in flight, and returns its fault if it is wrong.
    pub fn judge_oldest(&mut self) -> Result<Option<Fault>> {
        let Some(board) = self.in_flight.pop_front() else {
            return Ok(None);
        };
        let judge_as = |question: Question, response: &Response| {
            let expected = answer::solve(question, &board, &mut Solver::new());
            let verdict = (response.abnormal_end.clone())
                .or_else(|| compare(question.problem, &board, &expected, &response.output));
            (expected, verdict)
        };
        let mut response = self.solver.response()?;
        let (expected, mut verdict) = judge_as(self.question, &response);
        if let Some(first) = verdict.clone()
            && let Some(again) = self.solver.second_try(&board, &first)?
        {
            response = again;
            verdict = judge_as(self.question, &response).1;
            self.forgiven = verdict.is_none().then_some(first);
        }
        self.peak = self.peak.max(response.usage);
        self.problems_solved
            .retain(|&problem| judge_as(Question::new(problem), &response).1.is_none());
        Ok(verdict.map(|verdict| Fault {
            board,
            verdict,
            expected,
            response,
        }))
    }

    /// Submits `board` and judges it at once. This is for use after a fault has been found, so any
    /// boards that are still in flight are given up.
    pub fn try_board(&mut self, board: &Board) -> Result<Option<Fault>> {
        self.discard()?;
        self.submit(board);
        self.judge_oldest()
    }

    /// As [`try_board`](Self::try_board), but returns the response without judging it.
    pub fn ask(&mut self, board: &Board) -> Result<Response> {
        self.discard()?;
        self.solver.submit(self.question, board);
        self.solver.response()
    }

    /// Whether another run shows that the solver came to `fault` without reading standard input.
    ///
    /// A file that is left unread does not prove that, because a program may map it into memory, or
    /// open it anew as `/dev/stdin`. So the program also has to leave a pipe full, and respond the same.
    pub fn is_input_ignored(&mut self, fault: &Fault) -> Result<bool> {
        if !fault.response.is_input_left {
            return Ok(false);
        }
        self.discard()?;
        let piped = self.solver.try_through_pipe(&fault.board)?;
        Ok(piped.is_some_and(|piped| piped.is_input_left && piped.is_like(&fault.response)))
    }

    fn discard(&mut self) -> Result {
        self.in_flight.clear();
        self.solver.discard()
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

    fn judge_path(actual: &str) -> Option<Verdict> {
        let expected = Answer::Path(2, vec![Direction::Right, Direction::Down]);
        compare(Problem::ShortestPath, &BOARD, &expected, actual)
    }

    #[test]
    fn any_shortest_path_is_right() {
        assert_eq!(judge_path("2\nRD\n"), None);
        assert_eq!(judge_path(" 2 \r\nDR"), None);
    }

    #[test]
    fn each_wrong_path_says_why() {
        let wrong_path = |reason: &str| Verdict::WrongPath(reason.into());
        for (actual, verdict) in [
            ("2", wrong_path("it is missing")),
            ("2\nRDL", wrong_path("its length is 3, not 2")),
            (
                "2\nRL",
                wrong_path("neither marble falls, so the game goes on"),
            ),
            ("2\nrd", wrong_path("it may hold only L, R, U and D")),
            ("3\nLRD", Verdict::WrongAnswer),
            ("2\nR D", Verdict::Unreadable),
        ] {
            assert_eq!(judge_path(actual), Some(verdict), "for {actual:?}");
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
