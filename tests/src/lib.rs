//! What the tests, the benchmarks and the fuzz targets share.

#![deny(missing_docs)]

pub mod boards;
pub mod costs;
pub mod drivers;
pub mod flaws;
pub mod invariants;
pub mod mock;
pub mod reference;
pub mod timed_line;

pub use marble_firmware::__private::VERSION;

/// The README's example runs as a test.
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;
