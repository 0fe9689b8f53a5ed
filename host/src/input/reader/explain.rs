//! Says what is wrong with a board that is known not to be valid, and where.
//!
//! The core's parser finds the fault. This file writes the rows out for it, puts its error back at its
//! place in the file, and adds the likely cause.

use marble_core::{Board, ParseError};

use super::damaged_row::{self, Attempt};
use super::drawing::{self, Doubt, DoubtKind};
use super::entry::Complaint;
use super::item::{Item, Row};
use super::passage::Passage;
use super::size::Size;
use super::symbol::{is_cell, is_evenly_spaced, is_spacing};
use super::{MAX_SIDE, MIN_SIDE};

/// The complaint about a board that has a `size`. `items` are all that has come below the size, and
/// `misfit` is what has then come in place of the next row.
pub fn sized_board(size: &Size, items: &[Item], misfit: Option<&Item>) -> Complaint {
    let columns = size.sides.map_or(0, |sides| sides.columns);
    let misfit = misfit.filter(|misfit| is_meant_as_row(misfit, items));
    let attempts = damaged_row::attempts(items.iter().chain(misfit), columns);
    let attempts = &attempts[first_row(&attempts)..];

    // Each character becomes one byte, so that the parser's columns count characters.
    let digit_or_space = |&symbol: &char| if symbol.is_ascii_digit() { symbol } else { ' ' };
    let size_line = String::from_iter(size.passage.text().iter().map(digit_or_space));
    let board = BadBoard {
        size: Some(size),
        size_line,
        columns,
        attempts,
    };
    board.complaint()
}

/// The complaint about a board with no size, which stands among `attempts`.
pub fn sizeless_board(attempts: &[Attempt]) -> Complaint {
    let attempts = around_pieces(attempts);
    let columns = attempts
        .iter()
        .find(|it| it.is_sound())
        .unwrap_or(&attempts[0])
        .width();
    let columns = columns.unwrap_or(0);

    // The rows below a damaged one may not have come yet. If the parser took that row for the bottom
    // wall, it would blame the wrong cell.
    let mut rows = attempts.len();
    if attempts.last().is_some_and(|last| !last.is_sound()) && rows < MAX_SIDE {
        rows += 1;
    }
    // With fewer than three rows, a missing wall says more than the board's being too small.
    let rows = rows.max(MIN_SIDE);
    let board = BadBoard {
        size: None,
        size_line: format!("{rows} {columns}"),
        columns,
        attempts,
    };
    board.complaint()
}

/// Whether the `misfit` below `items` is one of the board's rows, and not what follows a board that
/// has too few.
fn is_meant_as_row(misfit: &Item, items: &[Item]) -> bool {
    let last_row = items.last().and_then(Item::as_row);
    match misfit {
        Item::Row(row) => {
            let is_apart = last_row.is_some_and(|last| row.gap.distance() > last.gap.distance());
            let may_be_next_top = row.is_wall() && is_apart && items.len() > 1;
            !may_be_next_top && !row.is_like_heading()
        }
        Item::Text(text) => text.sizes.is_empty(),
    }
}

/// The index of the board's first row, below any titles and banners.
fn first_row(attempts: &[Attempt]) -> usize {
    let Some(first_sound) = attempts.iter().position(Attempt::is_sound) else {
        let is_row = |attempt: &Attempt| attempt.is_damaged() && attempt.passage().has_wall();
        return attempts.iter().position(is_row).unwrap_or(attempts.len());
    };
    let has_damaged_top = first_sound > 0
        && attempts[first_sound - 1].is_damaged()
        && !attempts[first_sound].is_sound_wall();
    if has_damaged_top {
        first_sound - 1
    } else {
        first_sound
    }
}

