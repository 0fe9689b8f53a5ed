//! The puzzle solved the plain way: marbles move one cell at a time, and every tilt is tried
//! from every state. It shares no code with the core, not even the parser.

use std::collections::{HashSet, VecDeque};

/// A row and a column.
pub type Place = (usize, usize);

/// The tilts, by their letters.
pub const TILTS: [char; 4] = ['L', 'R', 'U', 'D'];

/// Where red and blue are; `None` for one that has fallen.
pub type Marbles = [Option<Place>; 2];

/// A valid board.
#[derive(Clone)]
pub struct Puzzle {
    /// The rows, as they were written.
    pub grid: Vec<Vec<u8>>,
    /// Where the marbles start.
    pub start: Marbles,
}

impl Puzzle {
    /// Reads a size line and rows.
    pub fn new(text: &str) -> Self {
        Self::from_grid(text.lines().skip(1).map(|row| row.into()).collect())
    }

    /// Finds the marbles in some rows.
    pub fn from_grid(grid: Vec<Vec<u8>>) -> Self {
        let start = [b'R', b'B'].map(|marble| {
            let mut rows = grid.iter().enumerate();
            rows.find_map(|(row, cells)| {
                Some((row, cells.iter().position(|&cell| cell == marble)?))
            })
        });
        Self { grid, start }
    }

    /// Moves each marble a cell at a time, until neither can move.
    pub fn tilt(&self, mut marbles: Marbles, tilt: char) -> Marbles {
        loop {
            let before = marbles;
            for (mover, other) in [(0, 1), (1, 0)] {
                let Some(place) = marbles[mover] else {
                    continue;
                };
                let next = step(place, tilt);
                match self.grid[next.0][next.1] {
                    b'O' => marbles[mover] = None,
                    b'#' => {}
                    _ if marbles[other] == Some(next) => {}
                    _ => marbles[mover] = Some(next),
                }
            }
            if marbles == before {
                return marbles;
            }
        }
    }

    /// The fewest tilts that win, or `None` if the board can't be won within `limit`.
    pub fn fewest_tilts(&self, limit: Option<u16>) -> Option<u16> {
        let mut seen = HashSet::from([self.start]);
        let mut queue = VecDeque::from([(self.start, 0)]);
        while let Some((marbles, tilts)) = queue.pop_front() {
            if Some(tilts) == limit {
                break;
            }
            for tilt in TILTS {
                match self.tilt(marbles, tilt) {
                    [None, Some(_)] => return Some(tilts + 1),
                    next @ [Some(_), Some(_)] if seen.insert(next) => {
                        queue.push_back((next, tilts + 1))
                    }
                    _ => {}
                }
            }
        }
        None
    }

    /// Every way to place both marbles among these walls and this hole, with its fewest tilts.
    ///
    /// One search finds them all. It runs backwards: first the placings that one tilt wins, then
    /// those that lead to one of these, and so on.
    pub fn every_placing(&self) -> Vec<([Place; 2], Option<u16>)> {
        let mut floor = Vec::new();
        let mut number = [[0; 10]; 10];
        for (row, cells) in self.grid.iter().enumerate() {
            for column in (0..cells.len()).filter(|&column| !b"#O".contains(&cells[column])) {
                number[row][column] = floor.len();
                floor.push((row, column));
            }
        }
        let index =
            |red: Place, blue: Place| number[red.0][red.1] * floor.len() + number[blue.0][blue.1];
        let placings = floor
            .iter()
            .flat_map(|&red| floor.iter().map(move |&blue| [red, blue]));
        let placings = Vec::from_iter(placings.filter(|[red, blue]| red != blue));

        let (mut fewest, mut moves) = (vec![None; floor.len().pow(2)], Vec::new());
        for &[red, blue] in &placings {
            for tilt in TILTS {
                match self.tilt([Some(red), Some(blue)], tilt) {
                    [None, Some(_)] => fewest[index(red, blue)] = Some(1),
                    [Some(next_red), Some(next_blue)] => {
                        moves.push((index(red, blue), index(next_red, next_blue)))
                    }
                    _ => {}
                }
            }
        }
        let mut tilts = 1;
        while fewest.contains(&Some(tilts)) {
            for &(from, to) in &moves {
                if fewest[from].is_none() && fewest[to] == Some(tilts) {
                    fewest[from] = Some(tilts + 1);
                }
            }
            tilts += 1;
        }
        Vec::from_iter(
            placings
                .into_iter()
                .map(|[red, blue]| ([red, blue], fewest[index(red, blue)])),
        )
    }

    /// Whether the last tilt of `path` wins, and no marble fell before it.
    pub fn is_won_by(&self, path: &str) -> bool {
        let end = path.chars().try_fold(self.start, |marbles, tilt| {
            (!marbles.contains(&None)).then(|| self.tilt(marbles, tilt))
        });
        matches!(end, Some([None, Some(_)]))
    }
}

/// The next cell in the direction of `tilt`.
pub fn step((row, column): Place, tilt: char) -> Place {
    match tilt {
        'L' => (row, column - 1),
        'R' => (row, column + 1),
        'U' => (row - 1, column),
        'D' => (row + 1, column),
        _ => panic!("{tilt:?} is not a tilt"),
    }
}
