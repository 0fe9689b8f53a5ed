//! The serial service itself, which owns no I/O and no solver.
//!
//! ```text
//! bytes -> editor -> line (which kind?) -> request, command or paste -> output -> bytes
//! ```
//!
//! The editor collects bytes until a line ends. The line is then classified and handled, which
//! may start a reply in the output. The service does one thing at a time: from the end of a line
//! until the last byte of its reply has been consumed, it is *busy* and takes no input. So there
//! is never more than one line to hold, or one reply to send.
//!
//! Everything that is half done lives in [`Service`], and nothing in the loops that drive it.
//! That is why a loop can fail or be cancelled at any point without losing a byte.

mod command;
mod editor;
mod line;
mod next_board;
mod output;
mod paste;

use core::fmt;
use core::ops::Range;

use marble_core::{Board, Problem, Question, Solver};

use crate::LineFault;
use crate::log::log;
use crate::protocol::{Frame, Received, Request, RequestError, TRAILER_LEN, Words, packed};
use command::Command;
use editor::{Edit, Editor};
use line::Kind;
use output::Output;
use paste::{Paste, PasteError};

/// Answers pasted boards, line commands and checked requests. Bytes and line faults go in, and
/// reply bytes come out, in pieces of any size.
///
/// [`step`](Self::step) and [`serve`](Self::serve) drive it from a UART. To drive it yourself:
///
/// ```
/// use marble_core::Solver;
/// use marble_firmware::Service;
///
/// let (mut service, mut solver) = (Service::new("my-board"), Solver::new());
/// let mut input = b"4 5\r#####\r#R.O#\r#B..#\r#####\r".as_slice();
/// let mut sent = Vec::new();
///
/// while !input.is_empty() {
///     input = &input[service.receive(input)..];
///     // This transmitter takes one byte at a time.
///     while let [byte, ..] = *service.output(&mut solver) {
///         sent.push(byte);
///         service.consume(1);
///     }
/// }
/// assert_eq!(sent, b"1\r\n");
/// ```
///
/// The service borrows the solver for one call at a time and leaves nothing in it, so several
/// services that are driven this way can share one solver.
pub struct Service<'a> {
    editor: Editor,
    output: Output<'a>,
    paste: Paste,
    /// What is asked about pasted boards. A request brings its own question.
    question: Question,
    /// The question of a request with several boards, and where in its line the unanswered ones
    /// stand. The line stays in the editor until the last has been read.
    batch: Option<(Question, Range<usize>)>,
    dev_board: &'a str,
    /// How many requests the caller's receive buffer can hold.
    window: u8,
}

impl<'a> Service<'a> {
    /// A service that gives `dev_board` as the name of its hardware. An `=` in the name, and any
    /// byte that is not printable ASCII, is sent as `?`.
    #[must_use]
    pub const fn new(dev_board: &'a str) -> Self {
        Self {
            editor: Editor::new(),
            output: Output::new(),
            paste: Paste::new(),
            question: Question::new(Problem::FewestTilts),
            batch: None,
            dev_board,
            window: 0,
        }
    }

    /// The same service, on a line that buffers this many `bytes` while the service is busy. Its
    /// `hello` then says how many requests fit, and `marble send` keeps that many in flight. Each
    /// takes 195 bytes, so it takes 390 to have more than one.
    #[must_use]
    pub const fn with_buffer(mut self, bytes: usize) -> Self {
        self.set_buffer(bytes);
        self
    }

    pub(crate) const fn set_buffer(&mut self, bytes: usize) {
        let requests = bytes / Request::MAX_SENT;
        self.window = if requests > u8::MAX as usize {
            u8::MAX
        } else {
            requests as u8
        };
    }

    /// Takes bytes until one of them may need a reply, and returns how many it took. It takes no
    /// more until all of the [`output`](Self::output) has been consumed.
    #[must_use = "the other bytes have to be offered again"]
    pub fn receive(&mut self, bytes: &[u8]) -> usize {
        let mut taken = 0;
        while let (Some(&byte), false) = (bytes.get(taken), self.is_busy()) {
            self.receive_byte(byte);
            taken += 1;
        }
        taken
    }