/// The lines from the wall above the first piece to the wall below the last. What is left out may be
/// banners.
fn around_pieces<'a, 'b>(attempts: &'a [Attempt<'b>]) -> &'a [Attempt<'b>] {
    let has_piece = |attempt: &Attempt| !attempt.pieces().is_empty();
    let first_piece = attempts.iter().position(has_piece).unwrap_or(0);
    let last_piece = attempts.iter().rposition(has_piece).unwrap_or(0);
    let is_wall = |&index: &usize| attempts[index].is_sound_wall();
    let passage = |index: usize| attempts[index].passage();

    let first_not_text = (0..first_piece).find(|&index| attempts[index].width().is_some());
    let top = (0..first_piece)
        .rfind(is_wall)
        .or(first_not_text)
        .unwrap_or(first_piece);
    // In drawings side by side, several walls share the top line, and the first of them is the start.
    let start = (0..top)
        .find(|&index| passage(index).is_on_line_of(passage(top)))
        .unwrap_or(top);
    let bottom = (last_piece..attempts.len()).find(is_wall);
    &attempts[start..bottom.map_or(attempts.len(), |index| index + 1)]
}

/// A board that is not valid, as it was written.
struct BadBoard<'a> {
    size: Option<&'a Size>,
    /// The size as the parser takes it. For a board with no size, it is made up from the rows.
    size_line: String,
    columns: usize,
    attempts: &'a [Attempt<'a>],
}

