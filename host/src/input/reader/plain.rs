//! A short cut for boards that need no cleaning up. Most don't, and this is several times as fast
//! as going line by line.

use marble_core::Board;

/// Room for the largest board with LF endings.
const MAX_LEN: usize = 128;

/// The board that `text` starts with, and its length, if all its lines are bare and end alike.
pub(super) fn plain_board(text: &[u8]) -> Option<(Board, usize)> {
    let (rows, [b' ', rest @ ..]) = side(text)? else {
        return None;
    };
    let (columns, rest) = side(rest)?;
    let size_line = &text[..text.len() - rest.len()];
    // At this length, any spare byte pushes out one that the parser needs.
    let length = |ending: usize| size_line.len() + ending + rows * (columns + ending);

    if rest.starts_with(b"\n") {
        let text = text.get(..length(1)).filter(|text| text.ends_with(b"\n"))?;
        return Some((Board::parse(text).ok()?, text.len()));
    }
    // The parser takes CRLF too, but LF faster.
    let (first, rows) = text.get(..length(2))?.split_at(size_line.len() + 2);
    let (mut copy, mut end) = ([b'\n'; MAX_LEN], 0);
    for line in [first].into_iter().chain(rows.chunks(columns + 2)) {
        let bare = line.strip_suffix(b"\r\n")?;
        copy[end..][..bare.len()].copy_from_slice(bare);
        end += bare.len() + 1;
    }
    Some((Board::parse(&copy[..end]).ok()?, length(2)))
}

/// A number of up to 10, and what follows it.
fn side(text: &[u8]) -> Option<(usize, &[u8])> {
    match text {
        [b'1', b'0', rest @ ..] => Some((10, rest)),
        [digit @ b'0'..=b'9', rest @ ..] => Some(((digit - b'0').into(), rest)),
        _ => None,
    }
}
