//! A board on one line, such as `3 5/#####/#ROB#/#####`.

use super::state_machine::StateMachine;
use crate::{Board, ParseError, Tile};

/// A line, split as a one-line board. Nothing in it has been checked.
#[derive(Clone, Copy, Debug)]
pub struct OneLine<'a> {
    /// The text before the first `/` or `#`.
    size: &'a [u8],
    /// The rest of the line.
    rows: &'a [u8],
    /// The byte between the rows: `/` if the line holds one, or else a space.
    separator: u8,
}

impl<'a> OneLine<'a> {
    /// Splits any line.
    #[must_use]
    pub fn split(line: &'a [u8]) -> Self {
        let ends_size = |&byte: &u8| byte == b'/' || byte == Tile::WALL;
        let size_len = line.iter().position(ends_size).unwrap_or(0);
        let (size, rows) = line.split_at_checked(size_len).unwrap_or_default();
        let separator = match rows {
            [Tile::WALL, ..] if rows.iter().all(|&byte| byte != b'/') => b' ',
            _ => b'/',
        };
        Self {
            size,
            rows,
            separator,
        }
    }

    /// Whether the rest of the line was meant as a board's rows, valid or not. That takes more walls
    /// than a remark has, as in `5 5 # rows, columns`.
    #[must_use]
    pub fn has_rows(&self) -> bool {
        const MOST_IN_A_REMARK: usize = 8;

        self.rows.iter().filter(|&&byte| byte == Tile::WALL).count() > MOST_IN_A_REMARK
    }

    /// Reads the board into a blank `draft`.
    fn read(&self, tabs: Tabs, draft: &mut Board) -> Result<(), ParseError> {
        let mut machine = StateMachine::new();
        machine.read_all(self.size, draft)?;
        machine.separator = self.separator;
        // The first wall ends the size, even with no separator in front of it.
        if let [Tile::WALL, ..] = self.rows {
            machine.read_all(b"\n", draft)?;
        }
        match tabs {
            Tabs::BetweenCells => machine.read_all(self.rows, draft)?,
            Tabs::BetweenRows => {
                for byte in self.rows {
                    let byte = if *byte == b'\t' { b' ' } else { *byte };
                    machine.read_all(&[byte], draft)?;
                }
            }
        }
        machine.finish(draft)
    }
}

/// What the tabs in a line without `/` may separate. If both readings are valid they give the same
/// board, because the size and the order of the cells are the same.
#[derive(Clone, Copy)]
enum Tabs {
    BetweenCells,
    BetweenRows,
}

impl Board {
    /// Reads a board that stands on one line, with its size and its rows separated by `/`, or
    /// else by spaces or tabs. An error is placed as if each of them had a line of its own.
    ///
    /// ```
    /// use marble_core::{Board, board};
    ///
    /// let board = board!("3 5\n#####\n#ROB#\n#####");
    /// assert_eq!(Board::parse_line(b"3 5/#####/#ROB#/#####"), Ok(board));
    /// assert_eq!(Board::parse_line(b"3 5 ##### #ROB# #####"), Ok(board));
    /// assert_eq!(Board::parse_line(b"3 5\t#####\t#ROB#\t#####"), Ok(board));
    /// ```
    ///
    /// # Errors
    /// As for [`Self::parse`].
    pub fn parse_line(line: &[u8]) -> Result<Self, ParseError> {
        let (line, mut draft) = (OneLine::split(line), Self::BLANK);
        let mut read = line.read(Tabs::BetweenCells, &mut draft);
        if read.is_err() && line.separator == b' ' {
            draft = Self::BLANK;
            read = line.read(Tabs::BetweenRows, &mut draft);
        }
        read.map(|()| draft)
    }
}
