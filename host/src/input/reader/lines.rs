//! Bytes to lines of text, whatever the encoding and the line endings.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Cursor, Read};

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::Complaint;

const MAX_LINE: usize = 64 * 1024;

/// Reading goes on after a line that is too long, if it ends within this many bytes.
const MAX_SKIPPED: usize = 16 * 1024 * 1024;

/// A capture of a serial line may hold a few NULs. With more such lines it is not text.
const MAX_LINES_WITH_NUL: u32 = 64;

/// A line's number and text, or why it can't be read.
type Numbered<'a> = Result<(u64, Cow<'a, str>), Complaint>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    AtLineStart,
    /// An LF now would finish a CRLF.
    AfterCr,
    InLongLine,
    Stopped,
}

pub(super) struct Lines<'a> {
    input: BufReader<Box<dyn Read + 'a>>,
    line: Vec<u8>,
    number: u64,
    state: State,
    lines_with_nul: u32,
}

impl<'a> Lines<'a> {
    pub(super) fn new(input: impl Read + 'a) -> io::Result<Self> {
        Ok(Self {
            input: BufReader::with_capacity(MAX_LINE, without_utf16(input)?),
            line: Vec::new(),
            number: 0,
            state: State::AtLineStart,
            lines_with_nul: 0,
        })
    }

    /// What has been read already, from the start of the next line on.
    pub(super) fn buffered(&mut self) -> &[u8] {
        if self.state == State::AfterCr && self.input.buffer().starts_with(b"\n") {
            self.input.consume(1);
            self.state = State::AtLineStart;
        }
        match self.state {
            State::AtLineStart => self.input.buffer(),
            _ => &[],
        }
    }

    /// Passes over whole lines of [`Self::buffered`], and gives the first one's number.
    pub(super) fn skip(&mut self, bytes: usize, lines: u64) -> u64 {
        self.input.consume(bytes);
        let first = self.number + 1;
        self.number += lines;
        first
    }

    pub(super) fn next_line(&mut self) -> io::Result<Option<Numbered<'_>>> {
        if self.state == State::Stopped || !self.read_line()? {
            return Ok(None);
        }
        self.number += 1;
        self.lines_with_nul += u32::from(self.line.contains(&0));
        let fault = if self.line.len() > MAX_LINE {
            if self.state != State::InLongLine || self.skip_long_line()? {
                "this line is longer than 64 KiB; is it a text file?"
            } else {
                "this line is longer than 16 MiB; the rest of the file is not read"
            }
        } else if self.lines_with_nul > MAX_LINES_WITH_NUL {
            self.state = State::Stopped;
            "this is binary data, not text; the rest of the file is not read"
        } else {
            return Ok(Some(Ok((self.number, decode(&self.line)))));
        };
        Ok(Some(Err(Complaint::on_line(self.number, fault))))
    }

    /// Reads to the end of the line, or to just past the limit. False at the end of the input.
    fn read_line(&mut self) -> io::Result<bool> {
        self.line.clear();
        loop {
            let chunk = match self.input.fill_buf() {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                chunk => chunk?,
            };
            if chunk.is_empty() {
                self.state = State::Stopped;
                return Ok(!self.line.is_empty());
            }
            let start = usize::from(self.state == State::AfterCr && chunk[0] == b'\n');
            let rest = &chunk[start..];
            let end = rest.iter().position(|byte| matches!(byte, b'\r' | b'\n'));
            self.line.extend(&rest[..end.unwrap_or(rest.len())]);
            self.state = match end {
                Some(end) if rest[end] == b'\r' => State::AfterCr,
                None if self.line.len() > MAX_LINE => State::InLongLine,
                _ => State::AtLineStart,
            };
            let used = end.map_or(chunk.len(), |end| start + end + 1);
            self.input.consume(used);
            if end.is_some() || self.state == State::InLongLine {
                return Ok(true);
            }
        }
    }

    /// Tells whether it found the end.
    fn skip_long_line(&mut self) -> io::Result<bool> {
        for _ in 0..MAX_SKIPPED / MAX_LINE {
            self.read_line()?;
            if self.state != State::InLongLine {
                return Ok(true);
            }
        }
        self.state = State::Stopped;
        Ok(false)
    }
}

/// Turns UTF-16 into UTF-8, and leaves anything else as it is.
fn without_utf16<'a>(mut input: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    // Waiting for more than two bytes could keep a board on a pipe from its answer.
    let mut start = vec![0; 4096];
    let mut length = 0;
    while length < 2 {
        match input.read(&mut start[length..]) {
            Ok(0) => return Ok(Box::new(Cursor::new(start).take(length as u64))),
            Ok(more) => length += more,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    start.truncate(length);
    let encoding = utf16_kind(&start);
    let input = Cursor::new(start).chain(input);
    Ok(match encoding {
        Some(_) => Box::new(
            DecodeReaderBytesBuilder::new()
                .encoding(encoding)
                .build(input),
        ),
        None => Box::new(input),
    })
}

/// By the byte order mark, or else by the NUL that is half of every ASCII character.
fn utf16_kind(start: &[u8]) -> Option<&'static Encoding> {
    if let Some((encoding, 2)) = Encoding::for_bom(start) {
        return Some(encoding);
    }
    // These are no UTF-16, whatever has been appended to them.
    if start.windows(3).any(|bytes| bytes == b"###") {
        return None;
    }
    let nuls = |first| {
        start
            .iter()
            .skip(first)
            .step_by(2)
            .filter(|&&byte| byte == 0)
            .count()
    };
    let is_mostly = |these, others| these > start.len() / 8 && these > 2 * others;
    match (nuls(0), nuls(1)) {
        (even, odd) if is_mostly(odd, even) => Some(UTF_16LE),
        (even, odd) if is_mostly(even, odd) => Some(UTF_16BE),
        _ => None,
    }
}

/// Boards are ASCII, so of a legacy encoding only the spaces matter: Latin-1's no-break space,
/// and the wide spaces of EUC (Korean, Chinese, Japanese) and Shift JIS.
fn decode(mut line: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(line) {
        return text.into();
    }
    let mut text = String::new();
    loop {
        let (symbol, rest) = match line {
            [] => return text.into(),
            [0xa1, 0xa1, rest @ ..] | [0x81, 0x40, rest @ ..] | [0xa0, rest @ ..] => (' ', rest),
            [byte @ ..=0x7f, rest @ ..] => (char::from(*byte), rest),
            [_, rest @ ..] => (char::REPLACEMENT_CHARACTER, rest),
        };
        text.push(symbol);
        line = rest;
    }
}
