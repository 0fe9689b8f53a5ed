//! Judges somebody's solver, and finds a small board on which it is wrong.

pub mod estimate;
pub mod hint;
mod input_file;
mod judge;
mod program;
pub mod report;
mod shrink;
pub mod suite;

pub use input_file::InputFile;
pub use judge::{Fault, Judge, SolverUnderTest};
pub use program::Program;
pub use shrink::shrink;
