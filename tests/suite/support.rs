//! Ways to drive the product from outside.

pub mod marble;
#[cfg(unix)]
pub mod terminal;
