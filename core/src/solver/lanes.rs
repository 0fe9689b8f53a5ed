//! A map of a board's lanes, with which a tilt takes two look-ups.
//!
//! A *lane* is a run of floor cells in one row or one column. Two facts make lanes the right unit
//! for the search:
//!
//! 1. Where a tilt leaves a marble depends only on its lane, and not on where in the lane it lies.
//!    The one exception is that if both marbles share a lane, it matters which is in front.
//! 2. After a tilt, only the two tilts across it can lead anywhere new.
//!
//! So a [`State`] is the two parallel lanes that the marbles will roll along next, and it has two
//! successors: one for each [`End`] of the lanes. A marble that stops at the end of its lane is
//! then in the lane that crosses there, and [`Lanes`] records that crossing lane for every end.
//! `docs/architecture.md` has a worked example.

use crate::grid::{Axis, CELLS, CellIndex, SIDE};
use crate::{Board, Cell, Direction};

/// How many lane numbers there are: five for each of the grid's ten rows and ten columns. Every
/// board lies in that 10x10 grid, and a smaller one is padded with walls.
pub(super) const LANES: usize = 100;

/// A lane's number. Its tens digit is its row or column. Its units digit is where along that line
/// the lane starts, rounded down to an even number, plus 1 for a lane in a column. Two lanes in one
/// line start at least two cells apart, so their numbers differ. No lane lies in the border, so
/// the numbers below 10 and from 90 up are free for the special values.
///
/// ```text
///          the board       horizontal lanes      vertical lanes
/// column   0 1 2 3 4        0  1  2  3  4         0  1  2  3  4
/// row 0    # # # # #        #  #  #  #  #         #  #  #  #  #
/// row 1    # R . . #        # 10 10 10  #         # 11 21 31  #
/// row 2    # B # . #        # 20  # 22  #         # 11  # 31  #
/// row 3    # # . O #        #  # 32  O  #         #  # 23  O  #
/// row 4    # # # # #        #  #  #  #  #         #  #  #  #  #
/// ```
///
/// Lane 22 lies in row 2 and starts in column 3, which rounds down to 2. Lane 23 lies in column 2
/// and starts in row 3, which rounds down to 2, and it gets 1 more for being vertical.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Lane(pub(super) u8);

impl Lane {
    /// The "lane" of a wall or of the hole.
    pub(super) const NONE: Self = Self(0);

    /// The "lane" of a marble that has fallen into the hole.
    pub(super) const FALLEN: Self = Self(u8::MAX);

    /// The lowest and the highest number that a marble on the board can have. The visited set
    /// clears only the bits between them.
    pub(super) const LOWEST: Self = Self::in_row(CellIndex(SIDE + 1));
    pub(super) const HIGHEST: Self = Self::shared(Axis::Vertical);

    /// All real lanes are numbered below this.
    const REAL: usize = 90;

    /// This bit is set in [`Self::FALLEN`] and in no other lane.
    const FALLEN_BIT: u8 = 0x80;

    /// The "lane" of a marble that is in the other marble's lane, to the right of it or below it.
    const fn shared(axis: Axis) -> Self {
        Self(Self::REAL as u8 + axis as u8)
    }

    /// The horizontal lane that starts at `cell`.
    const fn in_row(cell: CellIndex) -> Self {
        Self(cell.0 as u8 & !1)
    }

    /// The vertical lane that starts at `cell`.
    const fn in_column(cell: CellIndex) -> Self {
        let (row, column) = (cell.0 / SIDE, cell.0 % SIDE);
        Self(Self::in_row(CellIndex(column * SIDE + row)).0 + 1)
    }

    pub(super) const fn index(self) -> usize {
        self.0 as usize
    }

    pub(super) const fn axis(self) -> Axis {
        match self.0 % 2 {
            0 => Axis::Horizontal,
            _ => Axis::Vertical,
        }
    }

    /// Whether a marble with this number is neither [shared](Self::shared) nor fallen.
    const fn is_real(self) -> bool {
        self.index() < Self::REAL
    }

    /// The cell in which this lane crosses `other`.
    const fn crossing(self, other: Self) -> CellIndex {
        let (line, other_line) = ((self.0 / 10) as usize, (other.0 / 10) as usize);
        CellIndex(match self.axis() {
            Axis::Horizontal => line * SIDE + other_line,
            Axis::Vertical => other_line * SIDE + line,
        })
    }
}

