//! Cuts bytes into lines, which may end in LF, CR or CRLF.
//!
//! Only [`Lines::fill`] reads from the input, so the caller knows when it may have to wait.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytes;

use super::entry::Complaint;

/// The longest line, in bytes. It has room for a JSON file of 100,000 boards.
const MAX_LINE: usize = 16 << 20;
/// How many characters of a long line a complaint shows on each side of the caret.
const CONTEXT: usize = 36;

/// A line of the file, without its ending.
pub struct Line {
    /// The first line has the number 1.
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

/// The lines of an input.
pub struct Lines<'a> {
    input: BufReader<Box<dyn Read + 'a>>,
    /// The bytes of the current line so far.
    line: Vec<u8>,
    /// How many lines have ended.
    count: u64,
    /// The last line ended in CR, so an LF now belongs to the same line ending.
    is_after_cr: bool,
    /// The input has ended, failed or been given up.
    is_at_end: bool,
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

    /// Whether the input has no bytes to give beyond those that are buffered.
    pub fn is_at_end(&self) -> bool {
        self.is_at_end
    }

    /// Waits for more bytes, if none are buffered. Returns false if the input had ended already.
    pub fn fill(&mut self) -> io::Result<bool> {
        if self.is_at_end {
            return Ok(false);
        }
        let filled = self.input.fill_buf();
        self.is_at_end = !filled.as_ref().is_ok_and(|bytes| !bytes.is_empty());
        filled.map(|_| true)
    }

    /// The buffered bytes from the start of the next line on. Empty in the middle of a line.
    pub fn buffered(&self) -> &[u8] {
        if self.line.is_empty() {
            self.input.buffer()
        } else {
            &[]
        }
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
        let ending = self.read_to_line_end();
        if self.line.len() > MAX_LINE {
            return Some(Err(self.give_up()));
        }
        let is_last_line = self.is_at_end && !self.line.is_empty();
        if ending.is_none() && !is_last_line {
            return None;
        }
        // A NUL is spacing of no width, which makes UTF-16 with no byte order mark readable.
        self.line.retain(|&byte| byte != 0);
        let text = Vec::from_iter(String::from_utf8_lossy(&self.line).chars());
        self.line.clear();

        let is_end_of_crlf = self.is_after_cr && ending == Some(b'\n') && text.is_empty();
        self.is_after_cr = ending == Some(b'\r');
        if is_end_of_crlf {
            return self.next_buffered();
        }
        self.count += 1;
        Some(Ok(Line {
            number: self.count,
            text,
        }))
    }

    /// Moves buffered bytes into the current line, and returns the CR or LF that ends it, if any does.
    fn read_to_line_end(&mut self) -> Option<u8> {
        let buffer = self.input.buffer();
        let end = buffer.iter().position(|byte| matches!(byte, b'\r' | b'\n'));
        let ending = end.map(|index| buffer[index]);
        let length = end.unwrap_or(buffer.len());
        self.line.extend(&buffer[..length]);
        self.input.consume(length + usize::from(ending.is_some()));
        ending
    }

    /// Stops reading because the current line is too long, and returns the complaint about that.
    fn give_up(&mut self) -> Complaint {
        self.input.consume(self.input.buffer().len());
        self.line = Vec::new();
        self.is_at_end = true;
        let reason = "this line is longer than 16 MiB; the rest of the file is not read";
        Complaint::about_line(self.count + 1, reason)
    }
}
