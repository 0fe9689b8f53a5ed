//! Boards from code: built from tiles, or changed a tile at a time.

use core::fmt;

use crate::{Board, Cell, Piece, Position, Tile};

/// Why some tiles are not a board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum BoardError {
    /// A side is below [`Board::MIN_SIDE`] or above [`Board::MAX_SIDE`].
    BadSize,
    /// A tile in the border, or beyond it, is not wall.
    #[non_exhaustive]
    OpenBorder {
        /// The tile.
        at: Position,
    },
    /// A marble or the hole appears twice.
    #[non_exhaustive]
    DuplicatePiece {
        /// The second one, row by row.
        at: Position,
        /// Which piece.
        piece: Piece,
    },
    /// A marble or the hole does not appear.
    #[non_exhaustive]
    MissingPiece {
        /// Which piece.
        piece: Piece,
    },
    /// [`Board::with_tile`] would cover a marble or the hole.
    #[non_exhaustive]
    Occupied {
        /// Where it stands.
        at: Position,
        /// Which piece.
        piece: Piece,
    },
}

impl BoardError {
    /// The position of the tile that is wrong, if the error is about one tile.
    #[must_use]
    pub const fn position(&self) -> Option<Position> {
        match *self {
            Self::BadSize | Self::MissingPiece { .. } => None,
            Self::OpenBorder { at }
            | Self::DuplicatePiece { at, .. }
            | Self::Occupied { at, .. } => Some(at),
        }
    }
}

impl fmt::Display for BoardError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (least, most) = (Board::MIN_SIDE, Board::MAX_SIDE);
        match self {
            Self::BadSize => write!(f, "a board has {least} to {most} rows and columns"),
            Self::OpenBorder { at } => write!(f, "{at} is not inside the border, so it is wall"),
            Self::DuplicatePiece { at, piece } => write!(f, "{at} holds a second {piece}"),
            Self::MissingPiece { piece } => write!(f, "the board has no {piece}"),
            Self::Occupied { at, piece } => write!(f, "{at} holds the {piece}; move that first"),
        }
    }
}

impl core::error::Error for BoardError {}

impl Board {
    /// The board of this size, border included, that has `tile(position)` at each position.
    /// `tile` is called row by row.
    ///
    /// ```
    /// use marble_core::{Board, Position, board};
    ///
    /// let level = board!("3 6\n######\n#R.BO#\n######");
    /// let mirrored = Board::from_fn(3, 6, |at| level.tile(Position::new(at.row, 5 - at.column)));
    /// assert_eq!(mirrored, Ok(board!("3 6\n######\n#OB.R#\n######")));
    ///
    /// let cropped = Board::from_fn(3, 5, |at| level.tile(at));
    /// assert_eq!(cropped.unwrap_err().position(), Some(Position::new(1, 4)));
    /// ```
    ///
    /// # Errors
    /// Names the first rule that the tiles break.
    pub fn from_fn(
        rows: u8,
        columns: u8,
        mut tile: impl FnMut(Position) -> Tile,
    ) -> Result<Self, BoardError> {
        if !Self::is_side(rows) || !Self::is_side(columns) {
            return Err(BoardError::BadSize);
        }
        let mut draft = Self::BLANK;
        draft.set_size(rows, columns);
        for row in 0..rows {
            for column in 0..columns {
                let at = Position::new(row, column);
                match tile(at) {
                    Tile::Wall => {}
                    _ if !draft.is_inside(at) => return Err(BoardError::OpenBorder { at }),
                    tile => draft
                        .place(at, tile)
                        .map_err(|piece| BoardError::DuplicatePiece { at, piece })?,
                }
            }
        }
        match draft.missing_piece() {
            Some(piece) => Err(BoardError::MissingPiece { piece }),
            None => Ok(draft),
        }
    }

    /// The same board with `tile` at `position`. A marble or the hole moves there, and leaves
    /// floor behind.
    ///
    /// ```
    /// use marble_core::{Position, Tile, board};
    ///
    /// let level = board!("3 6\n######\n#R.BO#\n######");
    /// let edited = level
    ///     .with_tile(Position::new(1, 2), Tile::Hole)?
    ///     .with_tile(Position::new(1, 4), Tile::Wall)?;
    /// assert_eq!(edited, board!("3 6\n######\n#ROB##\n######"));
    ///
    /// let error = level.with_tile(level.red(), Tile::Wall).unwrap_err();
    /// assert_eq!(error.to_string(), "(1, 1) holds the red marble (R); move that first");
    /// # Ok::<(), marble_core::BoardError>(())
    /// ```
    ///
    /// # Errors
    /// If that would open the border, or cover another piece.
    pub fn with_tile(&self, position: Position, tile: Tile) -> Result<Self, BoardError> {
        let old = self.tile(position);
        if old == tile {
            return Ok(*self);
        }
        if let Some(piece) = old.piece() {
            let at = position;
            return Err(BoardError::Occupied { at, piece });
        }
        if !self.is_inside(position) {
            return Err(BoardError::OpenBorder { at: position });
        }
        Self::from_fn(self.rows, self.columns, |at| match self.tile(at) {
            _ if at == position => tile,
            moved if moved == tile && moved.piece().is_some() => Tile::Floor,
            kept => kept,
        })
    }

    /// The same board with the marbles elsewhere, or `None` unless those are two floor cells.
    ///
    /// ```
    /// use marble_core::{Position, board};
    ///
    /// let board = board!("3 6\n######\n#R.BO#\n######");
    /// let swapped = board.with_marbles(board.blue(), board.red());
    ///
    /// assert_eq!(swapped, Some(board!("3 6\n######\n#B.RO#\n######")));
    /// assert_eq!(board.with_marbles(Position::new(0, 0), board.blue()), None);
    /// ```
    #[must_use]
    pub const fn with_marbles(&self, red: Position, blue: Position) -> Option<Self> {
        match (self.cell(red), self.cell(blue)) {
            (Cell::Floor, Cell::Floor) if !red.is(blue) => Some(self.rolled_to(red, blue)),
            _ => None,
        }
    }

    /// The same board with the marbles moved. The caller knows that both cells are floor.
    pub(crate) const fn rolled_to(&self, red: Position, blue: Position) -> Self {
        Self { red, blue, ..*self }
    }
}
