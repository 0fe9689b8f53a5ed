//! What holds for random boards, however they are saved and wherever they are damaged.

use fastrand::Rng;
use marble_core::{Board, Limit, Solver};
use marble_tests::boards::{self, EASY, TWO_TILTS};
use marble_tests::invariants::reader_recovers;

use crate::support::reader::{read, sizeless};

/// What may stand in front of each line, with `¦` between the choices. `{n}` is the line's number.
const PREFIXES: &str = "¦  ¦\t¦\u{a0}¦// ¦ * ¦-- ¦> ¦; ¦% ¦# ¦REM ¦+¦-¦$ ¦... ¦>>> ¦\u{2022} ¦{n} ¦{n}: ¦\
    {n}.\t¦#{n} ¦row {n} = ¦Case #{n}: ¦09:15:02.1{n} -> ¦[INFO] board.rs:{n} ¦rx>¦<bob> ¦\u{d589} ¦\
    echo ¦r\"¦b'¦rows.add(\"¦board[{n}] = \"¦cout << \"¦<row cells=\"¦<li class=\"row\">";

/// What may stand after each line.
const SUFFIXES: &str = "¦ ¦\u{3000}¦.¦:¦ ok¦   both marbles start here¦ <- row {n}¦\
    \x20# red, blue or hole¦ // R, B, O¦\");¦\",¦\\n\";¦\".to_string(),¦\" << endl;¦\"/>¦</li>";

fn pick<'a>(rng: &mut Rng, choices: &'a str) -> &'a str {
    rng.choice(Vec::from_iter(choices.split('¦'))).unwrap()
}

fn with_affixes(text: &str, prefix: &str, suffix: &str) -> String {
    let line = |(index, line): (usize, &str)| {
        format!("{prefix}{line}{suffix}\n").replace("{n}", &index.to_string())
    };
    text.lines().enumerate().map(line).collect()
}

/// Writes boards in a random mix of the forms in the manual's table.
fn save(boards: &[String], rng: &mut Rng) -> Vec<u8> {
    let prefix = pick(rng, "¦¦¦  ¦\t¦\u{a0}¦// ¦ * ¦-- ¦> ¦; ¦# ");
    let suffix = pick(rng, "¦¦ ¦\u{a0}");
    let between_cells = pick(rng, "¦¦¦ ¦,¦; ");
    let ending = pick(rng, "\n¦\r\n¦\r").repeat([1, 1, 2][rng.usize(..3)]);
    let (is_lower, hole) = (rng.bool(), pick(rng, "O¦0"));
    // With no size, the `#` of a comment would be one more column of spaced walls.
    let needs_size = prefix == "# " && !between_cells.is_empty();

    let mut text = format!("{}\n", pick(rng, "¦3¦My boards¦Boards¦#include <iostream>"));
    for board in boards {
        let (size, rows) = board.split_once('\n').unwrap();
        let around = pick(rng, "\n¦\n-1¦### Board 2\n답: 0¦```text\n```¦R\n0");
        let (before, after) = around.split_once('\n').unwrap();
        let size = size.replace(' ', pick(rng, " ¦ ¦x¦, ¦;"));
        let row = |row: &str| {
            let cells = Vec::from_iter(row.replace('O', hole).chars().map(String::from));
            let row = cells.join(between_cells);
            if is_lower { row.to_lowercase() } else { row }
        };
        let title = (!before.is_empty()).then(|| before.to_owned());
        let head = title
            .into_iter()
            .chain((needs_size || rng.bool()).then_some(size));
        text.extend(head.chain(rows.lines().map(row)).map(|line| line + "\n"));
        text += &format!("{after}\n");
    }
    let text = with_affixes(&text, prefix, suffix).replace('\n', &ending);
    let units = || std::iter::once(0xfeff).chain(text.encode_utf16());
    match rng.u8(..8) {
        0 => format!("\u{feff}{text}").into(),
        1 => units().flat_map(u16::to_le_bytes).collect(),
        2 => units().flat_map(u16::to_be_bytes).collect(),
        3 if !needs_size => units().skip(1).flat_map(u16::to_le_bytes).collect(),
        4 if !needs_size => text
            .chars()
            .map(|it| it.try_into().unwrap_or(0xe9))
            .collect(),
        _ => text.into(),
    }
}

/// Whether a board with no size reads as two, because two walls in a row stand inside it.
fn has_inner_seam(board: &str) -> bool {
    let rows = Vec::from_iter(sizeless(board).lines());
    let is_wall = |row: &&str| row.bytes().all(|cell| cell == b'#');
    rows.windows(2).any(|pair| pair.iter().all(is_wall))
}

