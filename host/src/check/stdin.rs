//! A program's standard input, and the traces that reading it leaves.

use std::fs::{File, FileTimes};
use std::io::{self, PipeReader, Read, Seek, Write};
use std::process::Stdio;
use std::time::SystemTime;

use tempfile::NamedTempFile;

use crate::base::stop::CriticalSection;

/// The text of one board, ready for a program to read.
pub enum Stdin {
    /// A regular file, as a judge and `< board.txt` give it. Fast input needs that, because it asks
    /// for the file's size or maps the file into memory.
    File {
        file: File,
        /// The file's time of last access, from before the program started.
        accessed: Option<SystemTime>,
    },
    /// A pipe, which was filled with this many bytes.
    Pipe(PipeReader, usize),
}

impl Stdin {
    /// A file that is open for reading only, and has no name by which it could be left behind.
    pub fn file(text: String) -> io::Result<Self> {
        let _section = CriticalSection::enter();
        let mut named = NamedTempFile::new()?;
        named.write_all(text.as_bytes())?;
        // Linux records an access only if the last one is older than the last change. Where this
        // fails, one trace is lost and nothing else.
        let long_ago = FileTimes::new().set_accessed(SystemTime::UNIX_EPOCH);
        let _ = named.as_file().set_times(long_ago);
        let file = File::open(&named)?;
        named.close()?;
        Ok(Self::File {
            accessed: last_access(&file),
            file,
        })
    }

    /// A board fits in any pipe's buffer, so filling it can't block.
    pub fn pipe(text: String) -> io::Result<Self> {
        let (reader, mut writer) = io::pipe()?;
        writer.write_all(text.as_bytes())?;
        Ok(Self::Pipe(reader, text.len()))
    }

    /// The program's end, which shares its position with this one.
    pub fn for_child(&self) -> io::Result<Stdio> {
        match self {
            Self::File { file, .. } => file.try_clone().map(Stdio::from),
            Self::Pipe(reader, _) => reader.try_clone().map(Stdio::from),
        }
    }

    /// Whether the program, which has ended, left a trace of reading.
    ///
    /// A file with no trace may still have been read. Mapping it, or opening `/dev/stdin` anew,
    /// leaves its position at 0, and not every file system records the time of an access.
    pub fn is_touched(&mut self) -> io::Result<bool> {
        Ok(match self {
            Self::File { file, accessed } => {
                file.stream_position()? != 0 || last_access(file) != *accessed
            }
            Self::Pipe(reader, length) => reader.read_to_end(&mut Vec::new())? != *length,
        })
    }
}

/// The file's time of last access. It is `None` on Windows, where a virus scanner may open any new
/// file, so that an access would not show that the program has read it.
fn last_access(file: &File) -> Option<SystemTime> {
    let accessed = file.metadata().and_then(|it| it.accessed());
    accessed.ok().filter(|_| cfg!(unix))
}
