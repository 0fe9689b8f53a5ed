//! Upper bounds for any valid board: on the stack, and on the instructions of `min_tilts` with a
//! limit of 10.
//!
//! The set-up, a step of the search, a level of the sweep and a step of the sweep are each measured
//! on many boards. The bound multiplies the highest cost of each by the most times that it can run,
//! and assumes that the search and then the sweep both run in full. That is the worst case, in which
//! the queue fills in the last step. A step has no loop whose length depends on the board.

use marble_tests::boards;

use crate::bench_image::{Job, Run};

/// A limit of 10 expands the states at depths 0 to 8, because a state is tested for a win as soon
/// as it is found.
const LEVELS: u32 = 9;

/// The most states that can be expanded. There are two start states, and each state has at most two
/// successors.
const MOST_STEPS: u32 = (1 << (LEVELS + 1)) - 2;

/// The boards with the most floor and the most lanes, whose set-up costs the most. Neither has a
/// solution, because the hole is walled in.
pub fn extreme_layouts() -> [String; 2] {
    let mut open = [b'.'; 64];
    (open[0], open[1], open[8], open[62], open[63]) = (b'O', b'#', b'#', b'R', b'B');
    let mut chequered: [u8; 64] = std::array::from_fn(|cell| b".#"[(cell / 8 + cell) % 2]);
    (chequered[0], chequered[2], chequered[4]) = (b'O', b'R', b'B');
    [open, chequered].map(|inside| boards::walled(&inside, 8))
}

/// The most stack that any job can need. Any search may turn into a sweep, also the one that is
/// deepest in the calls of a path, so whatever the sweep needs beyond the search is added.
pub fn stack(runs: &[Run]) -> u32 {
    let deepest = |job| runs.iter().map(|run| run.stack(job)).max().unwrap();
    let (search, sweep) = (deepest(Job::CountAll), deepest(Job::SweepAll));
    println!("\nA count takes {search} bytes of stack with the queue, and {sweep} as a sweep.");
    runs.iter().map(Run::peak_stack).max().unwrap() + sweep.saturating_sub(search)
}

/// Prints the highest measured cost of each part, and returns the bound that follows from those
/// costs.
pub fn instructions(runs: &[Run]) -> u32 {
    // Boards that are won within two tilts are left out, because their search stops in the middle
    // of the steps that are measured.
    let runs = || {
        runs.iter()
            .filter(|run| run.tilts.is_none_or(|tilts| tilts > 2))
    };
    let dearest = |job, less| {
        let differences = runs().map(|run| run.instructions(job) - run.instructions(less));
        differences.max().unwrap()
    };
    let set_up = dearest(Job::CountOne, Job::Parse);
    // This difference is the cost of two steps. Charging it for each single step errs on the safe
    // side.
    let search_step = dearest(Job::CountTwo, Job::CountOne);
    // This difference is a whole sweep of one level, with its set-up and its two steps.
    let sweep_level = dearest(Job::SweepTwo, Job::Parse);
    let sweep_step = dearest(Job::SweepTwo, Job::SweepTwoHorizontal)
        .max(dearest(Job::SweepTwo, Job::SweepTwoVertical));
    println!(
        "\nThe dearest set-up takes {set_up}, step of the search {search_step}, \
         level of the sweep {sweep_level}, and step of the sweep {sweep_step}."
    );
    set_up + MOST_STEPS * search_step + LEVELS * sweep_level + MOST_STEPS * sweep_step
}
