//! Looks back from a bottom wall for rows that the core's parser accepts as a board.
//!
//! The bottom wall says what the rows must look like: which symbol is the wall, how many cells
//! there are, and how far apart they stand. Whatever does not look like that is left aside.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use marble_core::Board;

use super::Lookalike;
use super::symbols::{LINE_ENDING, Symbol};
use crate::input::reader::line::{ALL_PIECES, piece};

const MIN_SIDE: usize = Board::MIN_SIDE as usize;
const MAX_SIDE: usize = Board::MAX_SIDE as usize;

/// How far apart two rows of one board may be: three lines may come between, or a long remark.
const REACH: u64 = 5 * LINE_ENDING;

/// How many rows are gathered above a bottom wall. The words around a board may hold some too.
const MAX_ROWS: usize = 3 * MAX_SIDE;

/// A board and the words between its rows have no more symbols than this.
pub(super) const MAX_SYMBOLS: usize = MAX_SIDE * REACH as usize;

/// The lookalike whose bottom wall ends with `symbols[last]`, if there is one.
pub(super) fn board_ending_at(symbols: &[Symbol], last: usize) -> Option<Lookalike> {
    let shape = Shape::of_wall_ending_at(symbols, last)?;
    let (first, width) = board_among_words(symbols, last, shape)
        .map(|first| (first, shape.width))
        .or_else(|| board_of_square_cells(&symbols[..=last], shape))
        .or_else(|| board_without_breaks(&symbols[..=last], shape.wall))?;
    let Symbol { line, column, .. } = symbols[first];
    Some(Lookalike {
        line,
        column,
        width,
    })
}

/// How the rows of one board are written. `X X X X` has the wall `X`, the width 4 and the step 2.
#[derive(Clone, Copy)]
struct Shape {
    wall: char,
    width: usize,
    /// The distance from one cell to the next.
    step: u64,
}

impl Shape {
    /// The shape of the wall that ends with `symbols[last]`. A wall is any symbol but a piece or
    /// `.`, three times or more and evenly spaced. It is counted only as far as any board's could go.
    fn of_wall_ending_at(symbols: &[Symbol], last: usize) -> Option<Self> {
        let [.., before, end] = &symbols[..=last] else {
            return None;
        };
        if before.value != end.value || end.value == '.' || piece(end.value) != 0 {
            return None;
        }
        let mut shape = Self {
            wall: end.value,
            width: 1,
            step: end.position - before.position,
        };
        while shape.width <= 2 * MAX_SIDE && shape.joins(symbols, last + 1 - shape.width) {
            shape.width += 1;
        }
        (shape.width >= MIN_SIDE && !shape.joins(symbols, last + 1)).then_some(shape)
    }

    /// Whether `symbols[index]` and the symbol before it are walls that stand side by side.
    fn joins(self, symbols: &[Symbol], index: usize) -> bool {
        matches!(
            symbols.get(index.saturating_sub(1)..=index),
            Some([left, right]) if left.value == self.wall
                && right.value == self.wall
                && right.position - left.position == self.step
        )
    }

    /// The row of this shape that ends with `symbols[last]`. A cell with no symbol is a space.
    ///
    /// ```text
    /// for #####, these hold a row      log("#R.B#")    #R B#
    /// and these don't                  #R.B##          #R..B#       #1: x#
    /// ```
    fn row_ending_at(self, symbols: &[Symbol], last: usize) -> Option<Row> {
        let length = self.step * (self.width as u64 - 1);
        let start = symbols[last].position.checked_sub(length)?;
        let before = symbols[..last].iter().rev();
        let first = last - before.take_while(|it| it.position >= start).count();
        if self.joins(symbols, first) || self.joins(symbols, last + 1) {
            return None;
        }
        let mut cells = vec![' '; self.width];
        for symbol in &symbols[first..=last] {
            let offset = symbol.position - start;
            if !offset.is_multiple_of(self.step) {
                return None;
            }
            cells[(offset / self.step) as usize] = symbol.value;
        }
        Row::new(cells, self.wall, first..=last)
    }
}

/// Cells that may be a row of a board, as they are written.
struct Row {
    cells: Vec<char>,
    /// The one symbol in it that is neither a wall nor a piece, if it has any.
    floor: Option<char>,
    /// The indices of its symbols.
    span: RangeInclusive<usize>,
}

impl Row {
    /// A row has a wall at each end, and only one symbol for its floor.
    fn new(cells: Vec<char>, wall: char, span: RangeInclusive<usize>) -> Option<Self> {
        let mut floors = cells.iter().filter(|&&it| it != wall && piece(it) == 0);
        let floor = floors.next().copied();
        let has_walls = cells.first() == Some(&wall) && cells.last() == Some(&wall);
        (has_walls && floors.all(|&it| Some(it) == floor)).then_some(Self { cells, floor, span })
    }

    fn has_only(&self, floor: char) -> bool {
        self.floor.is_none_or(|own| own == floor)
    }
}

/// The index at which a board starts, if its rows stand apart from each other and from any words.
///
/// ```text
/// rows.add("#####");          ["#####", "#R.O#", "#B..#", "#####"]
/// rows.add("#R.O#");
/// rows.add("#B..#");
/// rows.add("#####");
/// ```
fn board_among_words(symbols: &[Symbol], last: usize, shape: Shape) -> Option<usize> {
    if shape.width > MAX_SIDE {
        return None;
    }
    let candidates = rows_above(symbols, last, shape);
    if !has_all_pieces(&candidates) {
        return None;
    }
    // A `0` counts as the hole, but it is also the usual floor where the walls are `1`.
    let floors = candidates.iter().filter_map(|row| row.floor);
    let floors = BTreeSet::from_iter(floors.chain(['.', '0']));
    floors.into_iter().find_map(|floor| {
        let mut rows = Vec::from_iter(candidates.iter().filter(|row| row.has_only(floor)));
        // Two rows share no symbol. In `#R# # red`, either `#R#` is a row or `# #` is.
        rows.dedup_by(|row, below| row.span.end() >= below.span.start());
        tallest_board(&rows, shape.wall, floor).or_else(|| {
            // The words beside a row may be another row, as in `#R..B# -> #..RB#`.
            rows.dedup_by_key(|row| symbols[*row.span.start()].line);
            tallest_board(&rows, shape.wall, floor)
        })
    })
}

