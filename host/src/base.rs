//! What every part of the command needs: failures, messages, files, child processes and signals.

pub mod cache;
pub mod child;
pub mod failure;
pub mod save;
pub mod shell;
pub mod stop;
pub mod terminal;
pub mod time_limit;
