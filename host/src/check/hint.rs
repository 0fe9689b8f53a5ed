//! What to try when the cause of a failure is likely not the board.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::judge::{Fault, Judge, Verdict};

/// A language's extensions, and what runs its files if they need no compiling.
type Source = (&'static [&'static str], Option<&'static str>);

const SOURCES: &[Source] = &[
    (
        &["c", "cc", "cpp", "cxx", "cs", "go", "kt", "rs", "swift"],
        None,
    ),
    (&["py"], Some("python3")),
    (&["js", "cjs", "mjs"], Some("node")),
    (&["rb"], Some("ruby")),
    (&["java"], Some("java")),
    (&["jar"], Some("java -jar")),
];

const COMPILERS: &[&str] = &[
    "cc", "c++", "gcc", "g++", "clang", "clang++", "javac", "rustc",
];

/// For a program that could not be started.
pub(super) fn cant_start(name: &OsStr, error: &io::Error) -> Option<String> {
    let path = Path::new(name);
    if !path.exists() {
        return Some(if name.to_string_lossy().contains(' ') {
            "no shell splits a command in quotes, so leave them out".into()
        } else {
            "check its spelling, and the folder that you are in".into()
        });
    }
    let is_missing = error.kind() == io::ErrorKind::NotFound;
    misnamed(path).or_else(|| match path.is_file() {
        false => Some("name a program, not a folder".into()),
        true if is_missing => Some("its #! line names no program, or ends in CR LF".into()),
        true => (error.kind() == io::ErrorKind::PermissionDenied)
            .then(|| "make it executable, with chmod +x".into()),
    })
}

/// For a program, run by `command`, that has shown `fault`.
pub fn after_fault(
    command: &[impl AsRef<OsStr>],
    judge: &Judge<'_>,
    fault: &Fault,
    is_first_board: bool,
) -> Vec<String> {
    let is_unread = fault.response.is_input_unread;
    let mut hints = Vec::new();
    if let Verdict::TimedOut(limit) = fault.verdict {
        let seconds = limit.as_secs_f64() * 4.0;
        hints.push(format!(
            "it ran out of time twice; if it or this machine is slow, try --timeout {seconds}"
        ));
    }
    let is_silent = fault.response.output.trim().is_empty();
    let mistake = (is_first_board && is_silent).then(|| mistyped(command));
    hints.extend(match (mistake.flatten(), judge.problems_solved().first()) {
        (Some(mistake), _) => Some(mistake),
        _ if is_unread => Some(
            "it did not read its standard input, so the board is not the cause; \
             if it reads a file, name that, as in --input-file input.txt"
                .into(),
        ),
        (_, Some(problem)) => Some(format!(
            "all that it printed is right for problem {problem}; \
             if that is the one it solves, add --problem {problem}"
        )),
        _ if is_first_board => Some(
            "this was the very first board, so the cause may be the command, \
             or how the program reads or prints"
                .into(),
        ),
        _ => None,
    });
    hints
}

/// What is wrong with a command that started, and printed nothing.
fn mistyped(command: &[impl AsRef<OsStr>]) -> Option<String> {
    let (name, arguments) = command.split_first()?;
    let name = Path::new(name);
    if COMPILERS.iter().any(|compiler| name.ends_with(compiler)) {
        let name = name.display();
        return Some(format!(
            "{name} only compiles; run it first, and check the program that it makes"
        ));
    }
    let mut arguments = arguments.iter().map(Path::new);
    match arguments.find(|path| source(path).is_some() && !path.exists()) {
        Some(script) => Some(format!(
            "there is no file {}; check its spelling",
            script.display()
        )),
        // A script with a `#!` line is a program like any other.
        None if name.parent() != Some(Path::new("")) && has_interpreter_line(name) => None,
        None => misnamed(name),
    }
}

/// What is wrong with naming this file, if there is one, as the program.
fn misnamed(path: &Path) -> Option<String> {
    let name = path.display();
    match source(path) {
        _ if !path.is_file() => None,
        Some((_, Some(runner))) => Some(format!(
            "name what runs it: marble check -- {runner} {name}"
        )),
        Some((_, None)) => {
            Some("it is a source file: compile it, and check the program that you get".into())
        }
        None => (path.parent() == Some(Path::new("")))
            .then(|| format!("for the file in this folder, write ./{name}")),
    }
}

fn source(path: &Path) -> Option<&'static Source> {
    let extension = path.extension()?.to_str()?;
    SOURCES.iter().find(|(known, _)| known.contains(&extension))
}

fn has_interpreter_line(path: &Path) -> bool {
    let mut start = [0; 2];
    let read = File::open(path).and_then(|mut file| file.read_exact(&mut start));
    read.is_ok() && start == *b"#!"
}
