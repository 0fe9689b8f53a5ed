//! Tells cells from words, in a line that may have any number of slips.
//!
//! A board must not pass for text, however it is damaged. But `# Board 2 #` holds a `B`, an `o` and an
//! `r`, and has to stay text. So the words are taken out of a line, and the rest is read as cells.
//!
//! ```text
//! log: #RxyOB#  both marbles      # BR O #      |R.O|      # Board 2 #      # R = red
//!      ^^^^^^^                    ^^^^^^^^       ^^^                        ^^^
//! ```

use super::MIN_SIDE;
use super::item::Item;
use super::passage::{Passage, Span, wall_to_wall};
use super::pieces::Pieces;
use super::symbol::{self, WALL, is_cell, is_space};

/// How many cells a row that lacks a side wall may have lost. The limit keeps a short comment such
/// as `# R or B` from passing for a row, where it stands below a wide banner.
const MAX_LOST_CELLS: usize = 3;

/// Two cells or more, with no word among them.
pub struct GarbledRow {
    pub passage: Passage,
    pub pieces: Pieces,
    /// Whether its cells reach beyond its walls, or it has none.
    pub lacks_side_wall: bool,
}

impl GarbledRow {
    /// The row at `passage`, if that has enough cells.
    fn new(passage: Passage, lacks_side_wall: bool, is_before_word: bool) -> Option<Self> {
        let text = passage.text();
        // The `R` of `# R = red` is more often part of a comment than of a row that has lost a wall.
        let is_legend = lacks_side_wall && is_before_word && symbol::width(text) < MIN_SIDE;
        let pieces = Pieces::in_text(if is_legend { &[] } else { text });
        has_two_cells(text).then_some(Self {
            passage,
            pieces,
            lacks_side_wall,
        })
    }

    /// Whether it may be a row of a board that is `columns` wide.
    pub fn may_have_width(&self, columns: usize) -> bool {
        !self.lacks_side_wall || symbol::width(self.passage.text()) + MAX_LOST_CELLS >= columns
    }
}

/// The readings of `text` as a row. Each part between its words gives up to two: one from wall to
/// wall, and one from cell to cell. If there are words, a part with no wall gives none.
pub fn readings(text: &Passage) -> Vec<GarbledRow> {
    // Most text is turned down here, which is quicker than taking it apart.
    if !has_two_cells(text.text()) || !text.has_wall() && words(text).next().is_some() {
        return Vec::new();
    }
    let line = &text.line.text;
    let parts = between_words(text);
    let has_words = parts.len() > 1;
    let mut rows = Vec::new();
    for part in parts {
        let between_walls = wall_to_wall(line, part.clone());
        if has_words && between_walls.is_none() {
            continue;
        }
        let cells = part.clone().filter(|&index| is_cell(line[index]));
        let between_cells = cells.clone().next().zip(cells.clone().next_back());
        let between_cells = between_cells.map(|(first, last)| first..last + 1);
        let between_cells = between_cells.filter(|it| between_walls.as_ref() != Some(it));
        let is_before_word = part.end < text.span.end;
        for (span, lacks_side_wall) in [(between_walls, false), (between_cells, true)] {
            let row = span.map(|it| text.with_span(with_touching_symbols(line, it, &part)));
            rows.extend(row.and_then(|it| GarbledRow::new(it, lacks_side_wall, is_before_word)));
        }
    }
    rows
}

/// The readings of `item`. Those of a sound row take in what stands beside it, and are left out unless
/// there are further pieces there.
pub fn readings_of(item: &Item) -> Vec<GarbledRow> {
    match item {
        Item::Text(text) => readings(&text.passage),
        Item::Row(row) if Pieces::in_text(row.surroundings().text()) == row.pieces => Vec::new(),
        Item::Row(row) => readings(&row.surroundings()),
    }
}

/// The one of `rows` with the most pieces. Of equals it is one between walls, and then the longest.
pub fn likeliest(rows: impl IntoIterator<Item = GarbledRow>) -> Option<GarbledRow> {
    let rank = |row: &GarbledRow| {
        (
            row.pieces.count(),
            !row.lacks_side_wall,
            row.passage.span.len(),
        )
    };
    rows.into_iter().max_by_key(rank)
}

fn has_two_cells(text: &[char]) -> bool {
    text.iter()
        .filter(|&&symbol| is_cell(symbol))
        .nth(1)
        .is_some()
}

/// Widens `span`, as far as `room` goes, by the cells and the likely slips that touch it.
fn with_touching_symbols(line: &[char], mut span: Span, room: &Span) -> Span {
    let is_taken =
        |symbol: char| is_cell(symbol) || !is_space(symbol) && !symbol.is_ascii_punctuation();
    while span.start > room.start && is_taken(line[span.start - 1]) {
        span.start -= 1;
    }
    while span.end < room.end && is_taken(line[span.end]) {
        span.end += 1;
    }
    span
}

/// The parts of `text` that its words leave. There is one more of them than there are words.
fn between_words(text: &Passage) -> Vec<Span> {
    let mut parts = Vec::new();
    let mut start = text.span.start;
    for word in words(text) {
        parts.push(start..word.start);
        start = word.end;
    }
    parts.push(start..text.span.end);
    parts
}

fn words(text: &Passage) -> impl Iterator<Item = Span> {
    // Bytes that were not UTF-8 may be letters of a legacy encoding.
    let may_be_in_word =
        |it: char| it.is_alphanumeric() || matches!(it, '=' | char::REPLACEMENT_CHARACTER);
    text.stretches(may_be_in_word)
        .filter(|span| is_word(&text.line.text, span))
}

/// Whether the letters and digits at `span` are a word. They never are if a wall or floor stands on
/// both sides of them. Otherwise any of these makes a word:
///
/// | sign | examples |
/// |---|---|
/// | three letters in a row, in one case, that are not all cells | `Board`, `BOARD`, `readBoard` |
/// | a capital and two small letters | `Rob`, `Red` |
/// | two digits in a row | `10`, `09:15` |
/// | a letter outside ASCII | `문제` |
/// | markup or code | `<br>`, `\r`, `=` |
fn is_word(line: &[char], span: &Span) -> bool {
    let before = line[..span.start].last().copied();
    let after = line.get(span.end).copied();
    if matches!((before, after), (Some(WALL | '.'), Some(WALL | '.'))) {
        return false;
    }
    let symbols = &line[span.clone()];
    let is_spelled = |three: &[char]| {
        let has_one_case = three.iter().all(char::is_ascii_lowercase)
            || three.iter().all(char::is_ascii_uppercase);
        has_one_case && !three.iter().all(|&it| is_cell(it))
    };
    let is_name = matches!(symbols, ['A'..='Z', 'a'..='z', 'a'..='z']);
    let is_number = |two: &[char]| two.iter().all(char::is_ascii_digit);
    symbols.windows(3).any(is_spelled)
        || is_name
        || symbols.windows(2).any(is_number)
        || !symbols.iter().all(char::is_ascii)
        || matches!(before, Some('<' | '\\'))
        || symbols.contains(&'=')
}
