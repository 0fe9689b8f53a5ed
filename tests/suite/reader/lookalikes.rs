//! Text that the reader skips: it is reported if a valid board can be made of it, and only then.

use fastrand::Rng;
use marble_tests::boards::{self, EASY, TWO_TILTS};
use marble_tests::invariants::reader_recovers;

use crate::support::reader::{message, read, sizeless};

const SKIPPED: &str = "this looks like a board, but was skipped; give each row a line of its own";

/// What may stand in front of each row. `{n}` stands for the line's number.
const PREFIXES: &[&str] = &[
    "",
    "// ",
    "# ",
    "+",
    "-",
    "$ ",
    "... ",
    ">>> ",
    "\u{2022} ",
    "{n} ",
    "{n}: ",
    "{n}.\t",
    "#{n} ",
    "row {n} = ",
    "Case #{n}: ",
    "09:15:02.10{n} -> ",
    "[INFO] board.rs:{n} ",
    "rx>",
    "<bob> ",
    "\u{d589} ",
    "echo ",
    "r\"",
    "b'",
    "rows.add(\"",
    "sampleLines.push(\"",
    "board[{n}] = \"",
    "cout << \"",
    "<row cells=\"",
    "<li class=\"row\">",
];

/// What may stand after each row.
const SUFFIXES: &[&str] = &[
    "",
    ".",
    ":",
    " {n}",
    " ok",
    "   both marbles start here",
    " <- row {n}",
    " # red, blue or hole",
    " // R, B, O",
    "\");",
    "\",",
    "\\n\";",
    "\".to_string(),",
    "\" << endl;",
    "\"/>",
    "</li>",
];

fn with_affixes(text: &str, prefix: &str, suffix: &str, first_number: usize) -> String {
    let lines = (first_number..).zip(text.lines());
    let numbered = |(number, line): (usize, &str)| {
        format!("{prefix}{line}{suffix}\n").replace("{n}", &number.to_string())
    };
    lines.map(numbered).collect()
}

/// What is read for `case` between two good boards, which must both be read.
#[track_caller]
fn read_between_boards(case: &str, rng: &mut Rng) -> Vec<String> {
    // A board with a size line needs no blank line to set it apart.
    let file = if rng.bool() {
        [EASY, case, TWO_TILTS].concat()
    } else {
        [sizeless(EASY), case, sizeless(TWO_TILTS)].join("\n")
    };
    match &read(file.as_bytes())[..] {
        [first, between @ .., last] if first == EASY && last == TWO_TILTS => between.to_vec(),
        entries => panic!("{file}{entries:#?}"),
    }
}

/// Asserts that `case` gets one message, which calls it a skipped board.
#[track_caller]
fn assert_reported(case: &str, rng: &mut Rng) {
    let entries = read_between_boards(case, rng);
    assert_eq!(entries.len(), 1, "{case}{entries:#?}");
    assert!(!entries[0].contains('#'), "{case}is answered");
    assert!(message(case).contains(SKIPPED), "{case}{}", message(case));
}

#[test]
fn a_board_with_any_prefix_and_suffix_is_answered_or_reported() {
    let mut rng = Rng::with_seed(17);
    for prefix in PREFIXES {
        for suffix in SUFFIXES {
            for _ in 0..20 {
                let board = boards::any(&mut rng);
                let text = if rng.bool() { &board } else { sizeless(&board) };
                let case = with_affixes(text, prefix, suffix, rng.usize(..2));
                let entries = read_between_boards(&case, &mut rng);
                assert_eq!(entries.len(), 1, "{case}{entries:#?}");
                if entries[0] != board {
                    // Below a size line that is read, the parser points at the first wrong symbol.
                    let message = message(&case);
                    let causes = [
                        SKIPPED,
                        "one of # . O R B",
                        "cells in this",
                        "the size line:",
                    ];
                    assert!(
                        causes.iter().any(|it| message.contains(it)),
                        "{case}{message}"
                    );
                }
            }
        }
    }
}

