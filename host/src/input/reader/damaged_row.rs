//! Guesses which part of a line was meant as a row, once its board is known not to be valid.
//!
//! A slip may leave no row at all, as in `#RxB#`, or only part of one, as in `#.#x..#`. A message
//! should point at the `x`, and the pieces in such a line show that a board was meant.

use super::garbled_row::{self, GarbledRow};
use super::item::{Item, Row};
use super::passage::{Passage, wall_to_wall};
use super::pieces::Pieces;
use super::symbol::{self, WALL, is_cell, is_evenly_spaced, is_space, is_spacing};
use super::{MAX_SIDE, MIN_SIDE};

/// How many characters on each side of a partial row are searched for the rest of it. That has room
/// for the widest row, even as a list of characters.
const SEARCHED: usize = 5 * MAX_SIDE;

/// What stands where a board should have one of its rows.
pub enum Attempt<'a> {
    /// A row of the right width.
    Sound(&'a Row),
    /// What was probably meant as a row, such as `#RxB#`.
    Damaged(Passage),
    /// What takes several slips to be a row, such as `#RxyB#`. It could as well be part of a banner.
    Garbled(GarbledRow),
    /// Something that looks like no row.
    Text(&'a Passage),
}

impl Attempt<'_> {
    pub fn passage(&self) -> &Passage {
        match self {
            Self::Sound(row) => &row.passage,
            Self::Damaged(passage) => passage,
            Self::Garbled(row) => &row.passage,
            Self::Text(passage) => passage,
        }
    }

    pub fn pieces(&self) -> Pieces {
        match self {
            Self::Sound(row) => row.pieces,
            Self::Damaged(passage) => Pieces::in_text(passage.text()),
            Self::Garbled(row) => row.pieces,
            Self::Text(_) => Pieces::default(),
        }
    }

    /// How many cells it has, unless it is text.
    pub fn width(&self) -> Option<usize> {
        match self {
            Self::Sound(row) => Some(row.width),
            Self::Damaged(_) | Self::Garbled(_) => Some(symbol::width(self.passage().text())),
            Self::Text(_) => None,
        }
    }

    pub fn is_sound(&self) -> bool {
        matches!(self, Self::Sound(_))
    }

    /// Whether it is a row, and not a sound one.
    pub fn is_damaged(&self) -> bool {
        matches!(self, Self::Damaged(_) | Self::Garbled(_))
    }

    pub fn is_sound_wall(&self) -> bool {
        matches!(self, Self::Sound(row) if row.is_wall())
    }
}

/// Reads `items` again, as the rows of a board that is `columns` wide.
pub fn attempts<'a>(items: impl IntoIterator<Item = &'a Item>, columns: usize) -> Vec<Attempt<'a>> {
    let items = Vec::from_iter(items);
    let sound_row = |item: &&'a Item| item.as_row().filter(|row| row.width == columns);
    let mut attempts: Vec<Attempt<'a>> = Vec::new();
    for (index, &item) in items.iter().enumerate() {
        let previous = attempts.last().map(Attempt::passage);
        let previous = previous.filter(|it| it.is_on_line_of(item.passage()));
        // `#.#x#.#` is two items, and the attempt for the first has taken in the second.
        if previous.is_some_and(|it| it.span.end > item.passage().span.start) {
            continue;
        }
        let attempt = match item {
            Item::Row(row) if row.width == columns => Attempt::Sound(row),
            Item::Row(row) => {
                let next = items[index..].iter().find_map(sound_row);
                let room = room_around(&row.passage, previous, next.map(|it| &it.passage));
                let extended = extended_across_slip(&row.passage, &room, columns);
                let damaged = Attempt::Damaged(with_mistyped_wall(extended, columns));
                // Further along the line, there may be rows that a valid board has taken.
                let free = row.surroundings().span;
                let room =
                    room.with_span(room.span.start.max(free.start)..room.span.end.min(free.end));
                or_garbled(damaged, &room, columns)
            }
            Item::Text(text) => {
                let attempt = match with_one_slip(&text.passage) {
                    Some(row) => Attempt::Damaged(with_mistyped_wall(row, columns)),
                    None => Attempt::Text(&text.passage),
                };
                or_garbled(attempt, &text.passage, columns)
            }
        };
        attempts.push(attempt);
    }
    attempts
}

