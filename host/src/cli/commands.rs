//! One module for each command: its options, and what it does with them.

pub mod check;
pub mod emulate;
pub mod flash;
pub mod generate;
pub mod image;
pub mod logs;
pub mod ports;
pub mod send;
pub mod show;
pub mod solve;
