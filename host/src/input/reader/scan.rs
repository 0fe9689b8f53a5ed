//! Says where the rows stand in one line of text.

use marble_core::Tile;

/// Some of a line's characters, by their indices.
pub type Span = std::ops::Range<usize>;

pub const WALL: char = Tile::Wall.symbol();

pub fn is_cell(symbol: char) -> bool {
    Tile::from_symbol(symbol).is_some()
}

/// Every space, and what shows as nothing. Bytes that were not UTF-8 count too, because that is how
/// the no-break and wide spaces of legacy encodings arrive.
pub fn is_space(symbol: char) -> bool {
    let is_invisible = matches!(symbol, '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}');
    !symbol.is_ascii_graphic() && (symbol.is_whitespace() || is_invisible || symbol == '\u{fffd}')
}

/// What may stand between the cells of a row, as in a spreadsheet, a table or a list.
pub fn is_spacing(symbol: char) -> bool {
    is_space(symbol) || matches!(symbol, ',' | ';' | '|' | '"' | '\'')
}

/// The characters of `text` that are not spacing.
pub fn symbols(text: &[char]) -> impl Iterator<Item = char> + Clone {
    text.iter().copied().filter(|&symbol| !is_spacing(symbol))
}

/// Whether `text` is three cells or more, with a wall at each end.
pub fn is_intact(text: &[char]) -> bool {
    let belongs = |&it: &char| is_cell(it) || is_spacing(it);
    matches!(text, [WALL, inner @ .., WALL] if inner.iter().all(belongs) && symbols(inner).any(is_cell))
}

/// The end of the stretch of characters, from index `start` on, that `belongs` accepts.
pub fn end_of(text: &[char], start: usize, belongs: impl Fn(char) -> bool) -> usize {
    start + text[start..].iter().take_while(|&&it| belongs(it)).count()
}

/// The rows of a line: its runs of cells from a wall to a wall, or else the same without spacing.
///
/// `due` is the width of the board above. A reading that gives a row for it wins, even a damaged one.
/// `is_in_comment` says that its lines start with `#`, so that `# # R O B #` may be five cells.
pub fn rows(text: &[char], due: Option<usize>, is_in_comment: bool) -> Vec<Span> {
    // Control characters among bytes that are not UTF-8 are no text, and hold rows only by chance.
    let is_control = |it: &char| matches!(it, '\x01'..='\x08' | '\x0e'..='\x1f');
    if !text.contains(&WALL) || text.contains(&'\u{fffd}') && text.iter().any(is_control) {
        return Vec::new();
    }
    let first_wall = end_of(text, 0, |it| it != WALL);
    let tight = || runs(text, first_wall, is_cell);
    let spaced = |from| runs(text, from, |it| is_cell(it) || is_spacing(it));
    let after_mark = first_wall + usize::from(is_in_comment && is_mark(text, first_wall));

    let width = |row: &Span| symbols(&text[row.clone()]).count();
    let fitting = |rows: Vec<_>| rows.iter().any(|it| Some(width(it)) == due).then_some(rows);
    let any = |rows: Vec<_>| (!rows.is_empty()).then_some(rows);
    let damaged = || Some(vec![damaged_row(text, first_wall, due)?]);
    let rows = fitting(tight())
        .or_else(|| fitting(spaced(after_mark)))
        .or_else(|| due.and_then(|_| damaged()))
        .or_else(|| any(tight()))
        .or_else(|| any(spaced(first_wall)))
        .or_else(damaged);

    // On a line with several rows, a damaged one may stand between two of them.
    let mut all: Vec<Span> = Vec::new();
    for row in rows.unwrap_or_default() {
        let between = |last: &Span| damaged_row(&text[..row.start], last.end, Some(width(last)));
        all.extend(all.last().and_then(between));
        all.push(row);
    }
    all
}

/// Whether the wall at `index` has a space after it, as the mark of a comment does.
fn is_mark(text: &[char], index: usize) -> bool {
    text.get(index + 1).copied().is_some_and(is_space)
}

/// The intact rows from index `from` on, one for each stretch of characters that `belongs` accepts.
fn runs(text: &[char], mut from: usize, belongs: impl Fn(char) -> bool) -> Vec<Span> {
    let runs = std::iter::from_fn(|| {
        let start = end_of(text, from, |it| it != WALL);
        from = end_of(text, start, &belongs);
        Some(start..(start..from).rfind(|&it| text[it] == WALL)? + 1)
    });
    runs.filter(|run| is_intact(&text[run.clone()])).collect()
}

/// The row with one slip in it, such as `#RxB#` or `#R.B.`, from index `from` on. More would make it
/// a word, like `#Board` or `#10.`.
fn damaged_row(text: &[char], from: usize, due: Option<usize>) -> Option<Span> {
    let mut walls = (from..text.len()).filter(|&index| text[index] == WALL);
    let (first, last) = (walls.clone().next()?, walls.clone().next_back()?);
    let tight_start = walls.find(|&index| index < last && !is_mark(text, index));
    let is_spaced = tight_start.is_none() && is_mark(text, first);
    let mut start = tight_start.unwrap_or(first);
    while start > 0 && is_cell(text[start - 1]) {
        start -= 1;
    }
    let goes_on = |it: char| is_cell(it) || it.is_alphanumeric() || is_spaced && is_spacing(it);
    let span = start..(last..end_of(text, last, goes_on)).rfind(|&it| !is_spacing(text[it]))? + 1;

    let row = &text[span.clone()];
    let count = |counts: fn(&char) -> bool| symbols(row).filter(counts).count();
    let letters = count(|&it| it.is_alphanumeric() && !is_cell(it));
    let (width, walls, has_space) = (count(|_| true), count(|&it| it == WALL), row.contains(&' '));
    let is_near = match due {
        // With no board above it, a row can only be a top wall.
        None => width > 2 && walls + 1 == width && !has_space,
        Some(_) if width < 3 => due == Some(3) && width == 2 && letters == 0 && !has_space,
        // Only the width tells a spaced row from a title such as `# 10 #`.
        Some(due) if has_space => width.abs_diff(due) <= 1 && row.len() > 2 * (width - 1),
        Some(due) => width <= due + 1,
    };
    let slips = letters + usize::from(matches!(*row, [.., end] if end != WALL && is_cell(end)));
    // A sentence may end in a wall.
    let is_full_stop = walls > 2 && walls + 1 == width && row.ends_with(&['.']);
    (is_near && !is_full_stop && slips <= 1).then_some(span)
}
