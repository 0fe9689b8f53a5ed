//! Everything that the device says, on the line and in its log.

use core::fmt::{self, Display, Write};

use embedded_hal_nb::{nb, serial};
use marble_core::{Board, ParseError, Solver};

use super::command::{Command, HELP};
use crate::protocol::{Frame, Reply, Request, RequestError};
use crate::{LineFault, Question};

/// Logging holds interrupts off, so each message is a few bytes: it has to be done before a UART
/// with no FIFO overruns.
macro_rules! log {
    ($level:ident, $format:literal $(, $value:expr)*) => {{
        #[cfg(feature = "defmt")]
        defmt::$level!($format $(, $value)*);
        #[cfg(not(feature = "defmt"))]
        let _ = ($($value,)*);
    }};
}

pub(super) struct Replier<'a, Tx> {
    dev_board: &'a str,
    solver: &'a mut Solver,
    tx: Blocking<Tx>,
    /// What pasted boards are asked. Requests bring their own.
    question: Question,
}

impl<'a, Tx: serial::Write> Replier<'a, Tx> {
    pub(super) fn new(dev_board: &'a str, solver: &'a mut Solver, tx: Tx) -> Self {
        Self {
            dev_board,
            solver,
            tx: Blocking(tx),
            question: Question::default(),
        }
    }

    /// Answers or refuses a pasted board.
    pub(super) fn report(&mut self, pasted: Result<&Board, &ParseError>) {
        match pasted {
            Ok(board) => {
                let sent = solve(self.question, board, self.solver, "\r\n", &mut self.tx);
                self.end_line(sent);
            }
            Err(error) => {
                log!(
                    warn,
                    "refused a board at line {=u32}",
                    error.location().line
                );
                self.explain(error);
            }
        }
    }

    pub(super) fn line_fault(&mut self, fault: LineFault) {
        log!(warn, "lost input: {}", fault);
        self.explain(&fault);
    }

    pub(super) fn error(&mut self, reason: &str) {
        // `str`'s own `Display` can pad, which takes 700 bytes of flash.
        struct Plain<'a>(&'a str);
        impl Display for Plain<'_> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(self.0)
            }
        }
        self.explain(&Plain(reason));
    }

    fn explain(&mut self, reason: &dyn Display) {
        let sent = write!(self.tx, "error: {reason}");
        self.end_line(sent);
    }

    pub(super) fn obey(&mut self, command: Command) {
        let sent = match command {
            Command::Help => self.tx.write_str(HELP),
            Command::Version => introduce(self.dev_board, &mut self.tx),
            Command::Cancel => self.tx.write_str("ok"),
            Command::Problem(problem) => self.ask(Question::new(problem)),
            Command::Limit(limit) => self.ask(self.question.with_limit(limit)),
            Command::Misused(usage) => return self.error(usage),
        };
        self.end_line(sent);
    }

    pub(super) fn reply(&mut self, request: &Frame<Result<Request, RequestError>>) {
        let verb = match request.body {
            Ok(Request::Hello) => Reply::HELLO,
            Ok(Request::Solve(..)) => Reply::ANSWER,
            Err(_) => Reply::ERROR,
        };
        let sent = Reply::begin(&mut self.tx, request.sequence, verb).and_then(|mut frame| {
            match &request.body {
                Ok(Request::Hello) => introduce(self.dev_board, &mut frame)?,
                Ok(Request::Solve(question, board)) => {
                    solve(*question, board, self.solver, " ", &mut frame)?;
                }
                Err(error) => write!(frame, "{error}")?,
            }
            frame.end()
        });
        self.end_line(sent);
    }

    fn ask(&mut self, question: Question) -> fmt::Result {
        self.question = question;
        let Question { problem, limit, .. } = question;
        write!(self.tx, "ok: problem {problem}, limit {limit}")
    }

    fn end_line(&mut self, sent: fmt::Result) {
        if sent.and(self.tx.write_str("\r\n")).is_err() {
            log!(error, "could not send a reply");
        }
    }
}

fn introduce(dev_board: &str, out: &mut dyn Write) -> fmt::Result {
    out.write_str(concat!("marble ", env!("CARGO_PKG_VERSION"), " "))?;
    out.write_str(dev_board)
}

fn solve(
    question: Question,
    board: &Board,
    solver: &mut Solver,
    separator: &str,
    out: &mut dyn Write,
) -> fmt::Result {
    let (rows, columns) = (board.rows(), board.columns());
    if let Some(tilts) = question.answer(board, solver, separator, out)? {
        log!(
            info,
            "{=u8}x{=u8} board: solved in {=u16}",
            rows,
            columns,
            tilts
        );
    } else {
        log!(info, "{=u8}x{=u8} board: no solution", rows, columns);
    }
    Ok(())
}

struct Blocking<Tx>(Tx);

impl<Tx: serial::Write> Write for Blocking<Tx> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.bytes()
            .try_for_each(|byte| nb::block!(self.0.write(byte)).map_err(|_| fmt::Error))
    }
}
