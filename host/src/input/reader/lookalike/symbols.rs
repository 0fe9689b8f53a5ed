//! Reduces text to the symbols that may be cells, and keeps the distances between them.
//!
//! Spaces, separators, escapes and HTML tags are *punctuation*. They are dropped, but they take up
//! room, so the cells of a row are evenly spaced and the next row is farther away:
//!
//! ```text
//! text        [['#','R','#'],['#','B','#']]
//! symbols        #   R   #     #   B   #
//! positions      3   7   11    17  21  25
//! ```

use unicode_width::UnicodeWidthChar;

use crate::input::reader::line::{Line, is_cell, is_whole_row};

/// The room that a line ending takes. It is large, so that a row does not run on into the next
/// line unless each of its cells has a line of its own.
pub(super) const LINE_ENDING: u64 = 400;

/// What separates cells and rows in code and in tables.
const SEPARATORS: &str = ",;|&\"'`+/\\[]{}()";

/// A character that is not punctuation.
#[derive(Clone, Copy)]
pub(super) struct Symbol {
    pub(super) value: char,
    /// How much room the text before it takes. Only differences between positions matter.
    pub(super) position: u64,
    pub(super) line: u64,
    pub(super) column: usize,
}

/// Adds the symbols of `line` to those of the lines before it.
pub(super) fn append(line: &Line, symbols: &mut Vec<Symbol>) {
    let mut position = symbols.last().map_or(0, |last| {
        last.position + LINE_ENDING * line.number.saturating_sub(last.line).max(1)
    });
    let (mut rest, mut previous, mut column) = (&*line.text, "", 1);
    while let Some(value) = rest.chars().next() {
        let punctuation = punctuation_len(rest, value);
        let (token, after) = rest.split_at(punctuation.unwrap_or(value.len_utf8()));
        if punctuation.is_some() {
            position += room_of_punctuation(token, previous);
        } else if value.width() != Some(0) {
            symbols.push(Symbol {
                value,
                position,
                line: line.number,
                column,
            });
            position += 1;
        }
        (rest, previous, column) = (after, token, column + token.chars().count());
    }
}

/// The length in bytes of the punctuation that `text` starts with. `first` is its first character.
fn punctuation_len(text: &str, first: char) -> Option<usize> {
    match text.as_bytes() {
        _ if first.is_alphanumeric() => None,
        [b'\\', b'n' | b'r' | b't', ..] => Some(2),
        [b'<', ..] => tag_len(text),
        _ => (first.is_whitespace() || SEPARATORS.contains(first)).then_some(first.len_utf8()),
    }
}

/// The length of the HTML tag that `text` starts with. A tag that holds a row is kept as text.
///
/// ```text
/// tags        <br>    </td>    <td style="color: #fff">
/// no tags     << "#R.B#" << p->end    <row cells="#R.B#"/>
/// ```
fn tag_len(text: &str) -> Option<usize> {
    let inside = &text[1..][..text[1..].find(['<', '>'])?];
    let is_closed = text[1 + inside.len()..].starts_with('>');
    let has_name = inside.starts_with(|it: char| it == '/' || it.is_ascii_alphabetic());
    let mut runs_of_cells = inside.as_bytes().split(|&byte| !is_cell(byte));
    (is_closed && has_name && !runs_of_cells.any(is_whole_row)).then_some(inside.len() + 2)
}

/// A backslash that escapes a symbol, as in `\#`, takes no room, since only some cells have one. An
/// empty cell takes the room of a full one.
fn room_of_punctuation(token: &str, previous: &str) -> u64 {
    match token {
        "\\" => 0,
        _ if is_empty_cell(previous, token) => 2,
        _ => 1,
    }
}

/// Whether a table has an empty cell between these two tokens.
///
/// ```text
/// X,R,,B,X        <td>R</td><td></td><td>B</td>
/// ```
fn is_empty_cell(previous: &str, token: &str) -> bool {
    previous == token && SEPARATORS.contains(token)
        || previous.starts_with("<td") && token == "</td>"
}
