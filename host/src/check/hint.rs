//! Advice for a program that fails for some reason other than a mistake in its search.
//!
//! A wrong hint is worse than none, so each hint here rests on evidence: a file that is there, a
//! message that the program printed, or further runs of the program. A fault that shows none of
//! these gets no hint, however likely some cause may seem.

use std::collections::BTreeSet;
use std::env::consts::EXE_SUFFIX;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::thread;
use std::time::{Duration, SystemTime};

use super::judge::{Fault, Judge};
use super::response::Verdict;
use super::{language, suite};
use crate::base::failure::Result;
use crate::base::shell::{HERE, PYTHON, quote};
use crate::puzzle::answer;

/// The extensions of source files that have to be compiled.
const COMPILED: &[&str] = &["c", "cc", "cpp", "cxx", "cs", "go", "kt", "rs", "swift"];

/// The extensions of files that another program runs, each with the command for that program.
const INTERPRETED: &[(&str, &str)] = &[
    ("py", PYTHON),
    ("js", "node"),
    ("cjs", "node"),
    ("mjs", "node"),
    ("rb", "ruby"),
    ("java", "java"),
    ("jar", "java -jar"),
];

const COMPILERS: &[&str] = &[
    "cc", "c++", "gcc", "g++", "clang", "clang++", "javac", "rustc",
];

/// File systems record times in steps of up to about 16 ms.
const FILE_TIME_STEP: Duration = Duration::from_millis(20);

/// A file that is longer than this holds more than an answer.
const LONGEST_ANSWER: u64 = 4096;

/// The hint for a program that could not be started.
pub(super) fn cant_start(name: &OsStr, error: &io::Error) -> Option<String> {
    let path = Path::new(name);
    misnamed_program(path).or_else(|| {
        let hint = match error.kind() {
            _ if path.is_dir() => "name a program, not a folder",
            ErrorKind::NotFound if has_shebang(path) => {
                "its #! line names no program, or ends in CR LF"
            }
            ErrorKind::PermissionDenied if cfg!(unix) && path.is_file() => {
                "make it executable, with chmod +x"
            }
            // As in `marble check "python3 mine.py"`.
            ErrorKind::NotFound if name.to_str()?.split(' ').skip(1).any(is_file) => {
                "no shell splits a command in quotes, so leave them out"
            }
            _ => return None,
        };
        Some(hint.into())
    })
}

/// The hints for the program that `command` runs, which has shown `fault`. To gather evidence,
/// this may run the program on a few more boards.
pub fn after_fault(
    command: &[OsString],
    judge: &mut Judge<'_>,
    fault: &Fault,
) -> Result<Vec<String>> {
    let Some(name) = command.first().map(Path::new) else {
        return Ok(Vec::new());
    };
    let response = &fault.response;
    let is_silent = response.output.trim().is_empty();
    if !judge.has_varied() {
        let looked_for = missing_input_file(&response.stderr).map(|file| {
            let name = quote(file);
            format!("it looked for {file}; to put each board in that file, add --input-file {name}")
        });
        if let Some(hint) = looked_for.or_else(|| not_a_solver(name).filter(|_| is_silent)) {
            return Ok(vec![hint]);
        }
    }
    // More runs would be slow, and would show no more than the limit that was passed.
    if fault.verdict.is_over_a_limit() {
        return Ok(Vec::new());
    }
    // These boards have different answers, so they show whether the program solves another
    // problem, and whether its output depends on its input at all.
    for board in suite::distinguishing() {
        if judge.problems_solved().is_empty() && judge.has_varied() {
            break;
        }
        judge.try_board(&board)?;
    }

    let mut hints = Vec::new();
    if let Some(problem) = judge.problems_solved().first() {
        hints.push(format!(
            "it is right for problem {problem} on the boards that tell the problems apart; \
             if that is the one it solves, use --problem {problem}"
        ));
    }
    let has_answered = matches!(fault.verdict, Verdict::WrongAnswer | Verdict::WrongPath(_));
    if has_answered && !judge.has_varied() {
        hints.push(
            "it gave the same answer for every board; if it reads the board from a file, \
             name that file, as in --input-file input.txt"
                .into(),
        );
    }
    let answer_file = if is_silent && fault.verdict == Verdict::Unreadable {
        answer_file(judge, fault)?
    } else {
        None
    };
    hints.extend(answer_file.map(|file| {
        let file = file.display();
        format!("it wrote its answer to {file}, but only standard output is judged; print it there")
    }));
    Ok(hints)
}