/// The wall that ends with `symbols[last]`, and then the rows above it, as long as each is within
/// [`REACH`] of the one below.
fn rows_above(symbols: &[Symbol], last: usize, shape: Shape) -> Vec<Row> {
    let (mut rows, mut below) = (Vec::new(), symbols[last].position);
    for (index, symbol) in symbols[..=last].iter().enumerate().rev() {
        if symbol.position + REACH < below || rows.len() == MAX_ROWS {
            break;
        }
        if symbol.value == shape.wall
            && let Some(row) = shape.row_ending_at(symbols, index)
        {
            below = symbols[*row.span.start()].position;
            rows.push(row);
        }
    }
    rows
}

/// The index at which a board starts and its width, if each of its cells is two characters wide,
/// which looks square in a terminal.
///
/// ```text
/// ██████████
/// ██R O B ██
/// ██████████
/// ```
fn board_of_square_cells(symbols: &[Symbol], shape: Shape) -> Option<(usize, usize)> {
    let (width, step) = (shape.width / 2, 2);
    if shape.step != 1 || shape.width % 2 == 1 || width < MIN_SIDE {
        return None;
    }
    let parity = symbols.last()?.column % 2;
    let is_second_half = |index: usize| {
        symbols[index].column % 2 == parity
            && index > 0
            && symbols[index - 1].value == symbols[index].value
    };
    let latest = symbols.len().saturating_sub(2 * MAX_SIDE * MAX_SIDE)..symbols.len();
    let kept = Vec::from_iter(latest.filter(|&index| !is_second_half(index)));
    let halved = Vec::from_iter(kept.iter().map(|&index| symbols[index]));
    let shape = Shape {
        width,
        step,
        ..shape
    };
    let first = board_among_words(&halved, halved.len().checked_sub(1)?, shape)?;
    Some((kept[first], width))
}

/// The index at which a board starts and its width, if it is the last of `symbols` and nothing
/// shows where its rows end. It needs a `.`, or else `======ROB======` would be a board.
///
/// ```text
/// solve(4, 5, "######R.O##B..######")
/// ```
fn board_without_breaks(symbols: &[Symbol], wall: char) -> Option<(usize, usize)> {
    (MIN_SIDE..=MAX_SIDE).find_map(|width| {
        let ends = (width..=symbols.len()).rev().step_by(width);
        let rows = ends.take(MAX_SIDE).map_while(|end| {
            let cells = symbols[end - width..end].iter().map(|symbol| symbol.value);
            Row::new(cells.collect(), wall, end - width..=end - 1)
        });
        let rows = Some(Vec::from_iter(rows)).filter(|rows| has_all_pieces(rows))?;
        let first = tallest_board(&Vec::from_iter(&rows), wall, '.')?;
        let has_floor = symbols[first..].iter().any(|symbol| symbol.value == '.');
        has_floor.then_some((first, width))
    })
}

/// Most walls are decoration and have no pieces above them, so this saves asking the parser.
fn has_all_pieces(rows: &[Row]) -> bool {
    let cells = rows.iter().flat_map(|row| &row.cells);
    cells.fold(0, |all, &cell| all | piece(cell)) == ALL_PIECES
}

/// The index at which the tallest valid board starts. `rows` go up from its bottom wall.
fn tallest_board(rows: &[&Row], wall: char, floor: char) -> Option<usize> {
    let heights = MIN_SIDE..=rows.len().min(MAX_SIDE);
    let mut boards = heights.rev().map(|height| &rows[..height]);
    let board = boards.find(|rows| is_valid(rows, wall, floor) && !is_framed_word(rows, wall))?;
    board.last().map(|top| *top.span.start())
}

/// Asks the core's parser, with `#` and `.` in place of the wall and the floor.
fn is_valid(rows: &[&Row], wall: char, floor: char) -> bool {
    let usual_symbol = |&cell: &char| match cell {
        _ if cell == wall => '#',
        _ if cell == floor => '.',
        _ if piece(cell) != 0 => cell,
        _ => '?',
    };
    let mut text = format!("{} {}", rows.len(), rows[0].cells.len());
    for row in rows.iter().rev() {
        text.push('\n');
        text.extend(row.cells.iter().map(usual_symbol));
    }
    text.parse::<Board>().is_ok()
}

/// Whether these rows are one word in a frame, whose spaces or other letters pass for a floor.
/// Frames are not drawn with letters.
///
/// ```text
/// *******        ======
/// * Orb *        =Robe=
/// *******        ======
/// ```
fn is_framed_word(rows: &[&Row], wall: char) -> bool {
    let texts = Vec::from_iter(rows.iter().map(|row| String::from_iter(&row.cells)));
    let insides = texts.iter().map(|text| text.trim_matches(wall));
    let [inside] = Vec::from_iter(insides.filter(|it| !it.trim().is_empty()))[..] else {
        return false;
    };
    let word = inside.trim();
    let is_word = word.chars().all(char::is_alphabetic) && !wall.is_alphabetic();
    let is_padded = inside.starts_with(' ') && inside.ends_with(' ');
    is_word && (is_padded || word.len() > "ROB".len())
}
