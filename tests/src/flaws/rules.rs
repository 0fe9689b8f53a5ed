//! One tilt, as most solvers write it, and the rules that they get wrong.
//!
//! Each marble rolls as if it were alone. If both stop in one cell, they are *parted*: the one that
//! rolled further was behind, and so it steps back by a cell.

use marble_core::{Cell, Direction, Position};

use super::Flaw;
use super::branch::Branch;
use super::maze::{Axis, Colour, Maze, State, opposite};
use super::typo::{self, Site};

/// A mistake in what one tilt does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    /// The game is won as soon as red falls, even if blue follows in the same tilt.
    BlueMayFallAfterRed,
    /// Red's fall goes unnoticed, and play stops there.
    WinIgnored,
    /// If blue falls alone, red plays on.
    GoesOnWithoutBlue,
    /// If both fall, play goes on with both in front of the hole.
    BothStopAtHole,
    /// If both fall, they are parted as usual, and play goes on with one on the hole.
    PartsOnHole,
    /// A marble falls only if it comes to rest on the hole.
    FallsOnlyAtRest,
    /// This marble stops in front of the hole.
    HoleIsWall(Colour),
    /// This marble rolls over the hole.
    HoleIsFloor(Colour),
    /// This marble always moves first, so it stops against the other before that has rolled away.
    MovesFirst(Colour),
    /// A tilt is passed over unless it moves this marble.
    MustMove(Colour),
    /// This marble can't cross the largest board in one tilt: it stops a cell short.
    RollsSixCells(Colour),
    /// This marble rolls no further than the board's other side is long.
    RollsByOtherSide(Colour),
    /// The marbles are parted wrongly.
    Parts(Parting),
    /// The marbles are parted wrongly if this one is behind.
    PartsIfBehind(Colour, Parting),
    /// The tilt is never tried as the first.
    NeverFirst,
    /// The tilt is never tried straight after this one.
    NeverAfter(Direction),
    /// The tilt counts as this many.
    CountsAs(usize),
}

/// A wrong way to part two marbles that have stopped in one cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parting {
    /// They stay there together.
    Never,
    /// The one in front steps back.
    FrontStepsBack,
    /// The one in front steps back if it did not roll at all.
    StillFrontStepsBack,
    /// Both step back.
    BothStepBack,
    /// The one behind steps back by two cells.
    StepsTwice,
    /// The one behind steps this way, and not back.
    Steps(Direction),
}

impl Rule {
    /// Every mistake that can be made in `branch`.
    pub(super) fn all_in(branch: Branch) -> Vec<Self> {
        let mut rules = vec![
            Self::WinIgnored,
            Self::GoesOnWithoutBlue,
            Self::BothStopAtHole,
            Self::FallsOnlyAtRest,
            Self::CountsAs(0),
            Self::CountsAs(2),
        ];
        for marble in Colour::BOTH {
            rules.extend([
                Self::HoleIsWall(marble),
                Self::HoleIsFloor(marble),
                Self::MustMove(marble),
            ]);
        }
        if branch.front.is_none() {
            rules.extend(Self::all_for_whole_direction(branch.tilt));
        }
        rules
    }

    /// The mistakes that need no copy for each marble in front, because they either happen with only
    /// one of them there, or have nothing to do with it.
    fn all_for_whole_direction(tilt: Direction) -> Vec<Self> {
        let mut rules = vec![
            Self::BlueMayFallAfterRed,
            Self::PartsOnHole,
            Self::NeverFirst,
        ];
        let mut partings = vec![
            Parting::Never,
            Parting::FrontStepsBack,
            Parting::StillFrontStepsBack,
            Parting::BothStepBack,
            Parting::StepsTwice,
            Parting::Steps(tilt),
        ];
        // A shortest solution never has two tilts in a row along one axis.
        for across in Direction::ALL {
            if Axis::along(across) != Axis::along(tilt) {
                rules.push(Self::NeverAfter(across));
                partings.push(Parting::Steps(across));
            }
        }
        for marble in Colour::BOTH {
            rules.extend([
                Self::MovesFirst(marble),
                Self::RollsSixCells(marble),
                Self::RollsByOtherSide(marble),
            ]);
            rules.extend(partings.iter().map(|&it| Self::PartsIfBehind(marble, it)));
        }
        rules
    }
}

/// What a solver makes of one tilt.
pub(super) enum Outcome {
    Won,
    BlueFell,
    BothFell,
    /// The solver does not go on from here, although the game is not lost.
    PassedOver,
    Rolled(State),
}

