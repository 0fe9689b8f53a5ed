//! Boards to test with, as text.

use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;

/// A board that one tilt to the right wins.
pub const EASY: &str = "4 5\n#####\n#R.O#\n#B..#\n#####\n";

/// A board that is won by tilting right, then down.
pub const TWO_TILTS: &str = "5 5\n#####\n#R..#\n#B#.#\n##.O#\n#####\n";

/// The files in [`folder`] whose answers are known.
pub const SETS: &[&str] = &["random", "wide", "limit", "ladder", "extreme", "records"];

/// The root of the checkout.
pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .parent()
        .expect("a parent folder")
}

/// Where the project's own boards are.
pub fn folder() -> PathBuf {
    checkout().join("tests/boards")
}

/// The boards of `NAME.txt` in `folder`, each with its fewest tilts from `NAME.expected`.
pub fn load(folder: &Path, name: &str) -> Vec<(String, Option<u16>)> {
    let read = |ending| {
        let path = folder.join(name).with_extension(ending);
        let text = fs::read_to_string(&path);
        text.unwrap_or_else(|error| panic!("can't read {}: {error}", path.display()))
    };
    let boards = split(&read("txt"));
    let answers: Vec<_> = read("expected")
        .lines()
        .map(|line| line.parse().ok())
        .collect();
    assert_eq!(boards.len(), answers.len(), "boards and answers in {name}");
    boards.into_iter().zip(answers).collect()
}

/// The name of every set in `folder`, in order.
pub fn names(folder: &Path) -> Vec<String> {
    let files = fs::read_dir(folder)
        .unwrap_or_else(|error| panic!("can't read {}: {error}", folder.display()));
    let mut names: Vec<_> = files
        .filter_map(|file| {
            Some(
                file.ok()?
                    .file_name()
                    .to_str()?
                    .strip_suffix(".expected")?
                    .to_owned(),
            )
        })
        .collect();
    names.sort();
    names
}

/// The boards of one of the [`SETS`], each with its fewest tilts.
pub fn set(name: &str) -> Vec<(String, Option<u16>)> {
    load(&folder(), name)
}

/// A board that needs exactly this many tilts, from 1 to 60.
pub fn needing(tilts: usize) -> String {
    set("ladder").swap_remove(tilts - 1).0
}

/// Splits a text into boards at its blank lines.
pub fn split(text: &str) -> Vec<String> {
    text.split("\n\n")
        .map(|board| format!("{}\n", board.trim_end()))
        .collect()
}

/// The text of the board that has `inside` within its border.
pub fn walled(inside: &[u8], inner_columns: usize) -> String {
    let wall = "#".repeat(inner_columns + 2);
    let rows: String = inside
        .chunks(inner_columns)
        .map(|row| format!("#{}#\n", String::from_utf8_lossy(row)))
        .collect();
    format!(
        "{} {}\n{wall}\n{rows}{wall}\n",
        inside.len() / inner_columns + 2,
        inner_columns + 2
    )
}

/// Every size that has room for the three pieces.
pub fn sizes() -> impl Iterator<Item = (usize, usize)> {
    let all = (3..=10).flat_map(|rows| (3..=10).map(move |columns| (rows, columns)));
    all.filter(|(rows, columns)| (rows - 2) * (columns - 2) >= 3)
}

/// A valid board of this size, with up to half of its inside walled.
pub fn random((rows, columns): (usize, usize), rng: &mut Rng) -> String {
    let density = rng.u8(..50);
    let cell = |_| if rng.u8(..100) < density { b'#' } else { b'.' };
    let mut inside: Vec<_> = (0..(rows - 2) * (columns - 2)).map(cell).collect();
    inside[..3].copy_from_slice(b"RBO");
    rng.shuffle(&mut inside);
    walled(&inside, columns - 2)
}

/// A valid board of any size.
pub fn any(rng: &mut Rng) -> String {
    let size = sizes().nth(rng.usize(..sizes().count())).expect("a size");
    random(size, rng)
}

/// `text` with one byte changed, lost or added.
pub fn damaged(text: &str, rng: &mut Rng) -> Vec<u8> {
    const LIKELY: &[u8] = b"##..RBO0r \t\r\n139x";
    let mut text = Vec::from(text);
    let at = rng.usize(..text.len());
    let byte = if rng.bool() {
        LIKELY[rng.usize(..LIKELY.len())]
    } else {
        rng.u8(..)
    };
    match rng.u8(..3) {
        0 => text[at] = byte,
        1 => _ = text.remove(at),
        _ => text.insert(at, byte),
    }
    text
}

/// The answer to problem 13460 for a board that needs `tilts`: that number if it is at most 10, and
/// otherwise -1.
pub fn answer_13460(tilts: Option<u16>) -> String {
    tilts
        .filter(|&tilts| tilts <= 10)
        .map_or("-1".into(), |tilts| tilts.to_string())
}
