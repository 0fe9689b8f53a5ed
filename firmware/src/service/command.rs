//! The commands that a person can type.

use marble_core::{Limit, Problem};

use crate::protocol::Words;

pub(super) const HELP: &str = "\
Paste a board: a line with its rows and columns, then its rows of # . O R B\r
problem N  ask 13460 (fewest tilts), 13459 (1 or 0), 15644 (path) or 15653 (no limit)\r
limit N    allow N tilts, or none, until the next problem\r
echo on    show what you type; echo off stops that\r
version    show the firmware's version and board\r
cancel     drop a half-typed board (Ctrl-C does too)\r
help       show this (? does too)";

/// The start of the reply to `version`. The name of the dev board follows.
pub(super) const NAME_AND_VERSION: &str = concat!("marble ", env!("CARGO_PKG_VERSION"), " ");

#[derive(Clone, Copy)]
pub(super) enum Command {
    Help,
    Version,
    Cancel,
    Problem(Problem),
    Limit(Limit),
    Echo(bool),
}

impl Command {
    /// Reads a whole line as a command. It returns `None` if the line does not start with a
    /// command's name, and what was expected if anything after the name is wrong.
    pub(super) fn parse(line: &[u8]) -> Option<Result<Self, &'static str>> {
        const NOTHING: &str = "expected nothing after the command";

        let mut words = Words::new(line);
        let first = words.next()?;
        // The name ends with its letters, so `Limit: 5 tilts` is a mistyped command and no title.
        let name = match first {
            b"?" => first,
            _ => first.split(|byte| !byte.is_ascii_alphabetic()).next()?,
        };
        let is = |word: &[u8], known: &str| word.eq_ignore_ascii_case(known.as_bytes());
        let (command, usage) = if is(name, "problem") {
            let usage = "expected problem 13459, 13460, 15644 or 15653";
            (words.problem().map(Self::Problem), usage)
        } else if is(name, "limit") {
            let usage = "expected limit 0 to 65535, or limit none";
            (words.limit().map(Self::Limit), usage)
        } else if is(name, "echo") {
            let state = words
                .next()
                .filter(|word| is(word, "on") || is(word, "off"));
            let command = state.map(|word| Self::Echo(is(word, "on")));
            (command, "expected on or off after echo")
        } else if is(name, "help") || is(name, "?") {
            (Some(Self::Help), NOTHING)
        } else if is(name, "version") {
            (Some(Self::Version), NOTHING)
        } else if is(name, "cancel") {
            (Some(Self::Cancel), NOTHING)
        } else {
            return None;
        };
        let is_all = name.len() == first.len() && words.next().is_none();
        Some(command.filter(|_| is_all).ok_or(usage))
    }
}
