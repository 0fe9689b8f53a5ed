//! Solvers with the mistakes that people make, for `marble check` to catch.
//!
//! They take the usual approach: roll each marble alone, then part the two if they meet.

use std::collections::{HashSet, VecDeque};

use crate::reference::{Place, Puzzle, step};

/// Every flaw, by the name that [`solve`] knows it by.
pub const FLAWS: &[&str] = &[
    "eleventh-tilt",
    "stops-at-nine",
    "blue-after-red",
    "red-visited",
    "separate-visited-both",
    "separate-visited-either",
    "shared-cell",
    "parts-wrongly-L",
    "parts-wrongly-R",
    "parts-wrongly-U",
    "parts-wrongly-D",
    "win-after-blue-fell",
    "size-swapped",
];

/// A solution within `limit`, as a solver with `flaw` finds it, trying tilts in `order`. With
/// any other name it has no flaw.
pub fn solve(flaw: &str, text: &str, limit: usize, order: &str) -> Option<String> {
    let puzzle = if flaw == "size-swapped" {
        read_swapped(text)
    } else {
        Puzzle::new(text)
    };
    let limit = match flaw {
        "eleventh-tilt" => 11,
        "stops-at-nine" => 9,
        _ => limit,
    };
    let [red, blue] = puzzle.start;
    let start = (red?, blue?);
    let mut seen = Seen::default();
    seen.insert(flaw, start);
    let mut queue = VecDeque::from([(start, String::new())]);

    while let Some(((red, blue), path)) = queue.pop_front() {
        for tilt in order.chars().filter(|_| path.len() < limit) {
            let path = format!("{path}{tilt}");
            let (mut red, mut blue) = (roll(&puzzle, red, tilt), roll(&puzzle, blue, tilt));
            match (red.has_fallen, blue.has_fallen) {
                (true, false) => return Some(path),
                (true, true) if flaw == "blue-after-red" && red.cells < blue.cells => {
                    return Some(path);
                }
                // Blue is taken off the board, into a corner from which it can't move.
                (false, true) if flaw == "win-after-blue-fell" => blue.place = (0, 0),
                (_, true) => continue,
                (false, false) => {}
            }
            if red.place == blue.place && flaw != "shared-cell" {
                let is_muddled = flaw
                    .strip_prefix("parts-wrongly-")
                    .is_some_and(|it| it.starts_with(tilt));
                let behind = if (red.cells > blue.cells) != is_muddled {
                    &mut red
                } else {
                    &mut blue
                };
                behind.place = step(behind.place, opposite(tilt));
            }
            if seen.insert(flaw, (red.place, blue.place)) {
                queue.push_back(((red.place, blue.place), path));
            }
        }
    }
    None
}

struct Roll {
    place: Place,
    cells: usize,
    has_fallen: bool,
}

fn roll(puzzle: &Puzzle, mut place: Place, tilt: char) -> Roll {
    let cell = |(row, column): Place| {
        puzzle
            .grid
            .get(row)
            .and_then(|row| row.get(column).copied())
    };
    let mut cells = 0;
    while place.0 > 0 && place.1 > 0 && cell(place) != Some(b'O') {
        if cell(step(place, tilt)).is_none_or(|cell| cell == b'#') {
            break;
        }
        (place, cells) = (step(place, tilt), cells + 1);
    }
    let has_fallen = cell(place) == Some(b'O');
    Roll {
        place,
        cells,
        has_fallen,
    }
}

fn opposite(tilt: char) -> char {
    match tilt {
        'L' => 'R',
        'R' => 'L',
        'U' => 'D',
        _ => 'U',
    }
}

#[derive(Default)]
struct Seen {
    pairs: HashSet<(Place, Place)>,
    reds: HashSet<Place>,
    blues: HashSet<Place>,
}

impl Seen {
    /// Whether a solver with `flaw` takes the state for new.
    fn insert(&mut self, flaw: &str, (red, blue): (Place, Place)) -> bool {
        let (is_red_new, is_blue_new) = (!self.reds.contains(&red), !self.blues.contains(&blue));
        let is_new = match flaw {
            "red-visited" => is_red_new,
            "separate-visited-both" => is_red_new || is_blue_new,
            "separate-visited-either" => is_red_new && is_blue_new,
            _ => self.pairs.insert((red, blue)),
        };
        if is_new {
            self.reds.insert(red);
            self.blues.insert(blue);
        }
        is_new
    }
}

/// Reads cell after cell, as `cin` does, into rows of the wrong length.
fn read_swapped(text: &str) -> Puzzle {
    let grid = Puzzle::new(text).grid;
    Puzzle::from_grid(grid.concat().chunks(grid.len()).map(Vec::from).collect())
}
