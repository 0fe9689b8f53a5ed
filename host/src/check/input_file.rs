//! The file from which a program reads its board, for `check --input-file NAME`.
//!
//! The file exists only during a run. Its name has to be free, and only a file that still holds the
//! board is removed, so the user's own file is never touched.

use std::fs;
use std::path::{Path, PathBuf};

use marble_core::Board;

use crate::base::failure::{Failure, Result};
use crate::base::save::{self, cant_write, is_taken};
use crate::base::shell::{MOVE, quote};
use crate::base::stop::CriticalSection;

/// A name that was free when the check began.
#[derive(Clone)]
pub struct InputFile(PathBuf);

impl InputFile {
    /// Fails if the name `path` is taken, with the command that frees it.
    pub fn new(path: &Path) -> Result<Self> {
        // `/dev/stdin` may lead to a plain file, so its folder is what gives it away.
        if path.parent() == Some(Path::new("/dev")) || path.is_dir() || save::is_stream(path) {
            return Err(cant_use(path, "it takes the name of a plain file"));
        }
        if !is_taken(path) {
            return Ok(Self(path.into()));
        }
        let mut aside = path.as_os_str().to_owned();
        while is_taken(aside.as_ref()) {
            aside.push(".bak");
        }
        let command = format!("{MOVE} {} {}", quote(path), quote(aside));
        let reason = format!("it is there already; move it aside first: {command}");
        Err(cant_use(path, &reason))
    }

    /// Does `work` while the file holds `board`. If the file changes meanwhile, the program may
    /// have read something else, so the result of `work` is dropped.
    pub fn with_board<T>(&self, board: &Board, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.require_free()?;
        let removal = {
            let (path, text) = (self.0.clone(), board.to_string().into_bytes());
            let mut section = CriticalSection::enter();
            save::create(&path, &text, &section).map_err(|error| cant_write(&path, &error))?;
            section.clean_up(move || {
                if save::holds(&path, &text) {
                    // If this fails, the name is found to be taken below.
                    let _ = fs::remove_file(path);
                }
            })
        };
        let result = work();
        drop(removal);
        self.require_free().and(result)
    }

    fn require_free(&self) -> Result {
        if is_taken(&self.0) {
            let reason = "something else used it during the check, so it was left as it is";
            return Err(cant_use(&self.0, reason));
        }
        Ok(())
    }
}

fn cant_use(path: &Path, reason: &str) -> Failure {
    let path = path.display();
    Failure::Usage(format!("can't use {path} as --input-file: {reason}"))
}
