//! Pasted boards, one after another: exactly one result for each, good or bad.
//!
//! After an error the rest of the board is skipped in silence, up to the next size line.

use marble_core::{Board, ParseError, Parser};

/// Hears of each board. It gets a reference, because copies of a board soon fill a small stack.
type Report<'a> = &'a mut dyn FnMut(Result<&Board, &ParseError>);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    /// The parser gets every byte, and its verdict counts.
    Reading,
    /// This board has had its error.
    Skipping,
    /// As `Skipping`, but this line starts with a digit, and the parser is trying it for size.
    Trying,
}

pub(super) struct Paste {
    parser: Parser,
    mode: Mode,
    /// This line's first visible byte.
    first: Option<u8>,
    /// How many more rows the size line promised, even if the board has failed since.
    rows_left: u8,
    has_red: bool,
    /// This board's error was for lost input.
    has_gap: bool,
    /// This line lacks its start, so it may be the tail of a size line.
    is_torn: bool,
}

impl Paste {
    pub(super) const fn new() -> Self {
        Self {
            parser: Parser::new(),
            mode: Mode::Reading,
            first: None,
            rows_left: 0,
            has_red: false,
            has_gap: false,
            is_torn: false,
        }
    }

    #[inline(never)]
    pub(super) fn reset(&mut self) {
        *self = Self::new();
    }

    pub(super) fn is_reading_rows(&self) -> bool {
        self.parser.size().is_some()
    }

    /// Whether the next line is owed to a board, good or bad.
    pub(super) fn expects_rows(&self) -> bool {
        self.rows_left > 0
    }

    /// Skips the rest of a board whose error has been reported by other means.
    pub(super) fn abandon(&mut self) {
        self.end_text();
        (self.mode, self.has_red) = (Mode::Skipping, false);
    }

    /// Abandons a board that lost bytes, and tells whether that is news.
    pub(super) fn lose_input(&mut self) -> bool {
        self.end_text();
        (self.mode, self.first) = (Mode::Skipping, None);
        (self.rows_left, self.is_torn) = (0, true);
        !core::mem::replace(&mut self.has_gap, true)
    }

    /// Takes one byte. Every line ending comes as one LF.
    pub(super) fn feed(&mut self, byte: u8, report: Report<'_>) {
        if self.first.is_none() && !matches!(byte, b' ' | b'\t' | b'\n') {
            self.first = Some(byte);
            self.begin_line(byte, report);
        }
        match self.mode {
            Mode::Reading | Mode::Trying => self.parse(byte, report),
            // A second red marble, beyond the promised rows, is another board with no size line.
            Mode::Skipping if self.has_red && self.is_red(byte) && !self.expects_rows() => {
                self.report_unfinished(report);
            }
            Mode::Skipping => {}
        }
        self.has_red |= self.is_red(byte);
        if byte == b'\n' {
            self.end_line();
        }
    }

    /// A number may start the next board, which leaves one that is being read short of rows.
    fn begin_line(&mut self, byte: u8, report: Report<'_>) {
        match (self.mode, byte) {
            (Mode::Reading, b'1'..=b'9') if self.is_reading_rows() => {
                self.report_unfinished(report)
            }
            (Mode::Skipping, b'0'..=b'9') => {}
            _ => return,
        }
        self.mode = Mode::Trying;
    }

    fn parse(&mut self, byte: u8, report: Report<'_>) {
        let had_size = self.is_reading_rows();
        match (&self.parser.feed(byte), self.parser.size()) {
            (Ok(Some(board)), _) => {
                report(Ok(board));
                self.reset();
            }
            (Err(error), _) => {
                let is_no_size_line = matches!(error, ParseError::ExpectedSize { .. });
                let is_same_board = self.mode == Mode::Trying && (is_no_size_line || self.is_torn);
                self.mode = Mode::Skipping;
                if !is_same_board {
                    report(Err(error));
                    if !had_size {
                        self.begin_board(0);
                    }
                }
            }
            (Ok(None), Some((rows, _))) if !had_size => {
                (self.mode, self.first) = (Mode::Reading, None);
                self.begin_board(rows);
            }
            // Lines count from the size line, not from the blank ones before it.
            (Ok(None), None) if byte == b'\n' => _ = self.end_text(),
            (Ok(None), _) => {}
        }
    }

    fn begin_board(&mut self, rows: u8) {
        (self.rows_left, self.has_red, self.has_gap) = (rows, false, false);
    }

    fn report_unfinished(&mut self, report: Report<'_>) {
        if let Some(error) = &self.end_text() {
            report(Err(error));
        }
    }

    /// Starts the parser afresh, and gives what its text lacked.
    #[inline(never)]
    fn end_text(&mut self) -> Option<ParseError> {
        self.parser.finish().err()
    }

    fn is_red(&self, byte: u8) -> bool {
        self.first == Some(b'#') && byte.eq_ignore_ascii_case(&b'R')
    }

    fn end_line(&mut self) {
        if self.first.take().is_some() {
            self.rows_left = self.rows_left.saturating_sub(1);
        }
        self.is_torn = false;
    }
}
