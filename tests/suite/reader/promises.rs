//! The first two promises of `docs/puzzle.md`, held against boards with up to three slips.

use fastrand::Rng;
use marble_tests::boards;

use crate::support::reader::{read, sizeless};

const CASES: usize = 10_000;

/// Where a board's size and rows stand.
#[derive(Clone, Copy)]
enum Layout {
    /// Each row on a line of its own, between a prefix and a suffix.
    Lines(&'static str, &'static str),
    /// All rows on one line, with `/` between them.
    OneLine,
}

const LAYOUTS: [Layout; 9] = [
    Layout::Lines("", ""),
    Layout::Lines("", ""),
    Layout::Lines("", ""),
    Layout::Lines("// ", ""),
    Layout::Lines("09:15:02 -> ", ""),
    Layout::Lines("log: ", ""),
    Layout::Lines("rows.add(\"", "\");"),
    Layout::Lines("", "   both marbles"),
    Layout::OneLine,
];

/// What a slip may type.
const SYMBOLS: [char; 14] = [
    '#', '.', 'R', 'B', 'O', 'x', 'y', 'x', 'y', '7', '…', ',', '-', ' ',
];

/// A board as someone has typed it.
struct Typed {
    size: Option<[usize; 2]>,
    rows: Vec<Vec<char>>,
}

impl Typed {
    fn new(board: &str, between_cells: &str, has_size: bool) -> Self {
        let rows = Vec::from_iter(sizeless(board).lines());
        let spaced = |row: &&str| {
            let cells = Vec::from_iter(row.chars().map(String::from));
            Vec::from_iter(cells.join(between_cells).chars())
        };
        Self {
            size: has_size.then_some([rows.len(), rows[0].len()]),
            rows: rows.iter().map(spaced).collect(),
        }
    }

    fn slip(&mut self, rng: &mut Rng) {
        if let Some(size) = self.size.as_mut().filter(|_| rng.u8(..3) == 0) {
            match rng.u8(..3) {
                0 => size.reverse(),
                side => size[usize::from(side) - 1] = rng.usize(1..=12),
            }
            return;
        }
        let index = rng.usize(..self.rows.len());
        let has_other_rows = self.rows.len() > 1;
        let row = &mut self.rows[index];
        let (column, symbol) = (rng.usize(..row.len()), rng.choice(SYMBOLS).unwrap());
        match rng.u8(..9) {
            0..=1 => row.insert(rng.usize(..=row.len()), symbol),
            2 => _ = row.remove(column),
            3 if has_other_rows => _ = self.rows.remove(index),
            4 => self.rows.insert(index, self.rows[index].clone()),
            5 if index > 0 => {
                let lower = self.rows.remove(index);
                self.rows[index - 1].extend(lower);
            }
            _ => row[column] = symbol,
        }
    }

    fn text(&self, layout: Layout) -> String {
        let size = self.size.map(|[rows, columns]| format!("{rows} {columns}"));
        let lines = size
            .into_iter()
            .chain(self.rows.iter().map(String::from_iter));
        match layout {
            Layout::Lines(prefix, suffix) => lines
                .map(|line| format!("{prefix}{line}{suffix}\n"))
                .collect(),
            Layout::OneLine => Vec::from_iter(lines).join("/") + "\n",
        }
    }

    /// Whether the first promise covers these rows: they stand together, with a wall row and all three
    /// pieces. On a line with words, cells count only beside a `#`, and `# R` before a word is a
    /// comment.
    fn must_not_vanish(&self, layout: Layout) -> bool {
        let (prefix, suffix) = match layout {
            Layout::Lines(prefix, suffix) => (prefix, suffix),
            Layout::OneLine => ("", ""),
        };
        let has_words = [prefix, suffix].concat().contains(char::is_alphanumeric);
        let rows = Vec::from_iter(self.rows.iter().map(String::from_iter));
        let is_row = |row: &String| {
            let cells = row.matches(['#', '.', 'R', 'B', 'O']).count();
            let may_be_comment = suffix.ends_with(char::is_alphabetic) && cells < 3;
            cells >= 2 && !may_be_comment && (row.contains('#') || !has_words)
        };
        let is_wall = |row: &String| {
            let width = row.matches('#').count();
            width >= 3 && [vec!["#"; width].join(" "), "#".repeat(width)].contains(row)
        };
        rows.iter().all(is_row)
            && rows.iter().any(is_wall)
            && ['R', 'B', 'O'].iter().all(|&it| rows.concat().contains(it))
    }
}

