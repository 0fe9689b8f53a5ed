//! Solvers with the mistakes that people make, for `marble check` to catch.
//!
//! There are two models of the programs that people write, and a [`Flaw`] switches one mistake on
//! in one of them. Most flaws are in `breadth_first`, which keeps a queue of states. The others are
//! in `depth_first`, which moves the marbles on one shared grid and then puts them back.
//!
//! Whether a board shows a flaw often depends on the order in which the solver tries its tilts, and
//! on the problem: a yes or a no hides more than a number does. So the built-in boards have to catch
//! each flaw in every [`Case`], and a test holds them to that.
//!
//! To add a flaw, give it a variant, make a model act on it, and list it in [`Flaw::all`]. If the
//! test then fails, run `choose-boards`, as `tests/README.md` describes.

mod branch;
mod breadth_first;
mod depth_first;
mod key;
mod maze;
mod path;
mod rules;
mod typo;

use marble_core::{Board, Cell, Direction, Limit, Problem, Solver};

use crate::reference::Puzzle;

pub use branch::Branch;
pub use breadth_first::Queue;
pub use depth_first::{Fallen, Undo};
pub use key::Key;
use maze::State;
pub use maze::{Axis, Colour, Maze};
pub use path::Path;
pub use rules::{Parting, Rule};
pub use typo::{Site, Typo};

/// One mistake in a solver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    /// The solver is right.
    None,
    /// The solver is right, and searches depth-first.
    NoneDepthFirst,
    /// It allows this many tilts, whatever the problem says.
    Limit(u16),
    /// It reads cell after cell, as `cin` does, into rows whose length is the number of rows.
    SizeSwapped,
    /// It reads only as many cells along this axis as the board has along the other.
    Square(Axis),
    /// It gets a rule wrong in every tilt.
    Rule(Rule),
    /// It gets a rule wrong in one branch.
    RuleIn(Branch, Rule),
    /// One coordinate stands for another.
    Typo(Site, Typo),
    /// The same, in one branch.
    TypoIn(Branch, Site, Typo),
    /// It notes a win in one branch, but goes on to the next state, whose loss wipes the note out.
    WinOverwrittenIn(Branch),
    /// Its table of seen states takes two different states for the same.
    Key(Key),
    /// The same, in a depth-first search whose table holds only the states on the current path.
    PathKey(Key),
    /// It loses states from its queue, or takes them in the wrong order.
    Queue(Queue),
    /// It does not put its shared grid back as it was before a tilt.
    Undo(Undo),
    /// It counts the tilts rightly, but gives a wrong path.
    Path(Path),
}

/// The mistakes that people make most, by the names that `flawed-solver` takes.
pub const COMMON: &[(&str, Flaw)] = &[
    ("eleventh-tilt", Flaw::Limit(11)),
    ("stops-at-nine", Flaw::Limit(9)),
    ("size-swapped", Flaw::SizeSwapped),
    ("blue-after-red", Flaw::Rule(Rule::BlueMayFallAfterRed)),
    ("win-after-blue-fell", Flaw::Rule(Rule::GoesOnWithoutBlue)),
    ("both-fall-stay-beside", Flaw::Rule(Rule::BothStopAtHole)),
    ("both-fall-one-beside", Flaw::Rule(Rule::PartsOnHole)),
    ("falls-only-at-rest", Flaw::Rule(Rule::FallsOnlyAtRest)),
    ("blue-stops-at-hole", Flaw::Rule(Rule::HoleIsWall(BLUE))),
    ("blue-rolls-over-hole", Flaw::Rule(Rule::HoleIsFloor(BLUE))),
    ("red-must-move", Flaw::Rule(Rule::MustMove(RED))),
    ("blue-must-move", Flaw::Rule(Rule::MustMove(BLUE))),
    ("shared-cell", Flaw::Rule(Rule::Parts(Parting::Never))),
    ("parts-wrongly-L", parts_wrongly(Direction::Left)),
    ("parts-wrongly-R", parts_wrongly(Direction::Right)),
    ("parts-wrongly-U", parts_wrongly(Direction::Up)),
    ("parts-wrongly-D", parts_wrongly(Direction::Down)),
    ("red-visited", Flaw::Key(Key::Only(RED))),
    ("separate-visited-both", Flaw::Key(Key::BothCellsSeen)),
    ("separate-visited-either", Flaw::Key(Key::EitherCellSeen)),
    ("gives-up-if-blue-falls", Flaw::Queue(Queue::EndsAtLoss)),
    ("gives-up-if-both-fall", Flaw::Queue(Queue::EndsIfBothFall)),
    ("breaks-if-blue-falls", Flaw::Queue(Queue::BreaksAtLoss)),
    ("depth-first", Flaw::Queue(Queue::IsStack)),
];

/// The flaws that only a board with very many states shows, even with a limit of ten tilts.
pub const CAPACITY: &[(&str, Flaw)] = &[
    ("drops-after-200", Flaw::Queue(Queue::DropsAfter(200))),
    ("drops-after-500", Flaw::Queue(Queue::DropsAfter(500))),
    ("ring-of-100", Flaw::Queue(Queue::Ring(100))),
];

