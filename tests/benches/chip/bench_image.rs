//! Runs the image of `tests/chip/src/bin/bench.rs` in QEMU, sends it boards, and turns its timings
//! into counts of instructions.

use std::io::{Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

/// An image that sends nothing for this long has crashed or hangs.
const TIMEOUT: Duration = Duration::from_secs(60);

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

/// With `-icount shift=6` an instruction takes 64 ns, and a tick of TIMER0 takes 62.5.
const TICKS_PER_INSTRUCTION: f64 = 1.024;

struct Cost {
    instructions: u32,
    /// The bytes of stack used, including the parsed board.
    stack: u32,
}

pub struct BenchImage {
    qemu: Child,
    /// The words that the image sends. A thread reads them, so that waiting for one can time out.
    words: Receiver<u32>,
    pub solver_size: u32,
}

impl BenchImage {
    pub fn boot(elf: &Path) -> Self {
        let mut qemu = Command::new("qemu-system-arm");
        qemu.args([
            "-machine", "microbit", "-display", "none", "-monitor", "none", "-serial", "stdio",
        ]);
        qemu.args(["-icount", "shift=6", "-kernel"])
            .arg(elf)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut qemu = qemu
            .spawn()
            .expect("qemu-system-arm, which tests/run installs");
        let (mut uart, (sender, words)) = (qemu.stdout.take().unwrap(), mpsc::channel());
        thread::spawn(move || {
            let mut bytes = [0; 4];
            while uart.read_exact(&mut bytes).is_ok() {
                _ = sender.send(u32::from_le_bytes(bytes));
            }
        });
        Self {
            qemu,
            words,
            solver_size: 0,
        }
    }

    /// Runs every job on a board that needs `tilts`. A wrong answer stops the benchmark.
    pub fn run(&mut self, text: &str, tilts: Option<u16>) -> Run {
        write!(self.qemu.stdin.as_mut().unwrap(), "{text}\0").unwrap();
        self.solver_size = self.read_word();
        let [_, overhead, _] = [(); 3].map(|()| self.read_word());
        let results = [(); JOBS].map(|()| [(); 3].map(|()| self.read_word()));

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
            instructions: (f64::from(ticks - overhead) / TICKS_PER_INSTRUCTION).round() as u32,
            stack,
        });
        Run { tilts, costs }
    }

    fn read_word(&mut self) -> u32 {
        self.words
            .recv_timeout(TIMEOUT)
            .expect("the image has stopped answering")
    }
}

impl Drop for BenchImage {
    fn drop(&mut self) {
        let _ = self.qemu.kill();
        let _ = self.qemu.wait();
    }
}
