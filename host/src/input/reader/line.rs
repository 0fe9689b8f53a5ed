//! What kind of line this is, once the comment marks, quotes and spaces around it are off.

use std::borrow::Cow;

use marble_core::{ParseError, Parser, Piece, Tile};

/// What may open a line of a board that stands in a comment, a quote, a string or a web page.
const OPENERS: &[&str] = &[
    "/", "*", "!", "--", "- ", ";", "%", ">", "|", "\"", "'", "`", "[", "(", "{", "<!--", "<pre>",
    "<code>", "<p>", "REM ", "rem ",
];

/// What may close one.
const CLOSERS: &[&str] = &[
    "*/", "-->", "|", "\"", "'", "`", "]", ")", "}", ",", ";", "+", "\\", "\\n", "\\r", "</pre>",
    "</code>", "</p>", "<br>", "<br/>", "<br />",
];

/// What is left of an empty line in a comment or a quote.
const EMPTY_COMMENTS: &[&str] = &["//", "///", "//!", "*", "#", "--", ";", "%", ">", "'"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Blank,
    /// Two numbers.
    Size,
    /// At least three cells, with a `#` at one end or both.
    Row,
    /// Comment marks or a fence, and nothing else.
    Markup,
    Text,
}

#[derive(Clone, Debug)]
pub(super) struct Line {
    pub(super) kind: Kind,
    pub(super) number: u64,
    pub(super) text: String,
    /// What the line says, less its spaces: each character with its column, from 1.
    pub(super) symbols: Vec<(usize, char)>,
}

impl Line {
    pub(super) fn is_all_wall(&self) -> bool {
        self.symbols.iter().all(|&(_, symbol)| symbol == '#')
    }

    /// One bit for each of red, blue and the hole that the line holds.
    pub(super) fn pieces(&self) -> u8 {
        self.symbols
            .iter()
            .fold(0, |all, &(_, symbol)| all | piece_bit(symbol))
    }

    /// The runs of symbols that have no space between them.
    pub(super) fn words(&self) -> impl Iterator<Item = &[(usize, char)]> {
        self.symbols.chunk_by(|left, right| left.0 + 1 == right.0)
    }

    /// Its symbols at their own distances, with plain spaces between them.
    pub(super) fn spaced(&self) -> String {
        let (mut text, mut next) = (
            String::new(),
            self.symbols.first().map_or(0, |first| first.0),
        );
        for &(column, symbol) in &self.symbols {
            text.extend(std::iter::repeat_n(' ', column - next));
            text.push(symbol);
            next = column + 1;
        }
        text
    }

    /// The rows and columns that it gives, if a board can have them.
    pub(super) fn size(&self) -> Option<(usize, usize)> {
        let (rows, columns) = read_size(&self.spaced()).ok()??;
        Some((rows.into(), columns.into()))
    }

    /// Whether it is two numbers, even if they are no size.
    fn is_size(&self) -> bool {
        let unsigned = format!(" {}", self.spaced())
            .replace(" -", " 0")
            .replace(" +", " 0");
        !matches!(
            read_size(&unsigned),
            Ok(None) | Err(ParseError::ExpectedSize { .. })
        )
    }

    fn is_row(&self) -> bool {
        let count = |test: fn(char) -> bool| self.symbols.iter().filter(|it| test(it.1)).count();
        let is_wall = |end: Option<&(usize, char)>| matches!(end, Some((_, '#')));
        let (starts, ends) = (is_wall(self.symbols.first()), is_wall(self.symbols.last()));
        let (cells, others) = (count(is_cell), count(|symbol| !is_cell(symbol)));

        // Words hold cells by chance: `### Board 2`, `## Errors ##`, `#include <stdio.h>`.
        let starts_as_heading = self
            .words()
            .next()
            .is_some_and(|word| word.len() <= 6 && word.iter().all(|&(_, symbol)| symbol == '#'));
        let has_prose = self
            .words()
            .any(|word| word[0].1 != '#' && word.iter().filter(|it| !is_cell(it.1)).count() > 1);
        let second_word = self.words().nth(1).unwrap_or_default();
        let has_label = !ends && second_word.iter().any(|&(_, symbol)| !is_cell(symbol));
        let is_heading = starts_as_heading && (has_prose || has_label);
        let is_prose = count(|symbol| symbol == '#') == 1 && others > cells;

        cells >= 3 && (starts || ends) && !is_heading && !is_prose
    }
}

fn read_size(line: &str) -> Result<Option<(u8, u8)>, ParseError> {
    let mut parser = Parser::new();
    parser.feed_slice(&mut line.as_bytes())?;
    parser.feed(b'\n')?;
    Ok(parser.size())
}

pub(super) const RED: u8 = 1 << Piece::Red as u8;
pub(super) const ALL_PIECES: u8 = 0b111;

fn piece_bit(symbol: char) -> u8 {
    let piece = Tile::from_symbol(symbol).and_then(Tile::piece);
    piece.map_or(0, |piece| 1 << piece as u8)
}

fn is_cell(symbol: char) -> bool {
    Tile::from_symbol(symbol).is_some()
}

/// Every space, and the marks that show as nothing: zero widths, byte order, end of file.
fn is_space(symbol: char) -> bool {
    symbol.is_whitespace()
        || matches!(
            symbol,
            '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' | '\x1a'
        )
}

pub(super) fn classify(number: u64, text: Cow<'_, str>) -> Line {
    let mut line = Line {
        kind: Kind::Blank,
        number,
        text: String::new(),
        symbols: Vec::new(),
    };
    let trimmed = text.trim_matches(is_space);
    if trimmed.is_empty() || EMPTY_COMMENTS.contains(&trimmed) {
        return line;
    }
    line.symbols = symbols(&text);
    line.text = text.into_owned();
    line.kind = if line.symbols.is_empty() || line.text.contains("```") && !line.text.contains('#')
    {
        Kind::Markup
    } else if line.is_size() || take_hash_off_size(&mut line) {
        Kind::Size
    } else if line.is_row() {
        Kind::Row
    } else {
        Kind::Text
    };
    line
}

/// `# 4 6` is a size line in a comment.
fn take_hash_off_size(line: &mut Line) -> bool {
    if !matches!(line.words().next(), Some([(_, '#')])) {
        return false;
    }
    let hash = line.symbols.remove(0);
    let is_size = line.is_size();
    if !is_size {
        line.symbols.insert(0, hash);
    }
    is_size
}

fn symbols(text: &str) -> Vec<(usize, char)> {
    let mut rest = text.trim_start_matches(is_space);
    while let Some(inner) = OPENERS.iter().find_map(|opener| rest.strip_prefix(opener)) {
        rest = inner.trim_start_matches(is_space);
    }
    let first_column = text[..text.len() - rest.len()].chars().count() + 1;
    rest = rest.trim_end_matches(is_space);
    while let Some(inner) = CLOSERS.iter().find_map(|closer| rest.strip_suffix(closer)) {
        rest = inner.trim_end_matches(is_space);
    }
    let symbols = (first_column..).zip(rest.chars());
    symbols.filter(|&(_, symbol)| !is_space(symbol)).collect()
}
