//! A computer with one dev board plugged in, on a clock that only `sleep` advances.
//!
//! It is as awkward as the real ones are known to be. Each write goes to the drive at once, padded
//! to whole sectors, as on Windows, and the board keeps the first copy of each sector, as DAPLink
//! does. More than one page of unsynced data reaches DAPLink out of order, as on macOS. A UF2
//! bootloader vanishes under its last write. A probe is busy for a while, stays away for 2.5
//! seconds, and comes back unmounted. The old firmware answers on a probe's port throughout.
//! Under WSL, the mount of a drive that has left stays, and is dead.

use std::cell::{Cell, RefCell};
use std::ffi::OsString;
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use marble_host::__private::{
    Chooser, Computer, DevBoard, Drive, DriveFile, DriveKind, Failure, Greeting, Image, Port,
    ProbeId, Progress, Route, ThisComputer, Volume, install,
};
use tempfile::TempDir;

use super::decode;
use super::drive_files::File;

/// The dev board's serial port.
const PORT: &str = "COM7";

/// The error number of "Operation not permitted" on macOS.
const EPERM: i32 = 1;

const SECTOR: usize = 512;
const PAGE: usize = 4096;

/// Who mounts the drive when it appears.
#[derive(Clone, Copy, PartialEq)]
pub enum Mounter {
    /// The desktop does, after this many seconds.
    Desktop(f64),
    /// The user does, this many seconds after being asked.
    User(f64),
    Nobody,
}

/// What goes wrong with a copy.
#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    /// The drive takes no notice of the file.
    Ignores,
    /// The probe restarts its drive after this many seconds, with a `FAIL.TXT`.
    FailsAfter(f64),
    /// The probe restarts its drive in the middle of the copy, with a `FAIL.TXT`.
    FailsHalfWay,
    /// The cable is pulled while the file is still in the computer's cache.
    Unplugged,
    /// The drive has no room for the file.
    Full,
}

/// What keeps the user from a drive that is mounted.
#[derive(Clone, Copy, PartialEq)]
pub enum Obstacle {
    /// The terminal may not use removable volumes, on macOS.
    Privacy,
    Unreadable,
    Unwritable,
    ReadOnly,
}

/// How the dev board's serial port behaves after the copy.
#[derive(Clone, Copy, PartialEq)]
pub enum SerialPort {
    Answers,
    Silent,
    Forbidden,
    Absent,
}

#[derive(Clone, Copy)]
enum Event {
    Leave,
    Appear,
    Mount,
    Boot,
}

pub struct MockComputer {
    /// The operating system as Rust names it, or `wsl`.
    pub system: &'static str,
    pub mounter: Mounter,
    pub obstacle: Option<Obstacle>,
    pub fault: Option<Fault>,
    pub serial_port: SerialPort,
    /// Drives and ports of other devices.
    pub other_drives: Vec<Volume>,
    pub other_ports: Vec<Port>,
    /// The value of `--drive`.
    pub drive_option: Option<PathBuf>,
    /// Everything that the user has been shown.
    pub shown: RefCell<Vec<Progress>>,

    dev_board: &'static DevBoard,
    files: &'static [File],
    root: TempDir,
    folder: RefCell<Option<PathBuf>>,
    /// The folder that the drive was mounted on when it last left.
    old_folder: RefCell<Option<PathBuf>>,
    is_present: Cell<bool>,
    failure: Cell<Option<&'static str>>,
    /// Whether marble's firmware provides a port on the chip's own USB.
    has_native_port: Cell<bool>,
    received: RefCell<Vec<u8>>,
    start: Instant,
    seconds: Cell<f64>,
    events: RefCell<Vec<(f64, Event)>>,
}

impl MockComputer {
    /// The board has just been plugged in, and its drive, which holds `files`, is not yet mounted.
    pub fn unmounted(name: &str, files: &'static [File]) -> Self {
        Self {
            system: "linux",
            mounter: Mounter::Desktop(1.0),
            obstacle: None,
            fault: None,
            serial_port: SerialPort::Answers,
            other_drives: Vec::new(),
            other_ports: Vec::new(),
            drive_option: None,
            shown: RefCell::default(),
            dev_board: DevBoard::named(name).unwrap(),
            files,
            root: tempfile::tempdir().unwrap(),
            folder: RefCell::default(),
            old_folder: RefCell::default(),
            is_present: Cell::new(true),
            failure: Cell::default(),
            has_native_port: Cell::default(),
            received: RefCell::default(),
            start: Instant::now(),
            seconds: Cell::default(),
            events: RefCell::default(),
        }
    }

    pub fn mounted(name: &str, files: &'static [File]) -> Self {
        let computer = Self::unmounted(name, files);
        computer.handle(Event::Mount);
        computer
    }

    /// The board runs marble, so it shows a serial port and no drive.
    pub fn running(name: &str, files: &'static [File]) -> Self {
        let computer = Self::unmounted(name, files);
        computer.handle(Event::Leave);
        computer.handle(Event::Boot);
        computer
    }

