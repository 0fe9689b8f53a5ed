//! Ways to drive the product from outside.

pub mod client;
pub mod drive_files;
pub mod marble;
#[cfg(unix)]
pub mod terminal;
