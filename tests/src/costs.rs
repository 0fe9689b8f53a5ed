//! What the micro:bit v1's image may cost, in instructions. The benchmark holds the image to these,
//! and the timed line charges them.

/// For each byte of a request or a pasted board, up to the last.
pub const PER_BYTE: u32 = 200;

/// From the last byte to the end of the reply, for a mean board of the `random` set.
pub const RANDOM_BOARD: u32 = 14_000;

/// Likewise for the slowest known answer: a path of the `extreme` set, with no limit.
pub const SLOWEST_PATH: u32 = 3_000_000;
