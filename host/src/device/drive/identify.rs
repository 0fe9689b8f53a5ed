//! Identifies the dev board that a drive belongs to, from the files in its top folder.

use std::borrow::Cow;
use std::ffi::OsString;
use std::fmt;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use super::obstacle;
use crate::device::computer::Computer;
use crate::device::dev_board::{DEV_BOARDS, DevBoard, DriveKind, UNKNOWN_DEV_BOARD};

/// The most that is read of a file. The files on a dev board's drive are far shorter.
const MAX_TEXT: u64 = 4096;

/// The file in which a UF2 bootloader names its board.
pub(super) const UF2_INFO: &str = "INFO_UF2.TXT";

/// Why nothing may be written to a folder. It displays as the rest of a sentence about the folder.
#[derive(PartialEq)]
pub(super) enum Refusal {
    /// There is no such folder, or its drive has left.
    Unreadable(ErrorKind),
    /// The drive is there, but the user has to remove this [obstacle](super::obstacle).
    Blocked(String),
    NotADevBoard,
    UnknownDevBoard,
    /// A file that is copied to this drive would replace the probe's own firmware.
    ProbeUpdate,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unreadable(ErrorKind::NotFound) => {
                f.write_str("does not exist; check the path, and that the drive is mounted")
            }
            Self::Unreadable(ErrorKind::NotADirectory) => {
                f.write_str("is not a folder; pass the folder that the drive is mounted on")
            }
            Self::Unreadable(kind) => write!(f, "can't be read ({kind}); plug the board in again"),
            Self::Blocked(obstacle) => f.write_str(obstacle),
            Self::NotADevBoard => f.write_str("is not a known board's drive; nothing was written"),
            Self::UnknownDevBoard => write!(f, "is the drive of {UNKNOWN_DEV_BOARD}"),
            Self::ProbeUpdate => f.write_str(
                "is a probe's own update drive; plug the board in again with no button held",
            ),
        }
    }
}

/// The names in a folder at one moment.
///
/// A drive can vanish between two looks at it, and a file would then seem to be missing. So every
/// conclusion about a drive is drawn from a single listing.
pub(super) struct Listing<'a> {
    computer: &'a dyn Computer,
    folder: PathBuf,
    names: io::Result<Vec<OsString>>,
}

impl<'a> Listing<'a> {
    pub(super) fn of(computer: &'a dyn Computer, folder: &Path) -> Self {
        Self {
            computer,
            folder: folder.into(),
            names: computer.list(folder),
        }
    }

    /// The path of the file with this name. A FAT drive may show its names in either case.
    pub(super) fn find(&self, name: &str) -> Option<PathBuf> {
        let mut names = self.names.iter().flatten();
        let found = names.find(|it| it.eq_ignore_ascii_case(name));
        found.map(|name| self.folder.join(name))
    }

    /// The start of the file with this name, as one line, or `None` if there is no such file.
    pub(super) fn text(&self, name: &str) -> Result<Option<String>, Refusal> {
        // Opening anything but a regular file, such as a named pipe, could block.
        let Some(path) = self.find(name).filter(|path| path.is_file()) else {
            return Ok(None);
        };
        let mut bytes = Vec::new();
        let read = File::open(path).and_then(|file| file.take(MAX_TEXT).read_to_end(&mut bytes));
        read.map_err(|error| self.refusal(&error))?;
        let text = String::from_utf8_lossy(&bytes);
        Ok(Some(text.split_whitespace().collect::<Vec<_>>().join(" ")))
    }

    fn refusal(&self, error: &io::Error) -> Refusal {
        // Each system has its own error for listing a file.
        if self.folder.is_file() {
            return Refusal::Unreadable(ErrorKind::NotADirectory);
        }
        let obstacle = obstacle::behind(self.computer, &self.folder, error);
        obstacle.map_or(Refusal::Unreadable(error.kind()), Refusal::Blocked)
    }

    /// The dev board whose drive this folder is.
    pub(super) fn dev_board(&self) -> Result<&'static DevBoard, Refusal> {
        self.names.as_ref().map_err(|error| self.refusal(error))?;
        let (uf2_info, details) = (self.text(UF2_INFO)?, self.text("DETAILS.TXT")?);
        let (mbed_page, microbit_page) = (self.text("MBED.HTM")?, self.text("MICROBIT.HTM")?);
        let says = |file: &Option<String>, words: &str| {
            file.as_ref()
                .is_some_and(|text| text.to_lowercase().contains(&words.to_lowercase()))
        };

        if says(&details, "Mode: Bootloader") || label(&self.folder).starts_with("MAINTENANCE") {
            return Err(Refusal::ProbeUpdate);
        }
        let known = DEV_BOARDS.iter().find(|dev_board| match dev_board.drive {
            None => false,
            Some(DriveKind::Uf2 { board_id, .. }) => {
                says(&uf2_info, &format!("Board-ID: {board_id}"))
            }
            // DAPLink has written `Unique ID` since version 0241. The first micro:bits have 0234,
            // which gives the board's id only in the link to the micro:bit's web site.
            Some(DriveKind::DapLink) => dev_board.probe_serial_prefixes.iter().any(|id| {
                says(&details, &format!("Unique ID: {id}"))
                    || says(&microbit_page, &format!("mbedcode={id}"))
            }),
            Some(DriveKind::StLink { board_id, .. }) => {
                says(&mbed_page, &format!("code={board_id}"))
                    || details.is_some() && has_label_of(dev_board, &self.folder)
            }
        });
        let is_dev_board = uf2_info.is_some() || mbed_page.is_some() || says(&details, "DAPLink");
        known.ok_or(if is_dev_board {
            Refusal::UnknownDevBoard
        } else {
            Refusal::NotADevBoard
        })
    }
}

/// Whether `folder` is named as the drive of `dev_board` is labelled. That is all that shows of a
/// drive whose files can't be read.
pub(super) fn has_label_of(dev_board: &DevBoard, folder: &Path) -> bool {
    let label = label(folder);
    dev_board.drive.is_some_and(|kind| match kind {
        DriveKind::Uf2 { board_id, .. } => label.starts_with(board_id),
        DriveKind::DapLink => label.starts_with("MICROBIT"),
        DriveKind::StLink { label_suffix, .. } => {
            label.starts_with("NOD") && label.ends_with(label_suffix)
        }
    })
}

/// Linux and macOS name a drive's folder after its label.
fn label(folder: &Path) -> Cow<'_, str> {
    folder.file_name().unwrap_or_default().to_string_lossy()
}