// The special values are distinct from every real lane, and from each other.
const _: () = {
    let last_floor = CellIndex(CELLS - SIDE - 2);
    assert!(Lane::NONE.0 < Lane::LOWEST.0);
    assert!(Lane::in_row(last_floor).is_real() && Lane::in_column(last_floor).is_real());
    assert!(matches!(
        Lane::shared(Axis::Vertical).axis(),
        Axis::Vertical
    ));
    assert!(Lane::HIGHEST.index() < LANES);
    assert!(LANES <= Lane::FALLEN_BIT as usize && Lane::FALLEN.0 & Lane::FALLEN_BIT != 0);
};

/// The parallel lanes that the two marbles will roll along next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct State {
    pub(super) red: Lane,
    pub(super) blue: Lane,
}

impl State {
    /// The state of two marbles in different lanes.
    pub(super) const fn new(red: Lane, blue: Lane) -> Self {
        Self { red, blue }
    }

    /// The state of two marbles that may share a lane. `red_is_first` says that red is the one
    /// further left or up.
    fn of(red: Lane, blue: Lane, red_is_first: bool) -> Self {
        if red != blue {
            return Self::new(red, blue);
        }
        cold_path();
        let shared = Lane::shared(red.axis());
        if red_is_first {
            Self::new(red, shared)
        } else {
            Self::new(shared, blue)
        }
    }
}

/// The end of a lane that a tilt rolls the marbles to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum End {
    /// The left or the upper end.
    First,
    /// The right or the lower end.
    Last,
}

impl End {
    pub(super) const BOTH: [Self; 2] = [Self::First, Self::Last];

    /// The tilt that rolls marbles to this end of the lanes on `axis`.
    pub(super) const fn direction(self, axis: Axis) -> Direction {
        match (axis, self) {
            (Axis::Horizontal, Self::First) => Direction::Left,
            (Axis::Horizontal, Self::Last) => Direction::Right,
            (Axis::Vertical, Self::First) => Direction::Up,
            (Axis::Vertical, Self::Last) => Direction::Down,
        }
    }

    /// The cell that a marble passes just before `cell`, on its way to this end.
    const fn before(self, cell: CellIndex, axis: Axis) -> CellIndex {
        match self {
            Self::First => cell.next(axis),
            Self::Last => cell.previous(axis),
        }
    }
}

/// The lanes of the board that was [loaded](Self::load) last.
#[derive(Clone)]
pub(super) struct Lanes {
    /// For each end of each lane, the lane that crosses there, or [`Lane::FALLEN`] if the hole
    /// comes next. The entries of lanes that the board lacks are stale, and are never read.
    ends: [[Lane; Lane::REAL]; 2],
    /// For each floor cell, the horizontal and the vertical lane through it.
    through: [[Lane; 2]; CELLS],
}

/// [`Lane::in_column`] for every cell, which saves a division.
const COLUMN_LANES: [Lane; CELLS] = {
    let mut lanes = [Lane::NONE; CELLS];
    let mut cell = 0;
    while cell < CELLS {
        lanes[cell] = Lane::in_column(CellIndex(cell));
        cell += 1;
    }
    lanes
};

impl Lanes {
    pub(super) const fn new() -> Self {
        Self {
            ends: [[Lane::NONE; Lane::REAL]; 2],
            through: [[Lane::NONE; 2]; CELLS],
        }
    }

    /// Maps the lanes of `board`.
    pub(super) fn load(&mut self, board: &Board) {
        self.load_floor(board);
        for axis in [Axis::Horizontal, Axis::Vertical] {
            for end in End::BOTH {
                let beside_hole = end.before(CellIndex::of(board.hole()), axis);
                if board.cell_at(beside_hole) == Cell::Floor {
                    self.set_end(self.lane_through(beside_hole, axis), end, Lane::FALLEN);
                }
            }
        }
    }