    pub fn folder(&self) -> PathBuf {
        self.folder.borrow().clone().unwrap()
    }

    /// The time that has passed.
    pub fn seconds(&self) -> f64 {
        self.seconds.get()
    }

    /// Does what `marble flash` does. Success means that the board has received `image` whole.
    pub fn flash(&self, image: &Image) -> Result<String, String> {
        let show = |progress| {
            if let (Progress::Request(_), Mounter::User(delay)) = (&progress, self.mounter) {
                self.schedule(delay, Event::Mount);
            }
            self.shown.borrow_mut().push(progress);
        };
        let chooser = Chooser {
            computer: self,
            wanted: None,
            selector: None,
            command: "flash".into(),
        };
        let route = match &self.drive_option {
            Some(path) => Drive::at(self, path, None).map(Route::Drive),
            None => chooser.probe_or_drive(),
        };
        let outcome = route.and_then(|route| match route {
            Route::Drive(drive) => install(self, &drive, image, &show),
            Route::Probe(_) => unreachable!("this computer has no probe"),
        });
        if outcome.is_ok() {
            decode::assert_holds(self.dev_board, &self.received.borrow(), image);
        }
        outcome.map_err(|failure| match failure {
            Failure::Device(message) => message,
            other => panic!("{other:?} has the wrong exit code"),
        })
    }

    /// What the user has been asked to do.
    pub fn requests(&self) -> Vec<String> {
        let shown = self.shown.borrow();
        let requests = shown.iter().filter_map(|progress| match progress {
            Progress::Request(request) => Some(request.clone()),
            Progress::Step(_) => None,
        });
        requests.collect()
    }

    fn label(&self) -> &'static str {
        match self.dev_board.drive.unwrap() {
            DriveKind::Uf2 { .. } => "RPI-RP2",
            DriveKind::DapLink => "MICROBIT",
            DriveKind::StLink { .. } => "NOD_F401RE",
        }
    }

    fn schedule(&self, delay: f64, event: Event) {
        let due = self.seconds() + delay;
        self.events.borrow_mut().push((due, event));
    }

    fn handle(&self, event: Event) {
        match event {
            Event::Leave => {
                self.is_present.set(false);
                if let Some(folder) = self.folder.take() {
                    fs::remove_dir_all(&folder).unwrap();
                    self.old_folder.replace(Some(folder));
                }
            }
            Event::Appear => {
                self.is_present.set(true);
                if let Mounter::Desktop(delay) = self.mounter {
                    self.schedule(delay, Event::Mount);
                }
            }
            Event::Mount => {
                // Desktops often pick a new folder.
                let folder = match self.old_folder.take() {
                    Some(same) if self.system == "wsl" => same,
                    _ => self
                        .root
                        .path()
                        .join(format!("{:.0}/{}", self.seconds(), self.label())),
                };
                fs::create_dir_all(&folder).unwrap();
                let failure = self.failure.get().map(|text| ("FAIL.TXT", text));
                for (name, text) in self.files.iter().chain(&failure) {
                    fs::write(folder.join(name), text).unwrap();
                }
                self.folder.replace(Some(folder));
            }
            Event::Boot => self.has_native_port.set(true),
        }
    }

    /// The probe restarts its drive after `delay` seconds.
    fn restart_drive(&self, delay: f64, failure: Option<&'static str>) {
        self.failure.set(failure);
        self.schedule(delay, Event::Leave);
        self.schedule(delay + 2.5, Event::Appear);
    }

    /// Takes one write, which starts at `offset` in the file. `unsynced` counts the bytes that have
    /// been written since the last sync, these included.
    fn receive(&self, offset: usize, bytes: &[u8], unsynced: usize) -> io::Result<()> {
        let mut received = self.received.borrow_mut();
        let known = received.len() - offset;
        received.extend(bytes.get(known..).unwrap_or_default());
        let padded = received.len().next_multiple_of(SECTOR);
        received.resize(padded, 0);

        let kind = self.dev_board.drive.unwrap();
        let is_complete = match kind {
            DriveKind::Uf2 { .. } => received[24..28] == ((padded / SECTOR) as u32).to_le_bytes(),
            DriveKind::DapLink => bytes.ends_with(b":00000001FF\n"),
            DriveKind::StLink { .. } => true,
        };
        let timed_out = "error: The transfer timed out.\r\ntype: transient\r\n";
        match (self.fault, kind) {
            (Some(Fault::Full), _) => return Err(ErrorKind::StorageFull.into()),
            (Some(Fault::FailsHalfWay), _) => return self.abort(timed_out),
            (_, DriveKind::DapLink) if unsynced > PAGE => return self.abort("sent out of order"),
            (Some(Fault::Ignores | Fault::Unplugged), _) => {}
            _ if !is_complete => {}
            (Some(Fault::FailsAfter(delay)), _) => self.restart_drive(delay, Some(timed_out)),
            (None, DriveKind::Uf2 { .. }) => {
                self.handle(Event::Leave);
                self.schedule(1.0, Event::Boot);
                return Err(ErrorKind::BrokenPipe.into());
            }
            (None, _) => self.restart_drive(0.5, None),
        }
        Ok(())
    }

    /// The probe restarts its drive at once, so the write in progress fails.
    fn abort(&self, failure: &'static str) -> io::Result<()> {
        self.handle(Event::Leave);
        self.restart_drive(0.0, Some(failure));
        Err(ErrorKind::BrokenPipe.into())
    }
}

