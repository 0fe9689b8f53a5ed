//! What can be wrong with a board's text, and where.

use core::fmt;

use super::message::{Message, Part, Phrase};
use crate::{Board, Piece};

/// A place in a board's text. It displays as `line 3, column 4`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Location {
    /// The line, from 1.
    pub line: u32,
    /// The byte in that line, from 1.
    pub column: u32,
}

impl Location {
    const fn phrase(self) -> Phrase {
        use Part::{Number, Text};
        Phrase([
            Text("line "),
            Number(self.line),
            Text(", column "),
            Number(self.column),
        ])
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.phrase().fmt(f)
    }
}

/// Why some text is not a board. It displays as its [location](Self::location) and its
/// [reason](Self::reason).
///
/// ```
/// use marble_core::Board;
///
/// let error = Board::parse(b"3 6\n######\n#RxBO#\n######\n").unwrap_err();
/// assert_eq!(
///     error.to_string(),
///     "line 3, column 3: expected one of # . O R B, found 'x'"
/// );
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum ParseError {
    /// The first line is not two numbers.
    #[non_exhaustive]
    ExpectedSize {
        /// What stands there instead.
        at: Location,
    },
    /// The size line asks for fewer than [`Board::MIN_SIDE`] rows or columns.
    #[non_exhaustive]
    TooSmall {
        /// The number.
        at: Location,
    },
    /// The size line asks for more than [`Board::MAX_SIDE`] rows or columns.
    #[non_exhaustive]
    TooLarge {
        /// The number.
        at: Location,
    },
    /// A row holds something that is not a cell.
    #[non_exhaustive]
    UnknownCell {
        /// The byte.
        at: Location,
        /// Its value.
        found: u8,
    },
    /// A row is longer or shorter than the size line says.
    #[non_exhaustive]
    RowLength {
        /// The first cell too many, or the end of a short row.
        at: Location,
        /// The board's number of columns.
        expected: u8,
        /// The row's number of cells.
        found: u32,
    },
    /// The text ends before the last row.
    #[non_exhaustive]
    MissingRows {
        /// The end of the text.
        at: Location,
        /// The board's number of rows.
        expected: u8,
        /// The number of rows so far.
        found: u8,
    },
    /// The border is not all wall.
    #[non_exhaustive]
    OpenBorder {
        /// The gap.
        at: Location,
    },
    /// A marble or the hole appears twice.
    #[non_exhaustive]
    DuplicatePiece {
        /// The second one.
        at: Location,
        /// Which piece.
        piece: Piece,
    },
    /// A marble or the hole does not appear.
    #[non_exhaustive]
    MissingPiece {
        /// The end of the last row.
        at: Location,
        /// Which piece.
        piece: Piece,
    },
    /// [`Board::parse`] found more text after the board.
    #[non_exhaustive]
    TrailingText {
        /// Its start.
        at: Location,
    },
}

impl ParseError {
    /// Where the text is wrong.
    #[must_use]
    pub const fn location(&self) -> Location {
        match *self {
            Self::ExpectedSize { at }
            | Self::TooSmall { at }
            | Self::TooLarge { at }
            | Self::UnknownCell { at, .. }
            | Self::RowLength { at, .. }
            | Self::MissingRows { at, .. }
            | Self::OpenBorder { at }
            | Self::DuplicatePiece { at, .. }
            | Self::MissingPiece { at, .. }
            | Self::TrailingText { at } => at,
        }
    }

    /// What is wrong, in printable ASCII and without the location.
    #[must_use]
    pub fn reason(&self) -> impl fmt::Display + use<> {
        self.phrase()
    }

    /// What `Display` writes, for [`board!`](crate::board!) to fail the build with.
    #[doc(hidden)]
    #[must_use]
    pub const fn __message(&self) -> Message {
        Message::join(&[self.location().phrase(), Phrase::text(": "), self.phrase()])
    }

    const fn phrase(&self) -> Phrase {
        use Part::{Number, Symbol, Text};
        const NOTHING: Part = Text("");
        const fn two(text: &'static str, one: u32, between: &'static str, other: u32) -> Phrase {
            Phrase([Text(text), Number(one), Text(between), Number(other)])
        }

        let (least, most) = (Board::MIN_SIDE as u32, Board::MAX_SIDE as u32);
        let unknown = Text("expected one of # . O R B, found ");
        match *self {
            Self::ExpectedSize { .. } => {
                Phrase::text("expected the size line: rows and columns, like 5 7")
            }
            Self::TooSmall { .. } => two("the board is smaller than ", least, "x", least),
            Self::TooLarge { .. } => two("the board is larger than ", most, "x", most),
            Self::UnknownCell { found, .. } if found.is_ascii_graphic() => {
                Phrase([unknown, Text("'"), Symbol(found), Text("'")])
            }
            Self::UnknownCell { found, .. } => {
                Phrase([unknown, Text("byte "), Number(found as u32), NOTHING])
            }
            Self::RowLength {
                expected, found, ..
            } => two(
                "expected ",
                expected as u32,
                " cells in this row, found ",
                found,
            ),
            Self::MissingRows {
                expected, found, ..
            } => two("expected ", expected as u32, " rows, found ", found as u32),
            Self::OpenBorder { .. } => Phrase::text("expected # here: the border is all wall"),
            Self::DuplicatePiece { piece, .. } => Phrase([
                Text("the board has a second "),
                Text(piece.name()),
                NOTHING,
                NOTHING,
            ]),
            Self::MissingPiece { piece, .. } => Phrase([
                Text("the board has no "),
                Text(piece.name()),
                NOTHING,
                NOTHING,
            ]),
            Self::TrailingText { .. } => Phrase::text("expected nothing after the last row"),
        }
    }
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.location().fmt(f)?;
        f.write_str(": ")?;
        self.phrase().fmt(f)
    }
}

impl core::error::Error for ParseError {}

#[cfg(test)]
mod tests {
    extern crate std;
    use std::string::ToString;

    use super::*;

    #[test]
    fn a_build_fails_with_the_words_that_a_run_would() {
        for text in [
            "x",
            "2 10",
            "3 5\n#x",
            "3 5\n#\x7f",
            "3 10\n#",
            "3 3\n###\n#R#\n###",
        ] {
            let error = Board::parse(text.as_bytes()).unwrap_err();
            assert_eq!(error.__message().as_str(), error.to_string());
        }
    }
}
