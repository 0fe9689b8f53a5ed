//! Upper bounds for any valid board: on the stack, and on the instructions of `min_tilts`.
//!
//! A search is a set-up and then levels. Each level costs a fixed amount, and an amount for each of
//! its states, in which no loop's length depends on the board. These costs are measured on many
//! boards, and the bound multiplies the highest of each by the most times that it can occur.
//!
//! Costs depend on the build, so each build that is measured has its own bounds, and the highest apply.

use marble_core::{Board, Cell};
use marble_tests::boards;

use crate::bench_image::{PartCost, Parts};

/// The search sweeps a level that has more states than this, which is half of its queue.
const WIDEST_IN_QUEUE: u32 = 128;

/// Eight cells hold at most four lanes, so each axis has at most 32. The marbles share one of them in
/// either order.
const SHARED_STATES: u32 = 2 * 32 * 2;

/// Otherwise they are in two lanes of one axis. Only the two starts can be expanded a second time.
const STATES: u32 = 2 * 32 * 31 + SHARED_STATES + 2;

/// What one board cost in one build.
pub struct Sample {
    pub board: Board,
    /// The fewest tilts that the board needs.
    pub tilts: Option<u16>,
    /// The instructions of a search that expands no level.
    pub set_up: u32,
    /// The most bytes of stack that any job used.
    pub stack: u32,
    pub parts: Parts,
}

/// What no valid board exceeds.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub instructions_at_10: u32,
    pub instructions: u32,
    pub stack: u32,
}

impl Bounds {
    /// Derives the bounds of one build, and prints the costs that they rest on.
    pub fn of(build: &str, samples: &[Sample]) -> Self {
        println!("\nWith {build}:");
        let stack = stack(samples);
        let [instructions_at_10, instructions] = instructions(samples);
        println!(
            "So the bounds are {instructions_at_10} instructions with a limit of 10, {instructions} \
             with any, and {stack} bytes of stack."
        );
        Self {
            instructions_at_10,
            instructions,
            stack,
        }
    }

    /// The bounds that hold for both builds.
    pub fn max(self, other: Self) -> Self {
        Self {
            instructions_at_10: self.instructions_at_10.max(other.instructions_at_10),
            instructions: self.instructions.max(other.instructions),
            stack: self.stack.max(other.stack),
        }
    }
}

/// How often each cost can occur in one search.
struct Counts {
    levels: u32,
    states: u32,
    swept_levels: u32,
    /// The states that a sweep has marked, and that are then found again by a scan.
    marked_states: u32,
}

/// A limit of 10 expands nine levels, because a state is tested for a win as soon as it is found. They
/// have at most 2, 4, ... 512 states. So only the last two can be swept, and only the last can have
/// been marked.
const LIMIT_10: Counts = Counts {
    levels: 9,
    states: 1022,
    swept_levels: 2,
    marked_states: 512,
};

/// With any limit, a level has at least one state, and a swept one has more than 128.
const ANY_LIMIT: Counts = Counts {
    levels: STATES,
    states: STATES,
    swept_levels: STATES / (WIDEST_IN_QUEUE + 1),
    marked_states: STATES,
};

/// The boards with the most floor and the most lanes, whose set-up costs the most. Neither has a
/// solution, because the hole is walled in.
pub fn extreme_layouts() -> [String; 2] {
    let mut open = [b'.'; 64];
    (open[0], open[1], open[8], open[62], open[63]) = (b'O', b'#', b'#', b'R', b'B');
    let mut chequered: [u8; 64] = std::array::from_fn(|cell| b".#"[(cell / 8 + cell) % 2]);
    (chequered[0], chequered[2], chequered[4]) = (b'O', b'R', b'B');
    [open, chequered].map(|inside| boards::walled(&inside, 8))
}

/// The most stack that any job can need. Any search may have to sweep, also the one that is deepest in
/// the calls of a path, so whatever a sweep needs beyond the queue is added.
fn stack(samples: &[Sample]) -> u32 {
    let deepest = |stack: fn(&Sample) -> u32| samples.iter().map(stack).max().unwrap();
    let queue = deepest(|sample| sample.parts.expand.stack);
    let sweep = deepest(|sample| sample.parts.overflow.stack);
    println!("A search's levels take {queue} bytes of stack in the queue, and {sweep} if swept.");
    deepest(|sample| sample.stack) + sweep.saturating_sub(queue)
}

/// Prints the highest measured cost of each part, and returns the bounds that follow from those
/// costs: for a limit of 10, and for any limit.
fn instructions(samples: &[Sample]) -> [u32; 2] {
    let set_up = samples.iter().map(|sample| sample.set_up).max().unwrap();
    let expand = dearest(samples, |sample| sample.parts.expand);
    let sweep = dearest(samples, |sample| sample.parts.sweep);
    let unmark = dearest(samples, |sample| sample.parts.unmark);

    let state = expand.state.max(sweep.state);
    let more_if_shared = expand.shared_state.max(sweep.shared_state) - state;
    let more_if_marked = unmark.state.max(unmark.shared_state);
    let (level, more_if_swept) = (expand.level, sweep.level + unmark.level);
    println!(
        "The set-up takes at most {set_up}. A level takes {level}, and {more_if_swept} more if it is \
         swept.\nA state takes {state}, {more_if_shared} more if its marbles share a lane, and \
         {more_if_marked} more if it was marked."
    );
    [LIMIT_10, ANY_LIMIT].map(|most| {
        set_up
            + most.levels * level
            + most.swept_levels * more_if_swept
            + most.states * state
            + (SHARED_STATES + 2) * more_if_shared
            + most.marked_states * more_if_marked
    })
}

/// The highest costs of one part of the search.
#[derive(Default)]
struct Dearest {
    level: u32,
    state: u32,
    shared_state: u32,
}

fn dearest(samples: &[Sample], part: fn(&Sample) -> PartCost) -> Dearest {
    let mut most = Dearest::default();
    // A board that two tilts win is left out, because its search stops in the middle of the level.
    for sample in samples {
        if sample.tilts.is_some_and(|tilts| tilts <= 2) {
            continue;
        }
        let PartCost { alone, both, .. } = part(sample);
        for axis in [0, 1] {
            let state = both - alone[1 - axis];
            most.level = most.level.max(alone[axis] - state);
            if shares_lane(&sample.board)[axis] {
                most.shared_state = most.shared_state.max(state);
            } else {
                most.state = most.state.max(state);
            }
        }
    }
    most
}

/// Whether the marbles are in one horizontal lane, and whether they are in one vertical lane.
fn shares_lane(board: &Board) -> [bool; 2] {
    let (red, blue) = (board.red(), board.blue());
    let rows = red.row.min(blue.row)..=red.row.max(blue.row);
    let columns = red.column.min(blue.column)..=red.column.max(blue.column);
    let mut between =
        (board.cells()).filter(|(at, _)| rows.contains(&at.row) && columns.contains(&at.column));
    let is_open = between.all(|(_, cell)| cell == Cell::Floor);
    [red.row == blue.row, red.column == blue.column].map(|is_in_line| is_in_line && is_open)
}
