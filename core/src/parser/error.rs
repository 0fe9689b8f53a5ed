//! What can be wrong with a board's text, and where.

use core::fmt;

use super::message::Message;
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
    const fn message(self) -> Message {
        let mut message = Message::new();
        message.text("line ").number(self.line);
        message.text(", column ").number(self.column);
        message
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message().fmt(f)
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
        /// Where something else stands, or where the line ends too soon.
        at: Location,
    },
    /// The size line asks for fewer than [`Board::MIN_SIDE`] rows or columns.
    #[non_exhaustive]
    TooSmall {
        /// Where that number starts.
        at: Location,
    },
    /// The size line asks for more than [`Board::MAX_SIDE`] rows or columns.
    #[non_exhaustive]
    TooLarge {
        /// Where that number starts.
        at: Location,
    },
    /// A row holds something that is not a cell.
    #[non_exhaustive]
    UnknownCell {
        /// Where the unknown byte is.
        at: Location,
        /// The unknown byte.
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
        /// Where the border has a gap.
        at: Location,
    },
    /// A marble or the hole appears twice.
    #[non_exhaustive]
    DuplicatePiece {
        /// Where the piece appears for the second time.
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
        /// Where that text starts.
        at: Location,
    },
    /// A level pack has a row outside its boards. A size line is missing or gives too few rows, or
    /// else a title [looks like a row](Board::parse_all).
    #[non_exhaustive]
    StrayRow {
        /// Where that line starts.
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
            | Self::TrailingText { at }
            | Self::StrayRow { at } => at,
        }
    }

    /// What is wrong, in printable ASCII and without the location.
    #[must_use]
    pub fn reason(&self) -> impl fmt::Display + use<> {
        let mut message = Message::new();
        self.write_reason(&mut message);
        message
    }

    /// What `Display` writes, for [`board!`](crate::board!) to fail the build with.
    #[doc(hidden)]
    #[must_use]
    pub const fn __message(&self) -> Message {
        let mut message = self.location().message();
        self.write_reason(message.text(": "));
        message
    }

    const fn write_reason(&self, out: &mut Message) {
        // Two of the reasons spell these limits out.
        const _: () = assert!(Board::MIN_SIDE == 3 && Board::MAX_SIDE == 10);
        match *self {
            Self::ExpectedSize { .. } => {
                out.text("expected the size line: rows and columns, like 5 7")
            }
            Self::TooSmall { .. } => out.text("the board is smaller than 3x3"),
            Self::TooLarge { .. } => out.text("the board is larger than 10x10"),
            Self::UnknownCell { found, .. } => {
                out.text("expected one of # . O R B, found ");
                if found.is_ascii_graphic() {
                    out.byte(b'\'').byte(found).byte(b'\'')
                } else {
                    out.text("byte ").number(found as u32)
                }
            }
            Self::RowLength {
                expected, found, ..
            } => {
                out.text("expected ").number(expected as u32);
                out.text(" cells in this row, found ").number(found)
            }
            Self::MissingRows {
                expected, found, ..
            } => {
                out.text("expected ").number(expected as u32);
                out.text(" rows, found ").number(found as u32)
            }
            Self::OpenBorder { .. } => out.text("expected # here: the border is all wall"),
            Self::DuplicatePiece { piece, .. } => {
                out.text("the board has a second ").text(piece.name())
            }
            Self::MissingPiece { piece, .. } => out.text("the board has no ").text(piece.name()),
            Self::TrailingText { .. } => out.text("expected nothing after the last row"),
            Self::StrayRow { .. } => {
                out.text("expected a size line, found a row (a line with two #)")
            }
        };
    }
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.__message().fmt(f)
    }
}

impl core::error::Error for ParseError {}

#[cfg(test)]
mod tests {
    extern crate std;
    use std::string::ToString;

    use super::*;

    #[test]
    fn the_longest_message_is_whole_in_a_build_and_in_a_run() {
        let (line, column) = (u32::MAX, u32::MAX);
        let error = ParseError::StrayRow {
            at: Location { line, column },
        };
        let expected = "line 4294967295, column 4294967295: \
                        expected a size line, found a row (a line with two #)";
        assert_eq!(error.__message().as_str(), expected);
        assert_eq!(error.to_string(), expected);
    }
}
