//! Tells a solver's language from the command that runs it, since the judge gave slow languages more
//! time and memory.

use std::env::{self, consts::EXE_SUFFIX};
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::Read;
use std::iter;
use std::path::{Path, PathBuf};

/// A language, with what Baekjoon allowed it for one board.
#[derive(Debug, PartialEq, Eq)]
pub struct Language {
    /// What messages call it.
    pub name: &'static str,
    /// The limit on processor time.
    pub seconds: u64,
    /// The limit on resident memory.
    pub megabytes: u64,
    /// The names of programs and the extensions of files that give the language away.
    signs: &'static [&'static str],
}

/// The limits that the problems state, which hold for a command that shows no slower language.
const COMPILED: Language = Language {
    name: "C and C++",
    seconds: 2,
    megabytes: 512,
    signs: &[],
};

/// A command may show several of these, as `pypy3 mine.py` does. The first one counts, so they stand
/// in the order of their time limits, the longest first.
const SLOWER: &[Language] = &[
    Language {
        name: "PyPy",
        seconds: 8,
        megabytes: 1152,
        signs: &["pypy"],
    },
    Language {
        name: "Python",
        seconds: 8,
        megabytes: 1056,
        signs: &["python", "py"],
    },
    Language {
        name: "Node",
        seconds: 8,
        megabytes: 1024,
        signs: &["node", "nodejs", "js", "cjs", "mjs"],
    },
    Language {
        name: "Java and Kotlin",
        seconds: 5,
        megabytes: 1040,
        signs: &["java", "jar", "kotlin"],
    },
];

/// What a command for a shell is split at: first its quotes, which may hold the name of a file, and
/// then its spaces and operators.
const SEPARATORS: &[&[char]] = &[
    &['\'', '"'],
    &[' ', '\t', '\r', '\n', ';', '&', '|', '(', ')', '<', '>'],
];

/// Linux reads no more than this many bytes of a `#!` line.
const LONGEST_SHEBANG: u64 = 256;

impl Language {
    /// The language that any word of `command` shows, or the `#!` line of any script that it names.
    pub fn of(command: &[OsString]) -> &'static Self {
        let mut words = Vec::from_iter(command.iter().flat_map(|it| words_of(it, SEPARATORS)));
        let scripts = words.iter().filter_map(|word| find_file(word));
        let shebangs = Vec::from_iter(scripts.filter_map(|script| shebang(&script)));
        words.extend(
            shebangs
                .iter()
                .flat_map(|it| words_of(it.as_ref(), SEPARATORS)),
        );

        let is_shown = |language: &&Self| words.iter().any(|word| language.is_shown_by(word));
        SLOWER.iter().find(is_shown).unwrap_or(&COMPILED)
    }

    /// `python3.12`, `Python.exe` and `mine.py` all show Python, and `python/mine` does not.
    fn is_shown_by(&self, word: &Path) -> bool {
        let name = word.file_name().unwrap_or_default();
        let name = name.to_string_lossy().to_lowercase();
        name.split('.')
            .map(|part| part.trim_end_matches(char::is_numeric))
            .any(|part| self.signs.contains(&part))
    }
}

/// The words of `text` that may show a language.
///
/// The name of a file is one word, even with spaces in it, and the name of a folder is none. Other
/// text may be a command for a shell, so it is split at each of the `separators` in turn.
fn words_of(text: &OsStr, separators: &[&[char]]) -> Vec<PathBuf> {
    let path = Path::new(text);
    match separators {
        _ if find_file(path).is_some() => vec![path.into()],
        _ if path.is_dir() => Vec::new(),
        [] => vec![path.into()],
        [first, rest @ ..] => (text.to_string_lossy().split(*first))
            .flat_map(|part| words_of(part.as_ref(), rest))
            .collect(),
    }
}

/// The plain file that `word` names, here or on the PATH. On Windows it may leave out `.exe`.
fn find_file(word: &Path) -> Option<PathBuf> {
    let mut executable = word.as_os_str().to_owned();
    executable.push(EXE_SUFFIX);
    let search_path = env::var_os("PATH").unwrap_or_default();
    let folders = iter::once(PathBuf::new()).chain(env::split_paths(&search_path));
    let mut places = folders.flat_map(|folder| [folder.join(word), folder.join(&executable)]);
    places.find(|place| place.is_file())
}

