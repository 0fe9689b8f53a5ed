//! Flashing with no probe: a dev board shows up as a USB drive, and programs its chip from a file
//! that is copied there.
//!
//! This file finds the drive, `identify` makes sure whose it is, and `copy` writes the file and
//! finds out what came of it.

mod copy;
mod identify;

use std::fmt;
use std::path::{Path, PathBuf};

pub use super::computer::{Computer, DriveFile, ThisComputer, UnmountedDrive};
use super::dev_board::DevBoard;
use crate::base::failure::{Failure, Result};
pub use copy::{Progress, install};
use identify::{Listing, Refusal};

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
    pub fn at(folder: &Path, wanted: Option<&DevBoard>) -> Result<Self> {
        let refuse = |reason: String| Failure::Usage(format!("{} {reason}", folder.display()));
        let dev_board = Listing::of(folder).dev_board();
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

    /// Finds the only dev board, or the only `wanted` one, that has a drive or can restart as one.
    /// If there is none, the error starts with `why_no_probe`.
    pub fn find(
        computer: &dyn Computer,
        wanted: Option<&DevBoard>,
        why_no_probe: &str,
    ) -> Result<Self> {
        let folders = computer.mounted_drives();
        let mounted = folders.iter().filter_map(|it| Self::at(it, None).ok());
        let unmounted = computer.unmounted_drives().into_iter().map(|drive| Self {
            dev_board: drive.dev_board,
            state: State::Unmounted(drive.device),
        });
        let running = computer.ports().into_iter().filter_map(|port| {
            let dev_board = port.dev_board.filter(|it| it.drive.is_some())?;
            let state = State::BehindPort(port.path);
            port.is_native_usb.then_some(Self { dev_board, state })
        });
        let mut found: Vec<_> = mounted.chain(unmounted).chain(running).collect();
        found.retain(|drive| wanted.is_none_or(|wanted| wanted == drive.dev_board));

        if found.len() > 1 {
            let names: Vec<_> = found.iter().map(Self::to_string).collect();
            return Err(Failure::Device(format!(
                "several boards found; unplug all but one, or pass --board or --drive: {}",
                names.join(", ")
            )));
        }
        found.pop().ok_or_else(|| {
            let advice = match wanted {
                Some(dev_board) if dev_board.drive.is_none() => {
                    format!("a {} has no drive, so it needs a probe", dev_board.name)
                }
                _ => folders
                    .iter()
                    .find_map(|it| unusable(it))
                    .unwrap_or(format!(
                        "no board's drive either: use a cable that carries data; \
                     for a Pico, hold BOOTSEL while you plug it in; {ELSEWHERE}"
                    )),
            };
            Failure::Device(format!("{why_no_probe}; {advice}"))
        })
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
fn unusable(folder: &Path) -> Option<String> {
    let refusal = Listing::of(folder).dev_board().err()?;
    (refusal != Refusal::NotADevBoard).then(|| format!("{} {refusal}", folder.display()))
}
