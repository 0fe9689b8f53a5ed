//! Reads pasted boards one after another, so that each gets exactly one result, good or bad.
//!
//! | line | `Idle` | `Reading` | `Skipping` |
//! |---|---|---|---|
//! | a size | starts a board | the short board's error, then as in `Idle` | as in `Idle` |
//! | a row | an error; `Skipping` | parsed: an error leads to `Skipping`, the last row to `Idle` | skipped, unless it shows that another board has begun; then an error |
//! | a title, or a number alone | ignored | parsed as a row | skipped |
//! | an unknown line | an error | parsed as a row | skipped if a row is due, or else an error |
//! | a command | obeyed | obeyed | obeyed; `Idle` |
//! | a request | served | served; `Idle` | served; `Idle` |
//!
//! Lost input leads to `Skipping` from any state, and each line that loses some gets one error. The
//! start of that line is dropped, and what arrives up to its ending is a *remainder*. A remainder is
//! skipped, unless it is a good size line, a command or a request: then only the ending of the line
//! before it may have been lost.

use core::fmt;

use marble_core::__private::OneLine;
use marble_core::{Board, ParseError, Parser};

use super::line::{Kind, Line};
use super::next_board::NextBoard;

pub(super) struct Paste {
    state: State,
    /// It is of use only while `Reading`.
    parser: Parser,
    /// How many more rows the size line has promised, or 0 if that is not known.
    rows_due: u8,
    /// It is of use only while `Skipping`.
    next_board: NextBoard,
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
            rows_due: 0,
            next_board: NextBoard::new(),
        }
    }

    pub(super) fn is_reading(&self) -> bool {
        matches!(self.state, State::Reading)
    }

    /// Drops whatever board is half received.
    pub(super) fn cancel(&mut self) {
        self.state = State::Idle;
        self.rows_due = 0;
    }

    /// Stops skipping the rows of a bad board. A good board that is half received goes on.
    pub(super) fn end_skipping(&mut self) {
        if !self.is_reading() {
            self.cancel();
        }
    }

    /// Takes a line, and returns the board that it completes. Before a size line, call
    /// [`Self::end_short_board`].
    pub(super) fn push(&mut self, kind: Kind, line: Line<'_>) -> Result<Option<Board>, PasteError> {
        let is_row_due = self.is_row_due();
        if !matches!(kind, Kind::Blank) {
            self.count_row();
        }
        let begins_board = match (self.state, kind) {
            // The parser is given blank lines too, so that it counts them for its errors.
            (State::Reading, _) => return self.parse(line),
            (_, Kind::Size) | (State::Idle, Kind::Row) => true,
            (State::Skipping, Kind::Row) => {
                self.next_board.push_line(line.text);
                self.next_board.has_begun() && !is_row_due
            }
            (_, Kind::Unknown) if !is_row_due && !line.is_remainder => {
                return Err(PasteError::UnknownLine);
            }
            _ => false,
        };
        // If the line is a row, its board has no size line. `begin` then returns that board's one error.
        if begins_board {
            self.begin(line)
        } else {
            Ok(None)
        }
    }

    /// Ends the board that is being read, if there is one, and returns its error: it lacks rows.
    pub(super) fn end_short_board(&mut self) -> Option<ParseError> {
        if !self.is_reading() {
            return None;
        }
        self.cancel();
        self.parser.finish().err()
    }

    /// Takes a line that can't be read at all, and returns whether it needs an error. Inside a board
    /// it is a bad row, and a board gets an error only for its first bad row.
    pub(super) fn push_unreadable(&mut self) -> bool {
        let is_skipped = self.is_row_due() && !self.is_reading();
        self.count_row();
        if self.is_reading() {
            self.start_skipping(NextBoard::after_rows_in(&self.parser));
        }
        !is_skipped
    }

    /// Notes that input was lost, so that the board which lost it is never answered.
    pub(super) fn lose_input(&mut self) {
        self.state = State::Skipping;
        // Line endings may be among what was lost, so the rows can't be counted any more. The start
        // of another board may have been lost too, so the pieces that came before are forgotten.
        self.rows_due = 0;
        self.next_board = NextBoard::new();
    }

    /// Skips the rest of the current board, which has had its error. `next_board` knows its rows so far.
    fn start_skipping(&mut self, next_board: NextBoard) {
        self.next_board = next_board;
        self.state = State::Skipping;
    }

    /// Whether the size line has promised more rows than have come.
    fn is_row_due(&self) -> bool {
        self.rows_due > 0
    }

    /// Counts a line as one of those rows.
    fn count_row(&mut self) {
        self.rows_due = self.rows_due.saturating_sub(1);
    }

    /// Takes a board's first line. If all is well, that is its size line, or else the whole board
    /// on one line, as in `3 5/#####/#ROB#/#####`.
    fn begin(&mut self, line: Line<'_>) -> Result<Option<Board>, PasteError> {
        self.rows_due = 0;
        // The parser resets itself after a board or an error, but not after a board was dropped.
        if self.parser.size().is_some() {
            self.parser = Parser::new();
        }
        match line.text.trim_ascii() {
            text @ [b'0'..=b'9', ..] if OneLine::split(text).has_rows() => {
                self.advance(line, &Board::parse_line(text).map(Some), NextBoard::new())
            }
            _ => self.parse(line),
        }
    }

    fn parse(&mut self, line: Line<'_>) -> Result<Option<Board>, PasteError> {
        // The parser forgets the board at an error, so it has to be asked about the pieces first.
        let earlier_rows = NextBoard::after_rows_in(&self.parser);
        // The parser stops early only at an error, and the rest of the line is then of no use.
        match &self.parser.feed_slice(&mut { line.text }) {
            Ok(None) if self.is_reading() => Ok(None),
            parsed => self.advance(line, parsed, earlier_rows),
        }
    }

    /// Moves to the state that follows from what the parser made of a line. `earlier_rows` is what
    /// the board showed before that line.
    fn advance(
        &mut self,
        line: Line<'_>,
        parsed: &Result<Option<Board>, ParseError>,
        earlier_rows: NextBoard,
    ) -> Result<Option<Board>, PasteError> {
        match parsed {
            Ok(None) => {
                self.state = State::Reading;
                self.rows_due = self.parser.size().map_or(0, |(rows, _)| rows);
            }
            Ok(Some(board)) => {
                self.cancel();
                return Ok(Some(*board));
            }
            // The line has had its error, for the input that it lost.
            Err(_) if line.is_remainder => {}
            Err(error) => {
                self.start_skipping(earlier_rows);
                // This line is the bad board's own, and may be its bottom wall.
                self.next_board.push_line(line.text);
                return Err(PasteError::BadBoard(*error));
            }
        }
        Ok(None)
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
