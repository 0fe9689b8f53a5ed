//! What every part needs: failures, messages and child processes.

pub mod child;
pub mod failure;
pub mod terminal;
