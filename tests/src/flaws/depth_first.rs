//! The other common solver: a depth-first search that draws the marbles on one shared grid.
//!
//! A tilt moves the marble in front, and then the other, which may stop against it. When the search
//! comes back from a tilt, it has to undo it. Its table holds only the states on the current path.

use marble_core::{Cell, Direction, Limit, Position};

use super::key::{KEYS, Table, right_key};
use super::maze::{Axis, Colour, Maze, State};
use super::typo::{self, Site};
use super::{Flaw, Order, allows};

/// A marble stops the other as a wall does, so it is drawn as one.
const MARBLE: Cell = Cell::Wall;

/// A mistake in the code that undoes a tilt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Undo {
    lapse: Lapse,
    /// The mistake is made only after these marbles have fallen.
    pub(super) fallen: Fallen,
    /// The mistake is made only with this marble in front.
    front: Colour,
    /// The mistake is made only in this direction, or with `None`, in all four.
    tilt: Option<Direction>,
}

/// Which marbles fell in one tilt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fallen {
    /// The game goes on.
    Neither,
    /// The game is won.
    Red,
    /// The game is lost.
    Blue,
    /// The game is lost too.
    Both,
}

/// What is not put back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Lapse {
    /// Floor is left where the hole was.
    HoleLost,
    /// A marble stays drawn over the hole.
    HoleCovered,
    /// This marble stays drawn where it stopped.
    Ghost(Colour),
    /// This marble keeps its new position.
    NotMovedBack(Colour),
}

impl Undo {
    pub(super) fn all() -> Vec<Self> {
        use Colour::{Blue, Red};
        use Lapse::{Ghost, HoleCovered, HoleLost, NotMovedBack};

        let mut all = Vec::new();
        for fallen in [Fallen::Neither, Fallen::Red, Fallen::Blue, Fallen::Both] {
            let mut lapses = match fallen {
                Fallen::Neither => vec![Ghost(Red), Ghost(Blue)],
                Fallen::Red => vec![Ghost(Blue)],
                Fallen::Blue => vec![Ghost(Red)],
                Fallen::Both => vec![],
            };
            if fallen != Fallen::Neither {
                lapses.extend([HoleLost, HoleCovered]);
            }
            // After a win, no other tilt from the same state can do better.
            if fallen != Fallen::Red {
                lapses.extend(Colour::BOTH.map(NotMovedBack));
            }
            for lapse in lapses {
                let mut tilts = vec![None];
                // A marble that stays after the last of the four tilts is put back one level up, so
                // that lapse in a single direction is harmless for some orders.
                if !matches!(lapse, NotMovedBack(_)) {
                    tilts.extend(Direction::ALL.map(Some));
                }
                for tilt in tilts {
                    all.extend(Colour::BOTH.map(|front| Self {
                        lapse,
                        fallen,
                        front,
                        tilt,
                    }));
                }
            }
        }
        all
    }

    fn is_made(self, fallen: Fallen, front: Colour, tilt: Direction) -> bool {
        self.fallen == fallen && self.front == front && self.tilt.is_none_or(|only| only == tilt)
    }
}

struct Search<'a> {
    /// The board as it was read.
    maze: &'a Maze,
    flaw: Flaw,
    order: Order,
    limit: Limit,
    /// The shared grid, with the marbles drawn on it.
    grid: Maze,
    marbles: State,
    /// The tilts that led to `marbles`.
    path: Vec<Direction>,
    states_on_path: Table<'a>,
    /// The shortest path so far to each state. A search with no limit needs this to end in time,
    /// and one with a limit has none.
    fewest_tilts: Option<Vec<u16>>,
    best: Option<Vec<Direction>>,
}

/// The solution within `limit` that a solver with `flaw` finds, if it tries tilts in `order`.
pub(super) fn solve(maze: &Maze, flaw: Flaw, order: Order, limit: Limit) -> Option<Vec<Direction>> {
    let key = match flaw {
        Flaw::PathKey(key) => Some(key),
        _ => None,
    };
    let mut search = Search {
        maze,
        flaw,
        order,
        limit,
        grid: *maze,
        marbles: maze.start,
        path: Vec::new(),
        states_on_path: Table::new(maze, key),
        fewest_tilts: (limit == Limit::None).then(|| vec![u16::MAX; KEYS]),
        best: None,
    };
    search.draw_marbles(MARBLE);
    search.states_on_path.set(maze.start, true);
    search.try_each_tilt();
    search.best
}

