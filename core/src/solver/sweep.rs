//! The search that needs no queue, for a board that would overflow it.
//!
//! Each round tilts every state reached so far, so it is slow. But it needs nothing beyond the
//! visited set, and so no board is too much for it.

use super::lane::Lane;
use super::lanes::{End, Lanes};
use super::state::State;
use super::visited::Visited;

/// The fewest tilts that win from either of `starts`, if `limit` allows so many.
#[cold]
pub(super) fn sweep(
    lanes: &Lanes,
    visited: &mut Visited,
    starts: [State; 2],
    limit: u16,
) -> Option<u16> {
    visited.clear_with_marks();
    for start in starts {
        visited.mark(start);
    }
    for done in 0..limit {
        if !visited.insert_marked() {
            break;
        }
        for blue in Lane::all() {
            for red in Lane::all() {
                let state = State::new(red, blue);
                if red.axis() != blue.axis() || !visited.contains(state) {
                    continue;
                }
                for end in End::BOTH {
                    let Some(next) = lanes.tilt_or_win(state, end) else {
                        return Some(done + 1);
                    };
                    visited.mark(next);
                }
            }
        }
    }
    None
}