    /// Maps the board in one pass, as if its hole were a wall. Each floor cell is recorded as the
    /// last of both its lanes, and the next cell in a lane overwrites that.
    #[inline(never)] // As a function it has all the registers, which saves 30 to 50 instructions.
    fn load_floor(&mut self, board: &Board) {
        const VERTICAL: usize = Axis::Vertical as usize;

        let mut horizontal = Lane::NONE;
        for cell in (SIDE + 1..CELLS - SIDE - 1).map(CellIndex) {
            if board.cell_at(cell) != Cell::Floor {
                horizontal = Lane::NONE;
                self.through[cell.0][VERTICAL] = Lane::NONE;
                continue;
            }
            let mut vertical = self.through[cell.previous(Axis::Vertical).0][VERTICAL];
            if vertical == Lane::NONE {
                cold_path();
                vertical = COLUMN_LANES[cell.0];
                if horizontal == Lane::NONE {
                    horizontal = Lane::in_row(cell);
                    self.set_end(horizontal, End::First, vertical);
                }
                self.set_end(vertical, End::First, horizontal);
            } else if horizontal == Lane::NONE {
                cold_path();
                horizontal = Lane::in_row(cell);
                self.set_end(horizontal, End::First, vertical);
            }
            self.through[cell.0] = [horizontal, vertical];
            self.set_end(horizontal, End::Last, vertical);
            self.set_end(vertical, End::Last, horizontal);
        }
    }

    /// The horizontal and the vertical start state of the loaded `board`. There are two because
    /// the first tilt may be along either axis.
    #[inline(never)] // One copy for counts and paths saves 150 bytes of flash.
    pub(super) fn starts(&self, board: &Board) -> [State; 2] {
        let (red, blue) = (CellIndex::of(board.red()), CellIndex::of(board.blue()));
        let start = |axis| {
            let lane = |marble| self.lane_through(marble, axis);
            State::of(lane(red), lane(blue), red.0 < blue.0)
        };
        [start(Axis::Horizontal), start(Axis::Vertical)]
    }

    /// Whether one tilt wins from `state`. It does if red's lane leads to the hole and blue is in
    /// another lane, because no second lane can lead to the hole from the same side.
    pub(super) fn can_win(&self, State { red, blue }: State) -> bool {
        let (Some(first), Some(last)) = (self.at_end(red, End::First), self.at_end(red, End::Last))
        else {
            return false;
        };
        (first.0 | last.0) & Lane::FALLEN_BIT != 0 && {
            cold_path();
            blue.is_real()
        }
    }

    /// The state after the marbles have rolled to `end` of their lanes. If either has fallen, that
    /// state is final, and must not be tilted again.
    pub(super) fn tilt(&self, state: State, end: End) -> State {
        match (self.at_end(state.red, end), self.at_end(state.blue, end)) {
            // Lane numbers rise from line to line, so the marble that was in the lower-numbered
            // lane comes first if both now stop in the same one.
            (Some(red), Some(blue)) => State::of(red, blue, state.red < state.blue),
            _ => self.tilt_shared(state, end),
        }
    }

    /// [`Self::tilt`] as a call. One copy for paths and the sweep saves 200 bytes of flash.
    #[inline(never)]
    pub(super) fn tilt_not_inlined(&self, state: State, end: End) -> State {
        self.tilt(state, end)
    }

    /// A tilt of two marbles in one lane. Both fall, or the one behind stops a cell short.
    #[cold]
    fn tilt_shared(&self, state: State, end: End) -> State {
        let lane = state.red.min(state.blue);
        let Some(front) = self.at_end(lane, end).filter(|&it| it != Lane::FALLEN) else {
            // Both fall, which loses. Only blue is shown as fallen, because a fallen red means a win.
            return State::new(Lane::NONE, Lane::FALLEN);
        };
        let cell_behind = end.before(lane.crossing(front), lane.axis());
        let behind = self.lane_through(cell_behind, front.axis());
        let red_is_first = lane == state.red;
        if red_is_first == (end == End::First) {
            State::new(front, behind)
        } else {
            State::new(behind, front)
        }
    }

    /// The lane that crosses `lane` at `end`, or `None` if `lane` is not [real](Lane::is_real).
    fn at_end(&self, lane: Lane, end: End) -> Option<Lane> {
        self.ends[end as usize].get(lane.index()).copied()
    }

    fn set_end(&mut self, lane: Lane, end: End, crossing: Lane) {
        if let Some(entry) = self.ends[end as usize].get_mut(lane.index()) {
            *entry = crossing;
        }
    }

    fn lane_through(&self, cell: CellIndex, axis: Axis) -> Lane {
        let lanes = self.through.get(cell.0);
        lanes.map_or(Lane::NONE, |lanes| lanes[axis as usize])
    }
}

/// Tells the compiler that the calling branch is rare, so that it keeps that branch's work out of
/// the usual one.
#[cold]
const fn cold_path() {}
