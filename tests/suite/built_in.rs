//! The boards that `marble check` tries: what they catch, and what they cost.
//!
//! If a flaw is not caught, run `choose-boards`, as `tests/README.md` describes.

use std::collections::HashMap;

use marble_core::{Board, Problem};
use marble_host::__private::built_in;
use marble_tests::boards;
use marble_tests::flaws::{CAPACITY, COMMON, Case, Flaw, Order, Trial, orders, uncaught};
use marble_tests::reference::{Puzzle, TILTS};

use crate::support::marble::built_in_boards;

fn trials(boards: &[String]) -> Vec<Trial> {
    let trial = |text: &String| Trial::new(&Board::parse(text.as_bytes()).unwrap());
    boards.iter().map(trial).collect()
}

fn is_caught(case: Case, trials: &[Trial]) -> bool {
    trials.iter().any(|trial| case.is_caught_by(trial))
}

fn assert_every_flaw_is_caught(problem: Problem) {
    let missed = uncaught(Case::all(&[problem]), built_in());
    assert!(missed.is_empty(), "no board catches {:?}", missed[0]);
}

#[test]
fn every_flaw_is_caught_for_13459() {
    assert_every_flaw_is_caught(Problem::Solvable);
}

#[test]
fn every_flaw_is_caught_for_13460() {
    assert_every_flaw_is_caught(Problem::FewestTilts);
}

#[test]
fn every_flaw_is_caught_for_15644() {
    assert_every_flaw_is_caught(Problem::ShortestPath);
}

#[test]
fn every_flaw_is_caught_for_15653() {
    assert_every_flaw_is_caught(Problem::Unlimited);
}

/// Otherwise a board might seem to catch a flaw, when it only shows a mistake in the model.
#[test]
fn both_models_are_right_without_a_flaw() {
    let mut boards = built_in_boards();
    boards.extend(boards::set("limit").into_iter().map(|(board, _)| board));
    let trials = trials(&boards);
    for flaw in [Flaw::None, Flaw::NoneDepthFirst] {
        for order in orders() {
            for problem in [Problem::ShortestPath, Problem::Unlimited] {
                let case = Case {
                    flaw,
                    order,
                    problem,
                };
                assert!(!is_caught(case, &trials), "{case:?}");
            }
        }
    }
}

/// A slow solver takes a long time for each board, so their order matters.
#[test]
fn the_first_eight_boards_catch_every_common_mistake() {
    let trials = trials(&built_in_boards()[..8]);
    for &(name, flaw) in COMMON.iter().chain(CAPACITY) {
        for letters in ["DURL", "LRUD", "UDLR", "URDL", "RLDU"] {
            let is_that_order = |order: &Order| {
                order
                    .map(|tilt| tilt.letter())
                    .into_iter()
                    .eq(letters.chars())
            };
            let case = Case {
                flaw,
                order: orders().into_iter().find(is_that_order).unwrap(),
                problem: Problem::FewestTilts,
            };
            assert!(is_caught(case, &trials), "{name}, trying {letters}");
        }
    }
}

/// How many tilts a solver plays if it tries every sequence of up to ten, and ends each only when a
/// marble falls.
fn tilts_of_brute_force(board: &str) -> u64 {
    let puzzle = Puzzle::new(board);
    let mut sequences_by_state = HashMap::from([(puzzle.start, 1)]);
    let mut tilts = 0;
    for _ in 0..10 {
        let mut next_level = HashMap::new();
        for (marbles, sequences) in sequences_by_state {
            for tilt in TILTS {
                tilts += sequences;
                let next = puzzle.tilt(marbles, tilt);
                if !next.contains(&None) {
                    *next_level.entry(next).or_default() += sequences;
                }
            }
        }
        sequences_by_state = next_level;
    }
    tilts
}

#[test]
fn the_set_stays_cheap_for_a_solver_that_tries_every_sequence() {
    // In C++ a tilt takes about 10 ns, so this many add three seconds to a check.
    const BUDGET: u64 = 300_000_000;

    let boards = built_in_boards();
    assert!(boards.len() <= 320);
    let tilts: u64 = boards.iter().map(|it| tilts_of_brute_force(it)).sum();
    assert!(tilts <= BUDGET, "{tilts}");
}
