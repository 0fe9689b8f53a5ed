//! Checks that the host crate's top-level modules, and the modules of `check`, have no circular imports.

use std::fs;
use std::path::Path;

use marble_tests::boards::checkout;

/// The top-level modules. Each may import only from those that follow it in this list.
const PARTS: [&str; 6] = ["cli", "check", "device", "input", "puzzle", "base"];

/// The modules of `check`, under the same rule.
const CHECK: [&str; 16] = [
    "summary",
    "report",
    "reason",
    "shrink",
    "program",
    "watcher",
    "hint",
    "suite",
    "judge",
    "run",
    "capture",
    "processes",
    "input_file",
    "response",
    "limits",
    "language",
];

/// The text of a file, or of all the files in a folder. Only Rust sources count.
fn text(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| text(&entry.unwrap().path())).collect(),
        Err(_) if path.extension() == Some("rs".as_ref()) => fs::read_to_string(path).unwrap(),
        Err(_) => String::new(),
    }
}

#[test]
fn no_part_of_the_host_imports_from_one_above_it() {
    for (index, part) in PARTS.iter().enumerate() {
        let folder = checkout().join("host/src").join(part);
        let source = text(&folder) + &text(&folder.with_extension("rs"));
        for path in source.split("crate::").skip(1) {
            let is_allowed = PARTS[index..].iter().any(|below| path.starts_with(below));
            assert!(is_allowed, "{part} uses {}", path.lines().next().unwrap());
        }
    }
}

#[test]
fn no_module_of_check_imports_from_one_above_it() {
    let folder = checkout().join("host/src/check");
    for entry in fs::read_dir(&folder).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        let index = CHECK.iter().position(|&module| module == name);
        let source = text(&path);
        let imports = source.lines().filter_map(|line| {
            let line = line.strip_prefix("use ")?;
            line.strip_prefix("super::")
                .or(line.strip_prefix("crate::check::"))
        });
        let below = &CHECK[index.expect("every module is in the list") + 1..];
        for import in imports {
            // An import is `module::...`, `module;` or `{module, module}`.
            let modules = import
                .split("::")
                .next()
                .unwrap()
                .trim_matches(['{', '}', ';']);
            let is_allowed = modules.split(", ").all(|module| below.contains(&module));
            assert!(is_allowed, "{name} uses {import}");
        }
    }
}
