//! The search that needs no queue, for a board that would overflow it.
//!
//! Each round tilts every state reached so far, so it is slow. But it needs nothing beyond the
//! visited set, and so no board is too much for it.

use super::lanes::{End, Lanes};
use super::state::{LANES, State, axis};
use super::visited::Visited;

/// The fewest tilts that win from either of `starts`, if `limit` allows so many.
#[cold]
#[inline(never)]
pub(super) fn sweep(
    lanes: &Lanes,
    visited: &mut Visited,
    starts: [State; 2],
    limit: u16,
) -> Option<u16> {
    visited.clear();
    for start in starts {
        insert(visited, mark_for(start));
    }
    for done in 0..limit {
        let mut has_grown = false;
        for state in every_state() {
            has_grown |= visited.contains(mark_for(state)) && insert(visited, state);
        }
        if !has_grown {
            break;
        }
        for state in every_state() {
            if visited.contains(state) {
                for end in End::BOTH {
                    let Some(next) = lanes.tilt_or_win(state, end) else {
                        return Some(done + 1);
                    };
                    insert(visited, mark_for(next));
                }
            }
        }
    }
    None
}

/// Stands for `state` until the next round, so that a round makes one tilt and not several.
/// A state's lanes are parallel, which leaves the bits for crossing lanes free.
fn mark_for(state: State) -> State {
    State::new(state.red() ^ 1, state.blue())
}

/// Every pair of parallel lanes, some more than once: 64 to a row needs no division.
fn every_state() -> impl Iterator<Item = State> {
    (0..LANES * 64).map(|index| {
        let (blue, nth) = (index / 64, (index % 64).min(LANES / 2 - 1));
        State::new(2 * nth + axis(blue), blue)
    })
}

#[inline(never)] // Here size matters, and speed does not.
fn insert(visited: &mut Visited, state: State) -> bool {
    visited.insert(state)
}
