//! Finds a board's lanes, in one pass over its cells.

use super::{End, Lanes};
use crate::solver::lane::Lane;
use crate::solver::state::{State, rarely};
use crate::spot::{Axis, SIDE, SPOTS, Spot};
use crate::{Board, Cell};

/// [`Lane::in_column`] for every spot, which spares a division.
const COLUMN_LANES: [Lane; SPOTS] = {
    let mut lanes = [Lane::NONE; SPOTS];
    let mut spot = 0;
    while spot < SPOTS {
        lanes[spot] = Lane::in_column(Spot(spot));
        spot += 1;
    }
    lanes
};

impl Lanes {
    /// Maps the board.
    pub(in crate::solver) fn load(&mut self, board: &Board) {
        self.load_floor(board);
        for axis in [Axis::Horizontal, Axis::Vertical] {
            for end in End::BOTH {
                let edge = end.before(Spot::at(board.hole()), axis);
                if board.cell_at(edge) == Cell::Floor {
                    self.set_end(self.lane(edge, axis), end, Lane::FALLEN);
                }
            }
        }
    }

    /// The two start states of the board that is mapped: the first tilt may take either axis.
    #[inline(never)] // One copy for the count and the path saves 150 bytes.
    pub(in crate::solver) fn starts(&self, board: &Board) -> [State; 2] {
        let (red, blue) = (Spot::at(board.red()), Spot::at(board.blue()));
        let start = |axis| State::of(self.lane(red, axis), self.lane(blue, axis), red.0 < blue.0);
        [start(Axis::Horizontal), start(Axis::Vertical)]
    }

    /// Every floor cell claims to be the last of both its lanes, until the next one does.
    #[inline(never)] // Its own registers save 30 to 50 instructions.
    fn load_floor(&mut self, board: &Board) {
        const DOWN: usize = Axis::Vertical as usize;

        let mut along = Lane::NONE;
        for spot in (SIDE + 1..SPOTS - SIDE - 1).map(Spot) {
            if board.cell_at(spot) != Cell::Floor {
                along = Lane::NONE;
                self.through[spot.0][DOWN] = Lane::NONE;
                continue;
            }
            let mut down = self.through[spot.previous(Axis::Vertical).0][DOWN];
            if down == Lane::NONE {
                rarely();
                down = COLUMN_LANES[spot.0];
                let along = if along == Lane::NONE {
                    Lane::in_row(spot)
                } else {
                    along
                };
                self.set_end(down, End::First, along);
            }
            if along == Lane::NONE {
                rarely();
                along = Lane::in_row(spot);
                self.set_end(along, End::First, down);
            }
            self.through[spot.0] = [along, down];
            self.set_end(along, End::Last, down);
            self.set_end(down, End::Last, along);
        }
    }

    fn set_end(&mut self, lane: Lane, end: End, across: Lane) {
        if let Some(entry) = self.ends[end as usize].get_mut(lane.index()) {
            *entry = across;
        }
    }
}
