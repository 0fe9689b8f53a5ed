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
    /// Reads a whole line as a command. It returns `None` if the first word names no command, and
    /// what was expected if the other words are wrong.
    pub(super) fn parse(line: &[u8]) -> Option<Result<Self, &'static str>> {
        const NOTHING: &str = "expected nothing after the command";

        let mut words = Words::new(line);
        let name = words.next()?;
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
        Some(command.filter(|_| words.next().is_none()).ok_or(usage))
    }

    /// Whether a command ends `line`, as in `##version` or `#limit 5`. The line has no spaces at its
    /// end.
    ///
    /// A command has two words at most, so its name ends one of the line's last two. To try every
    /// start instead would take a long line several times as long as the slowest search.
    pub(super) fn ends(line: &[u8]) -> bool {
        const LONGEST_NAME: usize = "problem".len();

        let before_last_word = line.rsplitn(2, u8::is_ascii_whitespace).nth(1);
        let earlier_end = before_last_word.map_or(0, |text| text.trim_ascii_end().len());
        // Indexing could panic, which would link in 1 KiB of code that formats numbers.
        let is_command = |start| matches!(line.get(start..).and_then(Self::parse), Some(Ok(_)));
        let ends_name = |end: usize| (end.saturating_sub(LONGEST_NAME)..end).any(is_command);
        ends_name(line.len()) || ends_name(earlier_end)
    }
}
