//! Copies an image to a dev board's drive, and finds out what came of it.
//!
//! These drives only pretend to be disks, so nothing can be read back. The one sign of the outcome
//! is what the drive does next:
//!
//! | drive | it has taken the image | it has refused the image |
//! |---|---|---|
//! | a UF2 bootloader | goes away for good | stays |
//! | DAPLink, ST-LINK | goes away, and comes back without the file | comes back with `FAIL.TXT` |
//!
//! Only the middle column counts as success. An answer on the serial port does not, because the
//! firmware that was there before would answer too. But silence on a port that opens is a failure.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::identify::{Listing, Refusal};
use super::{Drive, ELSEWHERE, State, blocked, not_for_marble, obstacle};
use crate::base::failure::{Failure, Result};
use crate::base::shell::quote;
use crate::device::computer::{Computer, DriveFile};
use crate::device::dev_board::{DevBoard, DriveKind};
use crate::device::image::{Format, Image};
use crate::device::link::Greeting;
use crate::device::link::ports::Port;
use crate::device::volume::Volume;

/// How long a drive may take to come or to go. DAPLink gives up on a broken copy after 20 seconds
/// and stays away for 2.5 more, and then the drive has to be mounted again.
const DRIVE_TIMEOUT: Duration = Duration::from_secs(30);

/// How long the new firmware's serial port may take to appear and to answer.
const PORT_TIMEOUT: Duration = Duration::from_secs(10);

/// How long a desktop gets to mount a drive by itself, before the user is asked to.
const AUTOMOUNT_TIME: Duration = Duration::from_secs(2);

const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// The size of a sector, which is also the size of a UF2 block.
const SECTOR: usize = 512;

/// The file in which a probe says why it did not flash the chip.
const FAILURE_REPORT: &str = "FAIL.TXT";

/// What the user should see while an image is being installed.
#[derive(Debug, PartialEq)]
pub enum Progress {
    /// What is being done or waited for, until the next step.
    Step(String),
    /// Something that the user has to do before the installation can go on.
    Request(String),
}

/// Flashes `image` through `drive`. Returns a description of the outcome, which starts "copied to".
pub fn install(
    computer: &dyn Computer,
    drive: &Drive,
    image: &Image,
    report: &dyn Fn(Progress),
) -> Result<String> {
    let installer = Installer {
        computer,
        dev_board: drive.dev_board,
        other_drives: other_drives(computer, drive),
        report,
    };
    let folder = match &drive.state {
        State::Mounted(folder) => folder.clone(),
        State::Unmounted(_) => installer.wait_until_mounted("the drive has gone away again")?,
        State::BehindPort(port) => installer.restart_as_drive(port)?,
    };
    // A board that shows its bootloader's drive has no port of its own, so any such is another's.
    let mut other_ports = computer.ports();
    other_ports.retain(|port| port.is_native_usb);
    installer.copy(image, &folder)?;

    let copied = format!("copied to {}", folder.display());
    // Other firmware may have no serial port, or may act on a greeting in some way of its own.
    if image.dev_board.is_none() {
        return Ok(copied);
    }
    match installer.greet_firmware(&other_ports) {
        Greeting::Answered(port) => Ok(format!(
            "{copied}; the firmware answers; now try `marble send --port {} FILE`",
            quote(port)
        )),
        Greeting::Unsent(reason) => Ok(format!("{copied}; not verified: {reason}")),
        Greeting::Unanswered(reason) => Err(Failure::Device(format!(
            "the image was {copied}, but {reason}"
        ))),
    }
}

/// The drives that belong, or may belong, to other dev boards than `drive` does.
fn other_drives(computer: &dyn Computer, drive: &Drive) -> Vec<Volume> {
    let is_own = |volume: &Volume| match (&drive.state, &volume.folder) {
        (State::Mounted(own), Some(folder)) => {
            same_file::is_same_file(folder, own).unwrap_or(false)
        }
        _ => (volume.usb.as_ref()).is_some_and(|(_, device)| device == drive.path()),
    };
    let is_vacant = |folder: &PathBuf| {
        let dev_board = Listing::of(computer, folder).dev_board();
        matches!(
            dev_board,
            Err(Refusal::NotADevBoard | Refusal::Unreadable(_))
        )
    };
    let mut volumes = computer.volumes();
    volumes.retain(|it| !is_own(it) && !it.folder.as_ref().is_some_and(is_vacant));
    volumes
}

struct Installer<'a> {
    computer: &'a dyn Computer,
    dev_board: &'static DevBoard,
    /// The drives of other dev boards, which must not be mistaken for this one's when it appears.
    other_drives: Vec<Volume>,
    report: &'a dyn Fn(Progress),
}

