//! The computer that dev boards are plugged into: its probes, serial ports, drives and clock.
//!
//! Choosing a dev board and flashing through a drive reach the outside through [`Computer`]. So the
//! tests can lay out any desk, stand in for a failing drive, and let half a minute pass at once.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, Instant};
use std::{env, thread};

use marble_firmware::__private::BOOTSEL_BAUD_RATE;

use super::link::ports::{self, Port};
use super::link::{Device, Greeting, port_settings};
use super::probe_id::ProbeId;
use super::volume::{self, Volume};

/// The message for whatever needs a probe, in a build that has no support for one.
#[cfg(not(feature = "flash"))]
pub const WITHOUT_PROBE_RS: &str =
    "this marble was built without probe-rs; install it with its `flash` feature";

/// Where probes, serial ports and drives come and go.
pub trait Computer {
    /// The operating system, as [`std::env::consts::OS`] names it.
    fn system(&self) -> &'static str;

    /// The debug probes. A build that has no support for them says so.
    fn probes(&self) -> Result<Vec<ProbeId>, String>;

    /// Opens `probe` and closes it again. The error says why it does not open, and what to do.
    fn try_probe(&self, probe: &ProbeId) -> Result<(), String>;

    /// The serial ports.
    fn ports(&self) -> Vec<Port>;

    /// The drives that could be a dev board's, whether they are mounted or not.
    fn volumes(&self) -> Vec<Volume>;

    /// The names in a folder on a drive.
    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>>;

    /// Creates a file on a drive.
    fn create(&self, path: &Path) -> io::Result<Box<dyn DriveFile + '_>>;

    /// Asks marble's firmware on the serial port at `path` to restart into its chip's bootloader.
    fn request_bootloader(&self, path: &str) -> io::Result<()>;

    /// Finds out whether marble's firmware answers on the serial port at `path`.
    fn greet(&self, path: &str) -> Greeting;

    /// The current time.
    fn now(&self) -> Instant;

    /// Lets `time` pass.
    fn sleep(&self, time: Duration);
}

/// A file on a drive, open for writing.
pub trait DriveFile: Write {
    /// Waits until everything that has been written has reached the drive.
    fn sync(&mut self) -> io::Result<()>;
}

impl DriveFile for File {
    /// On macOS, `sync_all` also asks the drive to empty its own cache, which some file systems
    /// refuse. A plain `fsync` is enough to get the bytes to the dev board.
    #[cfg(unix)]
    fn sync(&mut self) -> io::Result<()> {
        Ok(rustix::fs::fsync(self)?)
    }

    #[cfg(not(unix))]
    fn sync(&mut self) -> io::Result<()> {
        self.sync_all()
    }
}

/// The computer that this program runs on.
pub struct ThisComputer;

impl Computer for ThisComputer {
    fn system(&self) -> &'static str {
        env::consts::OS
    }

    #[cfg(feature = "flash")]
    fn probes(&self) -> Result<Vec<ProbeId>, String> {
        Ok(super::probe::list())
    }

    #[cfg(feature = "flash")]
    fn try_probe(&self, probe: &ProbeId) -> Result<(), String> {
        super::probe::try_open(probe)
    }

    #[cfg(not(feature = "flash"))]
    fn probes(&self) -> Result<Vec<ProbeId>, String> {
        Err(WITHOUT_PROBE_RS.into())
    }

    #[cfg(not(feature = "flash"))]
    fn try_probe(&self, _: &ProbeId) -> Result<(), String> {
        Err(WITHOUT_PROBE_RS.into())
    }

    fn ports(&self) -> Vec<Port> {
        ports::list()
    }

    fn volumes(&self) -> Vec<Volume> {
        volume::list()
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        let entries = fs::read_dir(folder)?;
        entries.map(|entry| Ok(entry?.file_name())).collect()
    }

    fn create(&self, path: &Path) -> io::Result<Box<dyn DriveFile + '_>> {
        Ok(Box::new(File::create(path)?))
    }

    fn request_bootloader(&self, path: &str) -> io::Result<()> {
        port_settings(path, BOOTSEL_BAUD_RATE).open()?;
        Ok(())
    }

    fn greet(&self, path: &str) -> Greeting {
        Device::greet(path)
    }

    fn now(&self) -> Instant {
        Instant::now()
    }

    fn sleep(&self, time: Duration) {
        thread::sleep(time);
    }
}
