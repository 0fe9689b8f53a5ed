//! Runs the reader of board files.

use std::io::Read;

use marble_host::__private::{BoardReader, Entry};

/// Each board as tidy text, `error` for a bad one, and `bad file` for any other fault.
pub fn read(input: impl Read) -> Vec<String> {
    let entries = BoardReader::new(input)
        .unwrap()
        .map(|entry| match entry.unwrap() {
            Entry::Board(board, _) => board.to_string(),
            Entry::BadBoard(_) => "error".into(),
            Entry::BadFile(_) => "bad file".into(),
        });
    entries.collect()
}

/// The first complaint about `text`, as if it were the file `f`.
pub fn message(text: &str) -> String {
    let mut entries = BoardReader::new(text.as_bytes()).unwrap();
    let complaint = entries.find_map(|entry| match entry.unwrap() {
        Entry::BadBoard(complaint) | Entry::BadFile(complaint) => Some(complaint),
        Entry::Board(..) => None,
    });
    complaint.expect("a complaint").lines("f").join("\n")
}

/// The board without its size line.
pub fn sizeless(board: &str) -> &str {
    board.split_once('\n').unwrap().1
}
