//! A short cut for boards that need no cleaning up. Most don't, and this is several times as fast
//! as going line by line.

use marble_core::{Board, Parser};

/// Room for the largest board with CRLF endings.
const MAX_LEN: usize = 127;

/// The board that `text` starts with, and its length, if it has a line to each row and no other.
pub(super) fn plain_board(text: &[u8]) -> Option<(Board, usize)> {
    // After a blank line, the board would be parsed only to be turned down.
    text.first().filter(|byte| byte.is_ascii_digit())?;
    let text = &text[..text.len().min(MAX_LEN)];
    let mut rest = text;
    let board = Parser::new().feed_slice(&mut rest).ok()??;
    // The parser stops at the CR of a CRLF.
    let mut length = text.len() - rest.len();
    length += usize::from(text[length - 1] == b'\r' && rest.starts_with(b"\n"));

    let text = &text[..length];
    let count = |ending| {
        text.iter()
            .map(|&byte| u8::from(byte == ending))
            .sum::<u8>()
    };
    let is_crlf = |pair: &&[u8]| *pair == b"\r\n";
    let has_lone_cr =
        count(b'\r') > 0 && text.windows(2).filter(is_crlf).count() < count(b'\r').into();
    (count(b'\n') == board.rows() + 1 && !has_lone_cr).then_some((board, length))
}
