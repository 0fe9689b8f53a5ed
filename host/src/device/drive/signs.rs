//! Whose drive a folder is, by the files on it.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use crate::device::dev_board::{DEV_BOARDS, DevBoard, DriveSign, UNKNOWN_DEV_BOARD};

/// Why a folder must not be written to.
pub(super) enum Stranger {
    NoDrive,
    OtherDevBoard,
    /// What is copied there replaces the probe's own firmware.
    ProbeUpdate,
}

impl Stranger {
    pub(super) fn is_notable(&self) -> bool {
        !matches!(self, Self::NoDrive)
    }

    pub(super) fn fault(&self) -> String {
        match self {
            Self::NoDrive => "is not a known board's drive; nothing was written".into(),
            Self::OtherDevBoard => format!("is the drive of {UNKNOWN_DEV_BOARD}"),
            Self::ProbeUpdate => {
                "is a probe's own update drive; plug the board in again with no button held".into()
            }
        }
    }
}

pub(super) fn dev_board_of(folder: &Path) -> Result<&'static DevBoard, Stranger> {
    let [uf2, details, page] = ["INFO_UF2.TXT", "DETAILS.TXT", "MBED.HTM"]
        .map(|name| read(folder, name).map(|text| text.to_lowercase()));
    let has = |file: &Option<String>, words: &str| {
        file.as_ref()
            .is_some_and(|text| text.contains(&words.to_lowercase()))
    };
    let label = folder.file_name().unwrap_or_default().to_string_lossy();
    if has(&details, "Mode: Bootloader") || details.is_some() && label == "MAINTENANCE" {
        return Err(Stranger::ProbeUpdate);
    }
    let known = DEV_BOARDS
        .iter()
        .find(|dev_board| match dev_board.drive_sign {
            DriveSign::Uf2BoardId(id) => has(&uf2, &format!("Board-ID: {id}")),
            DriveSign::UniqueId(starts) => starts
                .iter()
                .any(|id| has(&details, &format!("Unique ID: {id}"))),
            DriveSign::StLink { code, chip } => {
                has(&page, &format!("code={code}"))
                    || details.is_some() && label.starts_with("NOD") && label.ends_with(chip)
            }
        });
    known.ok_or(
        if uf2.is_some() || page.is_some() || has(&details, "DAPLink") {
            Stranger::OtherDevBoard
        } else {
            Stranger::NoDrive
        },
    )
}

/// The start of a small file, whatever the case of its name.
pub(super) fn read(folder: &Path, name: &str) -> Option<String> {
    let mut entries = fs::read_dir(folder).ok()?.flatten();
    let path = entries
        .find(|entry| entry.file_name().eq_ignore_ascii_case(name))?
        .path();
    let (file, mut bytes) = (
        File::open(path.is_file().then_some(path)?).ok()?,
        Vec::new(),
    );
    file.take(4096).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}
