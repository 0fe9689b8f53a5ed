//! Tells what a line between the boards of a level pack is.

use crate::Tile;
use crate::parser::state_machine::is_size_line;

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Blank,
    /// `5 7`: two numbers and nothing else, even if no board can have that size.
    Size,
    /// `#R.O#`, `#RxO#` or `// # R . O #`: it has two walls, as any way to write a row does.
    Row,
    /// `Level #2`, `// par 3`, or anything else.
    Title,
}

/// The first line of some text, without its indent and any byte order mark.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    /// The line without its ending.
    text: &'a [u8],
    /// The column at which `text` starts. An editor does not count a byte order mark.
    pub(super) column: u32,
    /// The line, and all that follows it.
    pub(super) onwards: &'a [u8],
    /// All that follows the line's ending.
    pub(super) below: &'a [u8],
}

impl<'a> Line<'a> {
    /// The first line of `text`, unless that is empty.
    pub(super) const fn first(text: &'a [u8]) -> Option<Self> {
        // Files that are joined into one pack may each have brought a UTF-8 byte order mark.
        let mut onwards = match text {
            [] => return None,
            [0xef, 0xbb, 0xbf, rest @ ..] | rest => rest,
        };
        let mut column = 1u32;
        while let [b' ' | b'\t' | b'\x0c', rest @ ..] = onwards {
            (onwards, column) = (rest, column.saturating_add(1));
        }
        let mut len = 0;
        while len < onwards.len() && !matches!(onwards[len], b'\r' | b'\n') {
            len += 1;
        }
        let (text, below) = match onwards.split_at_checked(len) {
            Some((text, [b'\r', b'\n', below @ ..] | [_, below @ ..])) => (text, below),
            _ => (onwards, [].as_slice()),
        };
        Some(Self {
            text,
            column,
            onwards,
            below,
        })
    }

    pub(super) const fn kind(&self) -> Kind {
        match self.text {
            [] => Kind::Blank,
            text if is_size_line(text) => Kind::Size,
            text if count_walls(text) >= 2 => Kind::Row,
            _ => Kind::Title,
        }
    }

    /// Whether this title, such as `5x7`, starts with a digit and stands where a size line should:
    /// directly above a row.
    pub(super) const fn is_garbled_size(&self) -> bool {
        matches!(self.text, [b'0'..=b'9', ..])
            && matches!(Self::first(self.below), Some(next) if matches!(next.kind(), Kind::Row))
    }
}

/// How many `#` in a line could be walls.
const fn count_walls(line: &[u8]) -> usize {
    const WALL: u8 = Tile::WALL;

    // The marks of a Markdown heading count as one, like the mark of `# a comment`.
    let (mut rest, mut walls) = match line {
        [WALL, WALL, b' ', heading @ ..] | [WALL, WALL, WALL, b' ', heading @ ..]
            if !heading.trim_ascii().is_empty() =>
        {
            (heading, 1)
        }
        _ => (line, 0),
    };
    while let [byte, after @ ..] = rest {
        // A lone `0` is no number here, because it may be the hole.
        let is_before_number = matches!(after, [b'1'..=b'9', ..] | [b'0', b'0'..=b'9', ..]);
        walls += (*byte == WALL && !is_before_number) as usize;
        rest = after;
    }
    walls
}