    /// Notes that input is missing at this point, so that the board which lost it is never
    /// answered. Like [`receive`](Self::receive), it refuses while a reply is due, and then
    /// returns `false`.
    #[must_use = "a fault that was not taken has to be offered again"]
    pub fn receive_fault(&mut self, fault: LineFault) -> bool {
        if self.is_busy() {
            return false;
        }
        let has_had_error = self.editor.line().is_remainder;
        self.editor.discard_line_start();
        self.paste.lose_input();
        if !has_had_error {
            log!(warn, "lost input: {}", fault);
            self.output.error(None, &fault);
        }
        true
    }

    /// The bytes to send next. They stay here until they are [consumed](Self::consume), so a
    /// write that fails loses nothing. An empty slice means that the reply is complete, which is
    /// the moment to flush.
    ///
    /// This is where the work is done: one call parses at most one line or one board of it, and
    /// runs at most one search, for a board's count or for one tilt of its path.
    #[must_use = "these bytes have to be sent"]
    pub fn output(&mut self, solver: &mut Solver) -> &[u8] {
        if self.is_line_due() {
            self.handle_line();
        }
        self.output.pending(solver)
    }

    /// Drops the first `count` bytes of the last [`output`](Self::output), which the transmitter
    /// has taken.
    pub fn consume(&mut self, count: usize) {
        self.output.consume(count);
    }

    /// Whether the service waits for a new board, command or request, with nothing half done.
    #[must_use]
    pub fn is_idle(&self) -> bool {
        self.editor.is_empty() && !self.paste.is_reading() && !self.is_busy()
    }

    /// Tells whoever is waiting for an answer that a crash has lost it. Call it at start-up; it
    /// does nothing while a reply is due.
    pub fn report_crash(&mut self) {
        if !self.is_busy() {
            self.output
                .error_text("the firmware crashed and has restarted");
        }
    }

    #[inline(always)] // Every step asks this first.
    pub(crate) fn is_busy(&self) -> bool {
        self.editor.has_line() || !self.output.is_empty()
    }

    /// Whether the next thing to do is [`Self::handle_line`].
    #[inline(always)]
    pub(crate) fn is_line_due(&self) -> bool {
        self.editor.has_line() && self.output.is_empty()
    }

    /// Whether bytes have been consumed since the last call of [`Self::set_flushed`].
    pub(crate) fn needs_flush(&self) -> bool {
        self.output.needs_flush
    }

    pub(crate) fn set_flushed(&mut self) {
        self.output.needs_flush = false;
    }

    /// Takes one byte. The service must not be busy.
    pub(crate) fn receive_byte(&mut self, byte: u8) {
        // A request is never echoed, from its first byte to its line ending. The line is asked both before
        // and after the byte, which may start a request, or erase the first byte of one.
        let may_echo = self.output.is_echo_on() && !self.editor.line().is_request();
        match self.editor.push(byte) {
            Edit::Cancelled => self.paste.cancel(),
            edit if may_echo && !self.editor.line().is_request() => self.output.echo(edit),
            _ => {}
        }
    }

    /// A fast path for [`Self::receive_byte`] that takes a byte only if it merely makes the line
    /// longer, and returns whether it did. It halves the instructions of a request.
    #[inline(always)]
    pub(crate) fn receive_printable(&mut self, byte: u8) -> bool {
        !self.output.is_echo_on() && self.editor.push_printable(byte)
    }

    /// Parses the line that has ended, and starts its reply if it has one. It runs no search.
    #[inline(never)] // Inlined, its large stack frame would be set up for every piece of output.
    pub(crate) fn handle_line(&mut self) {
        if self.batch.is_some() {
            return self.continue_batch();
        }
        let line = self.editor.line();
        let kind = line.kind();
        if matches!(kind, Kind::Size)
            && let Some(error) = self.paste.end_short_board()
        {
            // The size line begins the next board, so it stays in the editor for another turn.
            return self.refuse(&PasteError::BadBoard(error));
        }
        match kind {
            Kind::Request => self.handle_request(),
            Kind::Command(command) => self.obey(command),
            Kind::Slip(usage) => self.output.error_text(usage),
            // The device's own line has come back, so the port echoes too.
            Kind::OwnReply => self.output.set_echo(false),
            Kind::TooLong => self.refuse_line(&format_args!("the line is too long")),
            // On a port that echoes too, a board would go round for ever and be answered each
            // time. This error comes back as well, and turns echo off.
            Kind::BareAnswer if self.output.is_echo_on() && !self.paste.is_reading() => {
                self.refuse(&PasteError::UnknownLine);
            }
            _ => match &self.paste.push(kind, line) {
                Ok(None) => {}
                Ok(Some(board)) => self.output.answer(None, self.question, board),
                Err(error) => self.refuse(error),
            },
        }
        if self.batch.is_none() {
            self.editor.next_line();
        }
    }

