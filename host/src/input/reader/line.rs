//! What kind of line this is, once the comment marks, quotes and spaces around it are off.

use marble_core::{Board, ParseError, Parser, Piece, Tile};

use super::Complaint;

/// How many characters and symbols of a line are kept: far more than any board has.
const KEPT: usize = 512;

/// What a spreadsheet puts between cells.
const CELL_SEPARATORS: [char; 2] = [',', ';'];

/// What else may stand between the numbers of a size: `6x5`, `6, 5`.
const SIZE_SEPARATORS: [char; 5] = ['x', 'X', '\u{d7}', ',', ';'];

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
    /// Those, and then all the rows.
    WholeBoard,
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
    /// How many there were, if too many to keep.
    pub(super) excess: Option<usize>,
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

    /// A size line as the core takes it, with everything in its own column.
    pub(super) fn size_text(&self) -> String {
        self.spaced().replacen(SIZE_SEPARATORS, " ", 1)
    }

    /// Whether a size line may as well be a title, such as `10x10`.
    pub(super) fn is_loose(&self) -> bool {
        self.spaced().contains(SIZE_SEPARATORS)
    }

    /// The rows and columns that it gives, if a board can have them.
    pub(super) fn size(&self) -> Option<(usize, usize)> {
        let (rows, columns) = read_size(&self.size_text()).ok()??;
        Some((rows.into(), columns.into()))
    }

    pub(super) fn whole_board(&self) -> Result<Board, Complaint> {
        Board::parse_line(self.spaced().as_bytes()).map_err(|error| {
            let place = match error.location().line {
                1 => String::new(),
                line => format!(", in row {} of this line's board", line - 1),
            };
            let reason = match self.symbols.iter().find(|(_, symbol)| !symbol.is_ascii()) {
                Some(&(_, symbol)) => reason(error, Some(symbol)),
                None => reason(error, None),
            };
            self.complaint(self.symbols[0].0, reason + &place)
        })
    }

    pub(super) fn complaint(&self, column: usize, reason: String) -> Complaint {
        Complaint {
            line: self.number,
            column,
            reason,
            text: self.text.clone(),
        }
    }

    /// Whether it is two numbers, even if they are no size.
    fn is_size(&self) -> bool {
        self.size().is_some() || are_two_numbers(&self.spaced())
    }

    fn is_whole_board(&self) -> bool {
        let text = self.spaced();
        // More walls than a remark after a size line would have.
        let (size, rows) = text.split_at(text.find(['/', '#']).unwrap_or(0));
        are_two_numbers(size) && rows.matches('#').count() > 8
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
        let is_spaced = self.words().all(|word| word.len() == 1);
        let is_label = !is_spaced || second_word.iter().any(|&(_, symbol)| !is_cell(symbol));
        let has_label =
            !ends && is_label && second_word.first().is_some_and(|first| first.1 != '#');
        let is_heading = starts_as_heading && (has_prose || has_label);
        let is_prose = count(|symbol| symbol == '#') == 1 && others > cells;

        cells >= 3 && (starts || ends) && !is_heading && !is_prose
    }
}

fn are_two_numbers(text: &str) -> bool {
    let unsigned = format!(" {text}").replace(" -", " 0").replace(" +", " 0");
    !matches!(
        read_size(&unsigned),
        Ok(None) | Err(ParseError::ExpectedSize { .. })
    )
}

/// The parser's words, which know only bytes, with the `symbol` that it stopped at.
pub(super) fn reason(error: ParseError, symbol: Option<char>) -> String {
    let reason = error.reason().to_string();
    match (reason.split_once("found byte"), symbol) {
        (Some((expected, _)), Some(symbol)) if !symbol.is_ascii() => {
            format!("{expected}found '{symbol}' (U+{:04X})", u32::from(symbol))
        }
        _ => reason,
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

pub(super) fn piece_bit(symbol: char) -> u8 {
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

impl Line {
    pub(super) fn classify(number: u64, text: &str) -> Self {
        let mut line = Self {
            kind: Kind::Blank,
            number,
            text: String::new(),
            symbols: Vec::new(),
            excess: None,
        };
        let trimmed = text.trim_matches(is_space);
        if trimmed.trim_matches(CELL_SEPARATORS).is_empty() || EMPTY_COMMENTS.contains(&trimmed) {
            return line;
        }
        line.symbols = symbols(text);
        if line.symbols.len() > KEPT {
            line.excess = Some(line.symbols.len());
            // Both ends tell what kind it is.
            line.symbols.drain(KEPT - 1..line.symbols.len() - 1);
            line.symbols.shrink_to_fit();
        }
        line.text = text.chars().take(KEPT).collect();
        line.kind = if line.symbols.is_empty() || text.contains("```") && !text.contains('#') {
            Kind::Markup
        } else if line.is_size() || take_hash_off_size(&mut line) {
            Kind::Size
        } else if line.is_whole_board() {
            Kind::WholeBoard
        } else if line.is_row() {
            Kind::Row
        } else {
            Kind::Text
        };
        line
    }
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
    let mut symbols: Vec<_> = symbols.filter(|&(_, symbol)| !is_space(symbol)).collect();
    // One comma among cells is a slip. A spreadsheet's row has nearly as many as cells.
    let is_packing = |symbol: char| CELL_SEPARATORS.contains(&symbol) || symbol == '"';
    let separators = rest.matches(CELL_SEPARATORS).count();
    let cells = symbols.iter().filter(|it| !is_packing(it.1)).count();
    if rest.contains('#') && separators >= 2 && 2 * separators >= cells {
        symbols.retain(|it| !is_packing(it.1));
    }
    symbols
}
