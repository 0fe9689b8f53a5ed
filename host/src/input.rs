//! Reads boards from the user's files.

pub mod files;
mod paths;
pub mod reader;
