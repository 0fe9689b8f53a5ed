//! Runs the image of `tests/benches/cortex-m0/src/bin/bench.rs` in QEMU, sends it boards, and turns its timings
//! into counts of instructions.

use marble_core::Board;

use crate::bound::Sample;
use crate::microbit::{self, Microbit};

/// The jobs that the image runs on each board. The order must match the image's `JOBS`, without the
/// empty job that comes first there.
#[derive(Clone, Copy)]
pub enum Job {
    Parse,
    CountTen,
    CountAll,
    PathTen,
    PathAll,
    Hint,
    CountOne,
}

const JOBS: usize = Job::CountOne as usize + 1;

/// The instructions that a part of the search took on a level of start states.
#[derive(Clone, Copy)]
pub struct PartCost {
    /// On the horizontal start alone, and on the vertical one alone.
    pub alone: [u32; 2],
    pub both: u32,
    /// The most bytes of stack that any of the three used.
    pub stack: u32,
}

/// What each part of the search cost for one board.
#[derive(Clone, Copy)]
pub struct Parts {
    pub expand: PartCost,
    pub sweep: PartCost,
    pub unmark: PartCost,
    pub overflow: PartCost,
}

impl Parts {
    /// Reads the words that an image's `time_parts` sends.
    pub fn read(chip: &mut Microbit) -> Self {
        let [expand, sweep, unmark, overflow] = [(); 4].map(|()| {
            let runs = [(); 3].map(|()| [(); 2].map(|()| chip.read_word()));
            let [horizontal, vertical, both] = runs.map(|[ticks, _]| microbit::instructions(ticks));
            PartCost {
                alone: [horizontal, vertical],
                both,
                stack: runs.iter().map(|&[_, stack]| stack).max().unwrap(),
            }
        });
        Self {
            expand,
            sweep,
            unmark,
            overflow,
        }
    }
}

/// What each job cost for one board.
pub struct Run {
    board: Board,
    /// The fewest tilts that the board needs.
    tilts: Option<u16>,
    costs: [Cost; JOBS],
    parts: Parts,
}

impl Run {
    /// The instructions that `job` took from text to answer, so parsing is included.
    pub fn instructions(&self, job: Job) -> u32 {
        self.costs[job as usize].instructions
    }

    pub fn sample(&self) -> Sample {
        Sample {
            board: self.board,
            tilts: self.tilts,
            set_up: self.instructions(Job::CountOne) - self.instructions(Job::Parse),
            stack: self.costs.iter().map(|cost| cost.stack).max().unwrap(),
            parts: self.parts,
        }
    }
}

struct Cost {
    instructions: u32,
    /// The bytes of stack used, including the parsed board.
    stack: u32,
}

pub struct BenchImage {
    chip: Microbit,
    pub solver_size: u32,
}

impl BenchImage {
    pub fn boot() -> Self {
        Self {
            chip: Microbit::boot(&microbit::build("bench", &[])),
            solver_size: 0,
        }
    }

    /// Runs every job on a board that needs `tilts`. A wrong answer stops the benchmark.
    pub fn run(&mut self, text: &str, tilts: Option<u16>) -> Run {
        self.chip.send(text);
        self.solver_size = self.chip.read_word();
        let [_, overhead, _] = [(); 3].map(|()| self.chip.read_word());
        let results = [(); JOBS].map(|()| [(); 3].map(|()| self.chip.read_word()));
        let parts = Parts::read(&mut self.chip);

        let within = |limit| tilts.filter(|&tilts| tilts <= limit);
        let expected = [
            (Job::CountTen, within(10)),
            (Job::CountAll, tilts),
            (Job::PathTen, within(10)),
            (Job::PathAll, tilts),
            (Job::Hint, tilts.and(Some(1))),
            (Job::CountOne, within(1)),
        ];
        for (job, expected) in expected {
            let [answer, ..] = results[job as usize];
            assert_eq!(u16::try_from(answer).ok(), expected, "{text}");
        }
        let costs = results.map(|[_, ticks, stack]| Cost {
            instructions: microbit::instructions(ticks - overhead),
            stack,
        });
        Run {
            board: text.parse().unwrap(),
            tilts,
            costs,
            parts,
        }
    }
}
