//! Simulated annealing towards boards with long solutions, since a random board almost never needs
//! more than ten tilts.
//!
//! Each step changes a cell or two. A change that makes the solution no shorter is always kept. One
//! that shortens it is kept by chance, less and less often as the run goes on.

use fastrand::Rng;
use marble_core::{Board, Limit, Solver};

use crate::puzzle::variation::{self, Size};

/// The temperature at the start and at the end of a run, as a share of the current tilts. A change
/// that loses this share of them is kept with probability 1/e.
const START_TEMPERATURE: f64 = 0.075;
const END_TEMPERATURE: f64 = 0.025;

/// One annealing run, with its current board.
pub(super) struct Annealer {
    board: Board,
    /// The board's fewest tilts, or 0 if it has no solution.
    tilts: u16,
    solver: Solver,
    rng: Rng,
}

impl Annealer {
    pub(super) fn new(size: Size, mut rng: Rng) -> Self {
        Self {
            board: variation::random(size, &mut rng),
            tilts: 0,
            solver: Solver::new(),
            rng,
        }
    }

    /// Tries one change, at `progress` from 0 to 1 through the run. Returns the board that it tried
    /// with its fewest tilts, unless that board has no solution within `most` tilts.
    pub(super) fn step(&mut self, most: u16, progress: f64) -> Option<(Board, u16)> {
        let board = variation::mutated(self.board, &mut self.rng);
        let tilts = self.solver.min_tilts(&board, Limit::Tilts(most));

        let loss = f64::from(self.tilts) - f64::from(tilts.unwrap_or(0));
        let temperature = (START_TEMPERATURE + (END_TEMPERATURE - START_TEMPERATURE) * progress)
            * f64::from(self.tilts.max(10));
        let keeps_a_solution = tilts.is_some() || self.tilts == 0;
        if keeps_a_solution && (loss <= 0.0 || self.rng.f64() < (-loss / temperature).exp()) {
            (self.board, self.tilts) = (board, tilts.unwrap_or(0));
        }
        Some((board, tilts?))
    }
}
