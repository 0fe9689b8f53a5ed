//! Which of the red marble, the blue marble and the hole stand in some rows.

use marble_core::{Piece, Tile};

/// A set of pieces. A valid board has each of the three once.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Pieces(u8);

impl Pieces {
    const ALL: Self = Self(0b111);

    /// The pieces whose symbols stand in `text`.
    pub fn in_text(text: &[char]) -> Self {
        let pieces = text.iter().filter_map(|&it| Tile::from_symbol(it)?.piece());
        let bit = |piece| match piece {
            Piece::Red => Self(0b001),
            Piece::Blue => Self(0b010),
            Piece::Hole => Self(0b100),
        };
        pieces.map(bit).collect()
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn count(self) -> u32 {
        self.0.count_ones()
    }

    /// How many pieces are in both sets.
    pub fn count_shared_with(self, other: Self) -> u32 {
        (self.0 & other.0).count_ones()
    }

    /// Whether each piece of `other` is in this set.
    pub fn includes(self, other: Self) -> bool {
        self.union(other) == self
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn has_all(self) -> bool {
        self == Self::ALL
    }
}

/// The union of the sets.
impl FromIterator<Self> for Pieces {
    fn from_iter<I: IntoIterator<Item = Self>>(sets: I) -> Self {
        sets.into_iter().fold(Self::default(), Self::union)
    }
}
