//! Each usual slip, in a board with a size, in each form that the manual lists.

use fastrand::Rng;
use marble_core::Board;
use marble_tests::boards;

use crate::support::reader::{read, sizeless};

#[derive(Clone, Copy, Debug)]
enum Slip {
    CellLost,
    CellAdded,
    CellMistyped,
    RowLost,
    RowDoubled,
    RowsJoined,
}

const SLIPS: [Slip; 6] = [
    Slip::CellLost,
    Slip::CellAdded,
    Slip::CellMistyped,
    Slip::RowLost,
    Slip::RowDoubled,
    Slip::RowsJoined,
];

impl Slip {
    fn apply(self, rows: &mut Vec<Vec<char>>, rng: &mut Rng) {
        let row = rng.usize(..rows.len());
        let width = rows[row].len();
        match self {
            Self::CellLost => _ = rows[row].remove(rng.usize(..width)),
            Self::CellAdded => {
                rows[row].insert(rng.usize(..=width), pick(rng, &['#', '.', 'R', 'O']))
            }
            Self::CellMistyped => {
                let symbols = [
                    '#', '.', 'R', 'B', 'O', 'x', '7', '…', ',', '-', '_', ' ', '/',
                ];
                rows[row][rng.usize(..width)] = pick(rng, &symbols);
            }
            Self::RowLost => _ = rows.remove(row),
            Self::RowDoubled => rows.insert(row, rows[row].clone()),
            Self::RowsJoined => {
                let lower = row.max(1);
                let cells = rows.remove(lower);
                rows[lower - 1].extend(cells);
            }
        }
    }
}

/// Where a board's size and rows stand.
#[derive(Clone, Copy, Debug)]
enum Layout {
    /// Each on a line of its own, between a prefix and a suffix.
    Lines(&'static str, &'static str),
    /// Each on a line of its own, with an empty line below.
    DoubleSpaced,
    /// The size above a Markdown fence, and the rows inside it.
    Fenced,
    /// All on one line: what goes in front, between, and after.
    OneLine(&'static str, &'static str, &'static str),
    /// The size, and then a list of strings with this many on each line.
    WrappedList(usize),
}

const LAYOUTS: [Layout; 22] = [
    Layout::Lines("", ""),
    Layout::Lines("\t  ", " "),
    Layout::Lines("\u{a0}\u{200b}", "\u{3000}"),
    Layout::Lines("// ", ""),
    Layout::Lines("# ", ""),
    Layout::Lines(" * ", ""),
    Layout::Lines("> ", ""),
    Layout::Lines("\"", "\\n\" +"),
    Layout::Lines("rows.add(\"", "\");"),
    Layout::Lines("<li>", "</li>"),
    Layout::Lines("09:15:02.100 -> ", ""),
    Layout::Lines("", "   both marbles"),
    Layout::Lines("| ", " |"),
    Layout::DoubleSpaced,
    Layout::Fenced,
    Layout::OneLine("", "/", ""),
    Layout::OneLine("", " ", ""),
    Layout::OneLine("", "<br>", ""),
    Layout::OneLine("case(\"", "\\n", "\\n\", 1)"),
    Layout::OneLine("[\"", "\", \"", "\"]"),
    Layout::WrappedList(2),
    Layout::WrappedList(3),
];

/// One way to write boards.
#[derive(Clone, Copy, Debug)]
struct Form {
    layout: Layout,
    between_cells: &'static str,
    /// The size, with `N` for the rows and `M` for the columns.
    size: &'static str,
    is_lower_case: bool,
    hole: char,
}

impl Form {
    fn random(layout: Layout, rng: &mut Rng) -> Self {
        let between_cells = match layout {
            // Where spacing is all that separates the rows, it can't separate the cells too.
            Layout::OneLine(_, " " | "\", \"", _) | Layout::WrappedList(_) => "",
            _ => pick(rng, &["", "", " ", ",", "; ", " | "]),
        };
        // Only a size line tells the `#` of a comment from a spaced wall.
        let needs_size_line = matches!(layout, Layout::Lines("# ", _)) && !between_cells.is_empty();
        let sizes = [
            "N M",
            "N M",
            "NxM",
            "N, M",
            "Case 1: N M",
            "N M // rows, columns",
        ];
        let size = pick(rng, &sizes[..if needs_size_line { 4 } else { 6 }]);
        // A comma joins a size only where the pair has its line to itself.
        let shares_line = match layout {
            Layout::Lines(prefix, suffix) => {
                [prefix, suffix].concat().contains(char::is_alphanumeric)
            }
            layout => matches!(layout, Layout::OneLine(..)),
        };
        Self {
            layout,
            between_cells,
            size: if size == "N, M" && shares_line {
                "NxM"
            } else {
                size
            },
            is_lower_case: rng.bool(),
            hole: pick(rng, &['O', '0']),
        }
    }