/// What follows the `#!` on the first line of a script.
pub(super) fn shebang(script: &Path) -> Option<String> {
    let mut start = Vec::new();
    let file = File::open(script).ok()?;
    file.take(LONGEST_SHEBANG).read_to_end(&mut start).ok()?;
    let text = String::from_utf8_lossy(start.strip_prefix(b"#!")?);
    Some(text.lines().next().unwrap_or_default().to_owned())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn limits_of(command: &[&str]) -> (u64, u64) {
        let language = Language::of(&Vec::from_iter(command.iter().map(OsString::from)));
        (language.seconds, language.megabytes)
    }

    #[test]
    fn any_word_of_the_command_shows_its_language() {
        let table: [(&[&str], _); 18] = [
            (&["./a.out"], (2, 512)),
            (&["python/mine"], (2, 512)),
            (&["./happy", ""], (2, 512)),
            (&["sh", "-c", "./a.out && cat output.txt"], (2, 512)),
            (&["/opt/jdk/bin/java.exe", "Main"], (5, 1040)),
            (&["kotlin", "MainKt"], (5, 1040)),
            (&["sh", "-c", "cd out;java Main"], (5, 1040)),
            (&["python3.12", "mine"], (8, 1056)),
            (&["Python.EXE", "mine"], (8, 1056)),
            (&["./a.py"], (8, 1056)),
            (&["env", "X=1", "python3", "mine"], (8, 1056)),
            (&["uv", "run", "mine.py"], (8, 1056)),
            (&["sh", "-c", "python3 mine <&0"], (8, 1056)),
            (&["cmd", "/c", "py \"my solver\""], (8, 1056)),
            (&["pypy3", "mine.py"], (8, 1152)),
            (&["uv", "run", "--python", "pypy", "mine.py"], (8, 1152)),
            (&["node", "--stack-size=65536", "mine"], (8, 1024)),
            (&["./a.mjs"], (8, 1024)),
        ];
        for (command, limits) in table {
            assert_eq!(limits_of(command), limits, "{command:?}");
        }
    }

    #[test]
    fn a_folder_shows_no_language() {
        let root = tempfile::tempdir().unwrap();
        for name in ["Python course", "my java", "node"] {
            let folder = root.path().join(name);
            fs::create_dir(&folder).unwrap();
            fs::write(folder.join(format!("a{EXE_SUFFIX}")), "").unwrap();
            fs::write(folder.join("mine.py"), "").unwrap();
            let [program, script] = ["a", "mine.py"].map(|file| folder.join(file));
            let [folder, program, script] =
                [&folder, &program, &script].map(|it| it.to_str().unwrap());

            for command in [
                &[program][..],
                &["make", "-C", folder, "run"],
                &["sh", "-c", &format!("'{program}' && cat output.txt")],
                &["sh", "-c", &format!("cd \"{folder}\"; ./a")],
            ] {
                assert_eq!(limits_of(command), (2, 512), "{command:?}");
            }
            assert_eq!(limits_of(&[script]), (8, 1056));
        }
    }

    #[test]
    fn the_first_line_of_a_script_shows_its_language() {
        let folder = tempfile::tempdir().unwrap();
        for (name, text, limits) in [
            ("mine", "#!/usr/bin/python3\nprint(1)\n", (8, 1056)),
            (
                "my solver",
                "#!/usr/bin/env -S node --no-warnings",
                (8, 1024),
            ),
            ("mine.py", "#!/usr/bin/env pypy3\r\n", (8, 1152)),
            ("run", "#!/bin/sh\n# Not python.\nexec ./a.out\n", (2, 512)),
            ("notes", "python3\n", (2, 512)),
        ] {
            let script = folder.path().join(name);
            fs::write(&script, text).unwrap();
            let script = script.to_str().unwrap();
            assert_eq!(limits_of(&[script]), limits, "{text}");
            assert_eq!(limits_of(&["nice", script]), limits, "{text}");
        }
    }
}