    fn handle_request(&mut self) {
        let line = self.editor.line();
        if line.is_too_long {
            return self.refuse_line(&RequestError::TooLong);
        }
        let text = line.text.trim_ascii();
        let Some(Frame { sequence, body }) = Frame::open(Request::SIGN, text) else {
            return self.refuse_line(&format_args!("damaged request"));
        };
        self.paste.cancel();
        let frame = Some(sequence);
        match &Received::parse(body, text.len()) {
            Ok(Received::Hello) => self.output.hello(frame, self.dev_board, self.window),
            // Matching by reference avoids unaligned copies of the board, which are slow on a Cortex-M0.
            Ok(Received::Solve(question, board)) => match &Board::parse_line(board) {
                Ok(board) => self.output.answer(frame, *question, board),
                Err(error) => self.output.error(frame, &RequestError::from(*error)),
            },
            Ok(Received::Packed(question, board)) => match &packed::read(board) {
                Ok(board) => self.output.answer(frame, *question, &board.unpack()),
                Err(why) => self.output.error(frame, &RequestError::BadPackedBoard(why)),
            },
            Ok(Received::Batch(question, length)) => {
                let end = line.text.trim_ascii_end().len() - TRAILER_LEN;
                self.batch = Some((*question, end - length..end));
                self.output.open_answers(sequence);
            }
            Err(error) => self.output.error(frame, error),
        }
    }

    /// Reads the next board of a request with several, and adds its answer to the reply.
    #[inline(never)] // Inlined, it would add to the stack that any other line takes.
    fn continue_batch(&mut self) {
        let Some((question, unread)) = &mut self.batch else {
            return;
        };
        let mut words = Words::new(
            self.editor
                .line()
                .text
                .get(unread.clone())
                .unwrap_or_default(),
        );
        let board = packed::read(words.next().unwrap_or_default());
        unread.start = unread.end - words.rest().len();
        let is_last = unread.start == unread.end;
        self.output
            .add_answer(*question, board.as_ref().ok(), is_last);
        if is_last {
            self.batch = None;
            self.editor.next_line();
        }
    }

    fn obey(&mut self, command: Command) {
        self.paste.end_skipping();
        match command {
            Command::Help => self.output.text(command::HELP),
            Command::Version => self.output.hello(None, self.dev_board, self.window),
            Command::Cancel => {
                self.paste.cancel();
                self.output.text("ok");
            }
            Command::Problem(problem) => self.set_question(Question::new(problem)),
            Command::Limit(limit) => self.set_question(self.question.with_limit(limit)),
            Command::Echo(is_on) => {
                self.output.set_echo(is_on);
                self.output.text(if is_on {
                    "ok: echo is on"
                } else {
                    "ok: echo is off"
                });
            }
        }
    }

    fn set_question(&mut self, question: Question) {
        self.question = question;
        self.output.question(question);
    }

    fn refuse(&mut self, error: &PasteError) {
        if let PasteError::BadBoard(error) = error {
            let line = error.location().line;
            log!(warn, "refused a board at line {=u32}", line);
        }
        self.output.error(None, error);
    }

    /// Refuses a line that can't be read at all. If it stands inside a pasted board, as a row
    /// whose first wall was garbled into `@` does, this is that board's one error.
    fn refuse_line(&mut self, reason: &dyn fmt::Display) {
        if self.paste.push_unreadable() {
            self.output.error(None, reason);
        }
    }
}

impl fmt::Debug for Service<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Service")
            .field("dev_board", &self.dev_board)
            .field("question", &self.question)
            .field("is_idle", &self.is_idle())
            .finish_non_exhaustive()
    }
}
