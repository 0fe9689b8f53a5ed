//! The table of seen states, and the keys that give two states the same entry in it.

use marble_core::Position;

use super::maze::{Axis, Colour, Maze, SIDE, State};

const CELLS: usize = SIDE * SIDE;

/// A right key has one decimal digit for each of the four coordinates.
pub(super) const KEYS: usize = CELLS * CELLS;

/// A wrong way to tell states apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    /// Only this marble counts.
    Only(Colour),
    /// Each marble has a table of its own, and a state counts as seen if both have been there.
    BothCellsSeen,
    /// Each marble has a table of its own, and a state counts as seen if either has been there.
    EitherCellSeen,
    /// It does not matter which marble is in which of the two cells.
    Unordered,
    /// Each coordinate gets three bits, which is too few for an 8.
    ThreeBits,
    /// Each marble's cell is numbered with the wrong stride. With `Axis::Row` that is
    /// `row * rows + column`, which shows only on a wide board.
    CellStride(Axis),
    /// The coordinates are the digits of one number, and one of them has the wrong base: the number
    /// of rows for that of columns, or the other way round.
    Stride {
        /// The marble whose digits come first.
        marble: Colour,
        /// The axis that comes first for each marble.
        axis: Axis,
        /// Which digit has the wrong base, counted from 0. The first digit needs no base.
        digit: usize,
    },
}

impl Key {
    pub(super) fn all() -> Vec<Self> {
        let mut keys = Vec::from(Colour::BOTH.map(Self::Only));
        keys.extend([Self::BothCellsSeen, Self::EitherCellSeen]);
        keys.extend([Self::Unordered, Self::ThreeBits]);
        keys.extend(Self::all_strides());
        keys
    }

    /// The keys that mix up the numbers of rows and of columns.
    pub(super) fn all_strides() -> Vec<Self> {
        let mut keys = Vec::new();
        for axis in Axis::BOTH {
            keys.push(Self::CellStride(axis));
            for marble in Colour::BOTH {
                keys.extend((1..4).map(|digit| Self::Stride {
                    marble,
                    axis,
                    digit,
                }));
            }
        }
        keys
    }
}

/// The entry of `state` in a right table.
pub(super) fn right_key(state: State) -> usize {
    cell_number(state.red) * CELLS + cell_number(state.blue)
}

fn cell_number(position: Position) -> usize {
    usize::from(position.row) * SIDE + usize::from(position.column)
}

/// The states that a solver has seen.
pub(super) struct Table<'a> {
    maze: &'a Maze,
    /// The mistake in the key, if there is one.
    key: Option<Key>,
    is_marked: [bool; KEYS],
}

impl<'a> Table<'a> {
    pub fn new(maze: &'a Maze, key: Option<Key>) -> Self {
        Self {
            maze,
            key,
            is_marked: [false; KEYS],
        }
    }

    pub fn has(&self, state: State) -> bool {
        let [first, second] = self.entries(state).map(|entry| self.is_marked[entry]);
        match self.key {
            Some(Key::EitherCellSeen) => first || second,
            _ => first && second,
        }
    }

    pub fn set(&mut self, state: State, is_marked: bool) {
        for entry in self.entries(state) {
            self.is_marked[entry] = is_marked;
        }
    }

    /// The entries for `state`. The two differ only if each marble has a table of its own.
    fn entries(&self, state: State) -> [usize; 2] {
        let (red, blue) = (cell_number(state.red), cell_number(state.blue));
        let entry = match self.key {
            None => right_key(state),
            Some(Key::BothCellsSeen | Key::EitherCellSeen) => return [red, CELLS + blue],
            Some(Key::Only(marble)) => cell_number(state[marble]),
            Some(Key::Unordered) => red.min(blue) * CELLS + red.max(blue),
            Some(Key::ThreeBits) => {
                let digits = digits(state, Colour::Red, Axis::Row);
                digits.iter().fold(0, |key, &(_, digit)| key << 3 | digit)
            }
            Some(Key::CellStride(axis)) => self.number(digits(state, Colour::Red, axis), &[1, 3]),
            Some(Key::Stride {
                marble,
                axis,
                digit,
            }) => self.number(digits(state, marble, axis), &[digit]),
        };
        [entry; 2]
    }

    /// Joins `digits` into one number, with the wrong base for those at `wrong_places`. The others
    /// get a base that is large enough for any board, since that hides the mistake best.
    fn number(&self, digits: [(Axis, usize); 4], wrong_places: &[usize]) -> usize {
        let mut number = 0;
        for (place, (axis, digit)) in digits.into_iter().enumerate() {
            let base = if wrong_places.contains(&place) {
                self.maze.length(axis.other()).into()
            } else {
                SIDE
            };
            number = number * base + digit;
        }
        number
    }
}

/// The four coordinates, each with its axis, starting with `axis` of `marble`.
fn digits(state: State, marble: Colour, axis: Axis) -> [(Axis, usize); 4] {
    let order = [
        (marble, axis),
        (marble, axis.other()),
        (marble.other(), axis),
        (marble.other(), axis.other()),
    ];
    order.map(|(marble, axis)| (axis, axis.of(state[marble]).into()))
}
