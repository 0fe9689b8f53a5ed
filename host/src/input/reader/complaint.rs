//! What is wrong with a file, and where.

use unicode_width::UnicodeWidthStr;

use crate::base::terminal::printable;

/// How many characters of a long line are shown on each side of the caret.
const CONTEXT: usize = 36;

/// A fault at one place in a file.
#[derive(Debug, PartialEq, Eq)]
pub struct Complaint {
    /// The line's number, from 1.
    pub line: u64,
    /// The column, counted in characters from 1.
    pub column: usize,
    /// What is wrong, and the likely cause.
    pub reason: String,
    /// The line itself, or nothing where showing it would not help.
    pub text: String,
    /// Whether the fault lies in something that resembles a board. If not, the file may never have
    /// been meant to hold boards.
    pub is_about_board: bool,
}

impl Complaint {
    pub(super) fn about_board(line: u64, column: usize, reason: String, text: &str) -> Self {
        Self {
            line,
            column,
            reason,
            text: text.to_owned(),
            is_about_board: true,
        }
    }

    pub(super) fn about_file(line: u64, reason: &str) -> Self {
        Self {
            line,
            column: 1,
            reason: reason.to_owned(),
            text: String::new(),
            is_about_board: false,
        }
    }

    /// `FILE:LINE:COLUMN: reason`, then the line with a caret under the place.
    #[must_use]
    pub fn lines(&self, file: &str) -> Vec<String> {
        let mut lines = vec![format!(
            "{file}:{}:{}: {}",
            self.line, self.column, self.reason
        )];
        if !self.text.is_empty() {
            let text: Vec<_> = printable(&self.text).chars().collect();
            let (before, after) = text.split_at(self.column.saturating_sub(1).min(text.len()));
            let before = String::from_iter(&before[before.len().saturating_sub(CONTEXT)..]);
            let after = String::from_iter(after.iter().take(CONTEXT));
            lines.push(format!("    {before}{after}"));
            lines.push(format!("    {}^", " ".repeat(before.width())));
        }
        lines
    }
}
