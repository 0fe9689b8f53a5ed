//! A row of a board, with what stands in front of it.

use std::rc::Rc;

use marble_core::Tile;

use super::lines::Line;
use super::scan::{self, Span, WALL};

/// A set of pieces has one bit each for the red marble, the blue marble and the hole.
pub const ALL_PIECES: u8 = 0b111;

pub struct Row {
    pub line: Rc<Line>,
    pub span: Span,
    pub width: usize,
    /// How many of its cells are not walls.
    pub openings: usize,
    pub pieces: u8,
    pub is_intact: bool,
    /// How many lines above it the previous row stands.
    pub lines_above: u64,
    /// The first line of text between the previous row and this one.
    pub text_above: Option<Rc<Line>>,
    /// The punctuation in front of it, back to the previous row or the start of the line. A final
    /// `w` stands for any words and numbers there, which may differ from row to row.
    pub marks: String,
    /// A space and a word follow it, as they follow the `###` of a Markdown heading.
    pub has_remark: bool,
}

impl Row {
    /// The row at `span` in the line, with its marks from index `from` on.
    pub fn new(line: &Rc<Line>, from: usize, span: Span) -> Self {
        let (before, text) = (&line.text[from..span.start], &line.text[span.clone()]);
        let marks = before.iter().copied().filter(char::is_ascii_punctuation);
        let has_word = before.iter().any(|it| it.is_alphanumeric());
        let pieces = text.iter().filter_map(|&it| Tile::from_symbol(it)?.piece());
        let has_remark = matches!(line.text[span.end..], [' ', it, ..] if it.is_alphanumeric());
        Self {
            line: Rc::clone(line),
            span,
            width: scan::symbols(text).count(),
            openings: scan::symbols(text).filter(|&it| it != WALL).count(),
            pieces: pieces.fold(0, |all, piece| all | 1 << piece as u8),
            is_intact: scan::is_intact(text),
            lines_above: 0,
            text_above: None,
            marks: marks.chain(has_word.then_some('w')).collect(),
            has_remark,
        }
    }

    /// Whether this row is intact, and as wide as `other`.
    pub fn fits(&self, other: &Self) -> bool {
        self.is_intact && self.width == other.width
    }

    /// This compares bytes, because `==` on empty strings made some files five times as slow.
    pub fn is_marked_like(&self, other: &Self) -> bool {
        self.marks.bytes().eq(other.marks.bytes())
    }

    pub fn is_wall(&self) -> bool {
        self.openings == 0
    }
}

pub fn pieces(rows: &[Row]) -> u8 {
    rows.iter().fold(0, |all, row| all | row.pieces)
}

/// Whether the row at `index` is set apart from the one above: by text, or by a wider gap than
/// the rows next to it have. A gap is measured in lines, and within one line in marks.
pub fn follows_gap(rows: &[Row], index: usize) -> bool {
    let distance = |index| {
        let row: &Row = rows.get(index).filter(|_| index > 0)?;
        let marks = usize::from(row.lines_above == 0) * row.marks.len();
        Some((row.lines_above, marks))
    };
    let neighbours = [index.wrapping_sub(1), index + 1].into_iter();
    let is_wider = |other| Some(other) < distance(index);
    index > 0 && rows[index].text_above.is_some() || neighbours.filter_map(distance).any(is_wider)
}
