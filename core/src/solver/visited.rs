//! The states that a search has reached.

use super::state::{LANES, SHARED, State, row_lane};
use crate::spot::SIDE;

const WORDS: usize = (LANES * LANES).div_ceil(32);

/// 10^4 bits: one for each lane of blue with each lane of red.
#[derive(Clone)]
pub(super) struct Visited([u32; WORDS]);

impl Visited {
    pub(super) const fn new() -> Self {
        Self([0; WORDS])
    }

    pub(super) fn clear(&mut self) {
        // The other words stay clear, because no marble lies in the border.
        const FIRST: usize = locate(State::new(0, row_lane(SIDE))).0;
        const LAST: usize = locate(State::new(SHARED + 1, SHARED + 1)).0;
        self.0[FIRST..=LAST].fill(0);
    }

    #[inline(never)]
    pub(super) fn contains(&self, state: State) -> bool {
        let (word, bit) = locate(state);
        self.0.get(word).is_some_and(|word| word & bit != 0)
    }

    /// Adds the state, and tells whether it is new. A state in which blue fell lies beyond the
    /// last bit and is never new, so no search follows it.
    #[inline(always)]
    pub(super) fn insert(&mut self, state: State) -> bool {
        let (word, bit) = locate(state);
        match self.0.get_mut(word) {
            Some(word) if *word & bit == 0 => {
                *word |= bit;
                true
            }
            _ => false,
        }
    }
}

const fn locate(state: State) -> (usize, u32) {
    let index = state.blue() * LANES + state.red();
    // A rotation takes the index modulo 32 for free; a shift does not.
    (index / 32, 1u32.rotate_right(index as u32))
}
