//! A shortest solution, a tilt at a time.

use core::iter::FusedIterator;

use super::Solver;
use super::lanes::End;
use super::state::State;
use crate::Direction;

/// The tilts of a shortest solution, from [`Solver::shortest_path`].
///
/// Its [`len`](ExactSizeIterator::len) is known at once. Each tilt is then found by a new,
/// shorter search, so a path of any length needs no memory.
#[derive(Debug)]
#[must_use = "a path finds its tilts only when it is iterated"]
pub struct Path<'a> {
    solver: &'a mut Solver,
    /// Wins in `tilts_left` tilts, and in no fewer.
    state: State,
    tilts_left: u16,
}

impl<'a> Path<'a> {
    pub(super) fn new(solver: &'a mut Solver, starts: [State; 2], tilts: u16) -> Self {
        let [horizontal, vertical] = starts;
        let state = if solver.wins_within(horizontal, tilts) {
            horizontal
        } else {
            vertical
        };
        Self {
            solver,
            state,
            tilts_left: tilts,
        }
    }
}

impl Iterator for Path<'_> {
    type Item = Direction;

    fn next(&mut self) -> Option<Direction> {
        self.tilts_left = self.tilts_left.checked_sub(1)?;
        let from = self.state;
        // One of the two tilts is on a shortest path: if not the first, then the other.
        let mut end = End::First;
        let mut next = self.solver.lanes.tilt_or_win(from, end);
        if next.is_some_and(|next| !self.solver.wins_within(next, self.tilts_left)) {
            end = End::Last;
            next = self.solver.lanes.tilt_or_win(from, end);
        }
        self.state = next.unwrap_or(from);
        Some(end.tilt(from.red()))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.len(), Some(self.len()))
    }
}

impl ExactSizeIterator for Path<'_> {
    fn len(&self) -> usize {
        self.tilts_left.into()
    }
}

impl FusedIterator for Path<'_> {}

#[cfg(feature = "defmt")]
impl defmt::Format for Path<'_> {
    fn format(&self, f: defmt::Formatter<'_>) {
        defmt::write!(f, "Path {{ len: {=u16}, .. }}", self.tilts_left);
    }
}
