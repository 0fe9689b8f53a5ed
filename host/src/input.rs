//! Reads boards from the user's files.

pub mod files;
pub mod reader;
