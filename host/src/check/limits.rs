//! The processor time and the memory that a program may use for one board.

use std::ffi::OsStr;
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::judge::Verdict;

/// A megabyte as the judge counts it.
pub const MB: u64 = 1 << 20;

/// What the judge allowed, in seconds and megabytes.
const USUAL: (u64, u64) = (2, 512);

/// What it allowed to slower languages, with the names that give each away.
const LANGUAGES: &[(&[&str], (u64, u64))] = &[
    (&["java", "kotlin"], (5, 1040)),
    (&["python", "pypy", "py"], (8, 1056)),
    // The judge's figures for Node are not known, so it gets Python's.
    (&["node", "nodejs", "js"], (8, 1056)),
];

/// A program that gets as little as one part in this many of a core is still taken to be at work.
const BUSIEST_MACHINE: u32 = 10;

/// What a program and its children have used, or may use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    /// Processor time, summed over all threads.
    pub time: Duration,
    /// Resident memory, in bytes.
    pub memory: u64,
}

impl Usage {
    /// The judge's limits for the language that the name of `program` shows.
    pub fn allowed_for(program: &OsStr) -> Self {
        let name = Path::new(program).file_name().unwrap_or_default();
        let name = name.to_string_lossy().to_lowercase();
        // `python3.12`, `python.exe` and `mine.py` all name Python.
        let words = Vec::from_iter(
            name.split('.')
                .map(|it| it.trim_end_matches(char::is_numeric)),
        );
        let language =
            (LANGUAGES.iter()).find(|(names, _)| names.iter().any(|it| words.contains(it)));
        let (seconds, megabytes) = language.map_or(USUAL, |&(_, limits)| limits);
        Self {
            time: Duration::from_secs(seconds),
            memory: megabytes * MB,
        }
    }

    /// The longer time and the larger memory of the two.
    pub fn max(self, other: Self) -> Self {
        Self {
            time: self.time.max(other.time),
            memory: self.memory.max(other.memory),
        }
    }

    /// The verdict on a run that has used this much, if it is over one of the `limits`.
    pub(super) fn verdict(self, limits: Self) -> Option<Verdict> {
        if self.memory > limits.memory {
            Some(Verdict::OutOfMemory(limits.memory))
        } else {
            (self.time > limits.time).then_some(Verdict::TimedOut(limits.time))
        }
    }

    /// How long by the clock a run that has used this much may last. Work extends that time, so
    /// that the clock ends a program that sleeps, but not one that waits its turn on a busy machine.
    pub(super) fn deadline(self, limits: Self) -> Duration {
        (limits.time.saturating_mul(2)).saturating_add(self.time * BUSIEST_MACHINE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_name_of_the_command_gives_its_limits() {
        for (names, seconds, megabytes) in [
            (&["./a.out", "sh", "python/mine", "./happy", ""][..], 2, 512),
            (&["java", "/opt/jdk/bin/java.exe", "kotlin"], 5, 1040),
            (&["python3.12", "Python.EXE", "pypy3", "./a.py"], 8, 1056),
            (&["node", "nodejs", "./a.js"], 8, 1056),
        ] {
            for name in names {
                let Usage { time, memory } = Usage::allowed_for(name.as_ref());
                assert_eq!(
                    (time.as_secs(), memory / MB),
                    (seconds, megabytes),
                    "{name}"
                );
            }
        }
    }

    #[test]
    fn work_postpones_the_deadline() {
        let limits = Usage::allowed_for("mine".as_ref());
        assert_eq!(Usage::default().deadline(limits).as_secs(), 4);
        assert_eq!(limits.deadline(limits).as_secs(), 24);
    }
}
