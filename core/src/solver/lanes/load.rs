//! Finds a board's lanes, in one pass over its cells.

use super::{End, Lanes};
use crate::solver::state::{FALLEN, Lane, NO_LANE, State, column_lane, rarely, row_lane};
use crate::spot::{SIDE, SPOTS, Spot};
use crate::{Board, Cell};

/// [`column_lane`] for every spot, which spares a division.
const COLUMN_LANES: [u8; SPOTS] = {
    let mut lanes = [0; SPOTS];
    let mut spot = 0;
    while spot < SPOTS {
        lanes[spot] = column_lane(spot) as u8;
        spot += 1;
    }
    lanes
};

impl Lanes {
    /// Maps the board, and gives its two start states: the first tilt may take either axis.
    #[inline(never)]
    pub(in crate::solver) fn load(&mut self, board: &Board) -> [State; 2] {
        self.load_floor(board);
        [self.load_axis(board, 0), self.load_axis(board, 1)]
    }

    /// Every floor cell claims to be the last of both its lanes, until the next one does.
    #[expect(clippy::needless_range_loop, reason = "the spot indexes three tables")]
    #[inline(never)] // On its own it fits the Cortex-M0's eight registers.
    fn load_floor(&mut self, board: &Board) {
        let mut along = NO_LANE;
        for spot in SIDE + 1..SPOTS - SIDE - 1 {
            if board.cell_at(spot) != Cell::Floor {
                along = NO_LANE;
                self.through[spot][1] = NO_LANE as u8;
                continue;
            }
            let mut down = self.through[spot - SIDE][1].into();
            if down == NO_LANE {
                rarely();
                down = COLUMN_LANES[spot].into();
                let along = if along == NO_LANE {
                    row_lane(spot)
                } else {
                    along
                };
                self.set_end(down, End::First, along);
            }
            if along == NO_LANE {
                rarely();
                along = row_lane(spot);
                self.set_end(along, End::First, down);
            }
            self.through[spot] = [along as u8, down as u8];
            self.set_end(along, End::Last, down);
            self.set_end(down, End::Last, along);
        }
    }

    /// Marks the lanes on this axis that lead to the hole, and gives the axis's start state.
    #[inline(never)]
    fn load_axis(&mut self, board: &Board, axis: usize) -> State {
        for end in End::BOTH {
            let edge = end.before(Spot::from(board.hole), axis);
            if board.cell_at(edge) == Cell::Floor {
                self.set_end(self.lane(edge, axis), end, FALLEN);
            }
        }
        let (red, blue) = (board.red.into(), board.blue.into());
        State::of(self.lane(red, axis), self.lane(blue, axis), red < blue)
    }

    #[inline(always)]
    fn set_end(&mut self, lane: Lane, end: End, across: Lane) {
        if let Some(entry) = self.ends[end as usize].get_mut(lane) {
            *entry = across as u8;
        }
    }
}
