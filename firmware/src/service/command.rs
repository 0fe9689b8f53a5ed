//! What a person can type besides a board.

use marble_core::Limit;

use crate::Problem;
use crate::protocol::Words;

pub(super) const HELP: &str = "\
Paste a board: a line with its rows and columns, then its rows of # . O R B\r
problem N  ask 13460 (fewest tilts), 13459 (1 or 0), 15644 (path) or 15653 (no limit)\r
limit N    allow N tilts, or none, until the next problem\r
echo on    show what you type; echo off stops that\r
version    show the firmware's version and board\r
cancel     drop a half-typed board (Ctrl-C does too)\r
help       show this (? does too)";

#[derive(Clone, Copy)]
pub(super) enum Command {
    Help,
    Version,
    Cancel,
    Problem(Problem),
    Limit(Limit),
    Echo(bool),
    /// A known command with the wrong words after it, and what was expected there.
    Misused(&'static str),
}

impl Command {
    /// `None` if the first word is not a command's.
    pub(super) fn parse(line: &[u8]) -> Option<Self> {
        let mut words = Words::new(line);
        let name = words.word();
        let is = |known: &str| name.eq_ignore_ascii_case(known.as_bytes());
        let bare = |command| (Some(command), "expected nothing after the command");
        let (command, usage) = if is("problem") {
            let usage = "expected problem 13459, 13460, 15644 or 15653";
            (words.problem().map(Self::Problem), usage)
        } else if is("limit") {
            let usage = "expected limit 0 to 65535, or limit none";
            (words.limit().map(Self::Limit), usage)
        } else if is("echo") {
            let word = words.word();
            let is_on = [false, true]
                .into_iter()
                .find(|&is_on| word.eq_ignore_ascii_case(if is_on { b"on" } else { b"off" }));
            (is_on.map(Self::Echo), "expected on or off after echo")
        } else if is("help") || is("?") {
            bare(Self::Help)
        } else if is("version") {
            bare(Self::Version)
        } else if is("cancel") {
            bare(Self::Cancel)
        } else {
            return None;
        };
        let command = command.filter(|_| words.rest().is_empty());
        Some(command.unwrap_or(Self::Misused(usage)))
    }
}
