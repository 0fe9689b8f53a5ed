//! Finds the rule that a solver has overlooked, for the report's `why:` line.
//!
//! One wrong answer proves little, because many mistakes give the same one, above all where the
//! answer is a yes or a no. So a mistake is named only if it gives the solver's answer on the
//! board of the fault, and then predicts its answers on dozens of other boards.

use std::collections::{HashSet, VecDeque};

use marble_core::{Board, Direction, Limit, Outcome, Position, Problem, Solver};

use super::judge::{Fault, Judge};
use super::response::{Response, Verdict};
use super::suite;
use crate::base::failure::Result;
use crate::puzzle::answer::{self, Answer};
use crate::puzzle::replay::Replay;

/// A wrong version of the rules, which takes some tilts for a solution that are none.
#[derive(Clone, Copy)]
enum Mistake {
    /// This limit stands in place of the problem's.
    Limit(Limit),
    /// Red's fall wins, even if blue falls in the same tilt.
    BothMayFall,
    /// The same, but only if red falls first.
    BlueMayFollow,
}

const MISTAKES: [Mistake; 4] = [
    Mistake::Limit(Limit::Tilts(11)),
    Mistake::Limit(Limit::None),
    Mistake::BothMayFall,
    Mistake::BlueMayFollow,
];

/// Says why the solver's answer in `fault` is wrong, if further runs show which rule it overlooks.
pub fn find(judge: &mut Judge<'_>, fault: &Fault) -> Result<Option<String>> {
    if fault.verdict != Verdict::WrongAnswer {
        return Ok(None);
    }
    let question = judge.question;
    for mistake in MISTAKES {
        if let Some(solution) = mistake.solve(&fault.board, question.limit)
            && claims(question.problem, &fault.response, Some(&solution))
            && predicts_other_answers(mistake, judge)?
        {
            return Ok(Some(objection(&solution, question.limit)));
        }
    }
    Ok(None)
}

/// Whether the solver answers just as one with `mistake` would, on each built-in board that has no
/// solution. Those tell best what a solver takes for one, and they are few enough to be tried soon.
fn predicts_other_answers(mistake: Mistake, judge: &mut Judge<'_>) -> Result<bool> {
    let (problem, limit) = (judge.question.problem, judge.question.limit);
    let mut solver = Solver::new();
    let boards = suite::built_in().iter();
    for board in boards.filter(|board| solver.min_tilts(board, limit).is_none()) {
        let predicted = mistake.solve(board, limit);
        if !claims(problem, &judge.ask(board)?, predicted.as_ref()) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Whether `response` is that of a solver that has found `solution`, or has found none.
fn claims(problem: Problem, response: &Response, solution: Option<&Replay>) -> bool {
    let tilts = solution.map(Replay::len);
    match answer::read(problem, &response.output) {
        _ if response.abnormal_end.is_some() => false,
        Ok(Answer::Solvable(is_solvable)) => is_solvable == tilts.is_some(),
        Ok(answer) => answer.tilts().map(usize::from) == tilts,
        Err(_) => false,
    }
}

/// What the real rules, with their `limit`, have against a mistaken `solution`.
fn objection(solution: &Replay, limit: Limit) -> String {
    match limit {
        Limit::Tilts(limit) if solution.is_won() => format!(
            "the shortest solution has {} tilts, which is over the limit of {limit}",
            solution.len()
        ),
        _ => format!(
            "red falls after {}, but blue falls too, which loses",
            solution.letters()
        ),
    }
}

impl Mistake {
    /// What a solver with this mistake takes for a shortest solution, if the problem has `limit`.
    fn solve(self, start: &Board, limit: Limit) -> Option<Replay> {
        let limit = match self {
            Self::Limit(mistaken) => mistaken,
            _ => limit,
        };
        let marbles = |board: Board| (board.red(), board.blue());
        let mut seen = HashSet::from([marbles(*start)]);
        let mut queue = VecDeque::from([(*start, Vec::new())]);
        while let Some((board, path)) = queue.pop_front() {
            if limit == Limit::Tilts(path.len() as u16) {
                break;
            }
            for tilt in Direction::ALL {
                let longer = || [&path[..], &[tilt]].concat();
                match board.tilt(tilt) {
                    Outcome::Rolled(next) if seen.insert(marbles(next)) => {
                        queue.push_back((next, longer()))
                    }
                    outcome if self.is_win(&board, outcome) => {
                        return Some(Replay::new(start, longer()));
                    }
                    _ => {}
                }
            }
        }
        None
    }

    /// Whether a tilt of `board` that has this `outcome` passes for a win.
    fn is_win(self, board: &Board, outcome: Outcome) -> bool {
        let hole = board.hole();
        let distance = |at: Position| at.row.abs_diff(hole.row) + at.column.abs_diff(hole.column);
        match (outcome, self) {
            (Outcome::Won { .. }, _) | (Outcome::Lost { red: None }, Self::BothMayFall) => true,
            (Outcome::Lost { red: None }, Self::BlueMayFollow) => {
                distance(board.red()) < distance(board.blue())
            }
            _ => false,
        }
    }
}
