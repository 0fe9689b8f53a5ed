//! The serve loop: sorts the bytes that arrive into boards, commands and requests.

mod command;
mod paste;
mod replier;

use embedded_hal::digital::OutputPin;
use embedded_hal_nb::{nb, serial};
use heapless::Vec;
use marble_core::Solver;

use crate::LineFault;
use crate::protocol::{CANCEL, Request};
use command::Command;
use paste::Paste;
use replier::Replier;

/// What the line in progress is, as told by its first visible byte.
#[derive(Clone, Copy, PartialEq, Eq)]
enum LineKind {
    Blank,
    /// `@`: held until it ends.
    Request,
    /// A letter: held until it ends. It is a command, or else a bad line of a board.
    Words,
    /// Anything else: passed straight on.
    Board,
}

/// Answers what arrives on a serial line: pasted boards, line commands and checked requests.
///
/// The LED is lit while the server waits for a board, and dark from a board's first byte until
/// its answer.
pub struct Server<'a, Tx, Led> {
    replier: Replier<'a, Tx>,
    led: Led,
    paste: Paste,
    line: LineKind,
    held: Vec<u8, { Request::MAX_LEN }>,
    is_cut_short: bool,
    after_cr: bool,
}

impl<'a, Tx: serial::Write, Led: OutputPin> Server<'a, Tx, Led> {
    /// A server that calls its hardware `dev_board` when asked.
    pub fn new(dev_board: &'a str, solver: &'a mut Solver, tx: Tx, led: Led) -> Self {
        Self {
            replier: Replier::new(dev_board, solver, tx),
            led,
            paste: Paste::new(),
            line: LineKind::Blank,
            held: Vec::new(),
            is_cut_short: false,
            after_cr: false,
        }
    }

    /// Serves everything that `rx` holds, and returns when it would block.
    pub fn serve<Rx>(&mut self, rx: &mut Rx)
    where
        Rx: serial::Read<Error: Into<LineFault>>,
    {
        loop {
            self.show_state();
            match rx.read() {
                Ok(byte) => self.take(byte),
                Err(nb::Error::Other(fault)) => self.take_fault(fault.into()),
                Err(nb::Error::WouldBlock) => return,
            }
        }
    }

    /// Tells whoever is waiting for an answer that a crash has lost it.
    pub fn report_crash(&mut self) {
        self.replier.error("the firmware crashed and has restarted");
    }

    fn take(&mut self, byte: u8) {
        let completes_crlf = self.after_cr && byte == b'\n';
        self.after_cr = byte == b'\r';
        match (self.line, byte) {
            _ if completes_crlf => {}
            (_, b'\r' | b'\n') => self.end_line(),
            (_, CANCEL) => {
                self.paste.reset();
                self.start_line();
            }
            // Bridges send these when a port opens.
            (LineKind::Blank, 0) => {}
            (LineKind::Blank, b' ' | b'\t') | (LineKind::Board, _) => self.take_board_byte(byte),
            (LineKind::Blank, _) => {
                self.line = match byte {
                    Request::SIGN => LineKind::Request,
                    _ if byte.is_ascii_alphabetic() => LineKind::Words,
                    _ => LineKind::Board,
                };
                self.take(byte);
            }
            (LineKind::Request | LineKind::Words, _) => {
                self.is_cut_short |= self.held.push(byte).is_err()
            }
        }
    }

    fn take_board_byte(&mut self, byte: u8) {
        self.paste
            .feed(byte, &mut |pasted| self.replier.report(pasted));
    }

    fn take_fault(&mut self, fault: LineFault) {
        // One error for each board, however many bytes it lost; a request is a board of its own.
        if self.paste.lose_input() || self.line == LineKind::Request {
            self.replier.line_fault(fault);
        }
        self.start_line();
    }

    fn end_line(&mut self) {
        match self.line {
            LineKind::Request => self.end_request(),
            LineKind::Words => self.end_words(),
            LineKind::Blank | LineKind::Board => {}
        }
        self.take_board_byte(b'\n');
        self.start_line();
    }

    #[inline(never)] // Its request takes stack, which pasted boards then need not pay for.
    fn end_request(&mut self) {
        if let (Some(request), false) = (&Request::parse(&self.held), self.is_cut_short) {
            self.paste.reset();
            self.replier.reply(request);
        } else {
            self.paste.abandon();
            self.replier.error("damaged request");
        }
    }

    fn end_words(&mut self) {
        match Command::parse(&self.held).filter(|_| !self.is_cut_short) {
            Some(command) => {
                if command == Command::Cancel {
                    self.paste.reset();
                }
                self.replier.obey(command);
            }
            None if self.paste.expects_rows() || self.held.contains(&b'#') => {
                for &byte in &self.held {
                    self.paste
                        .feed(byte, &mut |pasted| self.replier.report(pasted));
                }
            }
            None => {
                self.paste.abandon();
                self.replier
                    .error("expected a size line or a command; try help");
            }
        }
    }

    fn start_line(&mut self) {
        self.line = LineKind::Blank;
        self.held.clear();
        self.is_cut_short = false;
    }

    fn show_state(&mut self) {
        let is_waiting = self.line == LineKind::Blank && !self.paste.is_reading_rows();
        // A broken LED is no reason to stop answering.
        let _ = self.led.set_state(is_waiting.into());
    }
}
