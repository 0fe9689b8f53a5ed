//! Reports skipped text that seems to hold a board, so that no board is lost in silence.
//!
//! Examples are `solve("#####\n#ROB#\n#####")`, an HTML table, and a board with `X` for its walls.
//! Once spaces, separators, HTML tags and escapes are ignored, each is a run of one symbol, then all
//! three pieces among that symbol and at most two others, and then such a run again.

use std::collections::VecDeque;

use super::Complaint;
use super::line::{ALL_PIECES, piece};

/// The shortest top or bottom wall has three cells, and a side wall comes next to it.
const WALL_RUN: usize = 4;

/// How many symbols are remembered. It is enough for a board that is somewhat too large.
const MAX_RECENT: usize = 256;

/// What separates cells and rows in code and in tables.
const SEPARATORS: &str = ",;|\"'`+/[]{}()";

/// What `##` becomes where a UTF-16 file goes on in UTF-8.
const WALLS_AS_UTF16: char = '\u{2323}';

#[derive(Default)]
pub(super) struct Lookalikes {
    /// The latest symbols, newest first, each with its line and column.
    recent: VecDeque<(char, u64, usize)>,
}

impl Lookalikes {
    /// Starts again, since no board goes on across another one.
    pub(super) fn forget(&mut self) {
        self.recent.clear();
    }

    /// Takes a skipped line, and complains of the first board that ends in it.
    pub(super) fn scan(&mut self, number: u64, text: &str) -> Option<Complaint> {
        let (mut found, mut is_in_tag, mut is_escaped) = (None, false, false);
        for (column, symbol) in (1..).zip(text.chars()) {
            let is_ignored =
                is_in_tag || is_escaped || "<\\".contains(symbol) || SEPARATORS.contains(symbol);
            is_in_tag = symbol == '<' || is_in_tag && symbol != '>';
            is_escaped = symbol == '\\' && !is_escaped;
            if !is_ignored && !symbol.is_whitespace() {
                self.recent.truncate(MAX_RECENT);
                self.recent.push_front((symbol, number, column));
                found = found.or(self.take_board());
            }
        }
        let is_misread = text.contains(WALLS_AS_UTF16);
        let (line, column) = found.or(is_misread.then_some((number, 1)))?;
        let remedy = if is_misread {
            "part of this file is in UTF-16, so save all of it in one encoding"
        } else {
            "give each row a line of its own, with only # . O R B"
        };
        let reason = format!("this looks like a board, but was skipped; {remedy}");
        Some(Complaint::about_board(line, column, reason, ""))
    }

    /// If the newest symbols are a board's bottom wall, forgets that board and returns the line and
    /// column where it starts. A symbol's age is its index in `recent`.
    fn take_board(&mut self) -> Option<(u64, usize)> {
        let symbol = |age: usize| self.recent.get(age).map(|entry| entry.0);
        let wall = symbol(0)?;
        let is_run = |age| (age..age + WALL_RUN).all(|age| symbol(age) == Some(wall));
        if !is_run(0) || is_run(1) || piece(wall) != 0 {
            return None;
        }
        let (mut pieces, mut others) = (0, Vec::new());
        for age in WALL_RUN..self.recent.len() {
            let (symbol, ..) = self.recent[age];
            pieces |= piece(symbol);
            if symbol != wall && piece(symbol) == 0 && !others.contains(&symbol) {
                others.push(symbol);
            }
            if others.len() > 2 {
                break;
            }
            if pieces == ALL_PIECES && is_run(age) {
                let top = self.recent.range(age..).take_while(|entry| entry.0 == wall);
                let start = top.last().map(|&(_, line, column)| (line, column));
                self.forget();
                return start;
            }
        }
        None
    }
}
