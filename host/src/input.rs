//! Boards out of the user's files.

pub mod files;
pub mod reader;
