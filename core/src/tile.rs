//! What a board is made of, and the symbol for each thing.

use core::fmt;

/// What a marble can meet. The marbles themselves lie on [`Cell::Floor`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Cell {
    /// `#`: stops a marble.
    Wall,
    /// `.`: lets it roll.
    Floor,
    /// `O`: swallows it.
    Hole,
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Tile::of(*self).fmt(f)
    }
}

/// Something of which a board has exactly one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Piece {
    /// `R`.
    Red,
    /// `B`.
    Blue,
    /// `O`.
    Hole,
}

impl Piece {
    pub(crate) const fn name(self) -> &'static str {
        match self {
            Self::Red => "red marble (R)",
            Self::Blue => "blue marble (B)",
            Self::Hole => "hole (O)",
        }
    }
}

impl fmt::Display for Piece {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// What a board shows in one place: a [`Cell`], or the marble on it. It displays as its
/// [symbol](Self::symbol).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Tile {
    /// `#`.
    Wall,
    /// `.`.
    Floor,
    /// `O`.
    Hole,
    /// `R`: the red marble, on floor.
    Red,
    /// `B`: the blue marble, on floor.
    Blue,
}

impl Tile {
    pub(crate) const WALL: u8 = b'#';
    pub(crate) const FLOOR: u8 = b'.';

    /// `#`, `.`, `O`, `R` or `B`.
    #[must_use]
    pub const fn symbol(self) -> char {
        match self {
            Self::Wall => Self::WALL as char,
            Self::Floor => Self::FLOOR as char,
            Self::Hole => 'O',
            Self::Red => 'R',
            Self::Blue => 'B',
        }
    }

    /// The tile with this symbol, in either case. `0` also stands for the hole.
    ///
    /// ```
    /// use marble_core::Tile;
    ///
    /// assert_eq!(Tile::from_symbol('r'), Some(Tile::Red));
    /// assert_eq!(Tile::from_symbol('x'), None);
    /// ```
    #[must_use]
    pub const fn from_symbol(symbol: char) -> Option<Self> {
        Some(match symbol.to_ascii_uppercase() {
            _ if symbol == Self::Floor.symbol() => Self::Floor,
            _ if symbol == Self::Wall.symbol() => Self::Wall,
            'R' => Self::Red,
            'B' => Self::Blue,
            upper if upper == 'O' || symbol == '0' => Self::Hole,
            _ => return None,
        })
    }

    /// The piece that this tile shows, or `None` for wall and floor.
    #[must_use]
    pub const fn piece(self) -> Option<Piece> {
        match self {
            Self::Wall | Self::Floor => None,
            Self::Hole => Some(Piece::Hole),
            Self::Red => Some(Piece::Red),
            Self::Blue => Some(Piece::Blue),
        }
    }

    /// The same as `from`, which a `const fn` can't call.
    pub(crate) const fn of(cell: Cell) -> Self {
        match cell {
            Cell::Wall => Self::Wall,
            Cell::Floor => Self::Floor,
            Cell::Hole => Self::Hole,
        }
    }

    /// The cell under this tile. A marble lies on floor.
    pub(crate) const fn cell(self) -> Cell {
        match self {
            Self::Wall => Cell::Wall,
            Self::Floor | Self::Red | Self::Blue => Cell::Floor,
            Self::Hole => Cell::Hole,
        }
    }
}

impl From<Cell> for Tile {
    fn from(cell: Cell) -> Self {
        Self::of(cell)
    }
}

impl From<Piece> for Tile {
    fn from(piece: Piece) -> Self {
        match piece {
            Piece::Red => Self::Red,
            Piece::Blue => Self::Blue,
            Piece::Hole => Self::Hole,
        }
    }
}

impl fmt::Display for Tile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.symbol().fmt(f)
    }
}
