//! What every part needs: failures, messages, child processes and signals.

pub mod child;
pub mod failure;
pub mod stop;
pub mod terminal;
