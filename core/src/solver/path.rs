//! Produces a shortest solution one tilt at a time.
//!
//! The search keeps no links from a state to its parent, so it yields only a count and the axis of
//! the first tilt. But of the two tilts from a state that wins in N, one leads to a state that wins
//! in N - 1. A search from the first of them tells which.

use core::iter::FusedIterator;

use super::Solver;
use super::lanes::{End, Lane, State};
use super::search::{Search, Solution};
use crate::Direction;
use crate::grid::Axis;

/// The tilts of a shortest solution, from [`Solver::shortest_path`].
///
/// Its [`len`](ExactSizeIterator::len) is known at once. Each tilt is then found by a new,
/// shorter search, so a path of any length needs no memory.
#[derive(Debug)]
#[must_use = "a path finds its tilts only when it is iterated"]
pub struct Path<'a> {
    pub(super) solver: &'a mut Solver,
    pub(super) bookmark: Bookmark,
}

impl Path<'_> {
    pub(crate) fn tilts_left(&self) -> u16 {
        self.bookmark.tilts_left
    }

    /// Gives the solver back, and keeps the place for [`Solver::resume`].
    #[must_use]
    pub fn pause(self) -> Bookmark {
        self.bookmark
    }
}

impl Iterator for Path<'_> {
    type Item = Direction;

    fn next(&mut self) -> Option<Direction> {
        self.bookmark.next(self.solver.search())
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.len(), Some(self.len()))
    }
}

impl ExactSizeIterator for Path<'_> {
    fn len(&self) -> usize {
        self.bookmark.tilts_left.into()
    }
}

impl FusedIterator for Path<'_> {}

#[cfg(feature = "defmt")]
impl defmt::Format for Path<'_> {
    fn format(&self, f: defmt::Formatter<'_>) {
        defmt::write!(f, "Path {{ len: {=u16}, .. }}", self.bookmark.tilts_left);
    }
}

/// The place at which a [`Path`] was [paused](Path::pause).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bookmark {
    /// From this state, the shortest solution has `tilts_left` tilts.
    state: State,
    tilts_left: u16,
}

#[cfg(feature = "defmt")]
impl defmt::Format for Bookmark {
    fn format(&self, f: defmt::Formatter<'_>) {
        defmt::write!(f, "Bookmark {{ tilts_left: {=u16}, .. }}", self.tilts_left);
    }
}

impl Bookmark {
    /// The beginning of a `solution` that was found from the horizontal and the vertical start.
    pub(super) fn new([horizontal, vertical]: [State; 2], solution: Solution) -> Self {
        let state = match solution.first_axis {
            Axis::Horizontal => horizontal,
            Axis::Vertical => vertical,
        };
        Self {
            state,
            tilts_left: solution.tilts,
        }
    }

    pub(super) fn next<const N: usize>(&mut self, search: &mut Search<N>) -> Option<Direction> {
        self.tilts_left = self.tilts_left.checked_sub(1)?;
        let from = self.state;
        // If the first tilt neither wins nor leads to a win in time, the other one must.
        let mut end = End::First;
        self.state = search.lanes.tilt_not_inlined(from, end);
        if self.state.red != Lane::FALLEN && !search.wins_within(self.state, self.tilts_left) {
            end = End::Last;
            self.state = search.lanes.tilt_not_inlined(from, end);
        }
        Some(end.direction(from.red.axis()))
    }
}
