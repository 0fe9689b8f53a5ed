//! A board as a flawed solver holds it. Unlike a `Board`, it need not be valid.

use std::ops::{Index, IndexMut};

use marble_core::{Board, Cell, Direction, Position};

/// The most rows, and the most columns.
pub(super) const SIDE: usize = Board::MAX_SIDE as usize;

/// One of the two marbles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colour {
    /// The marble that has to fall.
    Red,
    /// The marble that must not.
    Blue,
}

impl Colour {
    pub(super) const BOTH: [Self; 2] = [Self::Red, Self::Blue];

    pub(super) fn other(self) -> Self {
        match self {
            Self::Red => Self::Blue,
            Self::Blue => Self::Red,
        }
    }
}

/// One of a position's two coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    /// The coordinate that a tilt up or down changes.
    Row,
    /// The coordinate that a tilt left or right changes.
    Column,
}

impl Axis {
    pub(super) const BOTH: [Self; 2] = [Self::Row, Self::Column];

    /// The coordinate that `tilt` changes.
    pub(super) fn along(tilt: Direction) -> Self {
        match tilt {
            Direction::Up | Direction::Down => Self::Row,
            Direction::Left | Direction::Right => Self::Column,
        }
    }

    pub(super) fn other(self) -> Self {
        match self {
            Self::Row => Self::Column,
            Self::Column => Self::Row,
        }
    }

    /// This coordinate of `position`.
    pub(super) fn of(self, position: Position) -> u8 {
        match self {
            Self::Row => position.row,
            Self::Column => position.column,
        }
    }
}

pub(super) fn opposite(tilt: Direction) -> Direction {
    match tilt {
        Direction::Left => Direction::Right,
        Direction::Right => Direction::Left,
        Direction::Up => Direction::Down,
        Direction::Down => Direction::Up,
    }
}

/// Where both marbles are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct State {
    pub red: Position,
    pub blue: Position,
}

impl State {
    /// The marble that is further towards `tilt`, or blue if they are level.
    pub fn front(self, tilt: Direction) -> Colour {
        let is_red_ahead = match tilt {
            Direction::Left => self.red.column < self.blue.column,
            Direction::Right => self.red.column > self.blue.column,
            Direction::Up => self.red.row < self.blue.row,
            Direction::Down => self.red.row > self.blue.row,
        };
        if is_red_ahead {
            Colour::Red
        } else {
            Colour::Blue
        }
    }
}

impl Index<Colour> for State {
    type Output = Position;

    fn index(&self, colour: Colour) -> &Position {
        match colour {
            Colour::Red => &self.red,
            Colour::Blue => &self.blue,
        }
    }
}

impl IndexMut<Colour> for State {
    fn index_mut(&mut self, colour: Colour) -> &mut Position {
        match colour {
            Colour::Red => &mut self.red,
            Colour::Blue => &mut self.blue,
        }
    }
}

/// The cells of a board, and where its pieces start.
#[derive(Clone, Copy)]
pub struct Maze {
    cells: [[Cell; SIDE]; SIDE],
    rows: u8,
    columns: u8,
    pub(super) start: State,
    pub(super) hole: Position,
}

impl Maze {
    /// `board`, read rightly.
    pub fn new(board: &Board) -> Self {
        let mut maze = Self {
            cells: [[Cell::Wall; SIDE]; SIDE],
            rows: board.rows(),
            columns: board.columns(),
            start: State {
                red: board.red(),
                blue: board.blue(),
            },
            hole: board.hole(),
        };
        for (position, cell) in board.cells() {
            maze.set(position, cell);
        }
        maze
    }

    /// The number of rows, or of columns.
    pub(super) fn length(&self, axis: Axis) -> u8 {
        match axis {
            Axis::Row => self.rows,
            Axis::Column => self.columns,
        }
    }

    pub(super) fn contains(&self, position: Position) -> bool {
        position.row < self.rows && position.column < self.columns
    }

    /// The cell at `position`. All around the board there is wall.
    pub(super) fn cell(&self, position: Position) -> Cell {
        if self.contains(position) {
            self.cells[usize::from(position.row)][usize::from(position.column)]
        } else {
            Cell::Wall
        }
    }

    pub(super) fn set(&mut self, position: Position, cell: Cell) {
        self.cells[usize::from(position.row)][usize::from(position.column)] = cell;
    }

    fn positions(&self) -> impl Iterator<Item = Position> {
        let row = move |row| (0..self.columns).map(move |column| Position::new(row, column));
        (0..self.rows).flat_map(row)
    }

    /// The same cells in the same order, in rows whose length is the number of rows.
    pub(super) fn with_size_swapped(&self) -> Self {
        let moved = |position: Position| {
            let number = position.row * self.columns + position.column;
            Position::new(number / self.rows, number % self.rows)
        };
        let mut swapped = Self {
            cells: [[Cell::Wall; SIDE]; SIDE],
            rows: self.columns,
            columns: self.rows,
            start: State {
                red: moved(self.start.red),
                blue: moved(self.start.blue),
            },
            hole: moved(self.hole),
        };
        for position in self.positions() {
            swapped.set(moved(position), self.cell(position));
        }
        swapped
    }

    /// The maze with wall wherever the coordinate `axis` is past the length of the other axis.
    pub(super) fn cut_to_square(&self, axis: Axis) -> Self {
        let mut cut = *self;
        for position in self.positions() {
            if axis.of(position) >= self.length(axis.other()) {
                cut.set(position, Cell::Wall);
            }
        }
        cut
    }
}