    fn write_row(self, cells: &[char]) -> String {
        let cells = Vec::from_iter(cells.iter().map(char::to_string));
        let row = cells
            .join(self.between_cells)
            .replace('O', &self.hole.to_string());
        if self.is_lower_case {
            row.to_lowercase()
        } else {
            row
        }
    }

    /// Writes `rows` below the size of `board`.
    fn write(self, board: &Board, rows: &[Vec<char>]) -> String {
        let size = self.size.replace('N', &board.rows().to_string());
        let size = size.replace('M', &board.columns().to_string());
        let rows = Vec::from_iter(rows.iter().map(|row| self.write_row(row)));
        let all = [vec![size.clone()], rows.clone()].concat();
        match self.layout {
            Layout::Lines(prefix, suffix) => {
                String::from_iter(all.iter().map(|line| format!("{prefix}{line}{suffix}\n")))
            }
            Layout::DoubleSpaced => all.join("\n\n") + "\n\n",
            Layout::Fenced => format!("{size}\n\n```text\n{}\n```\n", rows.join("\n")),
            Layout::OneLine(start, between, end) => format!("{start}{}{end}\n", all.join(between)),
            Layout::WrappedList(per_line) => {
                let lines = rows.chunks(per_line).map(|rows| rows.join("\", \""));
                let lines = String::from_iter(lines.map(|line| format!("    \"{line}\",\n")));
                format!("{size}\nmaze = [\n{lines}]\n")
            }
        }
    }
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn rows_of(board: &Board) -> Vec<Vec<char>> {
    let text = board.to_string();
    sizeless(&text)
        .lines()
        .map(|row| row.chars().collect())
        .collect()
}

/// What `rows` have to give below the size of `board`. That is one error, unless the rows that the size
/// counts are a valid board: a wall mistyped as floor can make one, and a doubled last row leaves one.
/// Such a board is answered as soon as it has been read.
fn expected_entry(board: &Board, rows: &[Vec<char>]) -> String {
    let mut text = format!("{} {}\n", board.rows(), board.columns());
    for row in rows.iter().take(board.rows().into()) {
        text.extend(row.iter().chain(&['\n']));
    }
    Board::parse(text.as_bytes()).map_or("error".into(), |board| board.to_string())
}

/// `text` as a file, with any line ending and in any encoding.
fn encode(text: &str, rng: &mut Rng) -> Vec<u8> {
    let text = text.replace('\n', pick(rng, &["\n", "\r\n", "\r"]));
    let with_mark = format!("\u{feff}{text}");
    match rng.u8(..6) {
        0 => with_mark.into(),
        1 => with_mark
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect(),
        _ => text.into(),
    }
}

#[test]
fn a_slip_gets_exactly_one_error_and_both_neighbours_are_answered() {
    let mut rng = Rng::with_seed(42);
    for layout in LAYOUTS {
        for slip in SLIPS {
            let mut errors = 0;
            for _ in 0..200 {
                let form = Form::random(layout, &mut rng);
                let [above, board, below]: [Board; 3] =
                    [(); 3].map(|()| boards::any(&mut rng).parse().unwrap());
                let mut rows = rows_of(&board);
                slip.apply(&mut rows, &mut rng);

                let texts = [
                    form.write(&above, &rows_of(&above)),
                    form.write(&board, &rows),
                    form.write(&below, &rows_of(&below)),
                ];
                let text = texts.join(pick(&mut rng, &["", "\n", "1\n", "\n### Next\n\n"]));
                let entries = read(encode(&text, &mut rng).as_slice());
                let [first, middle, last] = &entries[..] else {
                    panic!("{slip:?} gave {entries:?} in\n{text}");
                };
                assert_eq!(
                    [first, last],
                    [&above.to_string(), &below.to_string()],
                    "{text}"
                );
                // A surplus row on the line of the last one is seen in time, and is an error too.
                let has_surplus_row = rows.len() > board.rows().into();
                let is_right = *middle == expected_entry(&board, &rows)
                    || has_surplus_row && middle == "error";
                assert!(is_right, "{slip:?} gave {middle} in\n{text}");
                errors += usize::from(middle == "error");
            }
            // If slips seldom made a board invalid, this test would show little.
            assert!(errors > 100, "{slip:?} gave {errors} errors");
        }
    }
}
