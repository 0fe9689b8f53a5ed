//! A board in 11 bytes. Only this file knows where each bit goes.
//!
//! The bytes are one little-endian number. It starts with four *pairs*, each of which holds two
//! small numbers: the size, and the positions of red, blue and the hole. The walls follow, as one
//! bit for each cell inside the border, row by row.
//!
//! Users store these bytes, and the serial protocol sends them, so the layout must never change.
//! `docs/level-packs.md` describes it for those who write or read it with other code.

use crate::grid::SIDE;
use crate::{Board, Cell, Position};

/// The most rows or columns inside the border.
const MOST_INSIDE: usize = SIDE - 2;

const PAIRS: usize = 4;

/// A pair is `8 * first + second`, where both numbers are below 8.
const PAIR_BITS: usize = 6;

/// A [`Board`] in 11 bytes, a tenth of its size, for keeping levels in flash or in an EEPROM.
///
/// Every `PackedBoard` is valid. It comes from [`packed_boards!`](crate::packed_boards!),
/// [`Board::pack`] or [`Self::from_bytes`].
///
/// ```
/// use marble_core::{PackedBoard, board};
///
/// let level = board!("3 5\n#####\n#ROB#\n#####");
/// let stored: [u8; 11] = level.pack().to_bytes();
///
/// let loaded = PackedBoard::from_bytes(stored).expect("the bytes are intact");
/// assert_eq!(loaded.unpack(), level);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct PackedBoard([u8; PackedBoard::LEN]);

impl Board {
    /// The same board in 11 bytes.
    #[must_use]
    pub const fn pack(&self) -> PackedBoard {
        let inside = Inside {
            rows: self.rows - 2,
            columns: self.columns - 2,
        };
        // Each field pushes the earlier ones up, so they are added from the last to the first.
        let (mut bits, mut row) = (0u128, MOST_INSIDE);
        while row > 0 {
            let mut column = MOST_INSIDE;
            while column > 0 {
                if row <= inside.rows as usize && column <= inside.columns as usize {
                    bits = bits << 1 | matches!(self.cells[row][column], Cell::Wall) as u128;
                }
                column -= 1;
            }
            row -= 1;
        }
        bits = bits << PAIR_BITS | to_pair(self.hole.row, self.hole.column);
        bits = bits << PAIR_BITS | to_pair(self.blue.row, self.blue.column);
        bits = bits << PAIR_BITS | to_pair(self.red.row, self.red.column);
        bits = bits << PAIR_BITS | to_pair(inside.rows, inside.columns);
        let [bytes @ .., _, _, _, _, _] = bits.to_le_bytes();
        PackedBoard(bytes)
    }
}

impl PackedBoard {
    /// The number of bytes that [`Self::to_bytes`] gives.
    pub const LEN: usize = 11;

    /// The board that was packed.
    #[must_use]
    pub const fn unpack(&self) -> Board {
        let (inside, mut walls) = (self.inside(), self.walls());
        let [red, blue, hole] = self.pieces();
        let mut board = Board {
            rows: inside.rows + 2,
            columns: inside.columns + 2,
            red,
            blue,
            hole,
            ..Board::BLANK
        };
        let mut row = 1;
        while row <= inside.rows as usize {
            // The cells to the right of the board are walls too. With those added, every row has the
            // same length, and the compiler can unroll the loop over it.
            let row_walls = walls as u32 | u32::MAX << inside.columns;
            let mut column = 1;
            while column <= MOST_INSIDE {
                let is_wall = row_walls >> (column - 1) & 1 == 1;
                board.cells[row][column] = if is_wall { Cell::Wall } else { Cell::Floor };
                column += 1;
            }
            (walls, row) = (walls >> inside.columns, row + 1);
        }
        board.cells[hole.row as usize][hole.column as usize] = Cell::Hole;
        board
    }

    /// The bytes to store. They are the same on any chip, and later releases will read them.
    #[must_use]
    pub const fn to_bytes(self) -> [u8; Self::LEN] {
        self.0
    }

    /// The board for which [`Self::to_bytes`] gives these `bytes`, or `None` if there is none.
    ///
    /// Erased memory is refused. But the bytes have no checksum, so a flipped bit may well give
    /// another valid board.
    ///
    /// ```
    /// use marble_core::PackedBoard;
    ///
    /// assert_eq!(PackedBoard::from_bytes([0xff; 11]), None);
    /// assert_eq!(PackedBoard::from_bytes([0x00; 11]), None);
    /// ```
    #[must_use]
    pub const fn from_bytes(bytes: [u8; Self::LEN]) -> Option<Self> {
        let unchecked = Self(bytes);
        let (inside, walls) = (unchecked.inside(), unchecked.walls());
        let [red, blue, hole] = unchecked.pieces();
        let is_valid = walls.unbounded_shr(inside.cells() as u32) == 0
            && inside.has_floor_at(red, walls)
            && inside.has_floor_at(blue, walls)
            && inside.has_floor_at(hole, walls)
            && !(red.is(blue) || red.is(hole) || blue.is(hole));
        if is_valid { Some(unchecked) } else { None }
    }

    const fn inside(&self) -> Inside {
        Inside::of(self.0[0])
    }

    /// The positions of the red marble, the blue one and the hole.
    const fn pieces(&self) -> [Position; 3] {
        let [low, middle, high, ..] = self.0;
        let pairs = u32::from_le_bytes([low, middle, high, 0]);
        [
            from_pair(pairs >> PAIR_BITS),
            from_pair(pairs >> (2 * PAIR_BITS)),
            from_pair(pairs >> (3 * PAIR_BITS)),
        ]
    }

    const fn walls(&self) -> u64 {
        let [_, _, _, walls @ ..] = self.0;
        u64::from_le_bytes(walls)
    }
}

/// How many bits a packed board uses if this is its `first_byte`. The bits above those are 0, so
/// the serial protocol need not send them.
#[must_use]
pub const fn packed_bit_len(first_byte: u8) -> usize {
    PAIRS * PAIR_BITS + Inside::of(first_byte).cells()
}

/// The size of a board without its border.
#[derive(Clone, Copy)]
struct Inside {
    rows: u8,
    columns: u8,
}

impl Inside {
    const fn of(first_byte: u8) -> Self {
        let Position { row, column } = from_pair(first_byte as u32);
        Self {
            rows: row,
            columns: column,
        }
    }

    const fn cells(self) -> usize {
        self.rows as usize * self.columns as usize
    }

    /// Whether `at`, whose row and column are at least 1, is inside and is none of the `walls`.
    const fn has_floor_at(self, at: Position, walls: u64) -> bool {
        at.row <= self.rows
            && at.column <= self.columns
            && walls >> ((at.row - 1) * self.columns + (at.column - 1)) & 1 == 0
    }
}

/// The pair for a row and a column that are each from 1 to 8.
const fn to_pair(row: u8, column: u8) -> u128 {
    (8 * (row - 1) + (column - 1)) as u128
}

/// The row and the column of the pair in the lowest of these `bits`.
const fn from_pair(bits: u32) -> Position {
    Position::new((bits / 8 % 8) as u8 + 1, (bits % 8) as u8 + 1)
}
