//! Where a board's lanes end and cross, so that a tilt is a look-up.

mod load;

use super::state::{FALLEN, Lane, NO_LANE, SHARED, State, axis, crossing, rarely};
use crate::Direction;
use crate::spot::{SIDE, SPOTS, Spot};

/// The end of a lane that a tilt lowers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum End {
    /// Left or up.
    First,
    /// Right or down.
    Last,
}

impl End {
    pub(super) const BOTH: [Self; 2] = [Self::First, Self::Last];

    /// The tilt that lowers this end of `lane`.
    pub(super) const fn tilt(self, lane: Lane) -> Direction {
        match (axis(lane), self) {
            (0, Self::First) => Direction::Left,
            (0, Self::Last) => Direction::Right,
            (_, Self::First) => Direction::Up,
            (_, Self::Last) => Direction::Down,
        }
    }

    /// The cell that comes before `spot` on the way to this end of `lane`.
    const fn before(self, spot: Spot, lane: Lane) -> Spot {
        let step = if axis(lane) == 0 { 1 } else { SIDE };
        match self {
            Self::First => spot.wrapping_add(step),
            Self::Last => spot.wrapping_sub(step),
        }
    }
}

#[derive(Clone)]
#[repr(C)] // `ends` first, where the search reaches it without an offset.
pub(super) struct Lanes {
    /// By end and lane: the lane that crosses there, or [`FALLEN`] if the hole comes next.
    /// Entries for lanes that the board lacks are stale, and never read.
    ends: [[u8; SHARED]; 2],
    /// By spot and axis: the lane through a floor cell.
    through: [[u8; 2]; SPOTS],
}

impl Lanes {
    pub(super) const fn new() -> Self {
        Self {
            ends: [[0; SHARED]; 2],
            through: [[0; 2]; SPOTS],
        }
    }

    /// Whether one tilt wins from `state`: red's lane leads to the hole, and blue is in another.
    /// No second lane can lead there from the same side.
    #[inline(always)]
    pub(super) fn can_win(&self, state: State) -> bool {
        let red = state.red();
        let (Some(first), Some(last)) = (self.across(red, End::First), self.across(red, End::Last))
        else {
            return false;
        };
        // One test for both ends: of all these numbers, only `FALLEN` has an eighth bit.
        (first | last) >= 0x80 && {
            rarely();
            state.blue() < SHARED
        }
    }

    /// Where lowering `end` leads from `state`.
    #[inline(always)]
    pub(super) fn tilt(&self, state: State, end: End) -> State {
        match (
            self.across(state.red(), end),
            self.across(state.blue(), end),
        ) {
            // Parallel lanes count up from line to line, so their order is the marbles'.
            (Some(red), Some(blue)) => State::of(red, blue, state.red() < state.blue()),
            _ => self.tilt_sharing(state, end),
        }
    }

    /// [`Self::tilt`] for callers that would rather be small than fast; `None` if the tilt wins.
    #[inline(never)]
    pub(super) fn tilt_or_win(&self, state: State, end: End) -> Option<State> {
        Some(self.tilt(state, end)).filter(|next| next.red() != FALLEN)
    }

    /// With both marbles in one lane, they fall together, or the one behind stops a cell short.
    #[cold]
    #[inline(never)]
    fn tilt_sharing(&self, state: State, end: End) -> State {
        let lane = state.red().min(state.blue());
        let Some(front @ ..FALLEN) = self.across(lane, end) else {
            return State::new(NO_LANE, FALLEN);
        };
        let behind = self.lane(end.before(crossing(lane, front), lane), axis(front));
        let red_is_first = lane == state.red();
        if red_is_first == (end == End::First) {
            State::new(front, behind)
        } else {
            State::new(behind, front)
        }
    }

    /// What lies at `end` of `lane`; `None` for [`SHARED`].
    #[inline(always)]
    fn across(&self, lane: Lane, end: End) -> Option<Lane> {
        self.ends[end as usize].get(lane).map(|&lane| lane.into())
    }

    fn lane(&self, spot: Spot, axis: usize) -> Lane {
        let lanes = self.through.get(spot);
        lanes.map_or(NO_LANE, |lanes| lanes[axis % 2].into())
    }
}