/// Tilts the marbles at `before` towards `tilt`, as a solver with `flaw` does.
pub(super) fn play(maze: &Maze, flaw: Flaw, before: State, tilt: Direction) -> Outcome {
    let rule = flaw.rule();
    let mut after = State {
        red: roll(maze, rule, Colour::Red, before, tilt),
        blue: roll(maze, rule, Colour::Blue, before, tilt),
    };
    let tested = typo::read(flaw, Site::HasFallen, maze, after, before);
    let [has_red_fallen, has_blue_fallen] = Colour::BOTH.map(|marble| {
        let rolls_over = rule == Some(Rule::HoleIsFloor(marble));
        let has_rolled = after[marble] != before[marble];
        maze.cell(tested[marble]) == Cell::Hole && has_rolled && !rolls_over
    });
    let is_win_denied = rule == Some(Rule::WinIgnored)
        || matches!(flaw, Flaw::Typo(Site::Win, _))
            && typo::read(flaw, Site::Win, maze, after, before).blue == maze.hole;

    match (has_red_fallen, has_blue_fallen, rule) {
        (true, false, _) if is_win_denied => return Outcome::PassedOver,
        (true, false, _) => return Outcome::Won,
        (true, true, Some(Rule::BlueMayFallAfterRed)) if before.front(tilt) == Colour::Red => {
            return Outcome::Won;
        }
        (true, true, Some(Rule::BothStopAtHole)) => {
            after.red = after.red.towards(opposite(tilt));
            after.blue = after.red;
        }
        (true, true, Some(Rule::PartsOnHole)) => {}
        (true, true, _) => return Outcome::BothFell,
        // Blue is taken off the board, into a corner from which it can't move.
        (false, true, Some(Rule::GoesOnWithoutBlue)) => after.blue = Position::new(0, 0),
        (false, true, _) => return Outcome::BlueFell,
        (_, _, Some(Rule::MustMove(marble))) if after[marble] == before[marble] => {
            return Outcome::PassedOver;
        }
        (false, false, _) => {}
    }

    let tested = typo::read(flaw, Site::Collision, maze, after, before);
    if tested.red == tested.blue {
        after = part(maze, flaw, before, after, tilt);
    }
    let has_moved = typo::read(flaw, Site::HasMoved, maze, after, before) != before;
    // A real solver may well crash if a marble leaves the board, but it may also get away with it.
    let is_on_board = maze.contains(after.red) && maze.contains(after.blue);
    if has_moved && is_on_board {
        Outcome::Rolled(after)
    } else {
        Outcome::PassedOver
    }
}

/// Where `marble` stops if it rolls alone from its place in `before`.
fn roll(
    maze: &Maze,
    rule: Option<Rule>,
    marble: Colour,
    before: State,
    tilt: Direction,
) -> Position {
    let most_cells = match rule {
        Some(Rule::RollsSixCells(it)) if it == marble => 6,
        Some(Rule::RollsByOtherSide(it)) if it == marble => maze.length(Axis::along(tilt).other()),
        _ => u8::MAX,
    };
    let hole = match rule {
        Some(Rule::HoleIsWall(it)) if it == marble => Cell::Wall,
        Some(Rule::HoleIsFloor(it)) if it == marble => Cell::Floor,
        Some(Rule::FallsOnlyAtRest) => Cell::Floor,
        _ => Cell::Hole,
    };
    let moves_first = rule == Some(Rule::MovesFirst(marble));
    let mut position = before[marble];
    for _ in 0..most_cells {
        let next = position.towards(tilt);
        let cell = match maze.cell(next) {
            _ if moves_first && next == before[marble.other()] => Cell::Wall,
            Cell::Hole => hole,
            cell => cell,
        };
        match cell {
            Cell::Wall => break,
            Cell::Hole => return next,
            Cell::Floor => position = next,
        }
    }
    position
}

/// Parts the marbles, which have rolled from `before` and are taken to share a cell in `after`.
fn part(maze: &Maze, flaw: Flaw, before: State, mut after: State, tilt: Direction) -> State {
    let behind = marble_behind(maze, flaw, before, after, tilt);
    let front = behind.other();
    let parting = match flaw.rule() {
        Some(Rule::Parts(parting)) => Some(parting),
        Some(Rule::PartsIfBehind(marble, parting)) if marble == behind => Some(parting),
        _ => None,
    };
    let back = opposite(tilt);
    let is_front_still = after[front] == before[front];
    let mut step = |marble: Colour, direction| after[marble] = after[marble].towards(direction);
    match parting {
        Some(Parting::Never) => {}
        Some(Parting::FrontStepsBack) => step(front, back),
        Some(Parting::StillFrontStepsBack) if is_front_still => step(front, back),
        Some(Parting::BothStepBack) => {
            step(behind, back);
            step(front, back);
        }
        Some(Parting::StepsTwice) => {
            step(behind, back);
            step(behind, back);
        }
        Some(Parting::Steps(direction)) => step(behind, direction),
        Some(Parting::StillFrontStepsBack) | None => step(behind, back),
    }
    after
}

/// The marble that a solver with `flaw` takes to be behind the other.
fn marble_behind(maze: &Maze, flaw: Flaw, before: State, after: State, tilt: Direction) -> Colour {
    if let Flaw::Typo(Site::Front(_), _) = flaw {
        let compared = typo::read(flaw, Site::Front(tilt), maze, before, after);
        return compared.front(tilt).other();
    }
    let from = typo::read(flaw, Site::RollStart, maze, before, after);
    let to = typo::read(flaw, Site::RollEnd, maze, after, before);
    let [red_distance, blue_distance] = Colour::BOTH.map(|marble| {
        let (from, to) = (from[marble], to[marble]);
        from.row.abs_diff(to.row) + from.column.abs_diff(to.column)
    });
    if red_distance > blue_distance {
        Colour::Red
    } else {
        Colour::Blue
    }
}
