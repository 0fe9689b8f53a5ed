//! The file from which a program reads its board, for `check --input-file NAME`.
//!
//! The user often has a file of that name. For each run of the program it is moved into the folder
//! `NAME.marble`, where not even a power cut loses it, and a board takes its place. After the run
//! the board is removed and the user's file comes back. The folder is also a lock: while it exists,
//! no other check may use the name.
//!
//! Anything may happen to these files in the meantime. The user may save from an editor, or take
//! their file back from a check that is suspended. So every step goes through [`no_clobber`], and
//! if the board is not found as it was written, the check stops and keeps every version.

use std::collections::VecDeque;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use marble_core::Board;

use crate::base::failure::{Failure, Result};
use crate::base::no_clobber::{self, Removal};
use crate::base::stop::{self, CriticalSection};
use crate::base::{output, terminal};

/// The use of a file name for one check. It ends on drop, or when a signal stops the command.
pub struct InputFile(Arc<Mutex<State>>);

struct State {
    /// The name that the program reads.
    path: PathBuf,
    /// `NAME.marble`, until it has been removed.
    folder: Option<PathBuf>,
    /// Where the user's file waits, in that folder.
    backup: PathBuf,
    /// Whether a file of the user's was moved to `backup` for the current run.
    has_backup: bool,
    /// The text that was written to `path`, during a run.
    board: Option<String>,
    /// The boards of the last few runs, oldest first. They wait in the folder to be deleted.
    removals: VecDeque<Removal>,
}

impl InputFile {
    /// Reserves the name `path`, unless another check has it.
    pub fn claim(path: &Path) -> Result<Self> {
        // `/dev/stdin` may lead to a plain file, so its folder is what gives it away.
        let is_special =
            path.parent() == Some(Path::new("/dev")) || path.is_dir() || output::is_stream(path);
        let name = (path.file_name().filter(|_| !is_special))
            .ok_or_else(|| cant_use(path, "--input-file takes the name of a plain file"))?;
        let folder = path.with_file_name([name, ".marble".as_ref()].join("".as_ref()));

        let mut section = CriticalSection::enter();
        fs::create_dir(&folder).map_err(|error| match error.kind() {
            ErrorKind::AlreadyExists => cant_use(
                path,
                format!(
                    "another check has it; let that one end, and resume it if it is suspended. If \
                     it was killed, take any file of yours back from {}, and remove that folder",
                    folder.display()
                ),
            ),
            _ => cant_use(path, error),
        })?;
        let state = Arc::new(Mutex::new(State {
            path: path.into(),
            backup: folder.join(name),
            folder: Some(folder),
            has_backup: false,
            board: None,
            removals: VecDeque::new(),
        }));
        let shared = Arc::clone(&state);
        section.on_signal(move || lock(&shared).release());
        Ok(Self(state))
    }

    /// Does `work` while the file holds `board`. If the file changed in the meantime, the program
    /// may have read something else, so the result of `work` is dropped.
    pub fn with_board<T>(&self, board: &Board, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let result = self.step(|state| state.put(board)).and_then(|()| work());
        self.step(State::restore)?;
        result
    }

    fn step(&self, step: impl FnOnce(&mut State) -> io::Result<()>) -> Result {
        stop::uninterrupted(|| {
            let mut state = lock(&self.0);
            step(&mut state).map_err(|error| cant_use(&state.path, error))
        })
    }
}

impl Drop for InputFile {
    fn drop(&mut self) {
        let _section = CriticalSection::enter();
        lock(&self.0).release();
    }
}

impl State {
    /// Puts `board` in the place of the user's file.
    fn put(&mut self, board: &Board) -> io::Result<()> {
        while self.removals.front().is_some_and(Removal::is_due) {
            self.removals.pop_front().map_or(Ok(()), Removal::finish)?;
        }
        self.has_backup = no_clobber::move_aside(&self.path, &self.backup)?;
        let text = self.board.insert(board.to_string());
        no_clobber::create(&self.path, text.as_bytes())
    }

    /// Undoes [`put`](Self::put). An error says where each version of the file now is.
    fn restore(&mut self) -> io::Result<()> {
        let Some(board) = self.board.take() else {
            return Ok(());
        };
        if self.has_backup && !no_clobber::exists(&self.backup) {
            // What is at `path` may now be the user's file, even if it holds the very same board.
            return Err(io::Error::other(
                "your file was taken back during the check, so nothing more was touched",
            ));
        }
        let folder = no_clobber::folder_of(&self.backup);
        let restored = Removal::start(&self.path, board.as_bytes(), folder).and_then(|removal| {
            self.removals.extend(removal);
            if self.has_backup {
                no_clobber::rename(&self.backup, &self.path)
            } else if no_clobber::exists(&self.path) {
                Err(ErrorKind::AlreadyExists.into())
            } else {
                Ok(())
            }
        });
        let mut message = match restored {
            Ok(()) => return Ok(()),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                "it changed during the check, so it was left as it is".to_owned()
            }
            Err(error) => error.to_string(),
        };
        if self.has_backup {
            // Left in the folder, it would keep the next check from starting.
            let kept = no_clobber::keep_beside(&self.path, &self.backup).unwrap_or_default();
            let place = kept.as_ref().unwrap_or(&self.backup).display();
            message = format!("{message}; your earlier version is in {place}");
        }
        Err(io::Error::other(message))
    }

    /// Restores the user's file if a run is under way, and gives up the name.
    fn release(&mut self) {
        let restored = self.restore();
        let removed = self.removals.drain(..).map(Removal::finish);
        for error in [restored]
            .into_iter()
            .chain(removed)
            .filter_map(Result::err)
        {
            cant_use(&self.path, error).report();
        }
        // A folder that is not empty stays, so this can't remove a file.
        if let Some(folder) = self.folder.take()
            && let Err(error) = fs::remove_dir(&folder)
            && error.kind() != ErrorKind::NotFound
        {
            terminal::note(&format!("can't remove {}: {error}", folder.display()));
        }
    }
}

fn lock(state: &Mutex<State>) -> MutexGuard<'_, State> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}

fn cant_use(path: &Path, reason: impl std::fmt::Display) -> Failure {
    Failure::Usage(format!("can't use {}: {reason}", path.display()))
}
