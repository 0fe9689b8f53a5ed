//! Tells rows from titles, headings, and code that only holds a row.
//!
//! A row need not be valid: a damaged one must reach the parser, which says what is wrong with it.

use super::line::{Line, is_cell, is_wall, is_whole_row};

impl Line {
    /// A row has a wall at one end or both, and is mostly cells, three at least.
    pub(super) fn is_row(&self) -> bool {
        let cells = self.symbols().filter(|&symbol| is_cell(symbol)).count();
        let others = self.width() - cells;
        let walls_at_ends = [self.content.starts_with(b"#"), self.content.ends_with(b"#")];
        let is_intact = others == 0 && walls_at_ends == [true; 2];
        walls_at_ends.contains(&true)
            && cells >= 3.max(others + 1)
            && (is_intact || !self.is_heading(others) && !self.merely_holds_row())
    }

    /// Headings and banners hold cells by chance. A line that starts as they do needs two of three
    /// signs to be a row: it is spaced out, it has only cells (`others` is 0), it ends in a wall.
    ///
    /// ```text
    /// headings     ## B        ### 1 ###
    /// a row        # R . B #
    /// ```
    fn is_heading(&self, others: usize) -> bool {
        let mut words = self.words();
        if !(words.next().is_some_and(is_wall) && words.any(|word| word[0] != b'#')) {
            return false;
        }
        let ends_in_wall = self.content.ends_with(b"#");
        let signs = [self.is_spaced_out(), others == 0, ends_in_wall];
        signs.into_iter().filter(|&sign| sign).count() < 2
    }

    /// Whether the line is code, a log or a remark with a row in it, and not a damaged row.
    fn merely_holds_row(&self) -> bool {
        self.has_row_among_words() || self.has_text_outside_walls() || self.is_list()
    }

    /// Whether one word is a whole row, and another has no wall at all.
    ///
    /// ```text
    /// 0. #R.B#        #R.B# -> #.RB#
    /// ```
    fn has_row_among_words(&self) -> bool {
        self.words().any(is_whole_row) && self.words().any(|word| !word.contains(&b'#'))
    }

    /// Whether text stands before the first wall or after the last one. Cells there are a gap in
    /// the border, and one other symbol is a slip of the finger, unless it numbers the line.
    ///
    /// ```text
    /// text         rows.add("#R.B#        3 # R . B #        #10.
    /// no text      #R.B.                  x####
    /// ```
    fn has_text_outside_walls(&self) -> bool {
        let mut between_walls = self.content.split(|&symbol| symbol == b'#');
        let ends = [between_walls.next(), between_walls.next_back()];
        let outside = ends.into_iter().flatten().flatten().copied();
        match Vec::from_iter(outside.filter(|&symbol| symbol != b' '))[..] {
            [_] => matches!(self.content[0], b'1'..=b'9'),
            ref symbols => !symbols.iter().copied().all(is_cell),
        }
    }

    /// Whether the line is a list in a program, whose outer quotes and brackets were taken off.
    ///
    /// ```text
    /// #####", "#ROB#", "#####
    /// ```
    fn is_list(&self) -> bool {
        self.symbols().filter(|it| b"\"',".contains(it)).count() >= 2
    }

    /// Whether the line is one word or number among walls. Only a board around it can make such a
    /// line a row, unless it is written just as rows are.
    ///
    /// ```text
    /// titles       ###Board###        #Rob        #0.
    /// no titles    #ROB#              ##R##       #R.B#
    /// ```
    pub(super) fn is_title(&self) -> bool {
        let parts = self.content.split(|&symbol| symbol == b'#');
        let mut parts = parts.filter(|part| !part.trim_ascii().is_empty());
        let is_word = match parts.next() {
            Some([number @ .., b'0'..=b'9', b'.']) => number.iter().all(u8::is_ascii_digit),
            Some(word @ [first, _, ..]) => first.is_ascii_alphanumeric() && !word.contains(&b'.'),
            _ => false,
        };
        let is_plain_row = || {
            matches!(&self.content[..], [b'#', inside @ .., b'#']
                if inside.iter().all(|cell| b"ROB".contains(cell)))
        };
        is_word && parts.next().is_none() && !is_plain_row()
    }
}
