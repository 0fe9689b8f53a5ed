//! Solvers with the mistakes that people make, for `marble check` to catch.
//!
//! They take the usual approach: a breadth-first search that rolls each marble alone, and then, if
//! both stop in one cell, moves the one that rolled further back by a cell. One function holds them
//! all, and the name of a flaw switches its mistake on.

use std::collections::{HashSet, VecDeque};

use crate::reference::{Place, Puzzle, step};

/// The mistakes in the rules or the search, by the names that [`solve`] knows them by.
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
    "both-fall-stay-beside",
    "both-fall-one-beside",
    "blue-stops-at-hole",
    "blue-rolls-over-hole",
    "falls-only-at-rest",
    "gives-up-when-blue-falls",
    "gives-up-when-both-fall",
    "skips-tilts-when-blue-falls",
    "red-must-move",
    "blue-must-move",
    "depth-first",
];

/// Flaws that only a large board shows. The visited set or the queue holds only so many states.
pub const CAPACITY_FLAWS: &[&str] = &["drops-after-200", "drops-after-500", "ring-of-100"];

/// Flaws of capacity that show only in a search with no limit.
pub const UNLIMITED_CAPACITY_FLAWS: &[&str] = &["drops-after-1000", "stops-at-hundred"];

/// The solution within `limit` that a solver with `flaw` finds, if it tries tilts in `order`. With
/// a name that is in none of the lists above, the solver is right.
pub fn solve(flaw: &str, text: &str, limit: usize, order: &str) -> Option<String> {
    let puzzle = if flaw == "size-swapped" {
        read_swapped(text)
    } else {
        Puzzle::new(text)
    };
    let limit = match flaw {
        "eleventh-tilt" => 11,
        "stops-at-nine" => 9,
        "stops-at-hundred" => limit.min(100),
        _ => limit,
    };
    let number = |prefix| flaw.strip_prefix(prefix).and_then(|it| it.parse().ok());
    let room = number("drops-after-").unwrap_or(usize::MAX);
    let ring = number("ring-of-").unwrap_or(usize::MAX);
    let [red, blue] = puzzle.start;
    let start = (red?, blue?);
    let mut seen = Seen::default();
    seen.insert(flaw, start);
    let mut queue = VecDeque::from([(start, String::new())]);

    let next = match flaw {
        "depth-first" => VecDeque::pop_back,
        _ => VecDeque::pop_front,
    };
    while let Some(((red, blue), path)) = next(&mut queue) {
        for tilt in order.chars().filter(|_| path.len() < limit) {
            let path = format!("{path}{tilt}");
            let hole = |is_blue| match flaw {
                "blue-stops-at-hole" if is_blue => Hole::Wall,
                "blue-rolls-over-hole" if is_blue => Hole::Floor,
                "falls-only-at-rest" => Hole::Shallow,
                _ => Hole::Deep,
            };
            let mut red = roll(&puzzle, red, tilt, hole(false));
            let mut blue = roll(&puzzle, blue, tilt, hole(true));
            match (red.has_fallen, blue.has_fallen) {
                (true, false) => return Some(path),
                (true, true) if flaw == "blue-after-red" && red.cells < blue.cells => {
                    return Some(path);
                }
                (true, true) if flaw == "both-fall-stay-beside" => {
                    red.place = step(red.place, opposite(tilt));
                    blue.place = red.place;
                }
                // The marbles are then separated as usual, which leaves one on the hole.
                (true, true) if flaw == "both-fall-one-beside" => {}
                (true, true) if flaw == "gives-up-when-both-fall" => return None,
                // Blue is taken off the board, into a corner from which it can't move.
                (false, true) if flaw == "win-after-blue-fell" => blue.place = (0, 0),
                (_, true) if flaw == "gives-up-when-blue-falls" => return None,
                (_, true) if flaw == "skips-tilts-when-blue-falls" => break,
                (_, true) => continue,
                _ if flaw == "red-must-move" && red.cells == 0 => continue,
                _ if flaw == "blue-must-move" && blue.cells == 0 => continue,
                (false, false) => {}
            }
            if red.place == blue.place && flaw != "shared-cell" {
                let is_reversed = flaw
                    .strip_prefix("parts-wrongly-")
                    .is_some_and(|it| it.starts_with(tilt));
                let behind = if (red.cells > blue.cells) != is_reversed {
                    &mut red
                } else {
                    &mut blue
                };
                behind.place = step(behind.place, opposite(tilt));
            }
            if seen.pairs.len() < room && seen.insert(flaw, (red.place, blue.place)) {
                // A ring buffer that is full looks empty, because its two indices meet.
                if queue.len() + 1 == ring {
                    queue.clear();
                    continue;
                }
                queue.push_back(((red.place, blue.place), path));
            }
        }
    }
    None
}

/// Where one marble stopped, and how many cells it rolled.
struct Roll {
    place: Place,
    cells: usize,
    has_fallen: bool,
}

/// What a solver takes the hole for.
#[derive(Clone, Copy, PartialEq)]
enum Hole {
    /// A marble falls as soon as it gets there, as the rules say.
    Deep,
    /// A marble falls only if it comes to rest there.
    Shallow,
    Floor,
    Wall,
}

fn roll(puzzle: &Puzzle, mut place: Place, tilt: char, hole: Hole) -> Roll {
    let cell = |(row, column): Place| {
        puzzle
            .grid
            .get(row)
            .and_then(|row| row.get(column).copied())
    };
    let mut cells = 0;
    let is_wall = |cell| cell == b'#' || cell == b'O' && hole == Hole::Wall;
    while place.0 > 0 && place.1 > 0 && !cell(step(place, tilt)).is_none_or(is_wall) {
        (place, cells) = (step(place, tilt), cells + 1);
        if cell(place) == Some(b'O') && hole == Hole::Deep {
            break;
        }
    }
    let has_fallen = cells > 0 && cell(place) == Some(b'O') && hole != Hole::Floor;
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

/// The visited set, in each of the forms that solvers keep it in.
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
