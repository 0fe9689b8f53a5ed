//! Reads pasted boards one after another, so that each gets exactly one result, good or bad.
//!
//! | line | `Idle` | `Reading` | `Skipping` |
//! |---|---|---|---|
//! | a size | starts a board | the short board's error, then as in `Idle` | as in `Idle` |
//! | a row | an error; `Skipping` | parsed: an error leads to `Skipping`, the last row to `Idle` | skipped if it is the bad board's, or else as in `Idle` |
//! | a title, or a number alone | ignored | parsed as a row | skipped if a row is due, or else as in `Idle` |
//! | an unknown line | an error | parsed as a row | skipped if a row is due, or else as in `Idle` |
//! | lost input | an error; `Skipping` | an error; `Skipping` | an error, unless it is the same board's second loss |
//!
//! Only a board's own lines, and lost input, lead to `Skipping`. [`Progress::includes`] alone
//! decides where the skipping ends. When it is in doubt it must end too early: that costs one error
//! too many, while ending too late leaves a board without a reply.
//!
//! Garbage with no line ending runs on into whatever is sent next. The joined line is not obeyed. It
//! gets an error, unless it happens to be of a kind that is ignored, such as a title.
//!
//! # Lost input
//!
//! A board gets one error, however many of its bytes are lost. A loss drops the start of the current
//! line, and what then arrives up to the next line ending is a *remainder*. Here `!` marks a loss:
//!
//! ```text
//! sent    received   what happens
//! 4 5     4 5        `Reading` starts.
//! #####   #####      The row is parsed.
//! #R.O#   #R!        The error is sent, and `Skipping` starts. `R` is noted.
//!            O#      The remainder is skipped. `O` is noted.
//! #B..#   #B!        `#B` looks like a row of the same board, so this loss is silent.
//!            .#      The remainder is skipped.
//! #####   #####      The row repeats no piece, so it is skipped.
//! 3 5     3 5        A size line ends the skipping, and the next board is answered.
//! ```
//!
//! The next board always gets a result of its own, even if a further loss strikes at its start:
//!
//! ```text
//! received    what happens
//! #####!3 5   Only a line ending was lost. The remainder is a good size line, so the board is read.
//! 3!5         `3` can't start a row, so a new board has begun, and this loss gets an error.
//! !           The size line is gone, and the loss is silent. But a later row repeats a noted
//!             piece, which ends the skipping, and gets the error of a board with no size line.
//! ```

use core::fmt;

use marble_core::__private::OneLine;
use marble_core::{Board, ParseError, Parser, Tile};

use super::line::{Kind, Line};

pub(super) struct Paste {
    state: State,
    /// It is of use only while `Reading`.
    parser: Parser,
    progress: Progress,
}

#[derive(Clone, Copy)]
enum State {
    /// No board has begun.
    Idle,
    /// The board has had a good size line, and only good rows.
    Reading,
    /// The board has had its error, and its remaining rows are skipped.
    Skipping,
}

/// How much of a board has gone by.
struct Progress {
    /// How many more rows the size line promised, or 0 if that is not known.
    rows_due: u8,
    /// A bit for each of `R`, `B` and `O` that its rows have held so far.
    pieces: u8,
    has_lost_input: bool,
}

pub(super) enum PasteError {
    BadBoard(ParseError),
    /// The line is no part of a board, and no title.
    UnknownLine,
}

impl Paste {
    pub(super) const fn new() -> Self {
        Self {
            state: State::Idle,
            parser: Parser::new(),
            progress: Progress::NONE,
        }
    }

    pub(super) fn is_reading(&self) -> bool {
        matches!(self.state, State::Reading)
    }

    /// Drops whatever board is half received.
    pub(super) fn cancel(&mut self) {
        (self.state, self.progress) = (State::Idle, Progress::NONE);
    }

    /// Takes a line, and returns the board that it completes. Before a size line, call
    /// [`Self::end_short_board`].
    pub(super) fn push(&mut self, kind: Kind, line: Line<'_>) -> Result<Option<Board>, PasteError> {
        match (self.state, kind) {
            // The parser is given blank lines too, so that it counts them for its errors.
            (State::Reading, Kind::Blank) => return self.parse(line),
            (_, Kind::Blank) => {}
            (State::Reading, _) => {
                self.progress.add(line);
                return self.parse(line);
            }
            (State::Skipping, _) if self.progress.includes(kind, line) => self.progress.add(line),
            (_, Kind::Size | Kind::Row) => return self.begin(line),
            (_, Kind::Unknown) => {
                self.cancel();
                return Err(PasteError::UnknownLine);
            }
            _ => self.cancel(),
        }
        Ok(None)
    }