impl Installer<'_> {
    /// Asks the firmware on `port` to restart into its bootloader. Returns the drive's folder.
    fn restart_as_drive(&self, port: &str) -> Result<PathBuf> {
        // The port may vanish while it is being opened, so an error matters only if no drive comes.
        let why_absent = match self.computer.request_bootloader(port) {
            Ok(()) => format!("{port} was sent to BOOTSEL, but no drive has come; {ELSEWHERE}"),
            Err(error) => format!(
                "can't open {port} to restart the board as a drive ({error}); \
                 hold BOOTSEL while you plug it in"
            ),
        };
        self.wait_until_mounted(&why_absent)
    }

    /// Returns the drive's folder once it is mounted. The error is `why_absent` if no drive comes.
    fn wait_until_mounted(&self, why_absent: &str) -> Result<PathBuf> {
        let found = self.wait_for_drive("to be mounted", || {
            self.candidate_folders().find_map(|folder| {
                if self.list(&folder).dev_board() == Ok(self.dev_board) {
                    return Some(Ok(folder));
                }
                // Every Nucleo has the same USB ids, so a drive can turn out to be another's.
                not_for_marble(self.computer, &folder).map(Err)
            })
        });
        let outcome = found.unwrap_or_else(|| {
            Err(match self.request_to_user() {
                Some(request) => format!("{request}, and run the same command again"),
                None => why_absent.into(),
            })
        });
        outcome.map_err(Failure::Device)
    }

    /// Writes the image to the drive, and succeeds only if the drive shows that it has taken it.
    fn copy(&self, image: &Image, folder: &Path) -> Result {
        let kind = self.dev_board.drive.expect("its drive has been identified");
        let format = Format::for_drive(kind);
        let name = format!("marble.{}", format.extension());
        let is_uf2 = matches!(kind, DriveKind::Uf2 { .. });
        let is_gone = || self.list(folder).dev_board().is_err();

        (self.report)(Progress::Step(format!("copying to {}", folder.display())));
        let file = self.computer.create(&folder.join(&name));
        let written = file.and_then(|mut file| write(&mut *file, &format.encode(image), kind));
        if let Err(error) = written {
            if !is_gone()
                && let Some(obstacle) = obstacle::behind(self.computer, folder, &error)
            {
                let folder = folder.display();
                return Err(Failure::Device(format!(
                    "can't copy, because {folder} {obstacle}"
                )));
            }
            // A probe that refuses an image half way restarts its drive at once, and says why.
            let listing = if !is_uf2 && is_gone() {
                self.wait_for_restart(folder, &name)
            } else {
                Some(self.list(folder))
            };
            let reason = match listing.and_then(|it| it.text(FAILURE_REPORT).ok()?) {
                Some(report) => format!("{error}; its {FAILURE_REPORT} says: {report}"),
                None => error.to_string(),
            };
            return Err(Failure::Device(format!(
                "can't copy to {} ({reason}); plug the board in again, and retry",
                folder.display()
            )));
        }

        if is_uf2 {
            let gone = self.wait_for_drive("to take the image", || is_gone().then_some(()));
            return gone.ok_or_else(|| self.unconfirmed(folder, "has not gone away"));
        }
        let listing = self.wait_for_restart(folder, &name);
        let listing = listing.ok_or_else(|| self.unconfirmed(folder, "has not come back empty"))?;
        match listing.find(FAILURE_REPORT) {
            None => Ok(()),
            Some(_) => Err(Failure::Device(format!(
                "the board refused the image; its {FAILURE_REPORT} says: {}",
                listing
                    .text(FAILURE_REPORT)
                    .ok()
                    .flatten()
                    .unwrap_or_default()
            ))),
        }
    }

    /// Waits until a probe's drive is back without the file `name`, and lists it. A report of a
    /// failure that is seen beside that file is left over from an earlier copy.
    fn wait_for_restart(&self, folder: &Path, name: &str) -> Option<Listing<'_>> {
        self.wait_for_drive("to take the image and come back", || {
            // The drive may come back on another folder, or under another letter.
            let folders = [folder.into()].into_iter().chain(self.candidate_folders());
            let mut listings = folders.map(|folder| self.list(&folder));
            listings.find(|it| it.dev_board() == Ok(self.dev_board) && it.find(name).is_none())
        })
    }

    /// The error for a drive that has not shown what became of the image.
    fn unconfirmed(&self, folder: &Path, symptom: &str) -> Failure {
        let advice = match self.request_to_user() {
            Some(request) => format!("{request}, and look for a {FAILURE_REPORT}"),
            None => "eject the drive, plug the board in again, and retry".into(),
        };
        Failure::Device(format!(
            "the image was copied to {}, but after {} seconds the drive {symptom}, \
             so the board may not have taken it; {advice}",
            folder.display(),
            DRIVE_TIMEOUT.as_secs()
        ))
    }

    /// Greets the new firmware on its serial port, which is none of `other_ports`.
    fn greet_firmware(&self, other_ports: &[Port]) -> Greeting {
        let mut outcome =
            Greeting::Unsent("its serial port has not appeared; see `marble ports`".into());
        // A port may refuse to open for a moment after it appears, so a failure is retried.
        self.wait("the firmware to answer", PORT_TIMEOUT, || {
            let mut ports = self.computer.ports();
            ports.retain(|port| {
                port.dev_board == Some(self.dev_board)
                    && port.is_native_usb == self.dev_board.native_usb_ids.is_some()
                    && other_ports.iter().all(|other| other.path != port.path)
            });
            let greeting = match &ports[..] {
                [] => return None,
                [port] => self.computer.greet(&port.path),
                _ => Greeting::Unsent("several such boards are plugged in".into()),
            };
            // Firmware that keeps crashing can take its port away, which must not excuse it.
            if !matches!(
                (&outcome, &greeting),
                (Greeting::Unanswered(_), Greeting::Unsent(_))
            ) {
                outcome = greeting;
            }
            (matches!(outcome, Greeting::Answered(_)) || ports.len() > 1).then_some(())
        });
        outcome
    }

    fn list(&self, folder: &Path) -> Listing<'_> {
        Listing::of(self.computer, folder)
    }

    /// The volumes that could be this dev board's drive.
    fn candidates(&self) -> impl Iterator<Item = Volume> {
        let volumes = self.computer.volumes().into_iter();
        volumes.filter(|volume| {
            !self
                .other_drives
                .iter()
                .any(|other| other.is_same_drive(volume))
        })
    }

    /// The folders on which those are mounted.
    fn candidate_folders(&self) -> impl Iterator<Item = PathBuf> {
        self.candidates().filter_map(|volume| volume.folder)
    }

    /// Says what the user has to do, if the dev board's drive is there and can't be read yet.
    fn request_to_user(&self) -> Option<String> {
        (self.candidates()).find_map(|volume| blocked(self.computer, &volume, self.dev_board))
    }

    /// Polls `look` as [`Self::wait`] does. Meanwhile it asks the user, once, to mount the drive or
    /// to make it readable, unless the desktop does that within [`AUTOMOUNT_TIME`].
    fn wait_for_drive<T>(&self, event: &str, mut look: impl FnMut() -> Option<T>) -> Option<T> {
        let (mut blocked_since, mut has_asked) = (None, false);
        let what = format!("the {}'s drive {event}", self.dev_board.name);
        self.wait(&what, DRIVE_TIMEOUT, || {
            if !has_asked && let Some(request) = self.request_to_user() {
                let now = self.computer.now();
                has_asked = now - *blocked_since.get_or_insert(now) >= AUTOMOUNT_TIME;
                if has_asked {
                    (self.report)(Progress::Request(format!("{request}, and this will go on")));
                }
            }
            look()
        })
    }

    /// Polls `look` until it finds something, or until the `timeout` has passed.
    fn wait<T>(
        &self,
        what: &str,
        timeout: Duration,
        mut look: impl FnMut() -> Option<T>,
    ) -> Option<T> {
        (self.report)(Progress::Step(format!("waiting for {what}")));
        let deadline = self.computer.now() + timeout;
        loop {
            match look() {
                None if self.computer.now() < deadline => self.computer.sleep(POLL_INTERVAL),
                found => return found,
            }
        }
    }
}

