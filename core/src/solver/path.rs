//! A shortest solution, a tilt at a time.

use core::iter::FusedIterator;

use super::Solver;
use super::lane::Lane;
use super::lanes::End;
use super::memory::Memory;
use super::state::State;
use crate::{Board, Direction};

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

impl<'a> Path<'a> {
    /// `solver` has just found that `board` takes this many tilts.
    pub(crate) fn new(solver: &'a mut Solver, board: &Board, tilts: u16) -> Self {
        let bookmark = Bookmark::new(&mut solver.0, board, tilts);
        Self { solver, bookmark }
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
        self.bookmark.next(&mut self.solver.0)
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

/// How far along a [`Path`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bookmark {
    /// Wins in `tilts_left` tilts, and in no fewer.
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
    pub(super) fn new<const N: usize>(memory: &mut Memory<N>, board: &Board, tilts: u16) -> Self {
        let [horizontal, vertical] = memory.lanes.starts(board);
        let state = if memory.wins_within(horizontal, tilts) {
            horizontal
        } else {
            vertical
        };
        Self {
            state,
            tilts_left: tilts,
        }
    }

    pub(super) fn next<const N: usize>(&mut self, memory: &mut Memory<N>) -> Option<Direction> {
        self.tilts_left = self.tilts_left.checked_sub(1)?;
        let from = self.state;
        // One of the two tilts is on a shortest path: if not the first, then the other.
        let mut end = End::First;
        self.state = memory.lanes.tilt_out_of_line(from, end);
        if self.state.red != Lane::FALLEN && !memory.wins_within(self.state, self.tilts_left) {
            end = End::Last;
            self.state = memory.lanes.tilt_out_of_line(from, end);
        }
        Some(end.tilt(from.red.axis()))
    }
}