    /// Ends the board that is being read, if there is one, and returns its error: it lacks rows.
    pub(super) fn end_short_board(&mut self) -> Option<ParseError> {
        if !self.is_reading() {
            return None;
        }
        self.cancel();
        self.parser.finish().err()
    }

    /// Counts a line for which the caller has sent an error already, because it is too long or is a
    /// damaged request. If the line is inside a board, the rest of that board is skipped.
    pub(super) fn count_refused_line(&mut self) {
        self.progress.rows_due = self.progress.rows_due.saturating_sub(1);
        if self.is_reading() {
            self.state = State::Skipping;
        }
    }

    /// Notes that input was lost after `line_start`, and returns whether that needs an error. Only a
    /// board's first loss does.
    pub(super) fn lose_input(&mut self, line_start: Line<'_>) -> bool {
        let first = line_start.text.trim_ascii_start().first();
        let may_be_row = first.is_none_or(|&byte| Tile::from_symbol(byte.into()).is_some());
        // A remainder starts in the middle of a line, so its first byte tells nothing.
        let has_new_board_begun = !may_be_row && !line_start.is_remainder;
        if has_new_board_begun {
            self.cancel();
        }
        let is_first_loss = !self.progress.has_lost_input;
        self.state = State::Skipping;
        self.progress.add(line_start);
        self.progress.has_lost_input = true;
        // Line endings may be among what was lost, so the rows can't be counted any more.
        self.progress.rows_due = 0;
        is_first_loss
    }

    /// Takes a board's first line. If all is well, that is its size line, or else the whole board
    /// on one line, as in `3 5/#####/#ROB#/#####`.
    fn begin(&mut self, line: Line<'_>) -> Result<Option<Board>, PasteError> {
        if !line.is_remainder {
            self.cancel();
        }
        self.progress.add(line);
        // The parser resets itself after a board or an error, but not after a board was dropped.
        if self.parser.size().is_some() {
            self.parser = Parser::new();
        }
        match line.text.trim_ascii() {
            text @ [b'0'..=b'9', ..] if OneLine::split(text).has_rows_after_size() => {
                self.advance(line, &Board::parse_line(text).map(Some))
            }
            _ => self.parse(line),
        }
    }

    fn parse(&mut self, line: Line<'_>) -> Result<Option<Board>, PasteError> {
        // The parser stops early only at an error, and the rest of the line is then of no use.
        let parsed = self.parser.feed_slice(&mut { line.text });
        self.advance(line, &parsed)
    }

    /// Moves to the state that follows from what the parser made of a line.
    fn advance(
        &mut self,
        line: Line<'_>,
        parsed: &Result<Option<Board>, ParseError>,
    ) -> Result<Option<Board>, PasteError> {
        match parsed {
            Ok(None) if self.is_reading() => {}
            Ok(None) => {
                (self.state, self.progress) = (State::Reading, Progress::NONE);
                self.progress.rows_due = self.parser.size().map_or(0, |(rows, _)| rows);
            }
            Ok(Some(board)) => {
                self.cancel();
                return Ok(Some(*board));
            }
            // What follows lost input is the next board's size line if only a line ending was
            // lost. If it is no good size line, it belongs to the board that has had its error.
            Err(_) if line.is_remainder => {}
            Err(error) => {
                self.state = State::Skipping;
                return Err(PasteError::BadBoard(*error));
            }
        }
        Ok(None)
    }
}

impl Progress {
    const NONE: Self = Self {
        rows_due: 0,
        pieces: 0,
        has_lost_input: false,
    };

    /// Whether a line still belongs to the bad board that is being skipped.
    fn includes(&self, kind: Kind, line: Line<'_>) -> bool {
        match kind {
            Kind::Size => false,
            _ if line.is_remainder => true,
            // `##version` may be a command that was typed after half a row, and needs a reply.
            _ if line.ends_in_size_or_command() => false,
            _ if self.rows_due > 0 => true,
            // A board has each piece once, so a row that repeats one is the next board's.
            _ => matches!(kind, Kind::Row) && self.pieces & line.pieces() == 0,
        }
    }

    fn add(&mut self, line: Line<'_>) {
        self.rows_due = self.rows_due.saturating_sub(1);
        self.pieces |= line.pieces();
    }
}

impl fmt::Display for PasteError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BadBoard(error) => error.fmt(f),
            Self::UnknownLine => f.write_str("expected a size line or a command; help lists them"),
        }
    }
}
