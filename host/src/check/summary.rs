//! The result of a whole check: as two lines for a pass, or as one JSON object for any verdict.

use std::io::{self, Write};

use marble_core::Problem;
use serde::Serialize;

use super::judge::Fault;
use super::limits::{Limits, MB, Usage};
use crate::base::terminal::{self, count};
use crate::puzzle::answer;

/// How far a check got, and what the solver used on the way.
pub struct Summary {
    pub problem: Problem,
    /// How many boards were judged, including the one with the fault, if there is one.
    pub boards: u64,
    /// The longest time and the most memory of any run. A device has neither.
    pub peak: Option<Usage>,
    pub limits: Limits,
}

/// What further runs have shown about the cause of a fault.
#[derive(Default)]
pub struct Advice {
    /// The rule that the solver overlooks.
    pub why: Option<String>,
    /// A cause outside its search.
    pub hint: Option<String>,
}

/// The object that `--json` prints. The manual describes its keys.
#[derive(Serialize)]
struct Json<'a> {
    verdict: &'static str,
    detail: Option<String>,
    problem: u16,
    boards: u64,
    seconds: Option<f64>,
    megabytes: Option<u64>,
    board: Option<String>,
    expected: Option<String>,
    actual: Option<String>,
    why: &'a [String],
    hints: &'a [String],
}

impl Summary {
    /// Says that the solver has passed, and how close it came to its limits.
    pub fn write_pass(&self, out: &mut impl Write) -> io::Result<()> {
        let boards = count(self.boards, "board");
        writeln!(
            out,
            "passed: right on all {boards} for problem {}",
            self.problem
        )?;
        let Some(peak) = self.peak else {
            return Ok(());
        };
        let allowed = self.limits.allowed();
        writeln!(
            out,
            "at most: {:.3} s of the {} s allowed, and {} MB of the {} MB",
            peak.time.as_secs_f64(),
            allowed.time.as_secs_f64(),
            peak.memory.div_ceil(MB),
            allowed.memory / MB
        )
    }

    /// Writes one line of JSON, for a check that has found `fault` or has passed.
    pub fn write_json(
        &self,
        fault: Option<&Fault>,
        advice: &Advice,
        out: &mut impl Write,
    ) -> io::Result<()> {
        let hint = advice.hint.as_deref().map(terminal::printable);
        let json = Json {
            verdict: fault.map_or("passed", |fault| fault.verdict.name()),
            detail: fault.and_then(|fault| fault.verdict.detail(self.limits)),
            problem: self.problem.number(),
            boards: self.boards,
            seconds: self.peak.map(|peak| peak.time.as_millis() as f64 / 1000.0),
            megabytes: self.peak.map(|peak| peak.memory.div_ceil(MB)),
            board: fault.map(|fault| fault.board.to_string()),
            expected: fault.map(|fault| answer::text(fault.expected.clone(), "\n")),
            actual: fault.map(|fault| printable_lines(&fault.response.output)),
            why: advice.why.as_slice(),
            hints: hint.as_slice(),
        };
        writeln!(out, "{}", serde_json::to_string(&json)?)
    }
}

/// JSON does not escape every character that a terminal acts on, so those are replaced.
fn printable_lines(output: &str) -> String {
    Vec::from_iter(output.lines().map(terminal::printable)).join("\n")
}
