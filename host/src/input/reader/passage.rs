//! A part of a line, which knows its place in the file, so that a message can point at it.

use std::ops::Range;
use std::rc::Rc;

use super::lines::Line;
use super::symbol::{self, WALL};

/// Some of a line's characters, by their indices.
pub type Span = Range<usize>;

/// The characters at `span` in `line`.
#[derive(Clone)]
pub struct Passage {
    pub line: Rc<Line>,
    pub span: Span,
}

impl Passage {
    /// All of `line`.
    pub fn whole(line: Line) -> Self {
        Self {
            span: 0..line.text.len(),
            line: Rc::new(line),
        }
    }

    /// Another passage of the same line.
    pub fn with_span(&self, span: Span) -> Self {
        Self {
            line: Rc::clone(&self.line),
            span,
        }
    }

    /// The passage's own characters.
    pub fn text(&self) -> &[char] {
        &self.line.text[self.span.clone()]
    }

    /// The rest of the line after the passage.
    pub fn text_after(&self) -> &[char] {
        &self.line.text[self.span.end..]
    }

    /// The passage from the end of this one to the end of the line.
    pub fn rest_of_line(&self) -> Self {
        self.with_span(self.span.end..self.line.text.len())
    }

    /// Whether all of `other`, which is on the same line, is within this passage.
    pub fn contains(&self, other: &Self) -> bool {
        self.span.start <= other.span.start && other.span.end <= self.span.end
    }

    pub fn is_on_line_of(&self, other: &Self) -> bool {
        self.line.number == other.line.number
    }

    pub fn is_whole_line(&self) -> bool {
        self.span.len() == self.line.text.len()
    }

    pub fn has_wall(&self) -> bool {
        self.text().contains(&WALL)
    }

    /// Whether one space and then a word follow, as they follow the `###` of `### Board 2`.
    pub fn has_remark(&self) -> bool {
        matches!(self.text_after(), [' ', next, ..] if next.is_alphanumeric())
    }

    /// The index of the character in front of this passage, where a row would have one more cell.
    /// If the row `is_spaced`, that is beyond the spacing.
    pub fn neighbour_before(&self, is_spaced: bool) -> Option<usize> {
        let is_skipped = |index: usize| is_spaced && symbol::is_spacing(self.line.text[index]);
        (0..self.span.start).rfind(|&index| !is_skipped(index))
    }

    /// The same for the character after this passage. Beyond spacing, the first letter of a word
    /// does not count: the `b` of `# R . B #  both` is no cell.
    pub fn neighbour_after(&self, is_spaced: bool) -> Option<usize> {
        let text = &self.line.text;
        let is_skipped = |index: usize| is_spaced && symbol::is_spacing(text[index]);
        let index = (self.span.end..text.len()).find(|&index| !is_skipped(index))?;
        let starts_word = text.get(index + 1).is_some_and(|it| it.is_alphanumeric());
        (!(is_spaced && starts_word)).then_some(index)
    }

    /// Each longest stretch within this passage whose characters `belongs` accepts.
    pub fn stretches(&self, belongs: impl Fn(char) -> bool) -> impl Iterator<Item = Span> {
        let text = &self.line.text;
        let mut rest = self.span.clone();
        std::iter::from_fn(move || {
            let start = rest.find(|&index| belongs(text[index]))?;
            let end = rest.find(|&index| !belongs(text[index]));
            Some(start..end.unwrap_or(self.span.end))
        })
    }
}

/// The part of `within` from its first wall to its last, if it has any wall.
pub fn wall_to_wall(text: &[char], within: Span) -> Option<Span> {
    let is_wall = |&index: &usize| text[index] == WALL;
    let first = within.clone().find(is_wall)?;
    let last = within.clone().rfind(is_wall)?;
    Some(first..last + 1)
}
