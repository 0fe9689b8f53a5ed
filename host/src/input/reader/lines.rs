//! Cuts bytes into lines, which may end in LF, CR or CRLF.
//!
//! Only [`Lines::fill`] reads from the input, so the caller knows when it may have to wait.

use std::io::{self, BufRead, BufReader, Read};
use std::mem;
use std::ops::RangeInclusive;

use encoding_rs_io::DecodeReaderBytes;

use super::Complaint;
use super::line::Line;

pub(super) const MAX_LINE: usize = 64 * 1024;

/// Reading goes on after a line that is too long, if it ends within this many bytes.
const MAX_SKIPPED: usize = 16 * 1024 * 1024;

/// A capture of a serial line may hold some noise. With more binary lines than this and no board
/// among them, the file is not text.
const MAX_BINARY_LINES: u32 = 64;

pub(super) struct Lines<'a> {
    input: BufReader<Box<dyn Read + 'a>>,
    /// The bytes of the current line so far, unless it has grown too long.
    line: Vec<u8>,
    /// The length of the current line so far.
    length: usize,
    /// How many lines have ended.
    count: u64,
    /// The last line ended in CR, so an LF now belongs to the same line ending.
    is_after_cr: bool,
    is_at_end: bool,
    binary_lines: u32,
}

impl<'a> Lines<'a> {
    pub(super) fn new(input: impl Read + 'a) -> Self {
        // The decoder reads again after the end of its input, which on a terminal would take a
        // second Ctrl-D. A chain remembers the end.
        let input = DecodeReaderBytes::new(input.chain(io::empty()));
        Self {
            input: BufReader::with_capacity(MAX_LINE, Box::new(input)),
            line: Vec::new(),
            length: 0,
            count: 0,
            is_after_cr: false,
            is_at_end: false,
            binary_lines: 0,
        }
    }

    /// Whether the input has ended, failed or been given up.
    pub(super) fn is_at_end(&self) -> bool {
        self.is_at_end
    }

    /// Waits for more bytes, if none are buffered.
    pub(super) fn fill(&mut self) -> io::Result<()> {
        loop {
            let is_empty = self.input.fill_buf().map(<[u8]>::is_empty);
            if !matches!(&is_empty, Err(error) if error.kind() == io::ErrorKind::Interrupted) {
                self.is_at_end = !matches!(is_empty, Ok(false));
                return is_empty.map(drop);
            }
        }
    }

    /// Notes that a board was found, which shows that the file is text so far.
    pub(super) fn note_board(&mut self) {
        self.binary_lines = 0;
    }

    /// The buffered bytes from the start of the next line on. Empty in the middle of a line.
    pub(super) fn buffered(&mut self) -> &[u8] {
        if self.length > 0 {
            return &[];
        }
        if self.is_after_cr && self.input.buffer().starts_with(b"\n") {
            self.input.consume(1);
            self.is_after_cr = false;
        }
        self.input.buffer()
    }

    /// Passes over whole lines of [`Self::buffered`] that end in LF, and returns their numbers.
    pub(super) fn skip(&mut self, bytes: usize, lines: u64) -> RangeInclusive<u64> {
        self.input.consume(bytes);
        self.is_after_cr = false;
        let first = self.count + 1;
        self.count += lines;
        first..=self.count
    }

    /// The next line, or why it can't be read. `None` if the buffer does not hold its end.
    pub(super) fn next_buffered(&mut self) -> Option<Result<Line, Complaint>> {
        let ending = self.take_to_line_ending();
        if self.length > MAX_SKIPPED {
            return Some(Err(self.give_up("this line is longer than 16 MiB")));
        }
        if ending.is_none() && !(self.is_at_end && self.length > 0) {
            return None;
        }
        let (bytes, length) = (mem::take(&mut self.line), mem::take(&mut self.length));
        let was_after_cr = mem::replace(&mut self.is_after_cr, ending == Some(b'\r'));
        // In UTF-16 with no byte order mark, a NUL stands between the CR and the LF.
        if was_after_cr && ending == Some(b'\n') && length <= 1 && matches!(*bytes, [] | [0]) {
            return self.next_buffered();
        }
        let is_control = |byte: &u8| matches!(byte, 1..=8 | 0x0e..=0x1f);
        self.binary_lines += u32::from(bytes.contains(&0) && bytes.iter().any(is_control));
        if self.binary_lines > MAX_BINARY_LINES {
            return Some(Err(self.give_up("this is binary data, not text")));
        }
        self.count += 1;
        if length > MAX_LINE {
            let reason = "this line is longer than 64 KiB; is it a text file?";
            return Some(Err(Complaint::about_file(self.count, reason)));
        }
        Some(Ok(Line::new(self.count, &String::from_utf8_lossy(&bytes))))
    }

    /// Moves buffered bytes into the current line, and returns the CR or LF that ends it, if any.
    fn take_to_line_ending(&mut self) -> Option<u8> {
        let buffer = self.input.buffer();
        let end = buffer.iter().position(|byte| matches!(byte, b'\r' | b'\n'));
        let (bytes, rest) = buffer.split_at(end.unwrap_or(buffer.len()));
        let (taken, ending) = (bytes.len(), rest.first().copied());
        self.length += taken;
        if self.length <= MAX_LINE {
            self.line.extend(bytes);
        }
        self.input.consume(taken + usize::from(ending.is_some()));
        ending
    }

    fn give_up(&mut self, cause: &str) -> Complaint {
        self.input.consume(self.input.buffer().len());
        (self.length, self.is_at_end) = (0, true);
        let reason = format!("{cause}; the rest of the file is not read");
        Complaint::about_file(self.count + 1, &reason)
    }
}
