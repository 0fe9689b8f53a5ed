//! Flashing with no probe: a dev board shows up as a USB drive, and programs its chip from a file
//! that is copied there.
//!
//! `identify` makes sure whose each drive is. `copy` writes the file and finds out what came of it,
//! and `obstacle` explains a drive that refuses.

mod copy;
mod identify;
mod obstacle;

use std::path::{Path, PathBuf};

use super::computer::Computer;
use super::dev_board::{DEV_BOARDS, DevBoard, DriveKind};
use super::volume::Volume;
use crate::base::failure::{Failure, Result};
pub use copy::{Progress, install};
use identify::{Listing, Refusal, UF2_INFO, has_label_of};

/// Advice for a drive that exists, but in a place where it is not looked for.
const ELSEWHERE: &str = "if the drive shows only outside Linux, as under WSL or ChromeOS, \
    mount or share it and pass --drive";

/// A dev board's drive, or the means to get it.
pub struct Drive {
    /// The dev board that the drive belongs to.
    pub dev_board: &'static DevBoard,
    state: State,
}

enum State {
    /// The drive is mounted on this folder.
    Mounted(PathBuf),
    /// The drive is this block device, which somebody has yet to mount.
    Unmounted(PathBuf),
    /// The dev board runs marble's firmware on this serial port, and restarts as a drive on request.
    BehindPort(String),
}

impl Drive {
    /// The drive at `path`: a folder, or else the block device or the port of a drive that is not
    /// mounted yet. It must be a known dev board's, and the `wanted` one's if there is one.
    pub fn at(computer: &dyn Computer, path: &Path, wanted: Option<&DevBoard>) -> Result<Self> {
        let refuse = |reason: String| Failure::Usage(format!("{} {reason}", path.display()));
        let listed = Self::all(computer).into_iter().find(|it| it.path() == path);
        let drive = listed.map_or_else(|| Self::mounted_on(computer, path), Ok);
        let drive = drive.map_err(|refusal| refuse(refusal.to_string()))?;
        match wanted.filter(|&wanted| wanted != drive.dev_board) {
            Some(wanted) => Err(refuse(format!(
                "is a {}'s drive, not a {}'s",
                drive.dev_board.name, wanted.name
            ))),
            None => Ok(drive),
        }
    }

    fn mounted_on(computer: &dyn Computer, folder: &Path) -> Result<Self, Refusal> {
        Ok(Self {
            dev_board: Listing::of(computer, folder).dev_board()?,
            state: State::Mounted(folder.into()),
        })
    }

    /// The value of `--drive` that names this drive.
    #[must_use]
    pub fn path(&self) -> &Path {
        match &self.state {
            State::Mounted(path) | State::Unmounted(path) => path,
            State::BehindPort(port) => Path::new(port),
        }
    }

    /// Whether the chip waits in its own bootloader, as a Pico does whose BOOTSEL button was held.
    pub(super) fn is_bootloader(&self) -> bool {
        matches!(self.dev_board.drive, Some(DriveKind::Uf2 { .. }))
            && !matches!(self.state, State::BehindPort(_))
    }

    /// Every known dev board that has a drive, or that can restart as one.
    pub(super) fn all(computer: &dyn Computer) -> Vec<Self> {
        let present = computer.volumes().into_iter().filter_map(|volume| {
            if let Some(folder) = &volume.folder {
                return Self::mounted_on(computer, folder).ok();
            }
            let (dev_board, device) = volume.usb?;
            let state = State::Unmounted(device);
            Some(Self { dev_board, state })
        });
        let running = computer.ports().into_iter().filter_map(|port| {
            let dev_board = port.dev_board.filter(|it| it.drive.is_some())?;
            let state = State::BehindPort(port.path);
            port.is_native_usb.then_some(Self { dev_board, state })
        });
        present.chain(running).collect()
    }

    /// Says what is wrong with a UF2 bootloader's drive that [`Self::all`] leaves out, because it is
    /// an unknown board's or can't be read. Unlike other boards, such a one shows no probe either.
    pub(super) fn unusable_bootloader(computer: &dyn Computer) -> Option<String> {
        computer.volumes().iter().find_map(|volume| {
            let folder = volume.folder.as_ref()?;
            let listing = Listing::of(computer, folder);
            let refusal = listing.dev_board().err()?;
            let is_bootloader = match refusal {
                Refusal::UnknownDevBoard => listing.find(UF2_INFO).is_some(),
                Refusal::Blocked(_) => DEV_BOARDS.iter().any(|it| {
                    matches!(it.drive, Some(DriveKind::Uf2 { .. })) && looks_like(volume, it)
                }),
                _ => false,
            };
            is_bootloader.then(|| format!("{} {refusal}", folder.display()))
        })
    }

    /// Says why there is no drive of the `wanted` dev board, or of any, and what to do.
    pub(super) fn why_none(computer: &dyn Computer, wanted: Option<&DevBoard>) -> String {
        if let Some(dev_board) = wanted.filter(|it| it.drive.is_none()) {
            return format!("a {} has no drive, so it needs a probe", dev_board.name);
        }
        let explain = |volume: &Volume| {
            let mut dev_boards = DEV_BOARDS
                .iter()
                .filter(|&it| wanted.is_none_or(|w| w == it));
            let blocked = dev_boards.find_map(|it| blocked(computer, volume, it));
            blocked.or_else(|| not_for_marble(computer, volume.folder.as_ref()?))
        };
        let whose = wanted.map_or("board", |dev_board| dev_board.name);
        let reason = computer.volumes().iter().find_map(explain);
        reason.unwrap_or(format!(
            "no {whose}'s drive either: use a cable that carries data; \
             for a Pico, hold BOOTSEL while you plug it in; {ELSEWHERE}"
        ))
    }
}

/// Whether the USB ids or the label of `volume` are those of the drive of `dev_board`.
fn looks_like(volume: &Volume, dev_board: &DevBoard) -> bool {
    (volume.usb.as_ref()).is_some_and(|(owner, _)| *owner == dev_board)
        || (volume.folder.as_ref()).is_some_and(|it| has_label_of(dev_board, it))
}

/// Says why `folder` can't be used, if it is the drive of some dev board or probe all the same.
fn not_for_marble(computer: &dyn Computer, folder: &Path) -> Option<String> {
    let refusal = Listing::of(computer, folder).dev_board().err()?;
    matches!(refusal, Refusal::UnknownDevBoard | Refusal::ProbeUpdate)
        .then(|| format!("{} {refusal}", folder.display()))
}

/// Says what the user has to do before `volume` can be read, if it may be the drive of `dev_board`.
///
/// An unreadable drive is blamed only with some sign that it is this one. Most Linux computers have
/// a FAT partition that only root may read, `/boot/efi`.
fn blocked(computer: &dyn Computer, volume: &Volume, dev_board: &DevBoard) -> Option<String> {
    // WSL shows neither the USB ids nor the label, so any Windows drive may be the one.
    if !looks_like(volume, dev_board) && volume.windows_letter.is_none() {
        return None;
    }
    let Some(folder) = &volume.folder else {
        let (name, device) = (dev_board.name, volume.usb.as_ref()?.1.display());
        return Some(format!(
            "the {name}'s drive, {device}, is not mounted; \
             mount it with `udisksctl mount -b {device}`"
        ));
    };
    match Listing::of(computer, folder).dev_board() {
        Err(Refusal::Blocked(obstacle)) => Some(format!("{} {obstacle}", folder.display())),
        _ => None,
    }
}
