//! Cuts bytes into lines, which may end in LF, CR or CRLF.
//!
//! Only [`Lines::fill`] reads from the input, so the caller knows when it may have to wait.

use std::io::{self, BufRead, BufReader, Read};
use std::mem;

use encoding_rs_io::DecodeReaderBytes;

use super::entry::Complaint;

/// The longest line, in bytes. It has room for a JSON file of 100,000 boards.
const MAX_LINE: usize = 16 << 20;
/// How many characters of a long line a complaint shows on each side of the caret.
const CONTEXT: usize = 36;

pub struct Line {
    pub number: u64,
    pub text: Vec<char>,
}

impl Line {
    /// A complaint about the character at `index`.
    pub fn complaint(&self, index: usize, reason: impl Into<String>) -> Complaint {
        let before = &self.text[index.saturating_sub(CONTEXT)..index];
        let after = &self.text[index..self.text.len().min(index + CONTEXT)];
        Complaint {
            line: self.number,
            column: index + 1,
            reason: reason.into(),
            excerpt: [before, after].map(Vec::from),
        }
    }
}

pub struct Lines<'a> {
    input: BufReader<Box<dyn Read + 'a>>,
    /// The bytes of the current line so far.
    line: Vec<u8>,
    /// How many lines have ended.
    count: u64,
    /// The last line ended in CR, so an LF now belongs to the same line ending.
    is_after_cr: bool,
    /// The input has ended, failed or been given up.
    pub is_at_end: bool,
}

impl<'a> Lines<'a> {
    pub fn new(input: impl Read + 'a) -> Self {
        // The decoder reads again after the end of its input, which on a terminal would take a
        // second Ctrl-D. A chain remembers the end.
        let input = DecodeReaderBytes::new(input.chain(io::empty()));
        Self {
            input: BufReader::with_capacity(64 * 1024, Box::new(input)),
            line: Vec::new(),
            count: 0,
            is_after_cr: false,
            is_at_end: false,
        }
    }

    /// Waits for more bytes, if none are buffered. Returns false if the input had ended already.
    pub fn fill(&mut self) -> io::Result<bool> {
        let had_ended = mem::replace(&mut self.is_at_end, true);
        self.is_at_end = had_ended || self.input.fill_buf()?.is_empty();
        Ok(!had_ended)
    }

    /// The buffered bytes from the start of the next line on. Empty in the middle of a line.
    pub fn buffered(&self) -> &[u8] {
        let buffer = Some(self.input.buffer()).filter(|_| self.line.is_empty());
        buffer.unwrap_or_default()
    }

    /// Passes over whole lines of [`Self::buffered`] that end in LF, and returns the first's number.
    pub fn skip(&mut self, bytes: usize, lines: u64) -> u64 {
        self.input.consume(bytes);
        self.is_after_cr = false;
        self.count += lines;
        self.count + 1 - lines
    }

    /// The next line, or why it can't be read. `None` if the buffer does not hold its end.
    pub fn next_buffered(&mut self) -> Option<Result<Line, Complaint>> {
        let buffer = self.input.buffer();
        let end = buffer.iter().position(|byte| matches!(byte, b'\r' | b'\n'));
        let (ending, length) = (end.map(|end| buffer[end]), end.unwrap_or(buffer.len()));
        self.line.extend(&buffer[..length]);
        self.input.consume(length + usize::from(end.is_some()));

        let (number, mut text) = (self.count + 1, Vec::new());
        if self.line.len() > MAX_LINE {
            self.input.consume(self.input.buffer().len());
            (self.line, self.is_at_end) = (Vec::new(), true);
            let reason = "this line is longer than 16 MiB; the rest of the file is not read";
            return Some(Err(Line { number, text }.complaint(0, reason)));
        }
        if end.is_none() && (!self.is_at_end || self.line.is_empty()) {
            return None;
        }
        // A NUL is spacing of no width, which makes UTF-16 with no byte order mark readable.
        self.line.retain(|&byte| byte != 0);
        text.extend(String::from_utf8_lossy(&self.line).chars());
        self.line.clear();
        let was_after_cr = mem::replace(&mut self.is_after_cr, ending == Some(b'\r'));
        if was_after_cr && ending == Some(b'\n') && text.is_empty() {
            return self.next_buffered();
        }
        self.count = number;
        Some(Ok(Line { number, text }))
    }
}