/// A valid board. Many are small, since those lose the most to a slip.
fn valid_board(rng: &mut Rng) -> String {
    let small = boards::sizes().filter(|(rows, columns)| rows * columns <= 20);
    match rng.choice(Vec::from_iter(small)).filter(|_| rng.bool()) {
        Some(size) => boards::random(size, rng),
        None => boards::any(rng),
    }
}

fn damaged_board(between_cells: &str, rng: &mut Rng) -> Typed {
    let mut typed = Typed::new(&valid_board(rng), between_cells, rng.bool());
    for _ in 0..rng.u8(1..=3) {
        typed.slip(rng);
    }
    typed
}

/// A valid board that the size or the rows of `damaged` would fit, where there is one.
fn board_that_fits(damaged: &Typed, rng: &mut Rng) -> String {
    let cells = damaged.rows[0].iter().filter(|&&it| it != ' ').count();
    let width = damaged
        .size
        .filter(|_| rng.bool())
        .map_or(cells, |it| it[1]);
    let sizes = Vec::from_iter(boards::sizes().filter(|size| size.1 == width));
    match rng.choice(sizes) {
        Some(size) => boards::random(size, rng),
        None => valid_board(rng),
    }
}

/// The rows of a board that a piece can be in. Wall rows seal off the others, so with no size, or a
/// wrong one above, it is open which board those belong to.
fn reachable_rows(board: &str) -> Vec<&str> {
    let rows = Vec::from_iter(board.lines().skip(1));
    let is_wall = |row: &&str| row.chars().all(|cell| cell == '#');
    let parts = rows
        .split(is_wall)
        .filter(|part| part.concat().contains(['R', 'B', 'O']));
    parts.flatten().copied().collect()
}

#[test]
fn no_board_vanishes_in_silence() {
    let mut rng = Rng::with_seed(47);
    let mut covered = 0;
    for _ in 0..CASES {
        let layout = rng.choice(LAYOUTS).unwrap();
        let between_cells = rng.choice(["", "", " "]).unwrap();
        let damaged = damaged_board(between_cells, &mut rng);
        if !damaged.must_not_vanish(layout) {
            continue;
        }
        covered += 1;
        let [above, below] = [(); 2].map(|()| {
            let board = board_that_fits(&damaged, &mut rng);
            Typed::new(&board, between_cells, rng.bool())
        });
        let texts = [above, damaged, below].map(|it| it.text(layout));
        let file = texts.join(rng.choice(["\n", "\n", "Next\n"]).unwrap());
        let entries = read(file.as_bytes());
        assert!(entries.len() >= 3, "{file}{entries:#?}");
    }
    assert!(covered > CASES / 2, "{covered} cases");
}

#[test]
fn damage_does_not_reach_past_a_blank_line_into_a_valid_board() {
    let mut rng = Rng::with_seed(48);
    for _ in 0..CASES {
        let layout = rng.choice(LAYOUTS).unwrap();
        let between_cells = rng.choice(["", "", " "]).unwrap();
        let damaged = damaged_board(between_cells, &mut rng);
        let valid = [(); 2].map(|()| board_that_fits(&damaged, &mut rng));
        let [above, below] = valid
            .each_ref()
            .map(|it| Typed::new(it, between_cells, rng.u8(..4) == 0));
        let file = [above, damaged, below].map(|it| it.text(layout)).join("\n");

        let entries = read(file.as_bytes());
        let [first, .., last] = &entries[..] else {
            panic!("{file}{entries:#?}");
        };
        assert_eq!(reachable_rows(first), reachable_rows(&valid[0]), "{file}");
        assert_eq!(reachable_rows(last), reachable_rows(&valid[1]), "{file}");
    }
}
