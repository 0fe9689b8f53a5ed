//! The breadth-first search.

use heapless::Deque;

use super::lanes::{End, Lanes};
use super::state::State;
use super::visited::Visited;

/// The search gave up, which says nothing about the board.
pub(super) struct QueueFull;

/// The fewest tilts that win from either of `starts`, if `limit` allows so many. The caller has
/// seen that one tilt is not enough.
#[inline(never)] // Its own registers save 3% of a slow board's instructions.
pub(super) fn search<const CAPACITY: usize>(
    lanes: &Lanes,
    visited: &mut Visited,
    queue: &mut Deque<State, CAPACITY>,
    starts: [State; 2],
    limit: u16,
) -> Result<Option<u16>, QueueFull> {
    visited.clear();
    queue.clear();
    // The starts go unmarked: meeting one again costs less than marking it.
    for start in starts {
        queue.push_back(start).or(Err(QueueFull))?;
    }
    for depth in 1..limit {
        // The queue holds exactly one level now, so a state need not carry its depth.
        for _ in 0..queue.len() {
            let Some(state) = queue.pop_front() else {
                break;
            };
            for end in End::BOTH {
                let next = lanes.tilt(state, end);
                if visited.insert(next) {
                    if lanes.can_win(next) {
                        return Ok(Some(depth + 1));
                    }
                    queue.push_back(next).or(Err(QueueFull))?;
                }
            }
        }
        if queue.is_empty() {
            break;
        }
    }
    Ok(None)
}
