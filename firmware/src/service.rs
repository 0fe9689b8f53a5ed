//! The heart of the serial service. It owns no I/O, and no solver.
//!
//! ```text
//! bytes -> editor -> line (what kind?) -> request, command or paste -> speaker -> bytes
//! ```
//!
//! It does one thing at a time. From a line's end to its reply's last byte it takes no input.

mod command;
mod editor;
mod line;
mod paste;
mod saying;
mod speaker;

use marble_core::{Answer, Board, ParseError, Problem, Question, Solver};

use crate::LineFault;
use crate::log::log;
use crate::protocol::{Heard, Request, RequestError};
use command::Command;
use editor::{Edit, Editor};
use line::Kind;
use paste::{Paste, Verdict};
use saying::Saying;
use speaker::Speaker;

/// Echo stops after this many bytes with no reply. No person types so much, but a line that
/// echoes too would keep the same few going round for ever.
const ECHO_CREDIT: u16 = 4096;

/// Answers pasted boards, line commands and checked requests. Bytes and line faults go in, and
/// reply bytes come out, through buffers of any size.
///
/// [`serve`](Self::serve) drives it from a UART. To drive it yourself:
///
/// ```
/// use marble_core::Solver;
/// use marble_firmware::Service;
///
/// let (mut service, mut solver) = (Service::new("my-board"), Solver::new());
/// let (mut input, mut said) = (b"4 5\r#####\r#R.O#\r#B..#\r#####\r".as_slice(), Vec::<u8>::new());
///
/// while !input.is_empty() {
///     input = &input[service.receive(input)..];
///     let mut buffer = [0; 16];
///     while let length @ 1.. = service.reply(&mut solver, &mut buffer) {
///         said.extend(&buffer[..length]);
///     }
/// }
/// assert_eq!(said, b"1\r\n");
/// ```
///
/// The solver is lent for one call and keeps nothing of it, so several services can share one.
#[repr(C)] // What every byte needs comes first, within a Cortex-M0's short offsets.
pub struct Service<'a> {
    /// How many more bytes may be echoed; 0 while echo is off.
    echo: u16,
    /// How many requests may wait in the caller's buffer.
    window: u8,
    editor: Editor,
    speaker: Speaker<'a>,
    paste: Paste,
    /// What pasted boards are asked. Requests bring their own.
    question: Question,
    dev_board: &'a str,
}

impl<'a> Service<'a> {
    /// A service that calls its hardware `dev_board` when asked.
    #[must_use]
    pub const fn new(dev_board: &'a str) -> Self {
        Self {
            editor: Editor::new(),
            echo: 0,
            window: 0,
            speaker: Speaker::new(),
            paste: Paste::Idle,
            question: Question::new(Problem::FewestTilts),
            dev_board,
        }
    }

    /// The same service, on a line that buffers this many `bytes` while it is busy. Its `hello`
    /// then says how many requests it can hold, and `marble send` keeps that many on their way.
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

    /// Takes bytes until one of them may need a reply, and gives their number. It takes no more
    /// until [`reply`](Self::reply) has given 0.
    #[must_use = "the other bytes have to be offered again"]
    pub fn receive(&mut self, bytes: &[u8]) -> usize {
        let mut taken = 0;
        while let (Some(&byte), false) = (bytes.get(taken), self.is_busy()) {
            self.take(byte);
            taken += 1;
        }
        taken
    }

    /// Takes the news that input is missing here, so that the board which lost it is never
    /// answered. Like [`receive`](Self::receive), it refuses while a reply is due.
    #[must_use = "a fault that was not taken has to be offered again"]
    pub fn receive_fault(&mut self, fault: LineFault) -> bool {
        if self.is_busy() {
            return false;
        }
        // One error for each board, however many bytes it lost; a request is a board of its own.
        let is_news = self.paste.lose_input() || self.editor.holds_request();
        self.editor.tear(is_news);
        if is_news {
            log!(warn, "lost input: {}", fault);
            self.say(Saying::Fault(fault), None);
        }
        true
    }

    /// Works out what is due, puts its next bytes in `buffer`, and gives their number: 0 once
    /// all is said, or if `buffer` is empty. That is the moment to flush.
    ///
    /// One call solves at most one board, or finds one tilt of a path.
    #[must_use = "these bytes have to be sent"]
    pub fn reply(&mut self, solver: &mut Solver, buffer: &mut [u8]) -> usize {
        if self.editor.has_line() && self.speaker.is_silent() {
            self.end_line(solver);
        }
        if self.speaker.is_silent() {
            return 0;
        }
        self.speaker.speak(solver, buffer)
    }

    /// Whether it waits for a new board, command or request, with nothing half done.
    #[must_use]
    pub fn is_idle(&self) -> bool {
        self.editor.is_empty() && !self.paste.is_reading() && !self.is_busy()
    }