#[test]
fn a_board_in_a_literal_or_a_table_or_with_other_symbols_is_reported() {
    let mut rng = Rng::with_seed(15);
    for _ in 0..300 {
        let board = boards::any(&mut rng);
        let rows = sizeless(&board);
        let grid = Vec::from_iter(rows.lines().map(|row| Vec::from_iter(row.chars())));
        let table = |start: &str, between: &str, end: &str| {
            let cells = |row: &str| Vec::from_iter(row.chars().map(String::from)).join(between);
            let row = |row| format!("{start}{}{end}\n", cells(row));
            String::from_iter(rows.lines().map(row))
        };
        let html = table("<tr><td>", "</td><td class=\"cell\">", "</td></tr>");
        for case in [
            format!("assert_eq!(solve({board:?}), 1);\n"),
            format!("let level = {:?};\n", Vec::from_iter(rows.lines())),
            format!("{grid:?}\n"),
            format!("{grid:#?}\n"),
            format!("| case | {} | 1 |\n", board.replace('\n', "<br>")),
            table("| ", " | ", " |").replacen('\n', "\n|---|---|---|\n", 1),
            table("<div>", "", "</div>"),
            table("rows.add(\"", "", "\");\n// The next row follows."),
            html.replace('.', ""),
            html,
            rows.replace('#', "X"),
            rows.replace('#', "*"),
            rows.replace('#', "W").replace('.', "E"),
            table("", " ", " ").replace("# ", "\u{2588}\u{2588}"),
            table("", " & ", " \\\\").replace('#', "\\#"),
            rows.replace('#', "1").replace('.', "0"),
            rows.replace('#', "\u{2b1b}\u{fe0f}")
                .replace('.', "\u{2b1c}"),
            table("", ",", "").replace('#', "X").replace('.', ""),
            table("12:00 ", " ", "").replace('#', "X").replace('.', "_"),
            rows.replace('#', "\u{2588}").replace('.', " "),
        ] {
            if case.contains('.') || !is_word_in_a_frame(rows) {
                assert_reported(&case, &mut rng);
            }
        }
    }
}

/// Whether these rows would be drawn just as a banner is, if their floor were blank.
fn is_word_in_a_frame(rows: &str) -> bool {
    let insides = rows.lines().map(|row| row.trim_matches('#'));
    let filled = Vec::from_iter(insides.filter(|inside| !inside.trim_matches('.').is_empty()));
    matches!(filled[..], [inside] if inside.starts_with('.')
        && inside.ends_with('.')
        && inside.trim_matches('.').len() == 3)
}

#[test]
fn a_board_with_nothing_between_its_rows_is_reported() {
    let case = format!("solve(4, 5, \"{}\")\n", sizeless(EASY).replace('\n', ""));
    assert!(message(&case).starts_with(&format!("f:1:14: {SKIPPED}")));
}

#[test]
fn a_list_that_starts_on_a_line_of_code_gets_its_true_cause() {
    let case = "level = [\"#####\",\n  \"#R.O#\",\n  \"#B..#\",\n  \"#####\"]\n";
    assert!(message(case).starts_with(&format!("f:1:11: {SKIPPED}")));
}

#[test]
fn a_row_with_another_row_beside_it_is_reported() {
    let case = "##### -> #####\n#R.O# -> #.RO#\n#B..# -> #..B#\n##### -> #####\n";
    assert_reported(case, &mut Rng::with_seed(18));
}

#[test]
fn each_board_in_code_gets_a_message_of_its_own() {
    let [easy, other] = [EASY, TWO_TILTS].map(|it| Vec::from_iter(sizeless(it).lines()));
    for case in [
        format!("{easy:?},\n{other:?},\n"),
        format!("a = {easy:?}\nb = {other:?}\n"),
        format!("levels = [{easy:?}, {other:?}]\n"),
    ] {
        assert_eq!(read(case.as_bytes()), ["bad file"; 2], "{case}");
    }
    let added = with_affixes(&sizeless(EASY).repeat(25), "+", "", 0);
    assert_eq!(read(added.as_bytes()).len(), 25);
}