/// The flaws that only a search with no limit shows.
pub const UNLIMITED: &[(&str, Flaw)] = &[
    ("drops-after-1000", Flaw::Queue(Queue::DropsAfter(1000))),
    ("stops-at-hundred", Flaw::Limit(100)),
];

/// The common mistakes that only problem 15644 shows.
pub const PATHS: &[(&str, Flaw)] = &[
    ("backwards-path", Flaw::Path(Path::Reversed)),
    ("parent-overwritten", Flaw::Path(Path::ParentOverwritten)),
    (
        "left-for-right",
        Flaw::Path(Path::Letter {
            tilt: Direction::Right,
            printed: Direction::Left,
        }),
    ),
];

/// The built-in boards catch a [`Queue::Beam`] of each width up to this, in a search of ten tilts.
/// No board has been found that shows the next width in every order of tilts.
const WIDEST_BEAM: usize = 113;

/// The same, in a search with no limit.
const WIDEST_UNLIMITED_BEAM: usize = 144;

const RED: Colour = Colour::Red;
const BLUE: Colour = Colour::Blue;

const fn parts_wrongly(tilt: Direction) -> Flaw {
    Flaw::RuleIn(
        Branch::of_direction(tilt),
        Rule::Parts(Parting::FrontStepsBack),
    )
}

impl Flaw {
    /// The flaw that has this name in [`COMMON`], [`CAPACITY`], [`UNLIMITED`] or [`PATHS`].
    pub fn named(name: &str) -> Option<Self> {
        let mut flaws = COMMON.iter().chain(CAPACITY).chain(UNLIMITED).chain(PATHS);
        flaws.find(|flaw| flaw.0 == name).map(|flaw| flaw.1)
    }

    /// Every flaw, once.
    pub fn all() -> Vec<Self> {
        let mut flaws = Vec::new();
        flaws.extend(Axis::BOTH.map(Self::Square));
        for branch in Branch::all() {
            let rules = Rule::all_in(branch).into_iter();
            flaws.extend(rules.map(|rule| Self::RuleIn(branch, rule)));
            for site in [Site::LookUp, Site::Mark, Site::Queue] {
                let typos = Typo::all_at(site).filter(Typo::is_within_one_state);
                flaws.extend(typos.map(|typo| Self::TypoIn(branch, site, typo)));
            }
            flaws.push(Self::WinOverwrittenIn(branch));
        }
        for site in Site::all() {
            flaws.extend(Typo::all_at(site).map(|typo| Self::Typo(site, typo)));
        }
        flaws.extend(Key::all().into_iter().map(Self::Key));
        flaws.extend(Key::all_strides().into_iter().map(Self::PathKey));
        flaws.extend(Queue::ALL.map(Self::Queue));
        flaws.extend((1..=WIDEST_UNLIMITED_BEAM).map(|width| Self::Queue(Queue::Beam(width))));
        flaws.extend(Undo::all().into_iter().map(Self::Undo));
        flaws.extend(Path::all().into_iter().map(Self::Path));
        for (_, flaw) in COMMON.iter().chain(CAPACITY).chain(UNLIMITED) {
            if !flaws.contains(flaw) {
                flaws.push(*flaw);
            }
        }
        flaws
    }

    /// Whether this flaw is known to change the answer to `problem`.
    fn can_show_in(self, problem: Problem) -> bool {
        match self {
            // Once red has fallen alone the answer is yes, whatever happens to the grid.
            Self::Undo(undo) if undo.fallen == Fallen::Red => problem != Problem::Solvable,
            Self::Queue(Queue::Beam(width)) if width > WIDEST_BEAM => problem == Problem::Unlimited,
            Self::Path(_) => problem == Problem::ShortestPath,
            _ if UNLIMITED.iter().any(|flaw| flaw.1 == self) => problem == Problem::Unlimited,
            _ => true,
        }
    }

    /// What this flaw amounts to in a tilt from `state`: outside its branch, it is no flaw.
    fn in_tilt(self, state: State, tilt: Direction) -> Self {
        match self {
            Self::RuleIn(branch, rule) if branch.is_taken(state, tilt) => Self::Rule(rule),
            Self::TypoIn(branch, site, typo) if branch.is_taken(state, tilt) => {
                Self::Typo(site, typo)
            }
            Self::RuleIn(..) | Self::TypoIn(..) => Self::None,
            _ => self,
        }
    }

    /// The rule that this flaw gets wrong in every tilt.
    fn rule(self) -> Option<Rule> {
        match self {
            Self::Rule(rule) => Some(rule),
            _ => None,
        }
    }
}

/// The order in which a solver tries the four tilts.
pub type Order = [Direction; 4];

/// All 24 orders.
pub fn orders() -> Vec<Order> {
    let mut orders = Vec::new();
    for number in 0..4 * 4 * 4 * 4 {
        let order = [1, 4, 16, 64].map(|place| Direction::ALL[number / place % 4]);
        if Direction::ALL.iter().all(|tilt| order.contains(tilt)) {
            orders.push(order);
        }
    }
    orders
}

