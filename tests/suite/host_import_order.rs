//! Checks that the top-level modules of the host crate have no circular imports.

use std::fs;
use std::path::Path;

use marble_tests::boards::checkout;

/// The top-level modules. Each may import only from those that follow it in this list.
const PARTS: [&str; 6] = ["cli", "check", "device", "input", "puzzle", "base"];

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
