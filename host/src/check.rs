//! Judges somebody's solver, and finds a small board on which it is wrong.

mod judge;
mod program;
mod shrink;
pub mod suite;

pub use judge::{Fault, Judge, Subject};
pub use program::Program;
pub use shrink::shrink;
