//! How commands are typed on this system, for the messages that give one to copy.

use std::ffi::OsStr;

/// The command that runs Python 3.
pub const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };

/// What goes before the name of a program in the current folder.
pub const HERE: &str = if cfg!(windows) { ".\\" } else { "./" };

/// The command that renames a file.
pub const MOVE: &str = if cfg!(windows) { "move" } else { "mv" };

/// `word` as it must be typed, so that the shell passes it on as one argument.
pub fn quote(word: impl AsRef<OsStr>) -> String {
    let word = word.as_ref().to_string_lossy();
    let is_plain = |symbol: char| {
        symbol.is_alphanumeric() || "-_./:=+".contains(symbol) || std::path::is_separator(symbol)
    };
    if !word.is_empty() && word.chars().all(is_plain) {
        word.into()
    } else if cfg!(windows) {
        format!("\"{}\"", word.replace('"', "\"\""))
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
