//! Adds boards to `host/src/check/suite/searched.txt`, until the built-in boards of `marble check`
//! catch every `Case`. A case is one flaw in one order of tilts for one problem.
//!
//! Each round draws some of the cases that no board catches, and searches for a board that catches
//! as many of those as it can.
//!
//! No board is changed or removed. So a solver that the set has once caught stays caught, and what
//! `docs/figures.md` says that the set misses stays an upper bound.
//!
//! It is seeded, so the same flaws and boards always give the same new boards.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Write;
use std::process::ExitCode;

use fastrand::Rng;
use marble_core::{Board, Problem};
use marble_host::__private::built_in;
use marble_host::__private::variation::{self, Size};
use marble_tests::boards::checkout;
use marble_tests::flaws::{self, Case, Trial, letters};

const SEED: u64 = 1;

/// How many cases one round aims at.
const CASES_PER_ROUND: usize = 60;

/// How many changed boards one round tries.
const STEPS_PER_ROUND: usize = 2500;

/// After this many rounds in a row that catch nothing, the cases that are left are taken to be
/// right solvers.
const MAX_FRUITLESS_ROUNDS: usize = 20;

/// Each side of a board is drawn from these. A large board has many states, and so the best chance
/// to show a mistake that no flaw describes. Wide and tall boards need a short side too.
const SIDES: [u8; 10] = [5, 6, 7, 8, 8, 9, 9, 10, 10, 10];

/// A change that catches this many cases fewer is kept with probability 1/e.
const TEMPERATURE: f64 = 0.3;

/// A point for each of `cases` that `board` catches, and up to one more for a solution of about ten
/// tilts. That leads a search which has caught nothing yet towards the boards on which one lost state
/// can turn a yes into a no.
fn score_of(board: &Board, cases: &[Case]) -> f64 {
    let trial = Trial::new(board);
    let caught = cases
        .iter()
        .filter(|case| case.is_caught_by(&trial))
        .count();
    let distance = trial.fewest_tilts.map_or(10, |tilts| tilts.abs_diff(10));
    caught as f64 + 1.0 - f64::from(distance) / 10.0
}

fn main() -> ExitCode {
    let mut uncaught = flaws::uncaught(Case::all(Problem::ALL), built_in());
    let path = checkout().join("host/src/check/suite/searched.txt");
    let mut file = File::options()
        .append(true)
        .open(path)
        .expect("the checkout is writable");
    let mut rng = Rng::with_seed(SEED);
    let mut fruitless_rounds = 0;
    while !uncaught.is_empty() && fruitless_rounds < MAX_FRUITLESS_ROUNDS {
        let targets = rng.choose_multiple(uncaught.iter().copied(), CASES_PER_ROUND);
        let board = search(&targets, &mut rng);
        let trial = Trial::new(&board);
        let Some(&caught) = targets.iter().find(|case| case.is_caught_by(&trial)) else {
            fruitless_rounds += 1;
            continue;
        };
        fruitless_rounds = 0;

        let title = title(caught);
        eprintln!("added: {title}");
        write!(file, "\n{title}\n{board}").expect("the checkout is writable");
        uncaught.retain(|case| !case.is_caught_by(&trial));
    }
    report_uncaught(&uncaught)
}

/// The best board for `cases` that simulated annealing finds, from a random board of a random size.
fn search(cases: &[Case], rng: &mut Rng) -> Board {
    let mut side = || SIDES[rng.usize(..SIDES.len())];
    let size = Size::new(side(), side()).expect("a valid size");
    let mut board = variation::random(size, rng);
    let mut score = score_of(&board, cases);
    let (mut best_board, mut best_score) = (board, score);

    // A round with few cases takes more steps, in the same time.
    for _ in 0..STEPS_PER_ROUND * CASES_PER_ROUND / cases.len().max(1) {
        let changed = variation::mutated(board, rng);
        if changed == board {
            continue;
        }
        let changed_score = score_of(&changed, cases);
        if rng.f64() < ((changed_score - score) / TEMPERATURE).exp() {
            (board, score) = (changed, changed_score);
        }
        if score > best_score {
            (best_board, best_score) = (board, score);
        }
    }
    best_board
}

/// Says why a board is in the set.
fn title(case: Case) -> String {
    format!(
        "The first to catch {:?} in the order {} for problem {}",
        case.flaw,
        letters(&case.order),
        case.problem
    )
}

/// Lists the flaws that no board catches in some case, and fails if there are any.
fn report_uncaught(cases: &[Case]) -> ExitCode {
    let flaws = cases
        .iter()
        .map(|case| format!("{:?} for {}", case.flaw, case.problem));
    let flaws = BTreeSet::from_iter(flaws);
    for flaw in &flaws {
        eprintln!("no board catches {flaw} in every order; can it change an answer?");
    }
    if flaws.is_empty() {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}
