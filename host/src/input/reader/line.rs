//! One line of a file: what it says once the marks around it are off, and what kind of line it is.

use std::char::REPLACEMENT_CHARACTER;
use std::ops::Range;
use std::rc::Rc;

use marble_core::__private::OneLine;
use marble_core::{Board, Parser, Tile};

/// What may open a line of a board that stands in a comment, a quote, a string or a web page.
const OPENERS: &[&str] = &[
    "/", "*", "!", "--", "- ", ";", "%", ">", "|", "\"", "'", "`", "[", "(", "{", "<!--", "<pre>",
    "<code>", "<p>", "REM ", "rem ",
];

/// What may close such a line.
const CLOSERS: &[&str] = &[
    "*/", "-->", "|", "\"", "'", "`", "]", ")", "}", ",", ";", "+", "\\", "\\n", "\\r", "</pre>",
    "</code>", "</p>", "<br>", "<br/>", "<br />",
];

/// What a wide space (U+3000) becomes when it is read as UTF-8: from Shift JIS, and from little-
/// and big-endian UTF-16 with no byte order mark. In UTF-16 the second NUL is its neighbour's.
///
/// That leaves one corner. UTF-16 with no byte order mark may be refused if it has typographic
/// spaces on a board's lines, or wide spaces that start the file or follow one another. Saving the
/// file as UTF-8 cures it.
const MISREAD_WIDE_SPACES: [&str; 3] = ["\u{fffd}@", "\0\x000", "0\0\0"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// Nothing, or only marks, such as `//` or a Markdown fence.
    Blank,
    /// Two numbers, such as `4 6` or `4x6`.
    Size,
    /// All the rows of a board, perhaps after its size.
    OneLineBoard,
    Row,
    Text,
}

#[derive(Clone)]
pub(super) struct Line {
    pub(super) number: u64,
    /// How many blank lines came just before this one.
    pub(super) gap: u32,
    /// The whole line, to show in a message.
    pub(super) text: Rc<str>,
    /// The line held NULs or bytes that are not UTF-8, and they were passed over. They may have
    /// been spaces, or a word in a legacy encoding.
    pub(super) is_lossy: bool,
    /// The column in `text`, from 1, at which `content` starts.
    pub(super) column: usize,
    /// What stands between the marks, with one byte for each character, so that a position in it
    /// maps straight to a column. Every kind of space is a plain one.
    pub(super) content: Vec<u8>,
}

impl Line {
    pub(super) fn new(number: u64, text: &str) -> Self {
        let is_lossy = text.contains(['\0', REPLACEMENT_CHARACTER]);
        let text: Rc<str> = if is_lossy {
            let with_space = |text: String, misread| text.replace(misread, " ");
            let text = MISREAD_WIDE_SPACES
                .into_iter()
                .fold(text.into(), with_space);
            text.replace('\0', "").into()
        } else {
            text.into()
        };
        let (column, content) = without_marks(&text);
        let line = Self {
            number,
            gap: 0,
            text,
            is_lossy,
            column,
            content,
        };
        // A `#` is a comment mark in front of a size, as in `# 4 6`. In front of a row it may be a
        // wall, and only the whole board can tell.
        let comment = line
            .content
            .starts_with(b"# ")
            .then(|| line.part(1..line.content.len()));
        comment
            .filter(|it| it.is_size() || it.is_one_line_board())
            .unwrap_or(line)
    }

    pub(super) fn kind(&self) -> Kind {
        let is_fence = || self.text.contains("```") && !self.content.contains(&b'#');
        if self.content.is_empty() || self.text.trim_matches(is_space) == "#" || is_fence() {
            Kind::Blank
        } else if self.is_size() {
            Kind::Size
        } else if self.is_one_line_board() {
            Kind::OneLineBoard
        } else if self.is_row() {
            Kind::Row
        } else {
            Kind::Text
        }
    }

    /// The content without its spaces.
    pub(super) fn symbols(&self) -> impl Iterator<Item = u8> {
        self.content.iter().copied().filter(|&byte| byte != b' ')
    }

    pub(super) fn words(&self) -> impl Iterator<Item = &[u8]> {
        self.content
            .split(|&byte| byte == b' ')
            .filter(|word| !word.is_empty())
    }

    pub(super) fn width(&self) -> usize {
        self.symbols().count()
    }

    /// The width without a first `#` that may be a comment mark, as in `# #R.B#`.
    pub(super) fn least_width(&self) -> usize {
        self.width() - usize::from(self.content.starts_with(b"# "))
    }

    pub(super) fn is_all_wall(&self) -> bool {
        self.symbols().all(|symbol| symbol == b'#')
    }

    /// Whether bytes that were not UTF-8 stood beside a space, as a word would.
    pub(super) fn has_lost_word(&self) -> bool {
        self.is_lossy && (self.text.contains("\u{fffd} ") || self.text.contains(" \u{fffd}"))
    }

    /// Whether there is a space after every symbol, as in `# R . B #`.
    pub(super) fn is_spaced_out(&self) -> bool {
        self.words().all(|word| word.len() == 1)
    }

    /// A size line as the core takes it: the `x` of `6x5`, or the comma of `6, 5`, is a space.
    pub(super) fn plain_size(&self) -> Vec<u8> {
        let mut size = self.content.clone();
        if let Some(separator) = size.iter_mut().find(|byte| b"xX,;".contains(byte)) {
            *separator = b' ';
        }
        size
    }

    /// The rows and columns that a size line gives, if a board can have them.
    pub(super) fn size(&self) -> Option<(usize, usize)> {
        let mut parser = Parser::new();
        parser.feed_slice(&mut self.plain_size().as_slice()).ok()?;
        parser.feed(b'\n').ok()?;
        let (rows, columns) = parser.size()?;
        Some((rows.into(), columns.into()))
    }

