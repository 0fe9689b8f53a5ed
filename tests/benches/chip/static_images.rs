//! Runs the two images in which the solver's address is a constant, as it is in most firmware:
//! `one-caller.rs` and `static-parts.rs` in `tests/benches/cortex-m0/src/bin`.

use crate::bench_image::Parts;
use crate::bound::Sample;
use crate::microbit::{self, Microbit};

/// What one board cost.
pub struct StaticRun {
    /// The instructions from text to answer, with a limit of 10.
    pub count_ten: u32,
    pub sample: Sample,
}

pub struct StaticImages {
    one_caller: Microbit,
    parts: Microbit,
}

impl StaticImages {
    pub fn boot() -> Self {
        let images = ["one-caller", "static-parts"].map(|name| microbit::build(name, &[]));
        let [one_caller, parts] = images.map(|elf| Microbit::boot(&elf));
        Self { one_caller, parts }
    }

    /// Runs both images on a board that needs `tilts`. A wrong answer stops the benchmark.
    pub fn run(&mut self, text: &str, tilts: Option<u16>) -> StaticRun {
        self.one_caller.send(text);
        self.parts.send(text);
        // These limits must match the image's `LIMITS`.
        let [(count_one, _), (count_ten, stack)] = [1, 10].map(|limit| {
            let [answer, ticks, stack] = [(); 3].map(|()| self.one_caller.read_word());
            let expected = tilts.filter(|&tilts| tilts <= limit);
            assert_eq!(u16::try_from(answer).ok(), expected, "{text}");
            (microbit::instructions(ticks), stack)
        });
        let sample = Sample {
            board: text.parse().unwrap(),
            tilts,
            // The image never parses without solving, so this errs high by the cost of parsing.
            set_up: count_one,
            stack,
            parts: Parts::read(&mut self.parts),
        };
        StaticRun { count_ten, sample }
    }
}