impl Search<'_> {
    fn try_each_tilt(&mut self) {
        let last_axis = self.path.last().map(|&tilt| Axis::along(tilt));
        for tilt in self.order {
            let tilts = self.path.len() + 1;
            let could_be_best = self.best.as_ref().is_none_or(|best| tilts < best.len());
            if could_be_best && allows(self.limit, tilts) && last_axis != Some(Axis::along(tilt)) {
                self.try_tilt(tilt);
            }
        }
    }

    fn try_tilt(&mut self, tilt: Direction) {
        let before = self.marbles;
        let front = before.front(tilt);
        self.roll(front, tilt);
        self.roll(front.other(), tilt);
        let after = self.marbles;
        let has_fallen = |marble: Colour| self.grid.cell(after[marble]) == Cell::Hole;
        let fallen = match Colour::BOTH.map(has_fallen) {
            [false, false] => Fallen::Neither,
            [true, false] => Fallen::Red,
            [false, true] => Fallen::Blue,
            [true, true] => Fallen::Both,
        };

        self.path.push(tilt);
        match fallen {
            Fallen::Neither => self.go_deeper(before),
            Fallen::Red => self.best = Some(self.path.clone()),
            Fallen::Blue | Fallen::Both => {}
        }
        self.path.pop();

        let lapse = match self.flaw {
            Flaw::Undo(undo) if undo.is_made(fallen, front, tilt) => Some(undo.lapse),
            _ => None,
        };
        self.undo(before, after, lapse);
    }

    /// Searches on from the current state, which one tilt has made of `before`.
    fn go_deeper(&mut self, before: State) {
        let state = self.marbles;
        let read = |site| typo::read(self.flaw, site, self.maze, state, before);
        let [looked_up, marked, unmarked] =
            [Site::PathLookUp, Site::PathMark, Site::PathUnmark].map(read);
        if self.states_on_path.has(looked_up) {
            return;
        }
        if let Some(fewest_tilts) = &mut self.fewest_tilts {
            let fewest = &mut fewest_tilts[right_key(state)];
            if usize::from(*fewest) <= self.path.len() {
                return;
            }
            *fewest = self.path.len() as u16;
        }
        self.states_on_path.set(marked, true);
        self.try_each_tilt();
        self.states_on_path.set(unmarked, false);
    }

    /// Moves `marble` on the grid until it stops or falls.
    fn roll(&mut self, marble: Colour, tilt: Direction) {
        let mut position = self.marbles[marble];
        self.draw(position, Cell::Floor);
        while self.grid.cell(position) != Cell::Hole
            && self.grid.cell(position.towards(tilt)) != Cell::Wall
        {
            position = position.towards(tilt);
        }
        self.draw(position, MARBLE);
        self.marbles[marble] = position;
    }

    /// Puts the marbles back from `after` to `before`, but for what `lapse` leaves out.
    fn undo(&mut self, before: State, after: State, lapse: Option<Lapse>) {
        self.draw_marbles(Cell::Floor);
        self.marbles = before;
        let hole = self.maze.hole;
        match lapse {
            Some(Lapse::HoleLost) => self.grid.set(hole, Cell::Floor),
            Some(Lapse::HoleCovered) => self.grid.set(hole, MARBLE),
            Some(Lapse::Ghost(marble)) => self.grid.set(after[marble], MARBLE),
            Some(Lapse::NotMovedBack(marble)) => self.marbles[marble] = after[marble],
            None => {}
        }
        self.draw_marbles(MARBLE);
    }

    fn draw_marbles(&mut self, cell: Cell) {
        self.draw(self.marbles.red, cell);
        self.draw(self.marbles.blue, cell);
    }

    /// Draws `cell` at `position`, unless that would cover the hole.
    fn draw(&mut self, position: Position, cell: Cell) {
        if self.grid.cell(position) != Cell::Hole {
            self.grid.set(position, cell);
        }
    }
}
