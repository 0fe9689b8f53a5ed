//! What the reader finds in a file: boards, and faults with their places.

use marble_core::Board;
use unicode_width::UnicodeWidthStr;

use crate::base::terminal::printable;

/// Something found in a file.
#[derive(Debug, PartialEq, Eq)]
pub enum Entry {
    /// A board, and the line on which it starts.
    Board(Board, u64),
    /// An invalid board. It takes one place among the answers.
    BadBoard(Complaint),
    /// The file holds no board, or a line that is too long. This takes no place among the answers.
    BadFile(Complaint),
}

/// A fault at one place in a file.
#[derive(Debug, PartialEq, Eq)]
pub struct Complaint {
    /// The line's number, from 1.
    pub line: u64,
    /// The column, counted in characters from 1.
    pub column: usize,
    /// What is wrong, and the likely cause.
    pub reason: String,
    /// The line's text before the place, and from the place on.
    pub(super) excerpt: [Vec<char>; 2],
}

impl Complaint {
    /// A complaint that shows no text of its `line`.
    pub(super) fn about_line(line: u64, reason: &str) -> Self {
        Self {
            line,
            column: 1,
            reason: reason.into(),
            excerpt: Default::default(),
        }
    }

    /// `FILE:LINE:COLUMN: reason`, then the line with a caret under the place.
    pub fn lines(&self, file: &str) -> Vec<String> {
        let (line, column, reason) = (self.line, self.column, printable(&self.reason));
        let mut lines = vec![format!("{file}:{line}:{column}: {reason}")];
        let shown = |text| printable(&String::from_iter(text));
        let [before, after] = self.excerpt.each_ref().map(shown);
        if !(before.is_empty() && after.is_empty()) {
            lines.push(format!("    {before}{after}"));
            lines.push(format!("    {}^", " ".repeat(before.width())));
        }
        lines
    }
}
