//! Where a board's lanes end and cross, so that a tilt is a look-up.

mod load;

use super::lane::Lane;
use super::state::{State, rarely};
use crate::Direction;
use crate::spot::{Axis, SPOTS, Spot};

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

    /// The tilt that lowers this end of the lanes on `axis`.
    pub(super) const fn tilt(self, axis: Axis) -> Direction {
        match (axis, self) {
            (Axis::Horizontal, Self::First) => Direction::Left,
            (Axis::Horizontal, Self::Last) => Direction::Right,
            (Axis::Vertical, Self::First) => Direction::Up,
            (Axis::Vertical, Self::Last) => Direction::Down,
        }
    }

    /// The cell that comes before `spot` on the way to this end.
    const fn before(self, spot: Spot, axis: Axis) -> Spot {
        match self {
            Self::First => spot.next(axis),
            Self::Last => spot.previous(axis),
        }
    }
}

#[derive(Clone)]
pub(super) struct Lanes {
    /// By end and lane: the lane that crosses there, or [`Lane::FALLEN`] if the hole comes next.
    /// Entries for lanes that the board lacks are stale, and never read.
    ends: [[Lane; Lane::REAL]; 2],
    /// By spot and axis: the lane through a floor cell.
    through: [[Lane; 2]; SPOTS],
}

impl Lanes {
    pub(super) const fn new() -> Self {
        Self {
            ends: [[Lane::NONE; Lane::REAL]; 2],
            through: [[Lane::NONE; 2]; SPOTS],
        }
    }

    /// Whether one tilt wins from `state`: red's lane leads to the hole, and blue is in another.
    /// No second lane can lead there from the same side.
    pub(super) fn can_win(&self, State { red, blue }: State) -> bool {
        let (Some(first), Some(last)) = (self.across(red, End::First), self.across(red, End::Last))
        else {
            return false;
        };
        first.either_is_fallen(last) && {
            rarely();
            blue.is_real()
        }
    }

    /// Where lowering `end` leads from `state`.
    pub(super) fn tilt(&self, state: State, end: End) -> State {
        match (self.across(state.red, end), self.across(state.blue, end)) {
            // Parallel lanes count up from line to line, so their order is the marbles'.
            (Some(red), Some(blue)) => State::of(red, blue, state.red < state.blue),
            _ => self.tilt_sharing(state, end),
        }
    }

    /// [`Self::tilt`] as a call. One copy for the path and the sweep saves 200 bytes of flash.
    #[inline(never)]
    pub(super) fn tilt_out_of_line(&self, state: State, end: End) -> State {
        self.tilt(state, end)
    }

    /// With both marbles in one lane, they fall together, or the one behind stops a cell short.
    #[cold]
    fn tilt_sharing(&self, state: State, end: End) -> State {
        let lane = state.red.min(state.blue);
        let Some(front) = self.across(lane, end).filter(|&it| it != Lane::FALLEN) else {
            return State::new(Lane::NONE, Lane::FALLEN);
        };
        let behind = self.lane(end.before(lane.crossing(front), lane.axis()), front.axis());
        let red_is_first = lane == state.red;
        if red_is_first == (end == End::First) {
            State::new(front, behind)
        } else {
            State::new(behind, front)
        }
    }

    /// What lies at `end` of `lane`; `None` for a [shared](Lane::shared) one.
    fn across(&self, lane: Lane, end: End) -> Option<Lane> {
        self.ends[end as usize].get(lane.index()).copied()
    }

    fn lane(&self, spot: Spot, axis: Axis) -> Lane {
        let lanes = self.through.get(spot.0);
        lanes.map_or(Lane::NONE, |lanes| lanes[axis as usize])
    }
}
