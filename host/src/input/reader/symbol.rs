//! The kinds of character that the reader tells apart.

use marble_core::Tile;

/// The symbol of a wall. Many languages also start a comment with it, and Markdown a heading.
pub const WALL: char = Tile::Wall.symbol();

/// Whether `symbol` is one of `# . O R B`, in either case, or the `0` that may stand for `O`.
pub fn is_cell(symbol: char) -> bool {
    Tile::from_symbol(symbol).is_some()
}

/// Whether `symbol` is a space of any kind, or shows as nothing. Bytes that were not UTF-8 count
/// too, because that is how the no-break and wide spaces of legacy encodings arrive.
pub fn is_space(symbol: char) -> bool {
    if symbol.is_ascii_graphic() {
        return false;
    }
    let is_invisible = matches!(symbol, '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}');
    symbol.is_whitespace() || is_invisible || symbol == char::REPLACEMENT_CHARACTER
}

/// Whether `symbol` may stand between the cells of a row, as in a spreadsheet, a table or a list.
pub fn is_spacing(symbol: char) -> bool {
    is_space(symbol) || matches!(symbol, ',' | ';' | '|' | '"' | '\'')
}

/// How many characters of `text` are not spacing. For a row, that is its number of cells.
pub fn width(text: &[char]) -> usize {
    text.iter().filter(|&&symbol| !is_spacing(symbol)).count()
}

/// Whether every character of `text` has spacing between it and the next, as in `# R . O #`.
pub fn is_evenly_spaced(text: &[char]) -> bool {
    text.windows(2)
        .all(|pair| is_spacing(pair[0]) || is_spacing(pair[1]))
}