/// Sends `bytes` to the drive, and fails if they have certainly not all arrived.
///
/// Only the last write may end inside a sector. Windows sends each write to a removable drive at
/// once, padded to whole sectors, and DAPLink keeps the first copy of a sector that it gets.
fn write(file: &mut dyn DriveFile, bytes: &[u8], kind: DriveKind) -> io::Result<()> {
    let piece_size = match kind {
        // All but the last block must be known to have arrived. A board that is unplugged half way
        // would otherwise look like one that has finished.
        DriveKind::Uf2 { .. } => (bytes.len() - SECTOR).max(SECTOR),
        // DAPLink needs the sectors in order, and macOS may reorder the pages that it has cached.
        DriveKind::DapLink => 8 * SECTOR,
        // Nothing marks the end of a flat binary, so a part of one must never look like a file.
        DriveKind::StLink { .. } => bytes.len(),
    };
    let mut pieces = bytes.chunks(piece_size);
    let last_piece = pieces.next_back().unwrap_or_default();
    for piece in pieces {
        file.write_all(piece)?;
        file.sync()?;
    }
    // A drive that has the whole image may leave before it has acknowledged it, and a bootloader
    // may do so even during the write. What the drive does next shows whether all went well.
    let written = file.write_all(last_piece);
    let _ = file.sync();
    match kind {
        DriveKind::Uf2 { .. } => Ok(()),
        _ => written,
    }
}
