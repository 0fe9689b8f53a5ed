//! The file from which a program reads its board. A file of the user's with that name waits in a
//! folder beside it during each run, so that not even a power cut loses it.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use marble_core::Board;

use crate::base::failure::{Failure, Result};
use crate::base::stop::CriticalSection;
use crate::base::terminal;

pub struct InputFile(Arc<Mutex<Loan>>);

struct Loan {
    path: PathBuf,
    /// While it exists, no other check may use the name.
    folder: PathBuf,
    /// Where the user's file waits, in that folder.
    kept: PathBuf,
    /// Whether what is at `path` is ours.
    is_lent: bool,
}

impl InputFile {
    pub fn claim(path: &Path) -> Result<Self> {
        let refuse = |why: &str| Failure::Usage(format!("can't use {}: {why}", path.display()));
        // `/dev/stdin` may lead to a plain file.
        let is_special = path.parent() == Some(Path::new("/dev"))
            || fs::metadata(path).is_ok_and(|found| !found.is_file());
        let name = (path.file_name().filter(|_| !is_special))
            .ok_or_else(|| refuse("--input-file takes the name of a plain file"))?;
        let folder = path.with_file_name([name, ".marble".as_ref()].join("".as_ref()));
        let kept = folder.join(name);
        fs::create_dir(&folder).map_err(|error| match error.kind() {
            io::ErrorKind::AlreadyExists => refuse(&format!(
                "another check has it, or was killed; if so, take any file of yours back \
                 from {}, and remove that folder",
                folder.display()
            )),
            _ => refuse(&error.to_string()),
        })?;
        let loan = Arc::new(Mutex::new(Loan {
            path: path.into(),
            folder,
            kept,
            is_lent: false,
        }));
        let on_stop = Self(Arc::clone(&loan));
        CriticalSection::enter().on_signal(move || on_stop.loan().end());
        Ok(Self(loan))
    }

    /// Does `work` while the file holds `board`.
    pub fn holding<T>(&self, board: &Board, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let failure = |error| {
            let path = self.loan().path.clone();
            Failure::Usage(format!("can't use {}: {error}", path.display()))
        };
        let section = CriticalSection::enter();
        let lent = self.loan().lend(board);
        drop(section);
        lent.map_err(failure)?;
        let result = work();
        let given_back = self.loan().give_back();
        given_back.map_err(failure)?;
        result
    }

    fn loan(&self) -> MutexGuard<'_, Loan> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for InputFile {
    fn drop(&mut self) {
        self.loan().end();
    }
}

impl Loan {
    fn lend(&mut self, board: &Board) -> io::Result<()> {
        unless_missing(fs::rename(&self.path, &self.kept))?;
        self.is_lent = true;
        File::create_new(&self.path)?.write_all(board.to_string().as_bytes())
    }

    fn give_back(&mut self) -> io::Result<()> {
        if self.is_lent {
            unless_missing(fs::remove_file(&self.path))?;
            unless_missing(fs::rename(&self.kept, &self.path))?;
            self.is_lent = false;
        }
        Ok(())
    }

    fn end(&mut self) {
        let ended = (self.give_back()).and_then(|()| unless_missing(fs::remove_dir(&self.folder)));
        if let Err(error) = ended {
            let (path, folder) = (self.path.display(), self.folder.display());
            terminal::note(&format!(
                "error: can't put {path} back as it was: {error}; look in {folder}"
            ));
        }
    }
}

fn unless_missing(result: io::Result<()>) -> io::Result<()> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        result => result,
    }
}