impl BadBoard<'_> {
    fn complaint(&self) -> Complaint {
        if let Some(complaint) = self.doubt() {
            return complaint;
        }
        let is_text = |attempt: &Attempt| matches!(attempt, Attempt::Text(_));
        let first_text = self.attempts.iter().position(is_text);
        let rows = &self.attempts[..first_text.unwrap_or(self.attempts.len())];
        let lacks_bottom_wall = rows.last().is_some_and(|last| !last.is_sound_wall());

        match (Board::parse(self.text_of(rows).as_bytes()), first_text) {
            (Err(ParseError::MissingRows { .. }), Some(index)) if lacks_bottom_wall => {
                let reason = "expected the board's next row, found text";
                complaint_at(self.attempts[index].passage(), 0, reason)
            }
            (Err(error), _) => self.explain(error, rows),
            // The guesses about damaged rows have mended the board, and a guess must give no answer.
            (Ok(_), _) => {
                let odd_row = rows.iter().find(|it| it.is_damaged()).unwrap_or(&rows[0]);
                let reason = if is_unevenly_spaced(odd_row.passage()) {
                    "this row is unevenly spaced; put a space between all its cells, or between none"
                } else {
                    "this row is written unlike the others"
                };
                complaint_at(odd_row.passage(), 0, reason)
            }
        }
    }

    /// The complaint about rows that are all sound, if they are not written alike.
    fn doubt(&self) -> Option<Complaint> {
        let sound_row = |attempt: &Attempt| match attempt {
            Attempt::Sound(row) => Some(Row::clone(row)),
            _ => None,
        };
        let rows: Vec<Row> = self.attempts.iter().map(sound_row).collect::<Option<_>>()?;
        let side_by_side = drawing::side_by_side(&rows).filter(|_| self.size.is_none());
        let Doubt { row, kind } = side_by_side.or_else(|| drawing::doubt(&rows))?;

        let reason = match kind {
            DoubtKind::TouchingCell(index) => {
                let reason = format!(
                    "expected {} cells in this row, found more; a cell that touches a row belongs to it",
                    self.columns
                );
                return Some(
                    row.passage
                        .line
                        .complaint(index, self.with_size_named(reason)),
                );
            }
            DoubtKind::MarkedUnlike => {
                "this row is marked unlike the others; if it is commented out, delete it"
            }
            DoubtKind::FencedOff => {
                "this row is set apart from the others; if it is commented out, delete it"
            }
            DoubtKind::SideBySide => {
                "are these two drawings side by side? Give each row a line of its own"
            }
        };
        Some(complaint_at(&row.passage, 0, reason))
    }

    /// The size line and `rows`, with one byte for each of their characters.
    fn text_of(&self, rows: &[Attempt]) -> String {
        let mut text = self.size_line.clone();
        for row in rows {
            let symbols = row.passage().text();
            // The comma of `#RB,#` is no spacing, because the row has no room for any.
            let has_spacing = symbols.len() != self.columns;
            text.push('\n');
            text.extend(symbols.iter().map(|&symbol| match symbol {
                _ if is_cell(symbol) => symbol,
                _ if is_spacing(symbol) && has_spacing => ' ',
                _ => '?',
            }));
        }
        text
    }

    /// Puts the parser's `error` about `rows` at its place in the file, and adds the likely cause.
    fn explain(&self, error: ParseError, rows: &[Attempt]) -> Complaint {
        let location = error.location();
        let offset = location.column as usize - 1;
        let reason = error.reason();
        // The parser's first line is the size, and its second the first row. It puts an error at a byte
        // of one of those lines, or just past the last byte, so each index below is in range.
        let Some(index) = (location.line as usize).checked_sub(2) else {
            return self.explain_size(error, offset);
        };
        let row = rows[index].passage();
        let sides = self.size.and_then(|size| size.sides);
        let is_last_row = sides.is_some_and(|sides| index + 1 == sides.rows);

        let reason = match error {
            // The parser knows only bytes, so it can't name the character.
            ParseError::UnknownCell { .. } => unknown_cell(row.text()[offset]),
            ParseError::RowLength { found, .. } => match sides {
                Some(sides) if index == 0 && found as usize == sides.rows => {
                    let swapped = format!("{} {}", sides.columns, sides.rows);
                    self.with_size_named(format!(
                        "{reason}; rows and columns look swapped: try {swapped}"
                    ))
                }
                _ if has_empty_cell(row) => {
                    format!("{reason}; write . for floor, since an empty cell does not count")
                }
                _ => self.with_size_named(reason.to_string()),
            },
            ParseError::OpenBorder { .. } if is_last_row => {
                self.with_size_named(format!("{reason}; this is the last of {} rows", index + 1))
            }
            ParseError::MissingRows { .. } | ParseError::MissingPiece { .. } => {
                self.with_size_named(reason.to_string())
            }
            _ => reason.to_string(),
        };
        complaint_at(row, offset, reason)
    }

    /// The complaint for an `error` that the parser has found at `offset` in the size line.
    fn explain_size(&self, error: ParseError, offset: usize) -> Complaint {
        let reason = error.reason();
        match (self.size, error) {
            (Some(size), ParseError::MissingRows { .. }) => complaint_at(
                &size.passage,
                offset,
                format!("{reason}; draw them with # . O R B"),
            ),
            (Some(size), _) => complaint_at(&size.passage, offset, reason.to_string()),
            (None, _) => {
                let (rows, columns) = (self.attempts.len(), self.columns);
                // Of a taller drawing, only some rows have been kept.
                let reason = match rows {
                    0..=MAX_SIDE => format!("{reason}; what starts here is {rows}x{columns}"),
                    _ => format!("{reason}; what starts here has more than {MAX_SIDE} rows"),
                };
                complaint_at(self.attempts[0].passage(), 0, reason)
            }
        }
    }

    /// Adds to `reason` where the size stands, since the numbers there may not be meant as one.
    fn with_size_named(&self, reason: String) -> String {
        let Some(size) = self.size else {
            return reason;
        };
        let numbers = String::from_iter(size.passage.text());
        format!(
            "{reason} (the size is the {numbers} on line {})",
            size.passage.line.number
        )
    }
}

fn is_unevenly_spaced(row: &Passage) -> bool {
    row.text().iter().any(|&symbol| is_spacing(symbol)) && !is_evenly_spaced(row.text())
}

/// Whether `row` has two commas or semicolons together, as a spreadsheet writes an empty cell.
fn has_empty_cell(row: &Passage) -> bool {
    row.text()
        .windows(2)
        .any(|pair| matches!(pair, [',', ','] | [';', ';']))
}

fn unknown_cell(found: char) -> String {
    let remark = match found {
        ' '..='~' => String::new(),
        '…' => " (U+2026); an editor may have put it for three dots".into(),
        _ => format!(" (U+{:04X})", u32::from(found)),
    };
    format!("expected one of # . O R B, found '{found}'{remark}")
}

/// A complaint about the character at `offset` in `passage`.
fn complaint_at(passage: &Passage, offset: usize, reason: impl Into<String>) -> Complaint {
    passage.line.complaint(passage.span.start + offset, reason)
}