    pub(crate) fn is_busy(&self) -> bool {
        self.editor.has_line() || !self.speaker.is_silent()
    }

    /// [`Self::receive`] for one byte, when it is not busy.
    pub(crate) fn take(&mut self, byte: u8) {
        if self.take_plain(byte) {
            return;
        }
        let shows = self.echo > 0 && !self.editor.holds_request();
        match self.editor.take(byte) {
            Edit::Cancelled => self.paste = Paste::Idle,
            edit if shows && !self.editor.holds_request() => {
                self.echo -= 1;
                self.speaker.echo(edit);
            }
            _ => {}
        }
    }

    /// A short cut for [`Self::take`], which tells whether it applies. If so, no reply is due.
    #[inline(always)] // As a call it costs a byte 40 instructions more.
    pub(crate) fn take_plain(&mut self, byte: u8) -> bool {
        self.echo == 0 && self.editor.take_plain(byte)
    }

    /// Tells whoever is waiting for an answer that a crash has lost it. It is for start-up, and
    /// does nothing while a reply is due.
    pub fn report_crash(&mut self) {
        if self.is_busy() {
            return;
        }
        self.say(
            Saying::Error("the firmware crashed and has restarted"),
            None,
        );
    }

    #[inline(never)] // Or every piece of a reply would set up its frame.
    fn end_line(&mut self, solver: &mut Solver) {
        let line = self.editor.line();
        match line.kind() {
            Kind::Request => self.end_request(solver),
            Kind::Command => line
                .command()
                .into_iter()
                .for_each(|command| self.obey(command)),
            Kind::OwnWords => self.echo = 0,
            // With echo on, the error is what shows a line that echoes too.
            Kind::BareAnswer if self.echo == 0 && !self.paste.is_reading() => {}
            kind => match &self.paste.take(kind, line) {
                Verdict::Parsed(Ok(None)) => {}
                Verdict::Parsed(Ok(Some(board))) => self.answer(self.question, board, None, solver),
                Verdict::Unknown(reason) => self.say(Saying::Error(reason), None),
                Verdict::Parsed(Err(error)) => self.refuse(*error),
                // The line belongs to the next board, so it is kept for another turn.
                Verdict::CutShort(error) => return self.refuse(*error),
            },
        }
        self.editor.next_line();
    }

    #[inline(never)] // Its board takes stack, which pasted boards then need not pay for.
    fn end_request(&mut self, solver: &mut Solver) {
        let line = self.editor.line();
        let request = Heard::parse(line.trimmed());
        let (Some(frame), false) = (&request, line.is_too_long) else {
            let saying = if line.is_too_long {
                Saying::BadRequest(RequestError::TooLong)
            } else {
                Saying::Error("damaged request")
            };
            self.paste.abandon();
            return self.say(saying, None);
        };
        self.paste = Paste::Idle;
        let sequence = Some(frame.sequence);
        match &frame.body {
            Heard::Hello => self.say(Saying::Version(self.dev_board, self.window), sequence),
            Heard::Bad(error) => self.say(Saying::BadRequest(*error), sequence),
            &Heard::Solve(question, text) => match &Board::parse_line(text) {
                Ok(board) => self.answer(question, board, sequence, solver),
                Err(error) => {
                    self.say(Saying::BadRequest(RequestError::in_board(*error)), sequence)
                }
            },
        }
    }

    fn obey(&mut self, command: Command) {
        let saying = match command {
            Command::Help => Saying::Text(command::HELP),
            Command::Version => Saying::Version(self.dev_board, 0),
            Command::Cancel => {
                self.paste = Paste::Idle;
                Saying::Text("ok")
            }
            Command::Problem(problem) => self.ask(Question::new(problem)),
            Command::Limit(limit) => self.ask(self.question.with_limit(limit)),
            Command::Echo(is_on) => {
                self.echo = is_on.into();
                Saying::Text(if is_on {
                    "ok: echo is on"
                } else {
                    "ok: echo is off"
                })
            }
            Command::Misused(usage) => Saying::Error(usage),
        };
        self.say(saying, None);
    }

    fn ask(&mut self, question: Question) -> Saying<'a> {
        self.question = question;
        Saying::Question(question)
    }

    fn answer(
        &mut self,
        question: Question,
        board: &Board,
        sequence: Option<u32>,
        solver: &mut Solver,
    ) {
        let answer = question.solve(board, solver);
        let answer = answer.map_path(|path| self.speaker.keep_path(board, path));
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
        self.say(Saying::Answer(answer), sequence);
    }

    fn refuse(&mut self, error: ParseError) {
        log!(
            warn,
            "refused a board at line {=u32}",
            error.location().line
        );
        self.say(Saying::BadBoard(error), None);
    }

    fn say(&mut self, saying: Saying<'a>, sequence: Option<u32>) {
        if self.echo > 0 {
            self.echo = ECHO_CREDIT;
        }
        self.speaker.say(saying, sequence);
    }
}
