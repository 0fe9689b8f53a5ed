//! Finds a board's size, which is two numbers in front of its rows.

use std::rc::Rc;

use marble_core::Board;

use super::lines::Line;
use super::scan::{Span, end_of, is_space, is_spacing};

pub struct Size {
    pub line: Rc<Line>,
    pub span: Span,
    /// The numbers of rows and of columns, if a board can have both.
    pub sides: Option<(usize, usize)>,
    /// The size is written as `4 6`, with no word around it. Unlike `4x6` or `(4, 6)`, that can be
    /// nothing else, so it is an error even with no rows.
    pub is_plain: bool,
}

impl Size {
    /// The size that stands `within` the line with no other word or number, whatever its values.
    pub fn alone(line: &Rc<Line>, within: Span) -> Option<Self> {
        let (size, text) = (Self::all(line, within.clone()).next()?, &line.text);
        let mut around = (within.start..size.span.start).chain(size.span.end..within.end);
        // Bytes that were not UTF-8 may have been a word, and page breaks come mostly in binary files.
        let is_blank = |it| is_space(it) && !matches!(it, '\x0b' | '\x0c' | '\u{fffd}');
        let is_word = |it: char| !is_blank(it) && !it.is_ascii_punctuation();
        let is_plain =
            (size.span.clone()).all(|it| text[it].is_ascii_digit() || is_blank(text[it]));
        (!around.any(|index| is_word(text[index]))).then_some(Self { is_plain, ..size })
    }

    /// Every two numbers `within` the line that have only spacing or an `x` between them.
    pub fn all(line: &Rc<Line>, within: Span) -> impl Iterator<Item = Self> {
        let text = &line.text[..within.end];
        let number_at = |start| start..end_of(text, start, |it| it.is_ascii_digit());
        let next_number = move |from| number_at(end_of(text, from, |it| !it.is_ascii_digit()));
        let numbers = std::iter::successors(Some(next_number(within.start)), move |last| {
            Some(next_number(last.end)).filter(|next| !next.is_empty())
        });
        let side = |number: &Span| {
            let side: u8 = String::from_iter(&text[number.clone()]).parse().ok()?;
            (Board::MIN_SIDE..=Board::MAX_SIDE)
                .contains(&side)
                .then_some(side.into())
        };
        numbers.filter_map(move |rows| {
            let joins = |it| is_spacing(it) || matches!(it, 'x' | 'X' | '\u{d7}');
            let columns = number_at(end_of(text, rows.end, joins));
            // The `10 10` of `2026-03-10 10:15` is a day and an hour.
            let is_time = matches!(text[columns.end..], [':' | '.', '0'..='9', ..]);
            (!columns.is_empty() && !is_time).then(|| Self {
                line: Rc::clone(line),
                span: rows.start..columns.end,
                sides: side(&rows).zip(side(&columns)),
                is_plain: false,
            })
        })
    }
}
