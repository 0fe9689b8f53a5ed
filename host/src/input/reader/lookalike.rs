//! Notices a board in text that is skipped, so that none vanishes without a word.
//!
//! With the packing taken off, a board in any form is a run of one symbol, then the three pieces
//! among hardly anything but that symbol and floor, and then such a run again.

use std::collections::VecDeque;

use super::Complaint;
use super::line::{ALL_PIECES, piece_bit};

/// A top or bottom wall, with the side wall next to it.
const WALL_RUN: usize = 4;

/// Room for a board that is somewhat too large.
const MEMORY: usize = 256;

/// What parts cells and rows in code, tables and other encodings.
const PACKING: &str = "\0,;|\"'`+/[]{}()";

/// What `##` becomes where a UTF-16 file goes on in another encoding.
const WALLS_AS_UTF16: char = '\u{2323}';

#[derive(Default)]
pub(super) struct Lookalikes {
    /// The latest symbols, newest first, each with its line and column.
    recent: VecDeque<(char, u64, usize)>,
}

impl Lookalikes {
    /// Takes a skipped line, and complains of the first board that ends in it.
    pub(super) fn scan(&mut self, number: u64, text: &str) -> Option<Complaint> {
        let (mut found, mut is_in_tag, mut is_escaped) = (None, false, false);
        for (column, symbol) in (1..).zip(text.chars()) {
            let is_packing =
                is_in_tag || is_escaped || "<\\".contains(symbol) || PACKING.contains(symbol);
            is_in_tag = symbol == '<' || is_in_tag && symbol != '>';
            is_escaped = symbol == '\\' && !is_escaped;
            if !is_packing && !symbol.is_whitespace() {
                self.recent.truncate(MEMORY);
                self.recent.push_front((symbol, number, column));
                found = found.or(self.take_board());
            }
        }
        let is_misread = text.contains(WALLS_AS_UTF16);
        let (line, column) = found.or(is_misread.then_some((number, 1)))?;
        let remedy = if is_misread || text.contains('\0') {
            "part of this file is in UTF-16, so save all of it in one encoding"
        } else {
            "give each row a line of its own, with only # . O R B"
        };
        let reason = format!("this looks like a board, but was skipped; {remedy}");
        Some(Complaint {
            column,
            ..Complaint::on_line(line, &reason)
        })
    }

    /// Where the board starts whose bottom wall has just been seen.
    fn take_board(&mut self) -> Option<(u64, usize)> {
        let symbol = |age: usize| self.recent.get(age).map(|entry| entry.0);
        let wall = symbol(0)?;
        let is_run = |age| (age..age + WALL_RUN).all(|age| symbol(age) == Some(wall));
        if !is_run(0) || is_run(1) || piece_bit(wall) != 0 {
            return None;
        }
        let (mut pieces, mut others) = (0, Vec::new());
        for age in WALL_RUN..self.recent.len() {
            let (symbol, ..) = self.recent[age];
            pieces |= piece_bit(symbol);
            if symbol != wall && piece_bit(symbol) == 0 && !others.contains(&symbol) {
                others.push(symbol);
            }
            if others.len() > 2 {
                break;
            }
            if pieces == ALL_PIECES && is_run(age) {
                let top = self.recent.range(age..).take_while(|entry| entry.0 == wall);
                let start = top.last().map(|&(_, line, column)| (line, column));
                self.recent.clear();
                return start;
            }
        }
        None
    }
}
