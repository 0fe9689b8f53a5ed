//! The processor time and the memory that a program may use for one board.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::language::Language;

/// A megabyte as the judge counts it.
pub const MB: u64 = 1 << 20;

/// What a program and its children have used, or may use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    /// Processor time, summed over all threads.
    pub time: Duration,
    /// Resident memory, in bytes.
    pub memory: u64,
}

impl Usage {
    /// The longer time and the larger memory of the two.
    pub fn max(self, other: Self) -> Self {
        Self {
            time: self.time.max(other.time),
            memory: self.memory.max(other.memory),
        }
    }
}

/// The limits of a check, and whose they are: the judge's for a language, or the user's own.
#[derive(Clone, Copy)]
pub struct Limits {
    /// The language whose limits hold where the user has set none.
    pub language: &'static Language,
    /// The value of `--timeout`.
    pub timeout: Option<Duration>,
    /// The value of `--memory`, in bytes.
    pub memory: Option<u64>,
}

impl Limits {
    /// What one run may use.
    pub fn allowed(self) -> Usage {
        let language = self.language;
        Usage {
            time: (self.timeout).unwrap_or(Duration::from_secs(language.seconds)),
            memory: self.memory.unwrap_or(language.megabytes * MB),
        }
    }

    /// The limit on time, as in `the 8 s allowed for Python`.
    pub(super) fn describe_time(self) -> String {
        let seconds = self.allowed().time.as_secs_f64();
        match self.timeout {
            Some(_) => format!("the --timeout of {seconds} s"),
            None => format!("the {seconds} s allowed for {}", self.language.name),
        }
    }

    /// The limit on memory, as in `the --memory of 128 MB`.
    pub(super) fn describe_memory(self) -> String {
        let megabytes = self.allowed().memory / MB;
        match self.memory {
            Some(_) => format!("the --memory of {megabytes} MB"),
            None => format!("the {megabytes} MB allowed for {}", self.language.name),
        }
    }
}
