//! The reasons and the hints for every flawed solver are true of that solver.
//!
//! There are thousands of these solvers, so they are judged in this process.

use std::collections::VecDeque;
use std::time::Duration;

use marble_core::{Board, Problem, Question};
use marble_host::__private::{
    Failure, Judge, Response, SolverUnderTest, built_in, hint, reason, shrink,
};
use marble_tests::flaws::{Case, Flaw, Maze, Queue, letters, orders};
use marble_tests::reference::Puzzle;

/// A flawed solver, with the boards that it has yet to answer.
struct InProcess(Case, VecDeque<Board>);

impl SolverUnderTest for InProcess {
    fn submit(&mut self, _: Question, board: &Board) {
        self.1.push_back(*board);
    }

    fn is_full(&self) -> bool {
        true
    }

    fn response(&mut self) -> Result<Response, Failure> {
        Ok(Response {
            output: self.0.output(&Maze::new(&self.1.pop_front().unwrap())),
            ..Response::default()
        })
    }

    fn discard(&mut self) -> Result<(), Failure> {
        self.1.clear();
        Ok(())
    }
}

/// What `check` says about a fault.
#[derive(Debug)]
struct Advice {
    board: Board,
    why: Option<String>,
    hint: Option<String>,
}

/// Checks `case` as a solver of the `asked` problem, which it has to fail.
fn advice(case: Case, asked: Problem) -> Advice {
    let mut solver = InProcess(case, VecDeque::new());
    let mut judge = Judge::new(Question::new(asked), &mut solver);
    let first = built_in()
        .iter()
        .find_map(|it| judge.try_board(it).unwrap());
    let mut fault = first.unwrap_or_else(|| panic!("{case:?} passes {asked}"));
    shrink(&mut judge, &mut fault, Duration::MAX).unwrap();
    Advice {
        board: fault.board,
        why: reason::find(&mut judge, &fault).unwrap(),
        hint: hint::after_fault(&["solver".into()], false, &mut judge, &fault).unwrap(),
    }
}

/// Whether the tilts that the solver itself takes for a solution are what `why` says they are.
fn is_true(why: &str, case: Case, board: &Board) -> bool {
    let Some(path) = case.solve(&Maze::new(board)) else {
        return false;
    };
    let letters = letters(&path);
    let puzzle = Puzzle::new(&board.to_string());
    if why.contains("over the limit") {
        return letters.len() > 10 && puzzle.is_won_by(&letters);
    }
    let drops_both = |letters: &str| {
        let end = letters.chars().try_fold(puzzle.start, |marbles, tilt| {
            (!marbles.contains(&None)).then(|| puzzle.tilt(marbles, tilt))
        });
        end == Some([None, None])
    };
    let named = why.strip_prefix("red falls after ").unwrap();
    drops_both(&letters) && drops_both(named.split_once(',').unwrap().0)
}

/// Each flaw once, as a solver of `problem`. The orders of tilts take turns.
fn each_flaw(problem: Problem) -> Vec<Case> {
    let cases = Case::all(&[problem]);
    let by_flaw = cases.chunks(orders().len()).enumerate();
    let cases = by_flaw.map(|(number, cases)| cases[number % cases.len()]);
    // Wide beams are all alike, and fail only on boards that are slow to shrink.
    Vec::from_iter(cases.filter(|case| !matches!(case.flaw, Flaw::Queue(Queue::Beam(21..)))))
}

/// Each flawed solver of `problem` is checked for that problem, and for one of the others.
fn assert_no_advice_is_false(problem: Problem) {
    let others = Problem::ALL.iter().filter(|&&other| other != problem);
    for (case, &other) in each_flaw(problem).into_iter().zip(others.cycle()) {
        for asked in [problem, other] {
            let advice = advice(case, asked);
            let is_why_true = (advice.why.iter()).all(|why| is_true(why, case, &advice.board));
            // The solver reads its input, and is right for no problem, so no hint can be true.
            assert!(
                is_why_true && advice.hint.is_none(),
                "{case:?} for {asked}: {advice:#?}"
            );
        }
    }
}

#[test]
fn no_flawed_solver_of_13459_gets_false_advice() {
    assert_no_advice_is_false(Problem::Solvable);
}

#[test]
fn no_flawed_solver_of_13460_gets_false_advice() {
    assert_no_advice_is_false(Problem::FewestTilts);
}

#[test]
fn no_flawed_solver_of_15644_gets_false_advice() {
    assert_no_advice_is_false(Problem::ShortestPath);
}

#[test]
fn no_flawed_solver_of_15653_gets_false_advice() {
    assert_no_advice_is_false(Problem::Unlimited);
}

#[test]
fn a_right_solver_of_another_problem_is_told_which() {
    for &problem in Problem::ALL {
        for &asked in Problem::ALL.iter().filter(|&&asked| asked != problem) {
            let case = Case {
                flaw: Flaw::None,
                order: orders()[0],
                problem,
            };
            let hint = advice(case, asked).hint.unwrap();
            assert!(
                hint.ends_with(&format!("use --problem {problem}")),
                "{hint}"
            );
        }
    }
}

#[test]
fn a_solver_with_a_mistake_that_has_a_reason_gets_it() {
    let (over_the_limit, both_fall) = ("over the limit of 10", "but blue falls too");
    for &problem in Problem::ALL {
        let mut mistakes = vec![(Flaw::named("blue-after-red").unwrap(), both_fall)];
        if problem != Problem::Unlimited {
            mistakes.extend([11, u16::MAX].map(|limit| (Flaw::Limit(limit), over_the_limit)));
        }
        for (flaw, words) in mistakes {
            for order in orders().into_iter().step_by(7) {
                let case = Case {
                    flaw,
                    order,
                    problem,
                };
                let why = advice(case, problem).why;
                assert!(why.is_some_and(|why| why.contains(words)), "{case:?}");
            }
        }
    }
}
