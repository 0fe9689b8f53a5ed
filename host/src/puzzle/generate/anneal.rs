//! Simulated annealing over boards: random ones almost never need more than ten tilts.

use fastrand::Rng;
use marble_core::{Board, Limit, Solver};

use crate::puzzle::sketch::{FLOOR, Size, Sketch, WALL};

/// A change that loses this share of the tilts is kept one time in e, at the start of a run and
/// at its end.
const HOT: f64 = 0.075;
const COLD: f64 = 0.025;

pub(super) struct Annealer {
    sketch: Sketch,
    /// The sketch's fewest tilts, or 0 if it has no solution.
    tilts: u16,
    solver: Solver,
    rng: Rng,
}

impl Annealer {
    pub(super) fn new(size: Size, mut rng: Rng) -> Self {
        Self {
            sketch: Sketch::random(size, &mut rng),
            tilts: 0,
            solver: Solver::new(),
            rng,
        }
    }

    /// Tries one change on the way up to `most` tilts, at `progress` from 0 to 1 through the run.
    /// Gives the board that it tried, with its fewest tilts.
    pub(super) fn step(&mut self, most: u16, progress: f64) -> Option<(Board, u16)> {
        let sketch = self.changed();
        let board = sketch.board()?;
        let tilts = self.solver.min_tilts(&board, Limit::Tilts(most));

        let loss = f64::from(self.tilts) - f64::from(tilts.unwrap_or(0));
        let temperature = (HOT + (COLD - HOT) * progress) * f64::from(self.tilts.max(10));
        let keeps_a_solution = tilts.is_some() || self.tilts == 0;
        if keeps_a_solution && (loss <= 0.0 || self.rng.f64() < (-loss / temperature).exp()) {
            (self.sketch, self.tilts) = (sketch, tilts.unwrap_or(0));
        }
        Some((board, tilts?))
    }

    fn changed(&mut self) -> Sketch {
        let (mut sketch, rng) = (self.sketch, &mut self.rng);
        for _ in 0..[1, 1, 1, 2][usize::from(rng.u8(..4))] {
            let here = sketch.random_spot(rng);
            let there = match (sketch[here], rng.u8(..10)) {
                (cell @ (WALL | FLOOR), ..4) => {
                    sketch[here] = if cell == WALL { FLOOR } else { WALL };
                    continue;
                }
                (_, ..7) => (
                    here.0 + usize::from(rng.u8(..3)) - 1,
                    here.1 + usize::from(rng.u8(..3)) - 1,
                ),
                _ => {
                    let piece = b"RBO"[usize::from(rng.u8(..3))];
                    sketch
                        .inside()
                        .find(|&spot| sketch[spot] == piece)
                        .unwrap_or(here)
                }
            };
            if sketch.is_inside(there) {
                (sketch[here], sketch[there]) = (sketch[there], sketch[here]);
            }
        }
        sketch
    }
}
