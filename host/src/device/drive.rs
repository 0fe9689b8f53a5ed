//! Flashing with no probe: a dev board shows up as a USB drive, and programs its chip from a file
//! that is copied there.
//!
//! `identify` makes sure whose each drive is. `copy` writes the file and finds out what came of it,
//! and `obstacle` explains a drive that refuses.

mod copy;
mod identify;
mod obstacle;

use std::fmt;
use std::path::{Path, PathBuf};

use super::computer::Computer;
use super::dev_board::{DEV_BOARDS, DevBoard};
use super::volume::Volume;
use crate::base::failure::{Failure, Result};
pub use copy::{Progress, install};
use identify::{Listing, Refusal, has_label_of};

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
    /// The drive that is mounted on `folder`. It must be a known dev board's, and the `wanted`
    /// one's if the user has named one.
    pub fn at(computer: &dyn Computer, folder: &Path, wanted: Option<&DevBoard>) -> Result<Self> {
        let refuse = |reason: String| Failure::Usage(format!("{} {reason}", folder.display()));
        let dev_board = Listing::of(computer, folder).dev_board();
        let dev_board = dev_board.map_err(|refusal| refuse(refusal.to_string()))?;
        match wanted.filter(|&wanted| wanted != dev_board) {
            Some(wanted) => Err(refuse(format!(
                "is a {}'s drive, not a {}'s",
                dev_board.name, wanted.name
            ))),
            None => Ok(Self {
                dev_board,
                state: State::Mounted(folder.into()),
            }),
        }
    }

    /// Every known dev board that has a drive, or that can restart as one.
    pub(super) fn all(computer: &dyn Computer) -> Vec<Self> {
        let present = computer.volumes().into_iter().filter_map(|volume| {
            if let Some(folder) = &volume.folder {
                return Self::at(computer, folder, None).ok();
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

impl fmt::Display for Drive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = match &self.state {
            State::Mounted(path) | State::Unmounted(path) => path,
            State::BehindPort(port) => Path::new(port),
        };
        write!(f, "{} ({})", place.display(), self.dev_board.name)
    }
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
    let usb = volume.usb.as_ref().filter(|(owner, _)| *owner == dev_board);
    let Some(folder) = &volume.folder else {
        let (name, device) = (dev_board.name, usb?.1.display());
        return Some(format!(
            "the {name}'s drive, {device}, is not mounted; \
             mount it with `udisksctl mount -b {device}`"
        ));
    };
    // WSL shows neither the USB ids nor the label, so any Windows drive may be the one.
    if usb.is_none() && volume.windows_letter.is_none() && !has_label_of(dev_board, folder) {
        return None;
    }
    match Listing::of(computer, folder).dev_board() {
        Err(Refusal::Blocked(obstacle)) => Some(format!("{} {obstacle}", folder.display())),
        _ => None,
    }
}
