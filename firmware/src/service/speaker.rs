//! Hands out a reply in pieces of any size, and keeps none of its text.
//!
//! A reply is its `Words`, then the `Tilts` of a path if it has one, then its `End`. What does not
//! fit the caller's buffer is written again on the next call, less what has gone already.

use core::fmt::{self, Write};

use marble_core::{Board, Bookmark, Path, Solver};

use super::editor::{Edit, starts_character};
use super::saying::Saying;
use crate::protocol::Checksum;

enum Stage<'a> {
    Silent,
    Echo(Edit),
    Words(Saying<'a>),
    Tilts,
    End,
}

pub(super) struct Speaker<'a> {
    stage: Stage<'a>,
    /// How many bytes of this stage have gone.
    sent: usize,
    /// The request's sequence number, and the CRC of the reply so far.
    frame: Option<(u32, Checksum)>,
    /// The tilts that are still to be found. It stands apart because it is large.
    path: Option<(Board, Bookmark)>,
}

impl<'a> Speaker<'a> {
    pub(super) const fn new() -> Self {
        Self {
            stage: Stage::Silent,
            sent: 0,
            frame: None,
            path: None,
        }
    }

    pub(super) fn is_silent(&self) -> bool {
        matches!(self.stage, Stage::Silent)
    }

    pub(super) fn say(&mut self, saying: Saying<'a>, sequence: Option<u32>) {
        self.stage = Stage::Words(saying);
        self.frame = sequence.map(|sequence| (sequence, Checksum::new()));
    }

    /// Adds the tilts of `path` to what is said next.
    pub(super) fn keep_path(&mut self, board: &Board, path: Path<'_>) {
        self.path = Some((*board, path.pause()));
    }

    pub(super) fn echo(&mut self, edit: Edit) {
        self.stage = match edit {
            Edit::Nothing | Edit::Cancelled | Edit::Erased { characters: 0 } => return,
            Edit::Added(byte) if !starts_character(&byte) => return,
            _ => Stage::Echo(edit),
        };
    }

    /// Gives 0 only if it is silent, or `buffer` is empty.
    #[inline(never)] // Or every row of a paste would set up its frame: 80 instructions.
    pub(super) fn speak(&mut self, solver: &mut Solver, buffer: &mut [u8]) -> usize {
        let mut out = Window {
            skip: self.sent,
            buffer,
            len: 0,
        };
        let (written, next) = match &self.stage {
            Stage::Silent => return 0,
            Stage::Echo(edit) => (show(*edit, &mut out), Stage::Silent),
            Stage::Words(saying) => {
                let sequence = self.frame.as_ref().map(|(sequence, _)| *sequence);
                (saying.write(sequence, &mut out), self.after_words())
            }
            Stage::Tilts if out.buffer.is_empty() => return 0,
            Stage::Tilts => (self.write_tilt(solver, &mut out), self.after_words()),
            Stage::End => {
                let sealed = self
                    .frame
                    .as_ref()
                    .map_or(Ok(()), |(_, crc)| crc.write(&mut out));
                (sealed.and_then(|()| out.write_str("\r\n")), Stage::Silent)
            }
        };
        if let (Some((_, crc)), Stage::Words(_) | Stage::Tilts) = (&mut self.frame, &self.stage) {
            crc.update(out.buffer.get(..out.len).unwrap_or_default());
        }
        match written {
            Ok(()) => (self.stage, self.sent) = (next, 0),
            Err(fmt::Error) => self.sent += out.len,
        }
        out.len
    }

    fn after_words(&self) -> Stage<'a> {
        match self.path {
            Some(_) => Stage::Tilts,
            None => Stage::End,
        }
    }

    fn write_tilt(&mut self, solver: &mut Solver, out: &mut Window<'_>) -> fmt::Result {
        let Some((board, bookmark)) = &mut self.path else {
            return Ok(());
        };
        let mut path = solver.resume(board, *bookmark);
        let tilt = path.next();
        match path.len() {
            0 => self.path = None,
            _ => *bookmark = path.pause(),
        }
        tilt.map_or(Ok(()), |tilt| out.write_char(tilt.letter()))
    }
}

fn show(edit: Edit, out: &mut Window<'_>) -> fmt::Result {
    match edit {
        Edit::Added(byte @ b' '..=b'~') => out.write_char(byte.into()),
        // Each takes one column, so that erasing stays in step. And no byte acts on the terminal.
        Edit::Added(b'\t') => out.write_str(" "),
        Edit::Added(_) => out.write_str("?"),
        Edit::Erased { characters } => (0..characters).try_for_each(|_| out.write_str("\x08 \x08")),
        Edit::Ended => out.write_str("\r\n"),
        Edit::Nothing | Edit::Cancelled => Ok(()),
    }
}

/// Passes over the first bytes that it is given, and fails once `buffer` is full.
struct Window<'a> {
    skip: usize,
    buffer: &'a mut [u8],
    len: usize,
}

impl Window<'_> {
    fn push(&mut self, byte: u8) -> fmt::Result {
        if self.skip > 0 {
            self.skip -= 1;
        } else {
            *self.buffer.get_mut(self.len).ok_or(fmt::Error)? = byte;
            self.len += 1;
        }
        Ok(())
    }
}

impl Write for Window<'_> {
    /// All that is said a character at a time is ASCII.
    fn write_char(&mut self, symbol: char) -> fmt::Result {
        self.push(symbol as u8)
    }

    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.bytes().try_for_each(|byte| self.push(byte))
    }
}
