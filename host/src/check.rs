//! Judges somebody's solver, and finds a small board on which it is wrong.
//!
//! `suite` supplies the boards. The `judge` gives each to the solver, which is a `program` or a
//! device, and compares its `response` with the right answer. For the first fault, `shrink` makes the
//! board smaller, `reason` looks for a rule that the solver has overlooked, `report` prints the fault,
//! and `hint` looks for a cause outside the solver's search. `summary` prints a pass, and the JSON.
//!
//! A program's runs are left to a `watcher` process, which measures the `processes` of each `run`
//! against the `limits` for its `language`.

mod capture;
pub mod hint;
mod input_file;
mod judge;
mod language;
pub mod limits;
#[cfg_attr(unix, path = "check/processes/unix.rs")]
#[cfg_attr(windows, path = "check/processes/windows.rs")]
mod processes;
mod program;
pub mod reason;
pub mod report;
mod response;
mod run;
mod shrink;
pub mod suite;
mod summary;
pub mod watcher;

pub use input_file::InputFile;
pub use judge::{Fault, Judge, SolverUnderTest};
pub use language::Language;
pub use program::{Program, Runner};
pub use response::Response;
pub use shrink::shrink;
pub use summary::{Advice, Summary};