/// Puts a garbled row from `room` in the place of `attempt`, if that is text, or if the garbled row
/// covers it and has more pieces.
fn or_garbled<'a>(attempt: Attempt<'a>, room: &Passage, columns: usize) -> Attempt<'a> {
    if attempt.is_damaged() && Pieces::in_text(room.text()) == attempt.pieces() {
        return attempt;
    }
    let is_better = |row: &GarbledRow| {
        let has_more_pieces = row.pieces.count() > attempt.pieces().count();
        !attempt.is_damaged() || has_more_pieces && row.passage.contains(attempt.passage())
    };
    let rows = garbled_row::readings(room).into_iter();
    let rows = rows.filter(|row| row.may_have_width(columns) && is_better(row));
    match garbled_row::likeliest(rows) {
        Some(row) if attempt.pieces().is_empty() => Attempt::Garbled(row),
        // A part of it with a piece has shown already that a row was meant.
        Some(row) => Attempt::Damaged(row.passage),
        None => attempt,
    }
}

/// The pieces in `item`, with those of its line that a slip has cut off from it. `None` if it is text
/// that holds no row, however damaged.
pub fn pieces_in(item: &Item) -> Option<Pieces> {
    match item {
        Item::Row(row) => {
            // Beyond the walls of a row, the letters are more often a remark.
            let readings = garbled_row::readings_of(item).into_iter();
            let pieces = readings
                .filter(|it| !it.lacks_side_wall)
                .map(|it| it.pieces);
            Some(pieces.chain([row.pieces]).collect())
        }
        Item::Text(text) => {
            // Numbers within a row are slips. Beside it, they are the size of a board that starts there.
            let is_row = |row: &Passage| text.sizes.iter().all(|size| row.contains(&size.passage));
            let damaged = with_one_slip(&text.passage).filter(is_row);
            let garbled = garbled_row::likeliest(garbled_row::readings_of(item));
            let pieces = [
                damaged.map(|row| Pieces::in_text(row.text())),
                garbled
                    .filter(|row| is_row(&row.passage))
                    .map(|row| row.pieces),
            ];
            pieces.into_iter().flatten().reduce(Pieces::union)
        }
    }
}

/// The part of the line around `row` that the `previous` and the `next` row leave free.
fn room_around(row: &Passage, previous: Option<&Passage>, next: Option<&Passage>) -> Passage {
    let next = next.filter(|it| it.is_on_line_of(row));
    let start = previous.map_or(0, |it| it.span.end);
    let end = next.map_or(row.line.text.len(), |it| it.span.start);
    let start = start.max(row.span.start.saturating_sub(SEARCHED));
    row.with_span(start..end.min(row.span.end + SEARCHED))
}

/// The scanner has found only the `partial` row `#.#` in `#.#x..#`. This finds the rest of it, within
/// `room`, for about `columns` cells in all. If there is no more, it returns `partial`.
fn extended_across_slip(partial: &Passage, room: &Passage, columns: usize) -> Passage {
    // `#.# .O#` is two tokens, and only its length shows that the space is the slip.
    let between_walls = wall_to_wall(&room.line.text, room.span.clone());
    if let Some(row) = between_walls.map(|span| room.with_span(span))
        && row.span.len() == columns
        && row.text().iter().filter(|&&it| !is_cell(it)).count() == 1
    {
        return row;
    }
    let rows = candidates(room).filter_map(|row| without_later_rows(row, columns));
    likeliest(rows.filter(|row| row.contains(partial))).unwrap_or(partial.clone())
}

/// On a line with several rows, the token `#.#x#/#####` runs on into the next. This cuts a `row` that is
/// far too wide back to `columns`, and gives up if it does not end in a wall there.
fn without_later_rows(row: Passage, columns: usize) -> Option<Passage> {
    if symbol::width(row.text()) <= columns + 1 {
        return Some(row);
    }
    let line = &row.line.text;
    let mut symbols = row.span.clone().filter(|&index| !is_spacing(line[index]));
    let last = symbols.nth(columns.checked_sub(1)?)?;
    let cut = row.with_span(row.span.start..last + 1);
    cut.text().ends_with(&[WALL]).then_some(cut)
}

