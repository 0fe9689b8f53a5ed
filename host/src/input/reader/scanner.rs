//! The first stage: turns each line into rows and text, and passes those on.
//!
//! ```text
//! Case 1: 3 5            Text, with the size 3 5 among its words
//! ---                    nothing, but the next row counts one blank line above it
//! #####                  Row
//! "#ROB#", "#####"       Row, Row
//! ```

use std::mem;

use super::REACH;
use super::item::{Gap, Item, Row, Text};
use super::lines::Line;
use super::passage::{Passage, Span};
use super::row_spans::{Expected, row_spans};
use super::size::Size;
use super::sized::SizedFinder;
use super::symbol::{WALL, is_space};

/// Items keep their lines for the sake of messages. So that memory stays bounded, no board goes on
/// below a line of more than this many characters.
const LONG_LINE: usize = 16 * 1024;

#[derive(Default)]
pub struct Scanner {
    /// The blank lines since the last item.
    gap: Gap,
    /// What the latest size line says about the width of its rows.
    expected: Option<Expected>,
    /// How many more rows that holds for.
    rows_expected: usize,
    /// How many lines of text have come since that size line.
    texts_passed: usize,
}

impl Scanner {
    /// Gives the items of `line` to `finder`, and then tells it that the line has ended.
    pub fn scan(&mut self, line: Line, finder: &mut SizedFinder) {
        let line = Passage::whole(line);
        let mut spans = Vec::new();
        if line.has_wall() && !is_binary(line.text()) {
            let is_in_reach = self.rows_expected > 0 && self.texts_passed <= REACH;
            spans = row_spans(&line, self.expected.filter(|_| is_in_reach));
        }

        if !spans.is_empty() {
            self.scan_rows(&line, &spans, finder);
        } else if is_blank(line.text()) {
            self.gap.blank_lines += 1;
            self.gap.has_punctuation |= line.text().iter().any(char::is_ascii_punctuation);
        } else {
            self.scan_text(line.clone(), finder);
        }

        if line.span.len() > LONG_LINE {
            finder.finish();
        } else {
            finder.end_line(self.gap.blank_lines);
        }
    }

    /// Scans a line with no rows.
    fn scan_text(&mut self, passage: Passage, finder: &mut SizedFinder) {
        let sizes = Size::all_in(&passage);
        self.texts_passed += 1;
        if let [size] = &sizes[..]
            && size.is_size_line()
        {
            self.texts_passed = 0;
            self.rows_expected = size.sides.map_or(0, |sides| sides.rows);
            self.expected = size.sides.map(|sides| Expected {
                columns: sides.columns,
                is_in_comment: size.is_in_comment(),
            });
        }
        let gap = mem::take(&mut self.gap);
        finder.push(Item::Text(Text {
            passage,
            sizes,
            gap,
        }));
    }

    /// Scans a line that has rows at `spans`.
    fn scan_rows(&mut self, line: &Passage, spans: &[Span], finder: &mut SizedFinder) {
        self.gap.starts_line = true;
        let mut end_of_previous = 0;
        for span in spans {
            let in_front = line.with_span(end_of_previous..span.start);
            // The last wall of the previous row is included, so that what stands between the two rows
            // is between walls.
            let mut surroundings = end_of_previous.saturating_sub(1)..span.end;
            if Some(span) == spans.last() {
                surroundings.end = line.span.end;
            }
            // Numbers in front of a line's only row are that row's own, such as a time stamp.
            if spans.len() > 1
                && let Some(text) = text_in_front(&in_front)
            {
                surroundings.start = span.start;
                finder.push(Item::Text(text));
            }
            let passage = line.with_span(span.clone());
            let row = Row::new(passage, in_front.text(), surroundings, self.gap);
            let heading = if spans.len() == 1 {
                heading_with_size(&row)
            } else {
                None
            };
            finder.push(Item::Row(row));
            if let Some(text) = heading {
                finder.push(Item::Text(text));
            }
            self.gap = Gap::default();
            end_of_previous = span.end;
        }
        self.rows_expected = self.rows_expected.saturating_sub(spans.len());
    }
}

/// What stands in front of a row on a line with several, if it is more than the row's marks. It is
/// if it may hold a size, or if it stands between two rows and may be a damaged one.
fn text_in_front(passage: &Passage) -> Option<Text> {
    let sizes = Size::all_in(passage);
    let may_be_row = passage.span.start > 0 && passage.has_wall();
    (may_be_row || !sizes.is_empty()).then(|| Text {
        passage: passage.clone(),
        sizes,
        gap: Gap::default(),
    })
}

/// The words of a heading such as `### Board 6x5`, if they may hold the size of rows below it. In
/// `##### 6x5 maze`, the numbers are a remark on a board that has begun already.
fn heading_with_size(row: &Row) -> Option<Text> {
    if !row.is_like_heading() {
        return None;
    }
    let words = row.passage.rest_of_line();
    let mut sizes = Size::all_in(&words);
    sizes.retain(|size| size.sides.is_some() && !size.has_columns(row.width));
    (!sizes.is_empty()).then_some(Text {
        passage: words,
        sizes,
        gap: Gap::default(),
    })
}

/// Whether a line holds only spaces and punctuation, such as `//` or `|---|`. Floor, or more than one
/// wall, may be what is left of a row.
fn is_blank(line: &[char]) -> bool {
    let is_filler = |&it: &char| is_space(it) || it.is_ascii_punctuation() && it != '.';
    line.iter().all(is_filler) && line.iter().filter(|&&it| it == WALL).count() <= 1
}

/// Whether a line has control characters and also bytes that were not UTF-8. Such a line is no text,
/// and holds a row only by chance.
fn is_binary(line: &[char]) -> bool {
    let is_control = |it: &char| matches!(it, '\x01'..='\x08' | '\x0e'..='\x1f');
    line.contains(&char::REPLACEMENT_CHARACTER) && line.iter().any(is_control)
}
