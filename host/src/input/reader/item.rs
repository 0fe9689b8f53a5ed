//! What the scanner makes of a file's lines: rows, and the text between them.

use super::passage::{Passage, Span};
use super::pieces::Pieces;
use super::size::Size;
use super::symbol::{self, WALL};

/// Something in a file that matters for finding boards. Blank lines are no items; each item counts
/// those above it.
#[derive(Clone)]
pub enum Item {
    Row(Row),
    Text(Text),
}

/// Anything but a row: a size, a title, an answer, code, or a row that is too damaged to be one.
#[derive(Clone)]
pub struct Text {
    pub passage: Passage,
    /// The pairs of numbers in it that may be a size.
    pub sizes: Vec<Size>,
    pub gap: Gap,
}

/// Cells from a wall to a wall.
#[derive(Clone)]
pub struct Row {
    pub passage: Passage,
    /// How many cells it has.
    pub width: usize,
    /// Whether all of them are walls.
    is_wall: bool,
    pub pieces: Pieces,
    /// What stands in front of it, back to the start of the line or to another row.
    pub marks: Marks,
    pub gap: Gap,
    /// The row itself, and the parts of its line beside it that are in no other item. If a row stands
    /// before it with no item in between, this starts at that row's last wall.
    surroundings: Span,
}

/// What stands in front of a row, such as `// ` or `rows[2] = "`, without what may differ from one
/// row of a board to the next.
#[derive(Clone, PartialEq, Eq)]
pub struct Marks {
    /// Its punctuation, in order.
    punctuation: Vec<char>,
    /// Whether it has any letter or digit.
    has_word: bool,
}

/// What separates an item from the item above it.
#[derive(Clone, Copy, Default)]
pub struct Gap {
    /// The row is the first on its line.
    pub starts_line: bool,
    /// How many lines stand in between that are empty, or hold only punctuation.
    pub blank_lines: u64,
    /// Whether any of those holds punctuation, such as `/*` or `|---|`.
    pub has_punctuation: bool,
}

impl Item {
    pub fn passage(&self) -> &Passage {
        match self {
            Self::Row(row) => &row.passage,
            Self::Text(text) => &text.passage,
        }
    }

    pub fn gap(&self) -> Gap {
        match self {
            Self::Row(row) => row.gap,
            Self::Text(text) => text.gap,
        }
    }

    pub fn as_row(&self) -> Option<&Row> {
        match self {
            Self::Row(row) => Some(row),
            Self::Text(_) => None,
        }
    }
}

impl Row {
    /// The row at `passage`, with the text `in_front` of it.
    pub fn new(passage: Passage, in_front: &[char], surroundings: Span, gap: Gap) -> Self {
        let text = passage.text();
        let width = symbol::width(text);
        let walls = text.iter().filter(|&&symbol| symbol == WALL).count();
        Self {
            width,
            is_wall: walls == width,
            pieces: Pieces::in_text(text),
            marks: Marks::of(in_front),
            gap,
            surroundings,
            passage,
        }
    }

    /// The part of the line where the rest of the row would be, if a slip has cut it short.
    pub fn surroundings(&self) -> Passage {
        self.passage.with_span(self.surroundings.clone())
    }

    /// Whether all its cells are walls, as in a board's first and last row.
    pub fn is_wall(&self) -> bool {
        self.is_wall
    }

    /// Whether it has spacing between its cells.
    fn is_spaced(&self) -> bool {
        self.passage.span.len() > self.width
    }

    /// The index in its line of the character on either side, where one more cell would stand.
    pub fn neighbours(&self) -> [Option<usize>; 2] {
        let is_spaced = self.is_spaced();
        [
            self.passage.neighbour_before(is_spaced),
            self.passage.neighbour_after(is_spaced),
        ]
    }

    /// Whether a cell stands right next to it, as in `#####R`.
    pub fn is_touched_by_cell(&self) -> bool {
        let mut neighbours = self.neighbours().into_iter().flatten();
        neighbours.any(|index| symbol::is_cell(self.passage.line.text[index]))
    }

    /// Whether it looks like the `###` of the Markdown heading `### Board 2`.
    pub fn is_like_heading(&self) -> bool {
        self.is_wall() && !self.is_spaced() && self.gap.starts_line && self.passage.has_remark()
    }
}

impl Marks {
    fn of(text: &[char]) -> Self {
        Self {
            punctuation: Vec::from_iter(text.iter().copied().filter(char::is_ascii_punctuation)),
            has_word: text.iter().any(|symbol| symbol.is_alphanumeric()),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.punctuation.is_empty() && !self.has_word
    }

    /// Whether the marks have a comma or a quote, as those between the strings of a list do.
    pub fn are_of_list(&self) -> bool {
        self.punctuation
            .iter()
            .any(|it| matches!(it, ',' | '"' | '\''))
    }
}

impl Gap {
    /// How many lines further down the row stands: 0 on the same line, and 1 on the next.
    pub fn distance(self) -> u64 {
        u64::from(self.starts_line) + self.blank_lines
    }

    /// Whether the next row, if one comes, will have a wider gap than this. The line has ended, and
    /// `blank_lines` have followed it so far.
    pub fn is_exceeded_after(self, blank_lines: u64) -> bool {
        1 + blank_lines > self.distance()
    }
}

/// The pieces in all of `rows`.
pub fn pieces(rows: &[Row]) -> Pieces {
    rows.iter().map(|row| row.pieces).collect()
}

/// Whether `rows` could be a whole board: all three pieces have come, and then a wall.
pub fn are_whole(rows: &[Row]) -> bool {
    rows.last().is_some_and(Row::is_wall) && pieces(rows).has_all()
}