/// The data file that an error message says is missing, as in Python's
/// `FileNotFoundError: [Errno 2] No such file or directory: 'input.txt'`.
fn missing_input_file(stderr: &str) -> Option<&str> {
    // The system's own words may be translated, but Java's exceptions and Rust's numbers are not.
    let signs = [
        "no such file",
        "cannot find the file",
        "filenotfound",
        "nosuchfile",
        "(os error 2)",
    ];
    let is_complaint = |line: &&str| signs.iter().any(|sign| line.to_lowercase().contains(sign));
    (stderr.lines().filter(is_complaint))
        .flat_map(|line| line.split([' ', '\'', '"']))
        .map(|word| word.trim_end_matches([':', ',']))
        .find(|word| {
            let path = Path::new(word);
            let can_be_created = !path.exists() && path.with_file_name(".").is_dir();
            matches!(extension(path), "txt" | "in" | "inp") && can_be_created
        })
}

/// Runs the program once more, and finds the file in this folder to which it wrote an answer.
fn answer_file(judge: &mut Judge<'_>, fault: &Fault) -> Result<Option<OsString>> {
    let before = small_files();
    thread::sleep(FILE_TIME_STEP);
    judge.try_board(&fault.board)?;
    let holds_an_answer = |name: &OsString| {
        let text = fs::read_to_string(name);
        text.is_ok_and(|text| answer::read(judge.question.problem, &text).is_ok())
    };
    let written = small_files().into_iter().filter(|it| !before.contains(it));
    Ok(written.map(|(name, _)| name).find(holds_an_answer))
}

/// The files in this folder that could hold an answer, each with the time of its last change.
fn small_files() -> BTreeSet<(OsString, SystemTime)> {
    let entries = fs::read_dir(".").into_iter().flatten().flatten();
    entries
        .filter_map(|entry| {
            let file = entry.metadata().ok()?;
            let is_small = file.is_file() && file.len() <= LONGEST_ANSWER;
            is_small.then_some((entry.file_name(), file.modified().ok()?))
        })
        .collect()
}

/// The hint for a program that started, but printed nothing for any board, if its name shows
/// that it is not the solver. For example, `marble check test` runs the system's `test`.
fn not_a_solver(name: &Path) -> Option<String> {
    let stem = name.file_stem()?.to_str()?;
    if COMPILERS.contains(&stem) {
        return Some(format!(
            "{stem} only compiles; run it first, and check the program that it makes"
        ));
    }
    misnamed_program(name)
}

/// The hint for a `name` that is a file here, but does not run that file as a program.
fn misnamed_program(name: &Path) -> Option<String> {
    // A name with no folder in it is looked up on the PATH, and not in the current folder.
    let is_bare = name.parent() == Some(Path::new(""));
    if name.is_file() && (is_bare || !has_shebang(name)) {
        if COMPILED.contains(&extension(name)) {
            return Some(
                "it is a source file: compile it, and check the program that you get".into(),
            );
        }
        if let Some((_, runner)) = INTERPRETED.iter().find(|it| it.0 == extension(name)) {
            let name = quote(name);
            return Some(format!(
                "name what runs it: marble check -- {runner} {name}"
            ));
        }
    }
    let name = name.to_str()?;
    (is_bare && (is_file(name) || is_file(&format!("{name}{EXE_SUFFIX}")))).then(|| {
        let local = quote(format!("{HERE}{name}"));
        format!("for the file in this folder, write {local}")
    })
}

fn is_file(name: &str) -> bool {
    Path::new(name).is_file()
}

fn extension(path: &Path) -> &str {
    path.extension().and_then(OsStr::to_str).unwrap_or_default()
}

/// Whether the file starts with `#!`, which makes a script a program like any other on Unix.
fn has_shebang(path: &Path) -> bool {
    cfg!(unix) && language::shebang(path).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_complaint_about_a_missing_data_file_names_one() {
        for messages in [
            "FileNotFoundError: [Errno 2] No such file or directory: 'in.txt'",
            "Exception in thread \"main\" java.io.FileNotFoundException: in.txt (그런 파일이 없습니다)",
            "Exception in thread \"main\" java.nio.file.NoSuchFileException: in.txt",
            "Error: ENOENT: no such file or directory, open 'in.txt'",
            "cat: in.txt: No such file or directory",
            "panic: open in.txt: The system cannot find the file specified.",
            "in.txt: 지정된 파일을 찾을 수 없습니다. (os error 2)",
        ] {
            assert_eq!(missing_input_file(messages), Some("in.txt"), "{messages}");
        }
        for messages in [
            "    sys.stdin = open('in.txt'\nSyntaxError: '(' was never closed",
            "python3: can't open file 'mien.py': [Errno 2] No such file or directory",
            "No such file or directory: 'absent/in.txt'",
            "ModuleNotFoundError: No module named 'numpy'",
        ] {
            assert_eq!(missing_input_file(messages), None, "{messages}");
        }
    }
}
