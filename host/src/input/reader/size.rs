//! Finds the pairs of numbers that may be a board's size.
//!
//! A pair is two numbers with only spacing or an `x` between them, so `N=6 M=5` is none.
//!
//! | the pair | `6 5` | `6x5` | `6, 5` |
//! |---|---|---|---|
//! | has its line to itself | plain | a size line | a size line |
//! | stands among other things | a size | a size | no size |

use super::passage::{Passage, Span};
use super::symbol::{WALL, is_space, is_spacing};
use super::{MAX_SIDE, MIN_SIDE};

/// Two numbers that may be a board's size.
#[derive(Clone)]
pub struct Size {
    /// From the first digit to the last.
    pub passage: Passage,
    /// The two numbers, unless one of them is too small or too large for a board.
    pub sides: Option<Sides>,
    spelling: Spelling,
}

/// A board's numbers of rows and of columns.
#[derive(Clone, Copy)]
pub struct Sides {
    pub rows: usize,
    pub columns: usize,
}

/// How a pair of numbers is written, which says how surely it is a size.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Spelling {
    /// With only spaces between the numbers, and no word or third number around them: `6 5`.
    Spaced,
    /// With no word or third number around them either, but as `6x5` or `(6, 5)`.
    Alone,
    /// As in `Input: 6 5`. The `#6 5` of a numbered answer is among words too.
    AmongWords,
}

impl Size {
    /// The pairs in `text` that may be a size. That is either one pair that stands alone, whatever
    /// its values, or the pairs among words that a board could have: the last one of each width.
    pub fn all_in(text: &Passage) -> Vec<Self> {
        let mut sizes: Vec<Self> = Vec::new();
        for (index, mut size) in pairs(text).enumerate() {
            let is_alone = index == 0 && stands_alone(&size.passage, text);
            let has_line_to_itself = is_alone && text.is_whole_line();
            if has_separator(&size.passage) && !has_line_to_itself {
                continue;
            }
            if is_alone && !touches_wall(&size.passage) {
                size.spelling = spelling_alone(&size.passage);
                return vec![size];
            }
            if let Some(sides) = size.sides {
                sizes.retain(|earlier| !earlier.has_columns(sides.columns));
                sizes.push(size);
            }
        }
        sizes
    }

    /// Whether this is a valid size for rows of that `width`.
    pub fn has_columns(&self, width: usize) -> bool {
        self.sides.is_some_and(|sides| sides.columns == width)
    }

    /// Whether the numbers stand with no word around them.
    pub fn is_size_line(&self) -> bool {
        self.spelling != Spelling::AmongWords
    }

    /// Whether the numbers can be nothing but a size, and so are owed an answer or an error.
    pub fn is_plain(&self) -> bool {
        self.spelling == Spelling::Spaced && self.sides.is_some()
    }

    /// Whether a `#` stands in front of the numbers.
    pub fn is_in_comment(&self) -> bool {
        self.passage.line.text[..self.passage.span.start].contains(&WALL)
    }
}

/// Every pair in `text`, each taken to be among words. `1 6 5` holds two.
fn pairs(text: &Passage) -> impl Iterator<Item = Size> {
    let line = &text.line.text;
    let numbers = || text.stretches(|symbol| symbol.is_ascii_digit());
    let is_joiner = |&symbol: &char| is_spacing(symbol) || matches!(symbol, 'x' | 'X' | '×');
    let neighbours = numbers().zip(numbers().skip(1));
    neighbours.filter_map(move |(first, second)| {
        let are_joined = line[first.end..second.start].iter().all(is_joiner);
        // The `10 10` of `2026-03-10 10:15` is a day and an hour.
        let is_time = matches!(line[second.end..], [':' | '.', '0'..='9', ..]);
        // A 0 is a hole in a damaged row, a row's number, or the `0 0` that ends a judge's input.
        let has_zero = [&first, &second]
            .into_iter()
            .any(|number| line[number.clone()] == ['0']);
        if !are_joined || is_time || has_zero {
            return None;
        }
        let sides = side(line, &first).zip(side(line, &second));
        Some(Size {
            passage: text.with_span(first.start..second.end),
            sides: sides.map(|(rows, columns)| Sides { rows, columns }),
            spelling: Spelling::AmongWords,
        })
    })
}

/// The value of the digits at `number`, if a board can have a side of that length.
fn side(line: &[char], number: &Span) -> Option<usize> {
    let mut value = 0;
    for digit in &line[number.clone()] {
        value = value * 10 + digit.to_digit(10)? as usize;
        if value > MAX_SIDE {
            return None;
        }
    }
    (value >= MIN_SIDE).then_some(value)
}

/// Whether all else in `text`, around `pair`, is spaces and punctuation.
fn stands_alone(pair: &Passage, text: &Passage) -> bool {
    let line = &text.line.text;
    let before = &line[text.span.start..pair.span.start];
    let after = &line[pair.span.end..text.span.end];
    let mut around = before.iter().chain(after);
    around.all(|&symbol| is_sure_space(symbol) || symbol.is_ascii_punctuation())
}

/// Whether a comma, or the like, joins `pair`. Among other things, such numbers are more often
/// coordinates, arguments or the columns of a table.
fn has_separator(pair: &Passage) -> bool {
    pair.text()
        .iter()
        .any(|&symbol| is_spacing(symbol) && !is_space(symbol))
}

fn touches_wall(pair: &Passage) -> bool {
    pair.line.text[..pair.span.start].ends_with(&[WALL]) || pair.text_after().starts_with(&[WALL])
}

/// The spelling of a pair that stands alone.
fn spelling_alone(pair: &Passage) -> Spelling {
    let is_digit_or_space = |&symbol: &char| symbol.is_ascii_digit() || is_sure_space(symbol);
    if pair.text().iter().all(is_digit_or_space) {
        Spelling::Spaced
    } else {
        Spelling::Alone
    }
}

/// A space that is surely one. Bytes that were not UTF-8 may have been a word, and page breaks come
/// mostly in binary files.
fn is_sure_space(symbol: char) -> bool {
    is_space(symbol) && !matches!(symbol, '\x0b' | '\x0c' | char::REPLACEMENT_CHARACTER)
}
