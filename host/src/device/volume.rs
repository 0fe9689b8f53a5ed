//! Asks each system for the drives that could be a dev board's.
//!
//! Callers look into every drive that is listed, and a drive on a network may then hang. So on Linux
//! and Windows, the list has only the kinds of drive that a dev board's can be.

#[cfg(unix)]
mod unix;

use std::path::PathBuf;

use crate::device::dev_board::DevBoard;
#[cfg(unix)]
pub use unix::list;

/// A drive as the system knows it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Volume {
    /// The folder that it is mounted on, if it is mounted.
    pub folder: Option<PathBuf>,
    /// On Linux, the dev board that the drive's USB ids point to, and its block device, such as
    /// `/dev/sda1`. The files on the drive have the last word on the dev board.
    pub usb: Option<(&'static DevBoard, PathBuf)>,
    /// Under WSL, the letter that Windows has for the drive.
    pub windows_letter: Option<char>,
}

impl Volume {
    /// A drive of which nothing is known but where it is mounted.
    #[must_use]
    pub fn at(folder: impl Into<PathBuf>) -> Self {
        Self {
            folder: Some(folder.into()),
            ..Self::default()
        }
    }

    /// Whether `later` is this same drive, which may have been mounted in the meantime.
    pub(super) fn is_same_drive(&self, later: &Self) -> bool {
        self.usb.is_some() && self.usb == later.usb
            || self.folder.is_some() && self.folder == later.folder
    }
}

/// The removable drives. Windows mounts every drive by itself.
#[cfg(windows)]
pub fn list() -> Vec<Volume> {
    let roots = ('D'..='Z').map(|letter| format!("{letter}:\\"));
    roots
        .filter(|it| is_removable(it))
        .map(Volume::at)
        .collect()
}

/// Asks Windows without opening the drive, because opening a dead network drive can take minutes.
#[cfg(windows)]
#[allow(unsafe_code)]
fn is_removable(root: &str) -> bool {
    use windows_sys::Win32::Storage::FileSystem::GetDriveTypeW;
    use windows_sys::Win32::System::WindowsProgramming::DRIVE_REMOVABLE;

    let root: Vec<u16> = root.encode_utf16().chain([0]).collect();
    // SAFETY: `root` is a NUL-terminated UTF-16 string that outlives the call.
    unsafe { GetDriveTypeW(root.as_ptr()) == DRIVE_REMOVABLE }
}
