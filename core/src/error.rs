//! What can be wrong with a board's text, and where.

use core::fmt;

use crate::Board;
use crate::message::Message;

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
        Message::new("line %, column %", &[self.line, self.column])
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message().fmt(f)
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
    const fn name(self) -> &'static str {
        match self {
            Self::Red => "red marble (R)",
            Self::Blue => "blue marble (B)",
            Self::Hole => "hole (O)",
        }
    }
}

impl fmt::Display for Piece {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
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
        let mut message = Message::new("", &[]);
        self.append_reason(&mut message);
        message
    }

    /// What `Display` writes, for [`board!`](crate::board!) to fail the build with.
    #[doc(hidden)]
    #[must_use]
    pub const fn __message(&self) -> Message {
        let mut message = self.location().message();
        message.append(": ", &[]);
        self.append_reason(&mut message);
        message
    }

    const fn append_reason(&self, message: &mut Message) {
        let (template, values) = match *self {
            Self::ExpectedSize { .. } => {
                ("expected the size line: rows and columns, like 5 7", [0; 2])
            }
            Self::TooSmall { .. } => ("the board is smaller than %x%", [Board::MIN_SIDE as _; 2]),
            Self::TooLarge { .. } => ("the board is larger than %x%", [Board::MAX_SIDE as _; 2]),
            Self::UnknownCell { found, .. } if found.is_ascii_graphic() => {
                ("expected one of # . O R B, found '$'", [found as _, 0])
            }
            Self::UnknownCell { found, .. } => {
                ("expected one of # . O R B, found byte %", [found as _, 0])
            }
            Self::RowLength {
                expected, found, ..
            } => (
                "expected % cells in this row, found %",
                [expected as _, found],
            ),
            Self::MissingRows {
                expected, found, ..
            } => ("expected % rows, found %", [expected as _, found as _]),
            Self::OpenBorder { .. } => ("expected # here: the border is all wall", [0; 2]),
            Self::DuplicatePiece { .. } => ("the board has a second ", [0; 2]),
            Self::MissingPiece { .. } => ("the board has no ", [0; 2]),
            Self::TrailingText { .. } => ("expected nothing after the last row", [0; 2]),
        };
        message.append(template, &values);
        if let Self::DuplicatePiece { piece, .. } | Self::MissingPiece { piece, .. } = self {
            message.append(piece.name(), &[]);
        }
    }
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.__message().fmt(f)
    }
}

impl core::error::Error for ParseError {}
