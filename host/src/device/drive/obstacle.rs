//! What keeps a drive that is there from being read or written, and how the user removes it.

use std::io::{self, ErrorKind};
use std::path::Path;

use crate::base::shell::quote;
use crate::device::computer::Computer;

/// The error number with which macOS's privacy setting refuses. A file's mode gives `EACCES`.
const EPERM: i32 = 1;

/// The obstacle that `error` shows on the drive at `folder`, as the rest of a sentence about that
/// folder. It is `None` if the user has nothing to remove, as when the drive is simply not there.
pub(super) fn behind(computer: &dyn Computer, folder: &Path, error: &io::Error) -> Option<String> {
    let system = computer.system();
    let obstacle = match error.kind() {
        _ if system == "macos" && error.raw_os_error() == Some(EPERM) => {
            "is hidden by macOS's privacy setting; allow your terminal to use Removable Volumes, \
             in System Settings under Privacy & Security, Files and Folders"
        }
        ErrorKind::PermissionDenied if system == "windows" => {
            "gives \"access denied\"; ask the computer's administrator to allow removable drives"
        }
        ErrorKind::PermissionDenied => {
            "gives \"permission denied\"; mount it again for your own user, \
             in your file manager or with `mount -o uid=$(id -u)`"
        }
        ErrorKind::ReadOnlyFilesystem => "is read-only; unmount it, and mount it again for writing",
        _ => return stale_mount(computer, folder),
    };
    Some(obstacle.into())
}

/// WSL keeps the mount of a Windows drive that has left, and the mount stays dead when the drive
/// comes back. A micro:bit's and a Nucleo's drive leave after every copy.
fn stale_mount(computer: &dyn Computer, folder: &Path) -> Option<String> {
    let mut volumes = computer.volumes().into_iter();
    let volume = volumes.find(|volume| volume.folder.as_deref() == Some(folder))?;
    // A mount that can still be listed is alive, and the error had another cause, such as a full drive.
    let letter = volume
        .windows_letter
        .filter(|_| computer.list(folder).is_err())?;
    let folder = quote(folder);
    Some(format!(
        "is stale, because its drive has left since WSL mounted it; \
         mount it again with `sudo umount {folder}; sudo mount -t drvfs {letter}: {folder}`"
    ))
}