#[test]
fn a_size_line_and_the_board_below_it_get_one_error() {
    let case = format!("4 5\n{}", with_affixes(sizeless(EASY), "<b>", "</b>", 0));
    assert_eq!(read(case.as_bytes()), ["error"]);
    assert!(message(&case).starts_with(&format!("f:2:4: {SKIPPED}")));
}

#[test]
fn a_board_is_found_after_any_amount_of_text() {
    // The reader drops old text in batches, some of them between two rows of a board.
    let hidden = with_affixes(sizeless(EASY), &"a long remark ".repeat(100), "", 0);
    for lines in 0..12 {
        let text = "no board\n".repeat(5000 + 100 * lines) + &hidden.repeat(10);
        assert_eq!(read(text.as_bytes()), ["bad file"; 10], "{lines}");
    }
}

#[test]
fn no_jumble_of_rows_and_punctuation_costs_the_board_after_it() {
    let scraps =
        "###|#####|#R#|#B#|#O#|#ROB#|# |X|.|0| |,|\"|\\|\\n|<|>|<td>|</td>|\u{2588}|\u{fe0f}|\n";
    let scraps = Vec::from_iter(scraps.split('|'));
    let mut rng = Rng::with_seed(21);
    for _ in 0..3000 {
        let jumble = String::from_iter((0..40).map(|_| scraps[rng.usize(..scraps.len())]));
        reader_recovers(jumble.as_bytes());
    }
}

#[test]
fn text_of_which_no_valid_board_can_be_made_is_not_reported() {
    let mut rng = Rng::with_seed(19);
    let in_code = |board: &str| with_affixes(board, "rows.add(\"", "\");", 0);
    for case in [
        "10x10\n=====\nR is red, B is blue and O is the hole; '#' is a wall.\n=====\n".into(),
        "----- Rob's boards -----\n| R | B |\n|---|---|\n4 5 # a size\n".into(),
        "***\n- **R** is red\n- **B** is blue\n- **O** is the hole\n***\n".into(),
        "---\n- R - red\n- B - blue\n- O - hole\n---\n".into(),
        "--------R-B-O--------\n".into(),
        "rows.add(\"#R..B#\");\n".into(),
        "wall = \"######\"\nrow = \"#R..B#\"\n".into(),
        "[\"#R..B#\", \"#O#..#\"]\n".into(),
        in_code(&EASY.replace('O', ".")),
        in_code(&EASY.replace('.', "R")),
        in_code(&EASY.replace("#B", ".B")),
    ] {
        assert_eq!(read_between_boards(&case, &mut rng), [""; 0], "{case}");
    }
}

#[test]
fn no_banner_made_of_a_word_is_reported() {
    // These words are the nearest to a row: all or most of their letters are cells.
    let words = "board orb rob bro bob boo boor or robe bore boar born robot brook arbor \
                 labor ribbon border problem keyboard neighbour marble";
    let mut rng = Rng::with_seed(20);
    for word in words.split(' ') {
        let capitalised = word[..1].to_uppercase() + &word[1..];
        for word in [word, &capitalised, &word.to_uppercase()] {
            for banner in ["#", "=", "-", "*", "~", "_"]
                .map(|it| banners(word, it))
                .concat()
            {
                for case in [
                    format!("{banner}\n"),
                    with_affixes(&banner, "print(\"", "\")", 0),
                ] {
                    assert_eq!(read_between_boards(&case, &mut rng), [""; 0], "{case}");
                }
            }
        }
    }
}

/// `word` between two rules of every length, and in a frame.
fn banners(word: &str, symbol: &str) -> Vec<String> {
    let framed = |line: &str| format!("{0}\n{line}\n{0}", symbol.repeat(line.len()));
    let mut banners = vec![format!("{symbol}{word}")];
    for rule in (1..=12).map(|length| symbol.repeat(length)) {
        let (spaced, tight) = (
            format!("{rule} {word} {rule}"),
            format!("{rule}{word}{rule}"),
        );
        // With no spaces, a narrow frame is a board, and `#ROB#` is a row.
        banners.extend((tight.len() > 10).then(|| framed(&tight)));
        banners.extend((rule.len() > 1).then_some(tight));
        banners.extend([framed(&spaced), spaced]);
    }
    banners
}
