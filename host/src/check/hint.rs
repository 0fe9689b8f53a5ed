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

use marble_core::Problem;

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

/// The hint for the program that `command` runs, which has shown `fault`. To gather evidence, this
/// runs the program again, and on all the built-in boards if it seems to solve another problem.
pub fn after_fault(
    command: &[OsString],
    has_input_file: bool,
    judge: &mut Judge<'_>,
    fault: &Fault,
) -> Result<Option<String>> {
    let Some(name) = command.first().map(Path::new) else {
        return Ok(None);
    };
    if let Some(hint) = if_input_is_ignored(name, has_input_file, fault)
        && judge.is_input_ignored(fault)?
    {
        return Ok(Some(hint));
    }
    if let Some(file) = answer_file(judge, fault)? {
        return Ok(Some(format!(
            "it printed nothing, but wrote to {}; only standard output is judged",
            file.display()
        )));
    }
    Ok(other_problem(judge)?.map(|problem| {
        format!(
            "it is right for problem {problem} on all the built-in boards; \
             if that is the one it solves, use --problem {problem}"
        )
    }))
}

/// The hint that `fault` calls for, should it turn out that the program does not read its input.
fn if_input_is_ignored(name: &Path, has_input_file: bool, fault: &Fault) -> Option<String> {
    if let Some(file) = missing_input_file(&fault.response.stderr) {
        let name = quote(file);
        return Some(format!(
            "it looked for {file}; to put each board in that file, add --input-file {name}"
        ));
    }
    if fault.response.is_silent() {
        return not_a_solver(name);
    }
    let has_answered = matches!(fault.verdict, Verdict::WrongAnswer | Verdict::WrongPath(_));
    (has_answered && !has_input_file).then(|| {
        "it answered without reading its standard input; if it reads the board from a file, \
         name that file, as in --input-file input.txt"
            .into()
    })
}

/// The problem whose check the program would pass. Nothing less will do, since a mistake that only
/// a few boards show would otherwise go unseen. The first board that rules out every problem ends this.
fn other_problem(judge: &mut Judge<'_>) -> Result<Option<Problem>> {
    for board in suite::built_in() {
        if judge.problems_solved().is_empty() {
            break;
        }
        judge.try_board(board)?;
    }
    Ok(judge.problems_solved().first().copied())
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

/// If the program printed nothing, runs it once more, and finds the file in this folder to which it
/// wrote an answer.
fn answer_file(judge: &mut Judge<'_>, fault: &Fault) -> Result<Option<OsString>> {
    if fault.verdict != Verdict::Unreadable || !fault.response.is_silent() {
        return Ok(None);
    }
    let before = small_files();
    thread::sleep(FILE_TIME_STEP);
    judge.ask(&fault.board)?;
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

/// The hint for a program that started, but printed nothing, if its name shows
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
