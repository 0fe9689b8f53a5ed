//! The states that a search has reached.

use super::lane::{LANES, Lane};
use super::state::State;

/// 10^4 bits, in whole words.
const WORDS: usize = (LANES * LANES).div_ceil(32);

/// The words that a state can be in. The others stay clear, because no marble lies in the border.
const FIRST: usize = locate(State::new(Lane::NONE, Lane::LOWEST)).0;
const LAST: usize = locate(State::new(Lane::HIGHEST, Lane::HIGHEST)).0;

/// The first word of the second half.
const MARKS: usize = WORDS / 2;

const _: () = {
    assert!(LAST < MARKS);
    assert!(locate(State::new(Lane::NONE, Lane::FALLEN)).0 >= WORDS);
};

/// A state's lanes are parallel, so the states take only half of the bits. The other half holds
/// the sweep's marks: states that are reached, but don't count as such until the round ends.
#[derive(Clone)]
pub(super) struct Visited([u32; WORDS]);

impl Visited {
    pub(super) const fn new() -> Self {
        Self([0; WORDS])
    }

    pub(super) fn clear(&mut self) {
        self.0[FIRST..=LAST].fill(0);
    }

    pub(super) fn contains(&self, state: State) -> bool {
        let (word, bit) = locate(state);
        self.0.get(word).is_some_and(|word| word & bit != 0)
    }

    /// Adds the state, and tells whether it is new. A state in which blue fell lies beyond the
    /// last bit and is never new, so no search follows it.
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

    pub(super) fn clear_with_marks(&mut self) {
        self.0.fill(0);
    }

    #[inline(never)] // One copy for the sweep's four uses saves 80 bytes.
    pub(super) fn mark(&mut self, state: State) {
        let (word, bit) = locate(state);
        if let Some(word) = self.0.get_mut(MARKS + word) {
            *word |= bit;
        }
    }

    /// Adds every marked state, and tells whether any is new.
    pub(super) fn insert_marked(&mut self) -> bool {
        let mut new = 0;
        for word in FIRST..=LAST {
            new |= self.0[MARKS + word] & !self.0[word];
            self.0[word] |= self.0[MARKS + word];
        }
        new != 0
    }
}

const fn locate(state: State) -> (usize, u32) {
    // Neighbouring lanes of blue overlap, but the red lanes of one are odd and of the other even.
    let index = state.blue.index() * (LANES / 2) + state.red.index();
    // A rotation takes the index modulo 32 for free; a shift does not.
    (index / 32, 1u32.rotate_right(index as u32))
}
