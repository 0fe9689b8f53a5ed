//! Reads a text of several boards, with titles and comments between them.
//!
//! [`Line::kind`] decides where a board begins, and the state machine reads it from there. All of
//! this is `const`, so that the macros in `pack_macros` have the same grammar at compile time.

mod line;

use core::iter::FusedIterator;

use super::state_machine::StateMachine;
use crate::{Board, Location, ParseError};
use line::{Kind, Line};

impl Board {
    /// Reads each board of a level pack.
    ///
    /// A board is written as for [`Parser`](crate::Parser). Between boards, a line is passed over
    /// as a title unless it could belong to a board: it is two numbers, which start one, or it has
    /// two `#`, as a row does. The `#` of `#2` does not count, and the `##` or `###` in front of a
    /// heading counts as one. So a board that has lost its size line is an error.
    ///
    /// An error's line counts from the top of `text`. The iterator then goes on below the bad
    /// board's rows, so the other boards are still read.
    ///
    /// ```
    /// use marble_core::{Board, board};
    ///
    /// let pack = "Level #1\n3 5\n#####\n#ROR#\n#####\n\n// par 1\n3 5\n#####\n#ROB#\n#####";
    /// let mut levels = Board::parse_all(pack.as_bytes());
    ///
    /// let error = levels.next().unwrap().unwrap_err();
    /// assert_eq!(error.to_string(), "line 4, column 4: the board has a second red marble (R)");
    /// assert_eq!(levels.next(), Some(Ok(board!("3 5\n#####\n#ROB#\n#####"))));
    /// assert_eq!(levels.next(), None);
    /// ```
    pub const fn parse_all(text: &[u8]) -> Boards<'_> {
        Boards {
            unread: text,
            line_number: 1,
        }
    }
}

/// The iterator that [`Board::parse_all`] returns.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[must_use = "no board is read until the iterator is used"]
pub struct Boards<'a> {
    /// The rest of the pack, from the start of a line.
    unread: &'a [u8],
    /// The number of that line, from 1.
    line_number: u32,
}

impl<'a> Boards<'a> {
    /// The same as `next`, which a `const fn` can't call.
    pub(super) const fn next_board(&mut self) -> Option<Result<Board, ParseError>> {
        while let Some(line) = Line::first(self.unread) {
            let at = Location {
                line: self.line_number,
                column: line.column,
            };
            match line.kind() {
                Kind::Size => return Some(self.read_board(line, at)),
                Kind::Row => {
                    self.skip_bad_board(line, 0);
                    return Some(Err(ParseError::StrayRow { at }));
                }
                // The row would be an error anyway, but this puts the error on the line to mend.
                Kind::Title if line.is_garbled_size() => return Some(self.read_board(line, at)),
                Kind::Title | Kind::Blank => self.skip(line),
            }
        }
        None
    }

    /// Reads the board whose `size_line` is the next line, and starts `at` this place.
    const fn read_board(&mut self, size_line: Line<'a>, at: Location) -> Result<Board, ParseError> {
        let (mut machine, mut draft) = (StateMachine::starting_at(at), Board::BLANK);
        let mut unread = size_line.onwards;
        let result = match machine.read(&mut unread, &mut draft) {
            Ok(()) => machine.finish(&mut draft),
            error => error,
        };
        if let Err(error) = result {
            self.skip_bad_board(size_line, draft.rows());
            return Err(error);
        }
        (self.unread, self.line_number) = machine.next_line(unread);
        Ok(draft)
    }

    /// Skips a bad board from its `first_line`, which is the next one. The board takes in the rows
    /// that are due by its size, however damaged, and the rows directly below those. Another size
    /// line ends it sooner.
    const fn skip_bad_board(&mut self, first_line: Line<'a>, mut rows_due: u8) {
        self.skip(first_line);
        while let Some(line) = Line::first(self.unread) {
            match line.kind() {
                Kind::Size => return,
                Kind::Blank | Kind::Title if rows_due == 0 => return,
                Kind::Blank => {}
                Kind::Row | Kind::Title => rows_due = rows_due.saturating_sub(1),
            }
            self.skip(line);
        }
    }

    /// Moves past `line`, which is the next one.
    const fn skip(&mut self, line: Line<'a>) {
        (self.unread, self.line_number) = (line.below, self.line_number.saturating_add(1));
    }
}

impl Iterator for Boards<'_> {
    type Item = Result<Board, ParseError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_board()
    }
}

impl FusedIterator for Boards<'_> {}
