//! Chooses the built-in boards of `marble check`, and writes `host/src/check/suite/searched.txt`.
//!
//! It counts how many boards so far catch each `Case`, which is one flaw in one order of tilts for
//! one problem. Each round draws some of the cases that have been caught least often, and searches
//! for a board that catches as many of those as it can. So the first boards are the strongest.
//!
//! It goes on after every case has been caught once. A real solver differs from the models in its
//! details, and so it may get past one board that catches its flaw, but it seldom gets past several.
//!
//! It is seeded, so the same flaws always give the same boards.

use std::collections::BTreeSet;
use std::fs;
use std::process::ExitCode;

use fastrand::Rng;
use marble_core::{Board, Limit, Problem, Solver};
use marble_host::__private::picked_boards;
use marble_host::__private::variation::{self, Size};
use marble_tests::boards::checkout;
use marble_tests::flaws::{Case, Maze};

const SEED: u64 = 1;

/// How many boards to choose. More would cost a solver that tries every sequence of tilts too much
/// time, which a test in `suite/built_in.rs` watches.
const BOARDS: usize = 280;

/// A board that catches a wrong count also catches it where the path is asked for, so problem
/// 15644 needs no search of its own.
const PROBLEMS: [Problem; 3] = [Problem::Solvable, Problem::FewestTilts, Problem::Unlimited];

/// A case that this many boards catch is left aside, which saves most of the time.
const ENOUGH_CATCHES: usize = 12;

/// How many cases one round aims at.
const CASES_PER_ROUND: usize = 60;

/// Once every case has been caught, a round draws its cases from this many of the least caught. With
/// fewer, most boards would be spent on a few cases that hardly any board shows.
const WEAKEST_CASES: usize = 4000;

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

/// A case, and how many of the boards so far catch it.
#[derive(Clone, Copy)]
struct Tally {
    case: Case,
    catches: usize,
}

impl Tally {
    /// Whether the search can leave this case aside. With no limit one catch is enough: such a case
    /// is slow to try, and the boards that catch its flaw within the limit catch it as well.
    fn is_settled(&self) -> bool {
        match self.case.problem {
            Problem::Unlimited => self.catches > 0,
            _ => self.catches >= ENOUGH_CATCHES,
        }
    }
}

/// A board, ready to be tried on many cases.
struct Candidate {
    board: Board,
    maze: Maze,
    fewest_tilts: Option<u16>,
}

impl Candidate {
    fn new(board: Board) -> Self {
        Self {
            board,
            maze: Maze::new(&board),
            fewest_tilts: Solver::new().min_tilts(&board, Limit::None),
        }
    }

    fn catches(&self, case: Case) -> bool {
        case.is_caught_by(&self.maze, self.fewest_tilts)
    }

    /// A point for each of `cases` that the board catches, and up to one more for a solution of
    /// about ten tilts. That leads a search which has caught nothing yet towards the boards on which
    /// one lost state can turn a yes into a no.
    fn score(&self, cases: &[Case]) -> f64 {
        let caught = cases.iter().filter(|&&case| self.catches(case)).count();
        let distance = self.fewest_tilts.map_or(10, |tilts| tilts.abs_diff(10));
        caught as f64 + 1.0 - f64::from(distance) / 10.0
    }

    /// Adds this board's catches to `tallies`.
    fn count_in(&self, tallies: &mut Vec<Tally>) {
        for tally in tallies.iter_mut() {
            tally.catches += usize::from(self.catches(tally.case));
        }
        tallies.retain(|tally| !tally.is_settled());
    }
}

fn main() -> ExitCode {
    let mut rng = Rng::with_seed(SEED);
    let cases = Case::all(&PROBLEMS).into_iter();
    let mut tallies = Vec::from_iter(cases.map(|case| Tally { case, catches: 0 }));
    let mut boards = picked_boards();
    for &board in &boards {
        Candidate::new(board).count_in(&mut tallies);
    }

    let mut entries = Vec::new();
    let mut fruitless_rounds = 0;
    while entries.len() < BOARDS && fruitless_rounds < MAX_FRUITLESS_ROUNDS {
        let targets = draw_targets(&mut tallies, &mut rng);
        let cases = Vec::from_iter(targets.iter().map(|tally| tally.case));
        let candidate = search(&cases, &mut rng);
        let caught = targets.iter().filter(|tally| candidate.catches(tally.case));
        let weakest = caught.min_by_key(|tally| tally.catches);
        let Some(weakest) = weakest.filter(|_| !boards.contains(&candidate.board)) else {
            fruitless_rounds += 1;
            continue;
        };
        fruitless_rounds = 0;

        let title = title(weakest);
        eprintln!("{} of {BOARDS}: {title}", entries.len() + 1);
        entries.push(format!("{title}\n{}", candidate.board));
        candidate.count_in(&mut tallies);
        boards.push(candidate.board);
    }

    let path = checkout().join("host/src/check/suite/searched.txt");
    fs::write(path, entries.join("\n")).expect("the checkout is writable");
    report_uncaught(&tallies)
}

/// Draws the cases for one round. Those that no board catches yet come before all others.
fn draw_targets(tallies: &mut [Tally], rng: &mut Rng) -> Vec<Tally> {
    // The sort is stable, so the shuffle decides among cases that are caught equally often.
    rng.shuffle(tallies);
    tallies.sort_by_key(|tally| tally.catches);
    let pool_size = match tallies.partition_point(|tally| tally.catches == 0) {
        0 => WEAKEST_CASES,
        uncaught => uncaught,
    };
    rng.choose_multiple(tallies.iter().copied().take(pool_size), CASES_PER_ROUND)
}

/// The best board for `cases` that simulated annealing finds, from a random board of a random size.
fn search(cases: &[Case], rng: &mut Rng) -> Candidate {
    let mut side = || SIDES[rng.usize(..SIDES.len())];
    let size = Size::new(side(), side()).expect("a valid size");
    let mut board = variation::random(size, rng);
    let mut score = Candidate::new(board).score(cases);
    let (mut best_board, mut best_score) = (board, score);

    // A round with few cases takes more steps, in the same time.
    for _ in 0..STEPS_PER_ROUND * CASES_PER_ROUND / cases.len().max(1) {
        let changed = variation::mutated(board, rng);
        if changed == board {
            continue;
        }
        let changed_score = Candidate::new(changed).score(cases);
        if rng.f64() < ((changed_score - score) / TEMPERATURE).exp() {
            (board, score) = (changed, changed_score);
        }
        if score > best_score {
            (best_board, best_score) = (board, score);
        }
    }
    Candidate::new(best_board)
}

/// Says why a board is in the set: it adds one more catch to `tally`.
fn title(tally: &Tally) -> String {
    let case = tally.case;
    let what = format!(
        "{:?} in the order {} for problem {}",
        case.flaw,
        String::from_iter(case.order.map(|tilt| tilt.letter())),
        case.problem
    );
    match tally.catches {
        0 => format!("The first to catch {what}"),
        earlier => format!("Catch number {} of {what}", earlier + 1),
    }
}

/// Lists the flaws that no board catches in some case, and fails if there are any.
fn report_uncaught(tallies: &[Tally]) -> ExitCode {
    let uncaught = tallies.iter().filter(|tally| tally.catches == 0);
    let flaws = uncaught.map(|tally| format!("{:?} for {}", tally.case.flaw, tally.case.problem));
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