impl Computer for MockComputer {
    fn system(&self) -> &'static str {
        match self.system {
            "wsl" => "linux",
            system => system,
        }
    }

    fn probes(&self) -> Result<Vec<ProbeId>, String> {
        Ok(Vec::new())
    }

    fn try_probe(&self, _: &ProbeId) -> Result<(), String> {
        unreachable!("this computer has no probe")
    }

    fn volumes(&self) -> Vec<Volume> {
        let folder = self.folder.borrow().clone();
        let own = match self.system {
            "linux" => self.is_present.get().then(|| Volume {
                folder,
                usb: Some((self.dev_board, "/dev/sdb1".into())),
                windows_letter: None,
            }),
            "wsl" => Some(Volume {
                folder: folder.or(self.old_folder.borrow().clone()),
                usb: None,
                windows_letter: Some('E'),
            }),
            _ => folder.map(Volume::at),
        };
        self.other_drives.iter().cloned().chain(own).collect()
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        match self.obstacle {
            _ if self.system == "wsl" && !folder.exists() => {
                Err(io::Error::other("No such device"))
            }
            Some(Obstacle::Privacy) => Err(io::Error::from_raw_os_error(EPERM)),
            Some(Obstacle::Unreadable) => Err(ErrorKind::PermissionDenied.into()),
            _ => ThisComputer.list(folder),
        }
    }

    fn ports(&self) -> Vec<Port> {
        let own = match self.dev_board.native_usb_ids {
            Some(ids) => (self.has_native_port.get())
                .then(|| Port::on_usb(PORT.into(), ids, Some("marble"), Some("marble_E660"))),
            None => {
                let serial_number = self.dev_board.probe_serial_prefixes.first().copied();
                let ids = self.dev_board.probe_usb_ids[0];
                Some(Port::on_usb(PORT.into(), ids, None, serial_number))
            }
        };
        let own = own.filter(|_| self.serial_port != SerialPort::Absent);
        self.other_ports.iter().cloned().chain(own).collect()
    }

    fn request_bootloader(&self, path: &str) -> io::Result<()> {
        assert!(
            path == PORT && self.has_native_port.take(),
            "{path} is another device's"
        );
        self.schedule(1.0, Event::Appear);
        Ok(())
    }

    fn create(&self, path: &Path) -> io::Result<Box<dyn DriveFile + '_>> {
        match self.obstacle {
            Some(Obstacle::ReadOnly) => return Err(ErrorKind::ReadOnlyFilesystem.into()),
            Some(_) => return Err(ErrorKind::PermissionDenied.into()),
            None => {}
        }
        fs::write(path, "")?;
        Ok(Box::new(OpenFile {
            computer: self,
            length: 0,
            unsynced: 0,
        }))
    }

    fn greet(&self, path: &str) -> Greeting {
        assert_eq!(path, PORT, "that port is another device's");
        match self.serial_port {
            SerialPort::Answers => Greeting::Answered(path.into()),
            SerialPort::Silent => {
                self.sleep(Duration::from_secs(3));
                Greeting::Unanswered(format!("{path} does not answer"))
            }
            _ => Greeting::Unsent(format!("permission denied for {path}")),
        }
    }

    fn now(&self) -> Instant {
        self.start + Duration::from_secs_f64(self.seconds())
    }

    fn sleep(&self, time: Duration) {
        self.seconds.set(self.seconds() + time.as_secs_f64());
        assert!(self.seconds() < 120.0, "it waits for ever");
        for (due, event) in self.events.take() {
            if due <= self.seconds() {
                self.handle(event);
            } else {
                self.events.borrow_mut().push((due, event));
            }
        }
    }
}

struct OpenFile<'a> {
    computer: &'a MockComputer,
    length: usize,
    unsynced: usize,
}

impl Write for OpenFile<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.unsynced += bytes.len();
        self.computer.receive(self.length, bytes, self.unsynced)?;
        self.length += bytes.len();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl DriveFile for OpenFile<'_> {
    fn sync(&mut self) -> io::Result<()> {
        self.unsynced = 0;
        if self.computer.fault == Some(Fault::Unplugged) {
            self.computer.handle(Event::Leave);
        }
        if self.computer.is_present.get() {
            Ok(())
        } else {
            Err(ErrorKind::BrokenPipe.into())
        }
    }
}