/// One wrong program: its flaw, its order of tilts, and the problem that it is meant to solve.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    /// Its mistake.
    pub flaw: Flaw,
    /// The order in which it tries tilts.
    pub order: Order,
    /// What it is asked.
    pub problem: Problem,
}

impl Case {
    /// Every flaw, in every order of tilts, for each of `problems` in which it can show.
    pub fn all(problems: &[Problem]) -> Vec<Self> {
        let orders = orders();
        let mut cases = Vec::new();
        for flaw in Flaw::all() {
            for &problem in problems.iter().filter(|&&it| flaw.can_show_in(it)) {
                cases.extend(orders.iter().map(|&order| Self {
                    flaw,
                    order,
                    problem,
                }));
            }
        }
        cases
    }

    /// The program that `flawed-solver` runs for the number `problem` and the name of `flaw`.
    pub fn of_flawed_solver(problem: &str, flaw: Flaw) -> Self {
        use Direction::{Down, Left, Right, Up};

        let problem = problem.parse().ok().and_then(Problem::from_number);
        Self {
            flaw,
            // This is not the core's order, so the solver often finds a different shortest path.
            order: [Down, Up, Right, Left],
            problem: problem.expect("the number of a problem"),
        }
    }

    /// The tilts that this program takes for a shortest solution, if it finds any.
    pub fn solve(self, maze: &Maze) -> Option<Vec<Direction>> {
        let limit = match self.flaw {
            Flaw::Limit(tilts) => Limit::Tilts(tilts),
            _ => self.problem.limit(),
        };
        let search = match self.flaw {
            Flaw::NoneDepthFirst | Flaw::Undo(_) | Flaw::PathKey(_) => depth_first::solve,
            Flaw::Typo(site, _) if site.is_depth_first() => depth_first::solve,
            _ => breadth_first::solve,
        };
        let maze = match self.flaw {
            Flaw::SizeSwapped => maze.with_size_swapped(),
            Flaw::Square(axis) => maze.cut_to_square(axis),
            _ => *maze,
        };
        let path = search(&maze, self.flaw, self.order, limit)?;
        Some(match self.flaw {
            Flaw::Path(mistake) => mistake.printed(path),
            _ => path,
        })
    }

    /// What this program prints for `maze`.
    pub fn output(self, maze: &Maze) -> String {
        match (self.problem, self.solve(maze)) {
            (Problem::Solvable, path) => format!("{}\n", u8::from(path.is_some())),
            (_, None) => "-1\n".into(),
            (Problem::ShortestPath, Some(path)) => format!("{}\n{}\n", path.len(), letters(&path)),
            (_, Some(path)) => format!("{}\n", path.len()),
        }
    }

    /// Whether this program prints a wrong answer for the board of `trial`.
    pub fn is_caught_by(self, trial: &Trial) -> bool {
        let expected =
            (trial.fewest_tilts).filter(|&tilts| allows(self.problem.limit(), tilts.into()));
        let Some(path) = self.solve(&trial.maze) else {
            return expected.is_some();
        };
        let is_count_wrong = expected != Some(path.len() as u16);
        match self.problem {
            Problem::Solvable => expected.is_none(),
            Problem::ShortestPath => is_count_wrong || !trial.puzzle.is_won_by(&letters(&path)),
            _ => is_count_wrong,
        }
    }
}

/// A board, ready to be tried on many cases.
pub struct Trial {
    maze: Maze,
    /// The reference solver's copy, on which a path is replayed.
    puzzle: Puzzle,
    /// The length of the shortest solution with no limit.
    pub fewest_tilts: Option<u16>,
}

impl Trial {
    /// Solves `board`, so that each case need not.
    pub fn new(board: &Board) -> Self {
        Self {
            maze: Maze::new(board),
            puzzle: Puzzle::new(&board.to_string()),
            fewest_tilts: Solver::new().min_tilts(board, Limit::None),
        }
    }
}

/// Those of `cases` that none of `boards` catches.
pub fn uncaught(mut cases: Vec<Case>, boards: &[Board]) -> Vec<Case> {
    let floor = |board: &Board| board.cells().filter(|it| it.1 == Cell::Floor).count();
    let mut boards = boards.to_vec();
    // A search with no limit is slow on a board with much floor, so those are tried last.
    boards.sort_by_key(floor);
    let trials = Vec::from_iter(boards.iter().map(Trial::new));
    let mut latest = None;
    cases.retain(|case| {
        // A board that has caught one case often catches the next, which is much like it.
        let mut trials = latest.into_iter().chain(&trials);
        latest = trials.find(|trial| case.is_caught_by(trial));
        latest.is_none()
    });
    cases
}

/// The letter of each of `tilts`.
pub fn letters(tilts: &[Direction]) -> String {
    tilts.iter().map(|tilt| tilt.letter()).collect()
}

/// Whether a solution of this many `tilts` is within `limit`.
fn allows(limit: Limit, tilts: usize) -> bool {
    match limit {
        Limit::Tilts(most) => tilts <= most.into(),
        Limit::None => true,
    }
}
