//! The other end of `tests/chip/src/bin/bench.rs`, which runs in QEMU.

use std::io::{Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

/// The image's jobs, in its order, after the empty one.
pub const JOBS: [&str; 6] = [
    "parse alone",
    "count, limit 10",
    "count, no limit",
    "path, limit 10",
    "path, no limit",
    "hint, no limit",
];

/// With `-icount shift=6` an instruction takes 64 ns, and a tick of TIMER0 takes 62.5.
const TICKS_PER_INSTRUCTION: f64 = 1.024;

pub struct Cost {
    pub instructions: u32,
    /// In bytes, with the board that is being solved.
    pub stack: u32,
}

pub struct BenchImage {
    qemu: Child,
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
        Self {
            qemu: qemu
                .spawn()
                .expect("qemu-system-arm, which tests/run installs"),
            solver_size: 0,
        }
    }

    /// What each job costs for a board that needs `tilts`. A wrong answer stops the benchmark.
    pub fn run(&mut self, text: &str, tilts: Option<u16>) -> [Cost; JOBS.len()] {
        write!(self.qemu.stdin.as_mut().unwrap(), "{text}\0").unwrap();
        self.solver_size = self.read_word();
        let [_, overhead, _] = [(); 3].map(|()| self.read_word());
        let within_ten = tilts.filter(|&tilts| tilts <= 10);
        [
            None,
            within_ten,
            tilts,
            within_ten,
            tilts,
            tilts.and(Some(1)),
        ]
        .map(|expected| {
            let [answer, ticks, stack] = [(); 3].map(|()| self.read_word());
            assert_eq!(u16::try_from(answer).ok(), expected, "{text}");
            let instructions = (f64::from(ticks - overhead) / TICKS_PER_INSTRUCTION).round() as u32;
            Cost {
                instructions,
                stack,
            }
        })
    }

    fn read_word(&mut self) -> u32 {
        let mut bytes = [0; 4];
        self.qemu
            .stdout
            .as_mut()
            .unwrap()
            .read_exact(&mut bytes)
            .unwrap();
        u32::from_le_bytes(bytes)
    }
}

impl Drop for BenchImage {
    fn drop(&mut self) {
        let _ = self.qemu.kill();
        let _ = self.qemu.wait();
    }
}
