//! The search that needs no queue, for a board that would overflow it.
//!
//! It keeps each level as marks in the visited set, and finds the level's states by scanning for
//! those marks. That is slower than a queue, but no board can be too much for it.

use super::lanes::{End, Lanes};
use super::state::State;
use super::visited::Visited;

/// The fewest tilts that win from either of `starts`, if `limit` allows so many. The caller has
/// seen that one tilt is not enough.
#[cold]
pub(super) fn sweep(
    lanes: &Lanes,
    visited: &mut Visited,
    starts: [State; 2],
    limit: u16,
) -> Option<u16> {
    visited.clear_with_marks();
    for start in starts {
        visited.mark_if_new(start);
    }
    for depth in 1..limit {
        if !visited.insert_marked() {
            break;
        }
        let mut scan = Visited::SCAN_START;
        while let Some(state) = visited.take_marked(&mut scan) {
            for end in End::BOTH {
                let next = lanes.tilt_out_of_line(state, end);
                if visited.mark_if_new(next) && lanes.can_win(next) {
                    return Some(depth + 1);
                }
            }
        }
    }
    None
}
