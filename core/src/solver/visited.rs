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

    /// Marks the state for the next level unless it has been visited, and returns whether it did.
    #[inline(never)] // One copy for the sweep's four uses saves flash.
    pub(super) fn mark_if_new(&mut self, state: State) -> bool {
        let (word, bit) = locate(state);
        let is_new = word <= LAST && self.0[word] & bit == 0;
        if is_new {
            self.0[MARKS + word] |= bit;
        }
        is_new
    }

    /// Starts a level by adding every marked state, and returns whether there is any.
    pub(super) fn insert_marked(&mut self) -> bool {
        let mut marks = 0;
        for word in FIRST..LAST + 1 {
            marks |= self.0[MARKS + word];
            self.0[word] |= self.0[MARKS + word];
        }
        marks != 0
    }

    pub(super) const SCAN_START: usize = FIRST;

    /// Unmarks and returns the next state of the current level, which is one that is both visited
    /// and marked. `word` is where the scan has got to.
    pub(super) fn take_marked(&mut self, word: &mut usize) -> Option<State> {
        while *word <= LAST {
            let level = self.0[*word] & self.0[MARKS + *word];
            if level != 0 {
                // `locate` counts bits from the top, and its bit 0 is the word's lowest.
                let place = level.rotate_right(1).leading_zeros();
                self.0[MARKS + *word] &= !1u32.rotate_right(place);
                return Some(state_at(*word as u16 * 32 + place as u16));
            }
            *word += 1;
        }
        None
    }
}

/// The inverse of [`locate`]: the state with this bit number.
fn state_at(index: u16) -> State {
    const HALF: u16 = LANES as u16 / 2;
    let (blue, red) = (index / HALF, index % HALF);
    // Both lanes are odd or both even. If these are not, red is in the upper half.
    let (blue, red) = match (blue ^ red) & 1 {
        0 => (blue, red),
        _ => (blue.wrapping_sub(1), red + HALF),
    };
    State::new(Lane::numbered(red as u8), Lane::numbered(blue as u8))
}

const fn locate(state: State) -> (usize, u32) {
    // Neighbouring lanes of blue overlap, but the red lanes of one are odd and of the other even.
    let index = state.blue.index() * (LANES / 2) + state.red.index();
    // A rotation takes the index modulo 32 for free; a shift does not.
    (index / 32, 1u32.rotate_right(index as u32))
}
