//! The set of states that a search has reached: one bit for each of the 10^4 pairs of lanes.
//!
//! A state's two lanes are parallel, so only half of the pairs occur, and they are packed into the
//! first half of the bits. The second half holds a *mark* for each state, which only a sweep
//! uses, in place of the queue:
//!
//! | visited | marked | the state |
//! |---|---|---|
//! | no | no | has not been reached |
//! | no | yes | is in the next level |
//! | yes | yes | is in the current level, and has not been expanded |
//! | yes | no | is in the queue, or has been expanded |

use super::lanes::{LANES, Lane, State};

/// The number of words that 10^4 bits take.
const WORDS: usize = (LANES * LANES).div_ceil(32);

/// The first and the last word that can hold a state. The others need no clearing, because no
/// marble lies in the border.
const FIRST: usize = locate(State::new(Lane::NONE, Lane::LOWEST)).0;
const LAST: usize = locate(State::new(Lane::HIGHEST, Lane::HIGHEST)).0;

/// The distance in words from a state's bit to its mark.
const MARKS: usize = WORDS / 2;

const _: () = {
    assert!(LAST < MARKS);
    assert!(locate(State::new(Lane::NONE, Lane::FALLEN)).0 >= WORDS);
};

#[derive(Clone)]
pub(super) struct Visited([u32; WORDS]);

impl Visited {
    /// Where a scan with [`Self::take_marked`] begins.
    pub(super) const SCAN_START: usize = FIRST;

    pub(super) const fn new() -> Self {
        Self([0; WORDS])
    }

    /// Removes every state, and leaves the marks as they are.
    pub(super) fn clear(&mut self) {
        self.0[FIRST..=LAST].fill(0);
    }

    pub(super) fn clear_marks(&mut self) {
        self.0[MARKS + FIRST..=MARKS + LAST].fill(0);
    }

    /// Adds the state, and returns whether it is new. A state in which blue has fallen lies beyond
    /// the last bit and is never new, so no search follows it.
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

    /// Marks the state for the next level, unless it has been visited or blue has fallen in it.
    /// Returns whether it did.
    pub(super) fn mark_if_new(&mut self, state: State) -> bool {
        let (word, bit) = locate(state);
        let is_new = word <= LAST && self.0[word] & bit == 0;
        if is_new {
            self.0[MARKS + word] |= bit;
        }
        is_new
    }

    /// Makes the next level the current one.
    pub(super) fn insert_marked(&mut self) {
        for word in FIRST..LAST + 1 {
            self.0[word] |= self.0[MARKS + word];
        }
    }

    /// Unmarks a state of the current level, and returns it. `word` is how far the scan for such
    /// states has come.
    pub(super) fn take_marked(&mut self, word: &mut usize) -> Option<State> {
        while *word <= LAST {
            let level = self.0[*word] & self.0[MARKS + *word];
            if level != 0 {
                // This undoes the rotation in `locate`.
                let place = level.rotate_right(1).leading_zeros();
                self.0[MARKS + *word] &= !1u32.rotate_right(place);
                return Some(state_at(*word as u16 * 32 + place as u16));
            }
            *word += 1;
        }
        None
    }
}

/// The word that holds a state's bit, and that bit.
const fn locate(state: State) -> (usize, u32) {
    // Each lane of blue gets 100 indices that overlap those of its neighbours by half. They don't
    // collide, because red's lane is even where blue's is even, and odd where blue's is odd.
    let index = state.blue.index() * (LANES / 2) + state.red.index();
    // A rotation takes the index modulo 32 at no cost, and a shift does not.
    (index / 32, 1u32.rotate_right(index as u32))
}

/// The state that has this index in [`locate`].
fn state_at(index: u16) -> State {
    const HALF: u16 = LANES as u16 / 2;
    let (blue, red) = (index / HALF, index % HALF);
    // If one of these is odd and the other even, the index is in the overlap of the lane before.
    let (blue, red) = match (blue ^ red) & 1 {
        0 => (blue, red),
        _ => (blue.wrapping_sub(1), red + HALF),
    };
    State::new(Lane(red as u8), Lane(blue as u8))
}