    /// Whether a size line with no rows after it may be something else: `10x10` may be a title,
    /// `1 2` is no board's size, and a line that lost bytes may have had words.
    pub(super) fn may_be_title(&self) -> bool {
        self.size().is_none() || self.is_lossy || self.plain_size() != self.content
    }

    /// The size and the rows of a one-line board, each as a line of its own.
    pub(super) fn split_board(&self) -> (Option<Self>, Vec<Self>) {
        let line = OneLine::split(&self.content);
        let size_line = (!line.size.is_empty()).then(|| self.part(0..line.size.len()));
        let (mut rows, mut start) = (Vec::new(), line.size.len());
        for row in line.rows.split(|&byte| byte == line.separator) {
            if !row.trim_ascii().is_empty() {
                rows.push(self.part(start..start + row.len()));
            }
            start += row.len() + 1;
        }
        (size_line, rows)
    }

    /// A line whose content is this part of the content, less the spaces at its ends.
    fn part(&self, range: Range<usize>) -> Self {
        let content = self.content[range.clone()].trim_ascii_start();
        Self {
            column: self.column + range.end - content.len(),
            content: content.trim_ascii_end().to_vec(),
            text: Rc::clone(&self.text),
            ..*self
        }
    }

    /// Two plain numbers count even if no board has that size, so that `11 5` gets its error.
    fn is_size(&self) -> bool {
        let is_number = |word: &[u8]| {
            let ([b'-' | b'+', digits @ ..] | digits) = word;
            digits.iter().all(u8::is_ascii_digit)
        };
        self.words().all(is_number) && self.words().count() == 2 || self.size().is_some()
    }

    fn is_one_line_board(&self) -> bool {
        let line = OneLine::split(&self.content);
        line.has_rows() && (line.size.is_empty() || self.part(0..line.size.len()).is_size())
    }

    /// Whether a board can be as wide as this line.
    pub(super) fn fits_a_board(&self) -> bool {
        self.width() <= Board::MAX_SIDE.into()
    }
}

/// A set of pieces, with one bit each for the red marble, the blue marble and the hole.
pub(super) type Pieces = u8;
pub(super) const ALL_PIECES: Pieces = 0b111;

pub(super) fn piece(symbol: char) -> Pieces {
    let piece = Tile::from_symbol(symbol).and_then(Tile::piece);
    piece.map_or(0, |piece| 1 << piece as u8)
}

/// The pieces in these rows. The letters of a remark, as in `##### <- here`, don't count.
pub(super) fn pieces(rows: &[Line]) -> Pieces {
    let words = rows.iter().flat_map(Line::words);
    let cells = words
        .filter(|word| word.len() == 1 || word.contains(&b'#'))
        .flatten();
    cells.fold(0, |all, &cell| all | piece(cell.into()))
}

pub(super) fn has_floor(rows: &[Line]) -> bool {
    rows.iter().any(|row| row.content.contains(&b'.'))
}

pub(super) fn is_wall(word: &[u8]) -> bool {
    word.iter().all(|&symbol| symbol == b'#')
}

/// Whether these are three cells or more, with a wall at each end.
pub(super) fn is_whole_row(symbols: &[u8]) -> bool {
    matches!(symbols, [b'#', _, .., b'#']) && symbols.iter().copied().all(is_cell)
}

pub(super) fn is_cell(symbol: u8) -> bool {
    Tile::from_symbol(symbol.into()).is_some()
}

/// Every space, and the marks that show as nothing: zero widths, a byte order mark, Ctrl-Z. Bytes
/// that were not UTF-8 count too, because Latin-1's no-break space and EUC's wide one are such.
fn is_space(symbol: char) -> bool {
    let is_invisible = matches!(
        symbol,
        '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' | '\x1a'
    );
    symbol.is_whitespace() || is_invisible || symbol == REPLACEMENT_CHARACTER
}

/// The [`Line::column`] and [`Line::content`] of `text`.
fn without_marks(text: &str) -> (usize, Vec<u8>) {
    let mut rest = text.trim_start_matches(is_space);
    if rest.is_empty() {
        return (1, Vec::new());
    }
    while let Some(inner) = OPENERS.iter().find_map(|opener| rest.strip_prefix(opener)) {
        rest = inner.trim_start_matches(is_space);
    }
    let column = text[..text.len() - rest.len()].chars().count() + 1;
    rest = rest.trim_end_matches(is_space);
    while let Some(inner) = CLOSERS.iter().find_map(|closer| rest.strip_suffix(closer)) {
        rest = inner.trim_end_matches(is_space);
    }

    // One comma among cells is a slip, but a spreadsheet's row has nearly as many as cells.
    let is_packing = |symbol: char| matches!(symbol, ',' | ';' | '"');
    let separators = rest.matches([',', ';']).count();
    let cells = || {
        rest.chars()
            .filter(|&it| !is_packing(it) && !is_space(it))
            .count()
    };
    let is_spreadsheet = separators >= 2 && rest.contains('#') && 2 * separators >= cells();
    let content = rest.chars().map(|symbol| match symbol {
        _ if is_space(symbol) || is_spreadsheet && is_packing(symbol) => b' ',
        '\u{d7}' => b'x',
        _ if symbol.is_ascii() => symbol as u8,
        _ => u8::MAX,
    });
    let content: Vec<u8> = content.collect();
    let indent = content.len() - content.trim_ascii_start().len();
    (column + indent, content.trim_ascii().to_vec())
}
