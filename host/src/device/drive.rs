//! Flashing with no probe: a dev board shows up as a USB drive, and takes a file that is copied
//! there.

mod computer;
mod copy;
mod signs;

use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use marble_firmware::__private::BOOTSEL_BAUD_RATE;

use super::dev_board::DevBoard;
use crate::base::failure::{Failure, Result};
pub use computer::{Computer, ThisComputer};
pub use copy::install;

/// How long a drive may take to come, to go, or to give way to a port.
const PATIENCE: Duration = Duration::from_secs(6);

const HOW_TO_GET_THERE: &str = "plug in a micro:bit or a Nucleo with a cable that carries data; \
    for a Pico, hold BOOTSEL while you plug it in; if a drive shows but is not mounted, \
    mount it and pass --drive";

/// A dev board that can be given a file.
pub struct Drive {
    /// Whose it is.
    pub dev_board: &'static DevBoard,
    place: Place,
}

enum Place {
    Folder(PathBuf),
    /// It runs marble on this port, and shows its drive when it is asked to.
    BehindPort(String),
}

impl Drive {
    /// The drive in `folder`, if that is a known dev board's and the `wanted` one's.
    pub fn at(folder: &Path, wanted: Option<&DevBoard>) -> Result<Self> {
        let refuse = |fault: &str| Failure::Usage(format!("{} {fault}", folder.display()));
        let dev_board =
            signs::dev_board_of(folder).map_err(|stranger| refuse(&stranger.fault()))?;
        match wanted.filter(|wanted| wanted.name != dev_board.name) {
            Some(wanted) => Err(refuse(&format!(
                "is a {}'s drive, not a {}'s",
                dev_board.name, wanted.name
            ))),
            None => Ok(Self {
                dev_board,
                place: Place::Folder(folder.into()),
            }),
        }
    }

    /// The only dev board, or the only `wanted` one, that has a drive or can show one. If there is
    /// none, the message starts with `no_probe`.
    pub fn find(
        computer: &impl Computer,
        wanted: Option<&DevBoard>,
        no_probe: &str,
    ) -> Result<Self> {
        let folders = computer.drives();
        let mounted = folders
            .iter()
            .filter_map(|folder| Self::at(folder, wanted).ok());
        let running = computer.ports().into_iter().filter_map(|port| {
            let dev_board = port.dev_board.filter(|_| port.is_chips_own)?;
            let place = Place::BehindPort(port.path);
            wanted
                .is_none_or(|it| it.name == dev_board.name)
                .then_some(Self { dev_board, place })
        });
        let mut found: Vec<_> = mounted.chain(running).collect();
        if found.len() > 1 {
            let names: Vec<_> = found.iter().map(Self::describe).collect();
            return Err(Failure::Device(format!(
                "several boards found; unplug all but one, or pass --board or --drive: {}",
                names.join(", ")
            )));
        }
        found.pop().ok_or_else(|| {
            let stranger = folders.iter().find_map(|folder| {
                let stranger = signs::dev_board_of(folder)
                    .err()
                    .filter(signs::Stranger::is_notable)?;
                Some(format!("{} {}", folder.display(), stranger.fault()))
            });
            let advice =
                stranger.unwrap_or_else(|| format!("no board's drive either: {HOW_TO_GET_THERE}"));
            Failure::Device(format!("{no_probe}; {advice}"))
        })
    }

    fn describe(&self) -> String {
        match &self.place {
            Place::Folder(folder) => format!("{} ({})", folder.display(), self.dev_board.name),
            Place::BehindPort(port) => format!("{port} ({})", self.dev_board.name),
        }
    }

    /// Its folder, once the dev board has been asked to show it.
    fn open(&self, computer: &impl Computer) -> Result<PathBuf> {
        let port = match &self.place {
            Place::Folder(folder) => return Ok(folder.clone()),
            Place::BehindPort(port) => port,
        };
        // The port may vanish while it is being opened, so only the drive tells whether it worked.
        let asked = serialport::new(port, BOOTSEL_BAUD_RATE).open().map(drop);
        let is_its_own = |folder: &PathBuf| Self::at(folder, Some(self.dev_board)).is_ok();
        wait_for(|| computer.drives().into_iter().find(is_its_own)).ok_or_else(|| {
            let reason = asked.map_or_else(
                |error| format!("can't open {port} ({error})"),
                |()| format!("{port} was sent to BOOTSEL"),
            );
            Failure::Device(format!(
                "{reason}, and no drive has come; {HOW_TO_GET_THERE}"
            ))
        })
    }
}

fn wait_for<T>(mut look: impl FnMut() -> Option<T>) -> Option<T> {
    let start = Instant::now();
    loop {
        match look() {
            None if start.elapsed() < PATIENCE => thread::sleep(Duration::from_millis(50)),
            found => return found,
        }
    }
}
