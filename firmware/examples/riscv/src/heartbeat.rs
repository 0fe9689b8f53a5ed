//! The second job. It stands for one that must run regularly, such as feeding a watchdog, and it
//! reports how long it has ever had to go without a turn.

use riscv_semihosting::heprintln;

use crate::virt::{self, TICKS_PER_MICROSECOND};

const PERIOD: u64 = 1000 * TICKS_PER_MICROSECOND;
const BEATS_PER_REPORT: u32 = 1000;

/// The times are in ticks of [`virt::now`].
pub struct Heartbeat {
    beats: u32,
    last_beat: u64,
    longest_gap: u64,
}

impl Heartbeat {
    pub fn start() -> Self {
        Self {
            beats: 0,
            last_beat: virt::now(),
            longest_gap: 0,
        }
    }

    /// The time of the next beat.
    pub fn due(&self) -> u64 {
        self.last_beat + PERIOD
    }

    pub fn run_if_due(&mut self) {
        let now = virt::now();
        if now < self.due() {
            return;
        }
        self.longest_gap = self.longest_gap.max(now - self.last_beat);
        (self.beats, self.last_beat) = (self.beats.wrapping_add(1), now);
        if self.beats.is_multiple_of(BEATS_PER_REPORT) {
            let gap = self.longest_gap / TICKS_PER_MICROSECOND;
            heprintln!("{} beats, at most {} us apart", self.beats, gap);
        }
    }
}