/// The part of `text` that looks most like a row with one slip, if any does.
fn with_one_slip(text: &Passage) -> Option<Passage> {
    if !text.has_wall() {
        return None;
    }
    likeliest(candidates(text))
}

/// The parts of `text` that look like a row. Each is a token between spaces, or all of it, if it is evenly
/// spaced.
fn candidates(text: &Passage) -> impl Iterator<Item = Passage> {
    let tokens = text.stretches(|symbol| !is_space(symbol));
    let spans = tokens.chain([text.span.clone()]);
    spans.filter_map(|span| as_damaged_row(&text.with_span(span)))
}

/// The longest of the `rows` that hold a piece, or else of all.
fn likeliest(rows: impl Iterator<Item = Passage>) -> Option<Passage> {
    rows.max_by_key(|row| {
        let has_piece = !Pieces::in_text(row.text()).is_empty();
        (has_piece, symbol::width(row.text()))
    })
}

/// The part of `candidate` from wall to wall, with the cells that touch it, if that looks like a row.
fn as_damaged_row(candidate: &Passage) -> Option<Passage> {
    let line = &candidate.line.text;
    let mut row = candidate.with_span(wall_to_wall(line, candidate.span.clone())?);
    let is_spaced = is_spaced(&row);
    if !is_spaced && row.text().iter().any(|&symbol| is_space(symbol)) {
        return None;
    }

    // The wall at one end may be the slip, so the row takes in the cells beyond its last wall.
    let is_taken = |index: &usize| candidate.span.contains(index) && is_cell(line[*index]);
    while let Some(index) = row.neighbour_before(is_spaced).filter(is_taken) {
        row.span.start = index;
    }
    while let Some(index) = row.neighbour_after(is_spaced).filter(is_taken) {
        row.span.end = index + 1;
    }

    // More than one foreign letter or digit makes it a word, such as `#Board` or `#1st#`.
    let is_foreign = |symbol: &&char| symbol.is_alphanumeric() && !is_cell(**symbol);
    let rest_of_word = row
        .text_after()
        .iter()
        .take_while(|it| it.is_alphanumeric());
    let foreign = row
        .text()
        .iter()
        .chain(rest_of_word)
        .filter(is_foreign)
        .count();
    // The narrowest row may have lost a cell. Two spaced cells are more often a comment, as `# R` is.
    let min_width = if is_spaced { MIN_SIDE } else { MIN_SIDE - 1 };
    (foreign <= 1 && symbol::width(row.text()) >= min_width).then_some(row)
}

/// Whether `row` has spacing between its cells. For a single wall, the characters beside it tell.
fn is_spaced(row: &Passage) -> bool {
    let line = &row.line.text;
    let (start, end) = (row.span.start, row.span.end);
    if row.span.len() > 1 {
        return is_evenly_spaced(row.text());
    }
    let beside = line[..start].last().into_iter().chain(line.get(end));
    beside.copied().all(is_spacing)
}

/// Takes in a letter or a digit next to `row`, if the row is one cell short of `columns`. It probably
/// stands in place of a wall, as the `x` of `#R.Ox` does.
fn with_mistyped_wall(mut row: Passage, columns: usize) -> Passage {
    if symbol::width(row.text()) + 1 != columns {
        return row;
    }
    let line = &row.line.text;
    let is_spaced = is_spaced(&row);
    let is_slip = |&index: &usize| {
        // The `n` of `\n` ends the row above.
        let is_escaped = line[..index].ends_with(&['\\']);
        (line[index].is_alphanumeric() || !line[index].is_ascii()) && !is_escaped
    };
    let after = row.neighbour_after(is_spaced).filter(is_slip);
    let before = row.neighbour_before(is_spaced).filter(is_slip);
    let starts_with_wall = row.text().starts_with(&[WALL]);
    // `#R.Ox` has its left wall, so its slip is on the right. Otherwise it is on the left, as in `xR.O#`.
    match (before, after) {
        (_, Some(index)) if starts_with_wall => row.span.end = index + 1,
        (Some(index), _) => row.span.start = index,
        _ => {}
    }
    row
}
