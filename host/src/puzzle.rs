//! What a computer adds to the core: other solvers' answers, replays, pictures and made-to-order boards.

pub mod answer;
pub mod edit;
pub mod generate;
pub mod picture;
pub mod replay;
pub mod test_data;
