//! Everything that the device sends: replies, and the echo of what is typed.
//!
//! Output is formatted into a small buffer, and stays there until the transmitter has taken it.
//! Almost every reply fits whole. The few that can be of any length are produced in parts: the
//! [`Rest`] says what is still to come, and the buffer is refilled from it each time it runs
//! empty.
//!
//! A new reply may start only when the output [is empty](Output::is_empty).

use core::fmt::{self, Write};

use heapless::Vec;
use marble_core::__private::Decimal;
use marble_core::{Answer, Board, Bookmark, Limit, PackedBoard, Path, Question, Solver};

use super::command::NAME_AND_VERSION;
use super::editor::Edit;
use crate::log::log;
use crate::protocol::{self, Batch, Checksum, Reply};

/// Room for the longest error in a frame, which takes about 100 bytes.
const CAPACITY: usize = 128;

/// How much of a long text goes into one part. It leaves room for the end of the reply.
const TEXT_PART: usize = CAPACITY / 2;

/// Echo turns itself off after this many bytes with no reply. No person types so much, but a port
/// that echoes too would keep the same few bytes going round for ever.
const ECHO_CREDIT: u16 = 4096;

/// The start of an error that is no frame.
const PLAIN_ERROR: &str = "error: ";

/// The start of a reply that is a frame.
struct Head {
    sequence: u32,
    verb: &'static str,
}

impl Head {
    /// Only a reply to a request is a frame, and only that has a `sequence` number.
    fn of(sequence: Option<u32>, verb: &'static str) -> Option<Self> {
        sequence.map(|sequence| Self { sequence, verb })
    }
}

/// What is still to be put into the buffer.
enum Rest<'a> {
    Nothing,
    /// The device's own text, of any length, such as the help.
    Text(&'a [u8]),
    /// The dev board's name, of any length. In a reply to `hello`, the window comes after it.
    Name(&'a [u8], Option<u8>),
    /// The answer for a board that is yet to be solved.
    Answer(Board, Question),
    /// The tilts of a path. Each takes a search, so they are found one at a time.
    Tilts(Board, Bookmark),
    /// The echo that rubs out this many characters.
    Erasures(usize),
}

/// What is sent once the [`Rest`] has run out.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending {
    /// The end of the reply: its CRC, if it is a frame, and a line ending.
    Line,
    /// Nothing, because this is the head of a reply to a batch, and its first answer follows.
    Open,
    /// A separator, because another answer to the batch follows.
    Separator,
}

pub(super) struct Output<'a> {
    buffer: Buffer,
    /// How many bytes of the buffer the transmitter has taken.
    consumed: usize,
    rest: Rest<'a>,
    /// The CRC of the reply's earlier parts, if the reply is a frame.
    checksum: Option<Checksum>,
    ending: Ending,
    /// How many more bytes may be echoed. It is 0 while echo is off.
    echo_credit: u16,
    /// The transmitter has taken bytes since it was last flushed.
    pub(super) needs_flush: bool,
}

