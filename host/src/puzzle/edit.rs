//! A board as characters that can be edited. Whether the result is a board, the core decides.

use fastrand::Rng;
use marble_core::{Board, Cell};

const SIDE: usize = Board::MAX_SIDE as usize;

pub const WALL: u8 = b'#';
pub const FLOOR: u8 = b'.';

/// A number of rows and of columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    pub rows: u8,
    pub columns: u8,
}

impl Size {
    /// The size, if it has room for two marbles and a hole.
    pub fn new(rows: u8, columns: u8) -> Option<Self> {
        let sides = Board::MIN_SIDE..=Board::MAX_SIDE;
        let is_valid =
            sides.contains(&rows) && sides.contains(&columns) && (rows - 2) * (columns - 2) >= 3;
        is_valid.then_some(Self { rows, columns })
    }
}

/// A cell: its row and its column.
pub type Spot = (usize, usize);

#[derive(Clone, Copy)]
pub struct Sketch {
    rows: usize,
    columns: usize,
    cells: [[u8; SIDE]; SIDE],
}

impl Sketch {
    /// A valid board with up to 40% walls inside.
    pub fn random(size: Size, rng: &mut Rng) -> Self {
        let density = rng.u8(..=40);
        let mut sketch = Self::draw(size.rows.into(), size.columns.into(), |_| WALL);
        for spot in sketch.inside() {
            sketch[spot] = if rng.u8(..100) < density { WALL } else { FLOOR };
        }
        for piece in *b"RBO" {
            let spot = std::iter::repeat_with(|| sketch.random_spot(rng))
                .find(|&spot| matches!(sketch[spot], WALL | FLOOR));
            sketch[spot.unwrap_or_default()] = piece;
        }
        sketch
    }

    pub fn board(&self) -> Option<Board> {
        let mut text = Vec::with_capacity(SIDE * (SIDE + 2));
        for (side, end) in [(self.rows, b' '), (self.columns, b'\n')] {
            text.extend((side == SIDE).then_some(b'1'));
            text.extend([b'0' + (side % SIDE) as u8, end]);
        }
        for row in &self.cells[..self.rows] {
            text.extend(&row[..self.columns]);
            text.push(b'\n');
        }
        Board::parse(&text).ok()
    }

    /// The cells within the border.
    pub fn inside(&self) -> impl Iterator<Item = Spot> + use<> {
        let columns = self.columns;
        (1..self.rows - 1).flat_map(move |row| (1..columns - 1).map(move |column| (row, column)))
    }

    /// A cell within the border.
    pub fn random_spot(&self, rng: &mut Rng) -> Spot {
        (
            rng.u8(1..self.rows as u8 - 1).into(),
            rng.u8(1..self.columns as u8 - 1).into(),
        )
    }

    pub fn is_inside(&self, (row, column): Spot) -> bool {
        (1..self.rows - 1).contains(&row) && (1..self.columns - 1).contains(&column)
    }

    /// Rows become columns.
    pub fn transposed(&self) -> Self {
        Self::draw(self.columns, self.rows, |(row, column)| self[(column, row)])
    }

    /// Upside down.
    pub fn flipped(&self) -> Self {
        Self::draw(self.rows, self.columns, |(row, column)| {
            self[(self.rows - 1 - row, column)]
        })
    }

    /// The sketch less one inner row, for each of them.
    pub fn without_each_row(self) -> impl Iterator<Item = Self> {
        (1..self.rows - 1).map(move |gone| {
            let kept = |row| if row < gone { row } else { row + 1 };
            Self::draw(self.rows - 1, self.columns, |(row, column)| {
                self[(kept(row), column)]
            })
        })
    }

    fn draw(rows: usize, columns: usize, cell: impl Fn(Spot) -> u8) -> Self {
        let mut cells = [[WALL; SIDE]; SIDE];
        for (row, line) in cells.iter_mut().enumerate().take(rows) {
            for (column, place) in line.iter_mut().enumerate().take(columns) {
                *place = cell((row, column));
            }
        }
        Self {
            rows,
            columns,
            cells,
        }
    }
}

impl From<&Board> for Sketch {
    fn from(board: &Board) -> Self {
        let mut sketch = Self::draw(board.rows().into(), board.columns().into(), |_| WALL);
        for (at, cell) in board.cells() {
            sketch[(at.row.into(), at.column.into())] = match cell {
                _ if at == board.red() => b'R',
                _ if at == board.blue() => b'B',
                Cell::Wall => WALL,
                Cell::Floor => FLOOR,
                Cell::Hole => b'O',
            };
        }
        sketch
    }
}

impl std::ops::Index<Spot> for Sketch {
    type Output = u8;

    fn index(&self, (row, column): Spot) -> &u8 {
        &self.cells[row][column]
    }
}

impl std::ops::IndexMut<Spot> for Sketch {
    fn index_mut(&mut self, (row, column): Spot) -> &mut u8 {
        &mut self.cells[row][column]
    }
}
