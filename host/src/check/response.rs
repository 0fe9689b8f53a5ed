//! What a solver did with one board, and the ways in which that can be wrong.

use serde::{Deserialize, Serialize};

use super::limits::{Limits, Usage};

/// What a solver did with one board.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Response {
    /// What a program wrote to standard output, or the text of a device's answer.
    pub output: String,
    /// The start and the end of what a program wrote to standard error.
    pub stderr: String,
    /// Whether all of the board was still there to be read from standard input after the run.
    pub is_input_left: bool,
    /// What a program used.
    pub usage: Usage,
    /// The verdict on a program that crashed or had to be killed, whatever its output says.
    pub abnormal_end: Option<Verdict>,
}

impl Response {
    /// Whether the output is blank.
    pub(super) fn is_silent(&self) -> bool {
        self.output.trim().is_empty()
    }

    /// Whether both have the same output and the same end. Standard error is left aside, because
    /// it may hold a time or a thread's id.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        self.output == other.output && self.abnormal_end == other.abnormal_end
    }
}

/// The ways in which a response can be wrong. As on an online judge, each is a verdict.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Verdict {
    /// The number is wrong.
    WrongAnswer,
    /// The number is right, but the path is not. The text says why.
    WrongPath(String),
    /// The output does not have the form that the problem asks for.
    Unreadable,
    /// The program ended with this exit status, which is not success.
    Crashed(String),
    /// The program used more processor time than its limit.
    TimedOut,
    /// The program stayed within its limit on processor time, but the clock ran out.
    Stalled,
    /// The program held more memory than its limit.
    OutOfMemory,
    /// The program printed far more than any answer.
    EndlessOutput,
}

impl Verdict {
    /// The name that the manual gives this verdict. Scripts read it from `--json`, so it must stay.
    pub(super) fn name(&self) -> &'static str {
        match self {
            Self::WrongAnswer => "wrong answer",
            Self::WrongPath(_) => "wrong path",
            Self::Unreadable => "unreadable output",
            Self::Crashed(_) => "crash",
            Self::TimedOut | Self::Stalled => "time-out",
            Self::OutOfMemory => "out of memory",
            Self::EndlessOutput => "endless output",
        }
    }

    /// What more there is to say than the name, such as which of the `limits` was passed.
    pub(super) fn detail(&self, limits: Limits) -> Option<String> {
        match self {
            Self::WrongAnswer | Self::Unreadable | Self::EndlessOutput => None,
            Self::WrongPath(detail) | Self::Crashed(detail) => Some(detail.clone()),
            Self::TimedOut => Some(format!(
                "more processor time than {}",
                limits.describe_time()
            )),
            Self::Stalled => Some(format!("idle for twice {}", limits.describe_time())),
            Self::OutOfMemory => Some(format!("more than {}", limits.describe_memory())),
        }
    }

    /// The name, with any detail in brackets.
    pub fn describe(&self, limits: Limits) -> String {
        match self.detail(limits) {
            Some(detail) => format!("{} ({detail})", self.name()),
            None => self.name().into(),
        }
    }

    pub(super) fn is_time_out(&self) -> bool {
        matches!(self, Self::TimedOut | Self::Stalled)
    }

    /// Whether the program passed its limit on time or on memory.
    pub(super) fn is_over_a_limit(&self) -> bool {
        self.is_time_out() || *self == Self::OutOfMemory
    }
}