impl<'a> Output<'a> {
    pub(super) const fn new() -> Self {
        Self {
            buffer: Buffer(Vec::new()),
            consumed: 0,
            rest: Rest::Nothing,
            checksum: None,
            ending: Ending::Line,
            echo_credit: 0,
            needs_flush: false,
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.buffer.0.is_empty() && matches!(self.rest, Rest::Nothing)
    }

    /// The bytes to send next. The slice is empty only if the whole output is.
    pub(super) fn pending(&mut self, solver: &mut Solver) -> &[u8] {
        if self.buffer.0.is_empty() && !matches!(self.rest, Rest::Nothing) {
            self.refill(solver);
        }
        self.buffer.0.get(self.consumed..).unwrap_or_default()
    }

    pub(super) fn consume(&mut self, count: usize) {
        self.needs_flush |= count > 0;
        self.consumed = self.consumed.saturating_add(count);
        if self.consumed >= self.buffer.0.len() {
            self.buffer.0.clear();
            self.consumed = 0;
        }
    }

    /// Replies with lines of plain text.
    pub(super) fn text(&mut self, text: &'a str) {
        self.reply(None, |_| Ok(()), Rest::Text(text.as_bytes()), Ending::Line);
    }

    /// Replies with the problem and the limit that a command has set.
    pub(super) fn question(&mut self, question: Question) {
        // The types' own `Display` would link in the code that pads numbers.
        let problem = Decimal(question.problem.number().into());
        let settings = |out: &mut dyn Write| match question.limit {
            Limit::Tilts(tilts) => write!(
                out,
                "ok: problem {problem}, limit {}",
                Decimal(tilts.into())
            ),
            Limit::None => write!(out, "ok: problem {problem}, limit none"),
        };
        self.reply(None, settings, Rest::Nothing, Ending::Line);
    }

    /// Replies to a `hello` request, or without a `sequence` number to the `version` command.
    pub(super) fn hello(&mut self, sequence: Option<u32>, dev_board: &'a str, window: u8) {
        let head = Head::of(sequence, Reply::HELLO);
        let name = Rest::Name(dev_board.as_bytes(), sequence.and(Some(window)));
        self.reply(
            head,
            |out| out.write_str(NAME_AND_VERSION),
            name,
            Ending::Line,
        );
    }

    /// Replies with a plain line that gives the `reason` for an error.
    pub(super) fn error_text(&mut self, reason: &'a str) {
        let reason = Rest::Text(reason.as_bytes());
        self.reply(None, |out| out.write_str(PLAIN_ERROR), reason, Ending::Line);
    }

    /// Replies with an error. Pass no `&str` here: its `Display` brings 650 bytes of code for padding.
    pub(super) fn error(&mut self, sequence: Option<u32>, reason: &dyn fmt::Display) {
        let text = |out: &mut dyn Write| {
            if sequence.is_none() {
                out.write_str(PLAIN_ERROR)?;
            }
            write!(out, "{reason}")
        };
        self.reply(
            Head::of(sequence, Reply::ERROR),
            text,
            Rest::Nothing,
            Ending::Line,
        );
    }

    /// Replies with the answer to `question`. The search waits for [`Self::pending`], so that one
    /// step need not both parse a line and search.
    pub(super) fn answer(&mut self, sequence: Option<u32>, question: Question, board: &Board) {
        let head = Head::of(sequence, Reply::ANSWER);
        self.reply(
            head,
            |_| Ok(()),
            Rest::Answer(*board, question),
            Ending::Line,
        );
    }

    /// Starts the reply to a request with several boards.
    pub(super) fn open_answers(&mut self, sequence: u32) {
        let head = Head::of(Some(sequence), Reply::ANSWER);
        self.reply(head, |_| Ok(()), Rest::Nothing, Ending::Open);
    }

    /// Adds the answer for one of those boards, or `error` in place of an invalid one.
    pub(super) fn add_answer(
        &mut self,
        question: Question,
        board: Option<&PackedBoard>,
        is_last: bool,
    ) {
        self.ending = if is_last {
            Ending::Line
        } else {
            Ending::Separator
        };
        // One assignment from a `match` would copy the board once more.
        match board {
            Some(board) => self.rest = Rest::Answer(board.unpack(), question),
            None => self.rest = Rest::Text(Reply::ERROR.as_bytes()),
        }
    }

    pub(super) fn is_echo_on(&self) -> bool {
        self.echo_credit > 0
    }

    pub(super) fn set_echo(&mut self, is_on: bool) {
        self.echo_credit = if is_on { ECHO_CREDIT } else { 0 };
    }

    /// Shows an edit on the user's terminal. Every character is shown one column wide, so that
    /// erasing stays in step, and no byte that could control the terminal is sent back.
    pub(super) fn echo(&mut self, edit: Edit) {
        self.echo_credit = self.echo_credit.saturating_sub(1);
        match edit {
            Edit::Added(byte @ b' '..=b'~') => self.append(&[byte]),
            Edit::Added(b'\t') => self.append(b" "),
            Edit::Added(_) => self.append(b"?"),
            Edit::Erased(count @ 1..) => self.rest = Rest::Erasures(count),
            Edit::Ended => self.append(b"\r\n"),
            _ => {}
        }
    }

    /// Starts a reply. Its `head`, if it is a frame, and its `text` go into the buffer at once. The
    /// `rest` follows in parts, and then the `ending`.
    #[inline(always)] // As a call, it would copy the board in `rest` once more.
    fn reply(
        &mut self,
        head: Option<Head>,
        text: impl FnOnce(&mut dyn Write) -> fmt::Result,
        rest: Rest<'a>,
        ending: Ending,
    ) {
        self.rest = rest;
        self.ending = ending;
        self.open(head);
        self.format(text);
        self.end_part();
    }

    /// Does what every reply starts with, and writes the `head` of one that is a frame.
    fn open(&mut self, head: Option<Head>) {
        // Every reply renews the echo's credit, if echo is on.
        self.set_echo(self.is_echo_on());
        self.checksum = head.as_ref().map(|_| Checksum::new());
        if let Some(Head { sequence, verb }) = head {
            self.format(|out| {
                protocol::write_head(out, Reply::SIGN, sequence, verb)?;
                out.write_str(" ")
            });
        }
    }

    /// Moves the next part from the rest into the buffer, which is empty.
    fn refill(&mut self, solver: &mut Solver) {
        match self.rest {
            Rest::Nothing => {}
            Rest::Erasures(count) => {
                self.append(b"\x08 \x08");
                self.rest = match count {
                    ..=1 => Rest::Nothing,
                    _ => Rest::Erasures(count - 1),
                };
            }
            Rest::Text(text) => {
                self.rest = self.append_part(text).map_or(Rest::Nothing, Rest::Text);
                self.end_part();
            }
            Rest::Name(name, window) => {
                let more = self.append_part(name);
                self.rest = more.map_or(Rest::Nothing, |name| Rest::Name(name, window));
                Reply::mask_name(&mut self.buffer.0);
                if let (None, Some(window)) = (more, window) {
                    self.format(|out| Reply::write_window(window, out));
                }
                self.end_part();
            }
            Rest::Answer(ref board, question) => {
                let answer = question.solve(board, solver).map_path(Path::pause);
                log_answer(board, &answer);
                // One assignment from a `match` would copy a whole board even where there is none.
                match answer {
                    Answer::Path(_, bookmark) => self.rest = Rest::Tilts(*board, bookmark),
                    _ => self.rest = Rest::Nothing,
                }
                // The answer is written with an empty path, and the tilts follow as the rest.
                let answer = answer.map_path(|_| []);
                let line_break = if self.checksum.is_some() { " " } else { "\r\n" };
                self.format(|out| answer.write(line_break, out));
                self.end_part();
            }
            Rest::Tilts(ref board, ref mut bookmark) => {
                let mut path = solver.resume(board, *bookmark);
                let tilt = path.next();
                match path.len() {
                    0 => self.rest = Rest::Nothing,
                    _ => *bookmark = path.pause(),
                }
                self.format(|out| tilt.map_or(Ok(()), |tilt| out.write_char(tilt.letter())));
                self.end_part();
            }
        }
    }

    /// Appends one part of a long `text`, and returns what is left of it, if anything.
    fn append_part(&mut self, text: &'a [u8]) -> Option<&'a [u8]> {
        let (part, more) = text.split_at_checked(TEXT_PART).unwrap_or((text, &[]));
        self.append(part);
        (!more.is_empty()).then_some(more)
    }

    /// Adds the part in the buffer to the CRC. After the last part, it ends the reply's line,
    /// unless another answer follows.
    fn end_part(&mut self) {
        let is_last = matches!(self.rest, Rest::Nothing);
        if is_last && self.ending == Ending::Separator {
            self.append(&[Batch::SEPARATOR]);
        }
        if let Some(checksum) = &mut self.checksum {
            checksum.update(&self.buffer.0);
        }
        if is_last && self.ending == Ending::Line {
            if let Some(checksum) = self.checksum.take() {
                self.append(&checksum.trailer());
            }
            self.append(b"\r\n");
        }
    }

    fn format(&mut self, write: impl FnOnce(&mut dyn Write) -> fmt::Result) {
        let written = write(&mut self.buffer);
        debug_assert!(written.is_ok(), "every part fits the buffer");
    }

    fn append(&mut self, bytes: &[u8]) {
        let appended = self.buffer.0.extend_from_slice(bytes);
        debug_assert!(appended.is_ok(), "every part fits the buffer");
    }
}

fn log_answer(board: &Board, answer: &Answer<Bookmark>) {
    let (rows, columns) = (board.rows(), board.columns());
    match (answer.tilts(), answer) {
        (Some(tilts), _) => log!(
            info,
            "{=u8}x{=u8} board: solved in {=u16}",
            rows,
            columns,
            tilts
        ),
        (_, Answer::Solvable(true)) => log!(info, "{=u8}x{=u8} board: solvable", rows, columns),
        _ => log!(info, "{=u8}x{=u8} board: no solution", rows, columns),
    }
}

/// The bytes of the current part of the output.
struct Buffer(Vec<u8, CAPACITY>);

impl Write for Buffer {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.write_str(text)
    }

    /// Numbers are written a character at a time, and this is three times as fast for them as
    /// going through `write_str`. All of the device's own text is ASCII.
    fn write_char(&mut self, symbol: char) -> fmt::Result {
        self.0.push(symbol as u8).or(Err(fmt::Error))
    }
}
