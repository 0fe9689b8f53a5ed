//! Finds boards in the text that the reader skips, so that none is lost in silence.
//!
//! There is one rule: skipped text is a *lookalike* if the core's parser accepts a board that is
//! made of it, once the words around the rows are left aside. These three are the same board:
//!
//! ```text
//! 09:15:02 -> #####        solve("#####\n#ROB#\n#####")        | X | X | X | X | X |
//! 09:15:03 -> #ROB#                                            | X | R | O | B | X |
//! 09:15:04 -> #####                                            | X | X | X | X | X |
//! ```
//!
//! `symbols` drops the punctuation. Then `search` takes each run of one symbol for a bottom wall,
//! and looks back for the rows above it. It looks only so far, so time is linear and memory is
//! bounded.
//!
//! A lookalike is reported and never answered, because what was left aside may have mattered.

mod search;
mod symbols;

use super::Complaint;
use super::line::Line;
use symbols::Symbol;

/// What `##` becomes where a UTF-16 file goes on in UTF-8.
const WALLS_AS_UTF16: char = '\u{2323}';

/// A valid board in a form that the reader does not take.
pub(super) struct Lookalike {
    /// The line on which its top wall starts.
    pub(super) line: u64,
    /// The column at which its top wall starts.
    column: usize,
    /// How many cells each of its rows has.
    pub(super) width: usize,
}

impl Lookalike {
    pub(super) fn complaint(&self) -> Complaint {
        let remedy = "give each row a line of its own, with only # . O R B";
        skipped_board(self.line, self.column, remedy)
    }
}

/// Watches the lines that are no part of a valid board.
#[derive(Default)]
pub(super) struct Lookalikes {
    /// The latest symbols since the last board, oldest first.
    symbols: Vec<Symbol>,
}

impl Lookalikes {
    /// Starts again, since no board goes on across another one.
    pub(super) fn forget(&mut self) {
        self.symbols.clear();
    }

    /// Takes a skipped line, and returns the lookalikes that end in it.
    pub(super) fn scan(&mut self, line: &Line) -> Vec<Lookalike> {
        let old_len = self.symbols.len();
        symbols::append(line, &mut self.symbols);

        let (mut found, mut used) = (Vec::new(), 0);
        for last in old_len..self.symbols.len() {
            if let Some(lookalike) = search::board_ending_at(&self.symbols[used..], last - used) {
                found.push(lookalike);
                used = last + 1;
            }
        }
        // Old symbols go in batches, so that not every line has to move the others.
        if self.symbols.len() > 2 * search::MAX_SYMBOLS {
            used = used.max(self.symbols.len() - search::MAX_SYMBOLS);
        }
        self.symbols.drain(..used);
        found
    }
}

/// Complains of a line whose walls were decoded wrongly, so that no parser could accept them.
pub(super) fn in_second_encoding(line: &Line) -> Option<Complaint> {
    let remedy = "part of this file is in UTF-16, so save all of it in one encoding";
    line.text
        .contains(WALLS_AS_UTF16)
        .then(|| skipped_board(line.number, 1, remedy))
}

fn skipped_board(line: u64, column: usize, remedy: &str) -> Complaint {
    let reason = format!("this looks like a board, but was skipped; {remedy}");
    Complaint::about_board(line, column, reason, "")
}