/// Makes one slip in the rows of a board: a cell that is wrong, extra or lost, or a lost row.
fn slip(board: &str, rng: &mut Rng) -> String {
    let mut rows = Vec::from_iter(sizeless(board).lines().map(str::to_owned));
    let (row, column) = (rng.usize(..rows.len()), rng.usize(..rows[0].len()));
    let (cell, is_piece) = (&rows[row][column..=column], |it| "ROB".contains(it));
    let wrong = match rng.u8(..3) {
        // One piece more or fewer, since any other valid cell would only make another board.
        0 if is_piece(cell) => pick(rng, ".¦#"),
        0 => pick(rng, "R¦O¦B"),
        _ => pick(rng, "x¦7¦\u{2026}¦,¦-¦_¦ "),
    };
    match rng.u8(..7) {
        0..=2 => rows[row].replace_range(column..=column, wrong),
        3 => rows[row].insert_str(column, pick(rng, ".¦#¦x")),
        4 => _ = rows[row].remove(column),
        5 => rows[row].push_str(" <- here"),
        // With no size, only the loss of a marble's row is sure to show.
        _ => rows.retain(|row| !row.contains('R')),
    }
    format!("{}\n{}\n", board.lines().next().unwrap(), rows.join("\n"))
}

fn answer(entry: &str) -> Option<Option<u16>> {
    let board: Board = entry.parse().ok()?;
    Some(Solver::new().min_tilts(&board, Limit::None))
}

#[test]
fn combined_forms_read_as_the_boards_that_they_hold() {
    let mut rng = Rng::with_seed(10);
    for _ in 0..3000 {
        let boards = [(); 3].map(|()| boards::any(&mut rng));
        let file = save(&boards, &mut rng);
        let shown = String::from_utf8_lossy(&file).replace('\0', "");
        assert_eq!(read(file.as_slice()), boards, "{shown}");
    }
}

#[test]
fn a_board_with_any_ordinary_prefix_and_suffix_is_answered() {
    let mut rng = Rng::with_seed(17);
    for prefix in PREFIXES.split('¦') {
        for suffix in SUFFIXES.split('¦').cycle().take(200) {
            let board = boards::any(&mut rng);
            let text = if rng.bool() { &board } else { sizeless(&board) };
            let case = with_affixes(text, prefix, suffix);
            let file = [EASY, &case, TWO_TILTS].concat();
            assert_eq!(read(file.as_bytes()), [EASY, &board, TWO_TILTS], "{file}");
        }
    }
}

#[test]
fn one_slip_gives_the_right_answer_or_one_error_and_costs_no_other_board() {
    let mut rng = Rng::with_seed(14);
    for _ in 0..20_000 {
        let boards = [(); 3].map(|()| boards::any(&mut rng));
        let mut texts = boards.clone();
        texts[1] = slip(&boards[1], &mut rng);
        let mut between = pick(&mut rng, "\n¦\n¦¦Next\n¦### Next\n\n");
        let is_sized = [(); 3].map(|()| rng.bool());
        // With no size and nothing between, a wall could belong to either of two boards.
        let has_lost_row = texts[1].lines().count() < boards[1].lines().count();
        if between.is_empty() && (has_lost_row || boards.iter().any(|it| has_inner_seam(it))) {
            between = "\n";
        }
        // With no size, rows that lost every piece are text.
        let is_text = !is_sized[1] && !texts[1].contains(['R', 'B', 'O']);
        if is_text || has_inner_seam(&boards[1]) || !has_lost_row && has_inner_seam(&texts[1]) {
            continue;
        }
        let form = |index: usize| match is_sized[index] {
            true => &texts[index],
            false => sizeless(&texts[index]),
        };
        let (prefix, suffix) = *rng
            .choice(&[("", ""), ("// ", ""), ("add(\"", "\");")])
            .unwrap();
        let shown = [0, 1, 2].map(|index| with_affixes(form(index), prefix, suffix));
        let file = shown.join(between);

        let entries = read(file.as_bytes());
        let is_right = |index: usize| answer(&entries[index]) == answer(&boards[index]);
        let is_one = entries.len() == 3 && (is_right(1) || entries[1] == "error");
        assert!(is_one && is_right(0) && is_right(2), "{file}{entries:#?}");
    }
}

#[test]
fn no_input_costs_the_board_after_it() {
    let scraps = "###¦#####¦#R#¦#B#¦#O#¦#ROB#¦# ¦X¦.¦0¦ ¦,¦\"¦\\n¦<td>¦\u{2588}¦3 5¦4x3¦\n¦\n";
    let mut rng = Rng::with_seed(12);
    for _ in 0..3000 {
        let text = boards::any(&mut rng) + sizeless(&boards::any(&mut rng));
        reader_recovers(&boards::damaged(&text, &mut rng));
        reader_recovers(String::from_iter((0..60).map(|_| pick(&mut rng, scraps))).as_bytes());
    }
}
