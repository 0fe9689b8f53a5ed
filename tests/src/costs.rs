//! Budgets for the micro:bit v1's image, in instructions. The `chip` benchmark fails if the image
//! exceeds one, and the simulated device in `timed_line` takes this long.

/// The budget for each byte of a request or a pasted board, except the last byte.
pub const PER_BYTE: u32 = 200;

/// The budget from the last byte to the end of the reply, as a mean over the `random` set.
pub const RANDOM_BOARD: u32 = 15_000;

/// The budget from the last byte to the end of the reply for the slowest known answer, which is a
/// path of the `extreme` set with no limit.
pub const SLOWEST_PATH: u32 = 3_200_000;

/// The budget for one call of `Service::step`, with the opt-levels that the manual recommends. That
/// method's documentation gives this number.
pub const LONGEST_STEP: u32 = 120_000;
