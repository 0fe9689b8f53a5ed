//! Makes random boards, and changed copies of a board.

use fastrand::Rng;
use marble_core::{Board, Position, Tile};

/// A number of rows and of columns that has room for two marbles and a hole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    /// The rows, border included.
    pub rows: u8,
    /// The columns, border included.
    pub columns: u8,
}

impl Size {
    /// Returns `None` if no valid board has that size.
    pub fn new(rows: u8, columns: u8) -> Option<Self> {
        let sides = Board::MIN_SIDE..=Board::MAX_SIDE;
        let is_valid =
            sides.contains(&rows) && sides.contains(&columns) && (rows - 2) * (columns - 2) >= 3;
        is_valid.then_some(Self { rows, columns })
    }

    /// The size of `board`.
    pub fn of(board: &Board) -> Self {
        Self {
            rows: board.rows(),
            columns: board.columns(),
        }
    }

    /// The positions within the border.
    pub fn inside(self) -> impl Iterator<Item = Position> {
        let row = move |row| (1..self.columns - 1).map(move |column| Position::new(row, column));
        (1..self.rows - 1).flat_map(row)
    }

    /// A random position within the border.
    pub fn random_inside(self, rng: &mut Rng) -> Position {
        Position::new(rng.u8(1..self.rows - 1), rng.u8(1..self.columns - 1))
    }
}

/// A random board, in which up to 40% of the cells within the border are walls.
pub fn random(size: Size, rng: &mut Rng) -> Board {
    const SIDE: usize = Board::MAX_SIDE as usize;

    let mut tiles = [Tile::Wall; SIDE * SIDE];
    let index = |at: Position| usize::from(at.row) * SIDE + usize::from(at.column);
    let density = rng.u8(..=40);
    for at in size.inside().filter(|_| rng.u8(..100) >= density) {
        tiles[index(at)] = Tile::Floor;
    }
    for piece in [Tile::Red, Tile::Blue, Tile::Hole] {
        let mut places = std::iter::repeat_with(|| index(size.random_inside(rng)));
        let free = places.find(|&place| tiles[place].piece().is_none());
        tiles[free.unwrap_or_default()] = piece;
    }
    let board = Board::from_fn(size.rows, size.columns, |at| tiles[index(at)]);
    board.expect("a `Size` has room for the pieces")
}

/// The board with its rows and columns exchanged.
pub fn transposed(board: &Board) -> Board {
    let tile = |at: Position| board.tile(Position::new(at.column, at.row));
    Board::from_fn(board.columns(), board.rows(), tile).unwrap_or(*board)
}

/// The board with one or two random changes. A change turns a wall into floor or back, swaps two
/// neighbouring cells, or moves a marble or the hole.
pub fn mutated(mut board: Board, rng: &mut Rng) -> Board {
    for _ in 0..[1, 1, 1, 2][usize::from(rng.u8(..4))] {
        let here = Size::of(&board).random_inside(rng);
        board = match (board.tile(here), rng.u8(..10)) {
            (Tile::Wall, ..4) => board.with_tile(here, Tile::Floor).unwrap_or(board),
            (Tile::Floor, ..4) => board.with_tile(here, Tile::Wall).unwrap_or(board),
            (_, ..7) => {
                let near = Position::new(here.row + rng.u8(..3) - 1, here.column + rng.u8(..3) - 1);
                swapped(&board, here, near)
            }
            _ => {
                let piece = [board.red(), board.blue(), board.hole()][usize::from(rng.u8(..3))];
                swapped(&board, here, piece)
            }
        };
    }
    board
}

/// The board with two tiles exchanged, or as it is if that would open the border.
fn swapped(board: &Board, here: Position, there: Position) -> Board {
    let tile = |at| match at {
        _ if at == here => board.tile(there),
        _ if at == there => board.tile(here),
        _ => board.tile(at),
    };
    Board::from_fn(board.rows(), board.columns(), tile).unwrap_or(*board)
}

/// Every valid board that results from removing one inner row.
pub fn without_each_row(board: Board) -> impl Iterator<Item = Board> {
    (1..board.rows() - 1).filter_map(move |gone| {
        let kept = |row| if row < gone { row } else { row + 1 };
        let tile = |at: Position| board.tile(Position::new(kept(at.row), at.column));
        Board::from_fn(board.rows() - 1, board.columns(), tile).ok()
    })
}
