//! What a computer adds to the core: replays, pictures and made-to-order boards.

pub mod generate;
pub mod picture;
pub mod replay;
pub mod sketch;
