//! Identifies the dev board that a drive belongs to, from the files in its top folder.

use std::ffi::OsString;
use std::fmt;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::device::dev_board::{DEV_BOARDS, DevBoard, DriveKind, UNKNOWN_DEV_BOARD};

/// The most that is read of a file. The files on a dev board's drive are far shorter.
const MAX_TEXT: u64 = 4096;

/// Why nothing may be written to a folder. It displays as the rest of a sentence about the folder.
#[derive(PartialEq)]
pub(super) enum Refusal {
    NotADevBoard,
    UnknownDevBoard,
    /// A file that is copied to this drive would replace the probe's own firmware.
    ProbeUpdate,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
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
pub(super) struct Listing {
    pub(super) folder: PathBuf,
    names: Vec<OsString>,
}

impl Listing {
    /// Lists `folder`. The listing is empty unless the whole folder can be read.
    pub(super) fn of(folder: &Path) -> Self {
        let names: io::Result<_> = fs::read_dir(folder)
            .and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect());
        Self {
            folder: folder.into(),
            names: names.unwrap_or_default(),
        }
    }

    /// The path of the file with this name. A FAT drive may show its names in either case.
    pub(super) fn find(&self, name: &str) -> Option<PathBuf> {
        let found = self.names.iter().find(|it| it.eq_ignore_ascii_case(name));
        found.map(|name| self.folder.join(name))
    }

    /// The start of the file with this name, as one line.
    pub(super) fn text(&self, name: &str) -> Option<String> {
        // Opening anything but a regular file, such as a named pipe, could block.
        let file = File::open(self.find(name).filter(|path| path.is_file())?).ok()?;
        let mut bytes = Vec::new();
        file.take(MAX_TEXT).read_to_end(&mut bytes).ok()?;
        let text = String::from_utf8_lossy(&bytes);
        Some(text.split_whitespace().collect::<Vec<_>>().join(" "))
    }

    /// The dev board whose drive this folder is.
    pub(super) fn dev_board(&self) -> Result<&'static DevBoard, Refusal> {
        let [uf2_info, details, mbed_page, microbit_page] =
            ["INFO_UF2.TXT", "DETAILS.TXT", "MBED.HTM", "MICROBIT.HTM"].map(|name| self.text(name));
        let says = |file: &Option<String>, words: &str| {
            file.as_ref()
                .is_some_and(|text| text.to_lowercase().contains(&words.to_lowercase()))
        };
        // Linux and macOS name the folder after the drive's label.
        let label = self.folder.file_name().unwrap_or_default();
        let label = label.to_string_lossy();

        if says(&details, "Mode: Bootloader") || label.starts_with("MAINTENANCE") {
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
            Some(DriveKind::StLink {
                board_id,
                label_suffix,
            }) => {
                says(&mbed_page, &format!("code={board_id}"))
                    || details.is_some()
                        && label.starts_with("NOD")
                        && label.ends_with(label_suffix)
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
