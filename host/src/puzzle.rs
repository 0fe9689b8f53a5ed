//! The work on the puzzle that only the host does: reading other solvers' answers, replaying tilts,
//! drawing pictures and generating boards.

pub mod answer;
pub mod generator;
pub mod picture;
pub mod replay;
pub mod test_data;
pub mod variation;
