//! Runs the image of `tests/benches/cortex-m0/src/bin/bench.rs` in QEMU, sends it boards, and turns its timings
//! into counts of instructions.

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
    SweepTen,
    SweepAll,
    CountOne,
    CountTwo,
    SweepTwo,
    SweepTwoHorizontal,
    SweepTwoVertical,
}

const JOBS: usize = Job::SweepTwoVertical as usize + 1;

/// What each job cost for one board.
pub struct Run {
    /// The fewest tilts that the board needs.
    pub tilts: Option<u16>,
    costs: [Cost; JOBS],
}

impl Run {
    /// The instructions that `job` took from text to answer, so parsing is included.
    pub fn instructions(&self, job: Job) -> u32 {
        self.costs[job as usize].instructions
    }

    pub fn stack(&self, job: Job) -> u32 {
        self.costs[job as usize].stack
    }

    pub fn peak_stack(&self) -> u32 {
        self.costs.iter().map(|cost| cost.stack).max().unwrap()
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

        let within = |limit| tilts.filter(|&tilts| tilts <= limit);
        let mut expected = vec![
            (Job::CountTen, within(10)),
            (Job::CountAll, tilts),
            (Job::PathTen, within(10)),
            (Job::PathAll, tilts),
            (Job::Hint, tilts.and(Some(1))),
            (Job::CountTwo, within(2)),
        ];
        // In the solver, a board that one tilt wins never reaches the sweep, so the sweep does not
        // look for such a win.
        if tilts != Some(1) {
            expected.extend([(Job::SweepTen, within(10)), (Job::SweepAll, tilts)]);
        }
        for (job, expected) in expected {
            let [answer, ..] = results[job as usize];
            assert_eq!(u16::try_from(answer).ok(), expected, "{text}");
        }
        let costs = results.map(|[_, ticks, stack]| Cost {
            instructions: microbit::instructions(ticks - overhead),
            stack,
        });
        Run { tilts, costs }
    }
}
