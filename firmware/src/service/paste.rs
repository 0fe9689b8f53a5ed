//! Pasted boards, one after another: exactly one result for each, good or bad.
//!
//! | line | `Idle` | `Reading` | `Skipping` or `Lost` |
//! |---|---|---|---|
//! | a size | `Reading`, or an error and `Skipping` | an error for the short board, then as in `Idle` | as in `Idle` |
//! | a whole board | its result | likewise | as in `Idle` |
//! | a row | an error, `Skipping` | the last: its result, `Idle`; a bad one: an error, `Skipping` | skipped |
//! | a title | skipped | as a row | skipped |
//! | anything else | an error, `Skipping` | as a row | skipped if a row is due, or else as in `Idle` |
//! | lost input | an error, `Lost` | an error, `Lost` | an error unless `Lost` already, `Lost` |
//!
//! Two things end the silence of skipping, because they show that something new has begun: a line
//! that ends in a command or a size, and a second red marble beyond the rows that were due.

use marble_core::{Board, ParseError, Parser, Tile};

use super::line::{Kind, Line};

pub(super) enum Paste {
    Idle,
    /// The parser has a good size line, and only good rows.
    Reading(Parser, Rows),
    /// This board has had its error.
    Skipping(Rows),
    /// So has this one, for lost input. Nothing is known of its rows.
    Lost,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Rows {
    /// How many more the size line promised.
    due: u8,
    has_red: bool,
}

pub(super) enum Verdict {
    /// A board, an error, or nothing yet.
    Parsed(Result<Option<Board>, ParseError>),
    /// The board before this line lacks rows. The line itself has not been taken.
    CutShort(ParseError),
    /// The line is no part of a board.
    Unknown(&'static str),
}

impl Verdict {
    const NOTHING: Self = Self::Parsed(Ok(None));
}

impl Paste {
    pub(super) fn is_reading(&self) -> bool {
        matches!(self, Self::Reading(..))
    }

    /// Skips the rest of a board, one of whose lines has had an error by other means.
    pub(super) fn abandon(&mut self) {
        let mut rows = self.rows();
        rows.due = rows.due.saturating_sub(1);
        *self = Self::Skipping(rows);
    }

    /// Abandons a board that lost bytes, and tells whether that is news.
    pub(super) fn lose_input(&mut self) -> bool {
        let is_news = !matches!(self, Self::Lost);
        *self = Self::Lost;
        is_news
    }

    pub(super) fn take(&mut self, kind: Kind, line: Line<'_>) -> Verdict {
        match (&mut *self, kind) {
            (_, Kind::TooLong) => {
                self.abandon();
                Verdict::Unknown("the line is too long")
            }
            (Self::Reading(parser, _), Kind::Size | Kind::WholeBoard) => {
                let error = parser.finish().err();
                *self = Self::Idle;
                error.map_or(Verdict::NOTHING, Verdict::CutShort)
            }
            (Self::Reading(parser, rows), _) => {
                if kind != Kind::Blank {
                    rows.pass(line);
                }
                let result = parser.feed_slice(&mut { line.text });
                match &result {
                    Ok(None) => {}
                    Ok(Some(_)) => *self = Self::Idle,
                    Err(_) => *self = Self::Skipping(*rows),
                }
                Verdict::Parsed(result)
            }
            (_, Kind::Blank) => Verdict::NOTHING,
            (_, Kind::Size | Kind::WholeBoard) => self.begin(kind, line),
            _ => self.stray(kind, line),
        }
    }

    /// A line outside any good board.
    fn stray(&mut self, kind: Kind, line: Line<'_>) -> Verdict {
        if self.skips(kind, line) {
            Verdict::NOTHING
        } else if kind == Kind::Row {
            self.begin(kind, line)
        } else {
            *self = Self::Skipping(Rows::default());
            Verdict::Unknown("expected a size line or a command; help lists them")
        }
    }

    fn begin(&mut self, kind: Kind, line: Line<'_>) -> Verdict {
        let mut parser = Parser::new();
        let result = match kind {
            Kind::WholeBoard => Board::parse_line(line.trimmed()).map(Some),
            _ => parser.feed_slice(&mut { line.text }),
        };
        *self = match (&result, parser.size()) {
            (Ok(None), Some((due, _))) => Self::Reading(
                parser,
                Rows {
                    due,
                    has_red: false,
                },
            ),
            (Ok(_), _) => Self::Idle,
            (Err(_), _) if line.is_torn => return Verdict::NOTHING,
            (Err(_), _) => Self::Skipping(Rows {
                due: 0,
                has_red: line.has(Tile::Red),
            }),
        };
        Verdict::Parsed(result)
    }

    fn skips(&mut self, kind: Kind, line: Line<'_>) -> bool {
        let Rows { due, has_red } = self.rows();
        let is_another_board = due == 0 && has_red && line.has(Tile::Red);
        let skips = match (&*self, kind) {
            _ if line.is_torn => true,
            _ if line.ends_in_something_meant() => false,
            (Self::Idle, Kind::Row) => false,
            (_, Kind::Row) => !is_another_board,
            _ => due > 0 || kind == Kind::Title,
        };
        if let (Self::Skipping(rows), true) = (self, due > 0 || kind == Kind::Row) {
            rows.pass(line);
        }
        skips
    }

    fn rows(&self) -> Rows {
        match self {
            Self::Reading(_, rows) | Self::Skipping(rows) => *rows,
            Self::Idle | Self::Lost => Rows::default(),
        }
    }
}

impl Rows {
    fn pass(&mut self, line: Line<'_>) {
        self.due = self.due.saturating_sub(1);
        self.has_red = self.has_red || line.has(Tile::Red);
    }
}
