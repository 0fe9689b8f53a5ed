//! Makes a board smaller for as long as the solver stays wrong on it in the same way.

use std::mem::discriminant;
use std::time::{Duration, Instant};

use super::{Fault, Judge};
use crate::base::failure::Result;
use crate::puzzle::sketch::{FLOOR, Sketch, WALL};

/// No new board is tried after this long, so that a slow solver still gets its verdict soon.
const BUDGET: Duration = Duration::from_secs(5);

pub fn shrink(judge: &mut Judge<'_>, mut fault: Fault) -> Result<Fault> {
    let start = Instant::now();
    // Each round goes on from where the last one succeeded, so as not to repeat its failures.
    let mut position = 0;
    'rounds: loop {
        let candidates = smaller(Sketch::from(&fault.board));
        for offset in 0..candidates.len() {
            if start.elapsed() > BUDGET {
                break;
            }
            let index = (position + offset) % candidates.len();
            if let Some(board) = candidates[index].board()
                && let Some(smaller) = judge.try_board(&board)?
                && discriminant(&smaller.verdict) == discriminant(&fault.verdict)
            {
                (fault, position) = (smaller, index);
                continue 'rounds;
            }
        }
        return Ok(fault);
    }
}

/// With a row less, a column less, or a floor cell walled up. Not all of them are boards.
fn smaller(sketch: Sketch) -> Vec<Sketch> {
    let narrower = sketch
        .transposed()
        .without_each_row()
        .map(|it| it.transposed());
    let walled = sketch
        .inside()
        .filter(|&spot| sketch[spot] == FLOOR)
        .map(|spot| {
            let mut walled = sketch;
            walled[spot] = WALL;
            walled
        });
    sketch
        .without_each_row()
        .chain(narrower)
        .chain(walled)
        .collect()
}
