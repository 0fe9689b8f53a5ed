//! The computer that a dev board is plugged into: its drives, its serial ports and its clock.
//!
//! Flashing through a drive reaches the outside through [`Computer`], so that the tests can stand
//! in for a slow or failing drive, and can let half a minute pass at once.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use crate::base::failure::Result;
use crate::device::dev_board::DevBoard;
use crate::device::link::Device;
use crate::device::link::ports::{self, Port};

/// Where drives and serial ports come and go.
pub trait Computer {
    /// The top folder of each mounted drive that could be a dev board's.
    fn mounted_drives(&self) -> Vec<PathBuf>;

    /// The drives of known dev boards that are plugged in but not mounted.
    fn unmounted_drives(&self) -> Vec<UnmountedDrive>;

    /// The serial ports.
    fn ports(&self) -> Vec<Port>;

    /// Creates a file on a drive.
    fn create(&self, path: &Path) -> io::Result<Box<dyn DriveFile + '_>>;

    /// Succeeds if marble's firmware answers on the serial port at `path`.
    fn greet(&self, path: &str) -> Result;

    /// The current time.
    fn now(&self) -> Instant;

    /// Lets `time` pass.
    fn sleep(&self, time: Duration);
}

/// A dev board's drive that the system has found but not mounted.
#[derive(Clone, Debug, PartialEq)]
pub struct UnmountedDrive {
    /// The block device to mount, such as `/dev/sda1`.
    pub device: PathBuf,
    /// The dev board that the USB ids point to. The files on the drive have the last word.
    pub dev_board: &'static DevBoard,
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
    #[cfg(windows)]
    fn mounted_drives(&self) -> Vec<PathBuf> {
        let roots = ('D'..='Z').map(|letter| format!("{letter}:\\"));
        let removable = roots.filter(|root| is_removable(root));
        removable.map(PathBuf::from).collect()
    }

    #[cfg(not(windows))]
    fn mounted_drives(&self) -> Vec<PathBuf> {
        if cfg!(target_os = "macos") {
            entries(Path::new("/Volumes"))
        } else {
            drives_in(&mount_table())
        }
    }

    /// Windows and macOS mount every drive by themselves, and have no `/sys` to find any in.
    fn unmounted_drives(&self) -> Vec<UnmountedDrive> {
        let disks = entries(Path::new("/sys/block"));
        let mount_table = mount_table();
        let unmounted = |disk: &PathBuf| unmounted_drive(disk, &mount_table);
        disks.iter().filter_map(unmounted).collect()
    }

    fn ports(&self) -> Vec<Port> {
        ports::list()
    }

    fn create(&self, path: &Path) -> io::Result<Box<dyn DriveFile + '_>> {
        Ok(Box::new(File::create(path)?))
    }

    fn greet(&self, path: &str) -> Result {
        Device::on_port(path).map(drop)
    }

    fn now(&self) -> Instant {
        Instant::now()
    }

    fn sleep(&self, time: Duration) {
        thread::sleep(time);
    }
}

/// Asks Windows without opening the drive, because opening a dead network drive can take minutes.
#[cfg(windows)]
#[allow(unsafe_code)]
fn is_removable(root: &str) -> bool {
    use windows_sys::Win32::Storage::FileSystem::GetDriveTypeW;
    use windows_sys::Win32::System::WindowsProgramming::DRIVE_REMOVABLE;

    let root: Vec<u16> = root.encode_utf16().chain([0]).collect();
    // SAFETY: `root` is a NUL-terminated UTF-16 string that outlives the call.
    unsafe { GetDriveTypeW(root.as_ptr()) == DRIVE_REMOVABLE }
}

/// Linux's list of what is mounted, in the format of `fstab`.
fn mount_table() -> String {
    String::from_utf8_lossy(&fs::read("/proc/self/mounts").unwrap_or_default()).into_owned()
}

/// The folders in a mount table that could be a dev board's drive. No other file system is looked
/// into, because one on a network may hang.
#[cfg(not(windows))]
fn drives_in(mount_table: &str) -> Vec<PathBuf> {
    let drives = mount_table.lines().flat_map(|line| {
        let [_, folder, kind, options, ..] = line.split(' ').collect::<Vec<_>>()[..] else {
            return Vec::new();
        };
        let folder = PathBuf::from(folder.replace("\\040", " "));
        match kind {
            "vfat" | "msdos" => vec![folder],
            // A Windows drive, under WSL 1 and under WSL 2.
            "drvfs" => vec![folder],
            "9p" if options.contains("aname=drvfs") => vec![folder],
            // ChromeOS puts the drives that are shared with Linux inside one mount.
            "9p" if folder.ends_with("mnt/chromeos") => entries(&folder.join("removable")),
            _ => Vec::new(),
        }
    });
    drives.collect()
}

/// The dev board's drive that `disk`, a folder of `/sys/block`, stands for, unless it is mounted.
fn unmounted_drive(disk: &Path, mount_table: &str) -> Option<UnmountedDrive> {
    let attribute = |folder: &Path, name| {
        let text = fs::read_to_string(folder.join(name)).ok()?;
        Some(text.trim().to_owned())
    };
    let disk = disk.canonicalize().ok()?;
    let usb_device = disk.ancestors().find(|it| it.join("idVendor").exists())?;
    let id = |name| u16::from_str_radix(&attribute(usb_device, name)?, 16).ok();
    let ids = (id("idVendor")?, id("idProduct")?);
    let dev_board = DevBoard::behind_drive(ids, attribute(usb_device, "serial").as_deref())?;

    // A Pico's file system is in a partition, and a probe's takes the whole disk.
    let mut parts = entries(&disk).into_iter();
    let volume = parts.find(|it| it.join("partition").exists());
    let volume = volume.unwrap_or(disk);
    let device = Path::new("/dev").join(volume.file_name()?);
    // While a probe restarts its drive, the disk stays but has no size.
    let is_ready = attribute(&volume, "size")? != "0";
    let mut mounted = mount_table.lines().filter_map(|it| it.split(' ').next());
    let is_mounted = mounted.any(|it| Path::new(it) == device);
    (is_ready && !is_mounted).then_some(UnmountedDrive { device, dev_board })
}

/// The paths in a folder, or none if it can't be read.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).collect()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn only_file_systems_that_could_be_a_dev_boards_are_looked_into() {
        let root = tempfile::tempdir().unwrap();
        let chromeos = root.path().join("mnt/chromeos");
        let shared = chromeos.join("removable/RPI-RP2");
        fs::create_dir_all(&shared).unwrap();
        let table = format!(
            "/dev/sda2 / ext4 rw 0 0\n\
             host:/x /net nfs4 rw 0 0\n\
             drivers /usr/lib/wsl/drivers 9p ro,aname=drivers;fmask=222 0 0\n\
             /dev/sdb1 /media/a\\040b/RPI-RP2 vfat rw,flush 0 0\n\
             D: /mnt/d drvfs rw,relatime 0 0\n\
             E: /mnt/e 9p rw,dirsync,aname=drvfs;path=E:;symlinkroot=/mnt/ 0 0\n\
             9p {} 9p rw,sync,dirsync,access=any,trans=fd 0 0\n",
            chromeos.display()
        );
        let expected = ["/media/a b/RPI-RP2", "/mnt/d", "/mnt/e"].map(PathBuf::from);
        assert_eq!(drives_in(&table), [&expected[..], &[shared]].concat());
    }

    /// What is found in a copy of `/sys` that has one USB disk, `sda`, with these `files`.
    fn found(usb: [&str; 3], files: &[(&str, &str)], mount_table: &str) -> Option<String> {
        let root = tempfile::tempdir().unwrap();
        let usb_device = root.path().join("devices/usb1/1-1");
        let disk = usb_device.join("1-1:1.0/host0/target0:0:0/0:0:0:0/block/sda");
        for (name, text) in files {
            fs::create_dir_all(disk.join(name).parent().unwrap()).unwrap();
            fs::write(disk.join(name), format!("{text}\n")).unwrap();
        }
        for (name, text) in ["idVendor", "idProduct", "serial"].iter().zip(usb) {
            fs::write(usb_device.join(name), format!("{text}\n")).unwrap();
        }
        let link = root.path().join("sda");
        std::os::unix::fs::symlink(disk, &link).unwrap();
        let UnmountedDrive { device, dev_board } = unmounted_drive(&link, mount_table)?;
        Some(format!("{} {}", device.display(), dev_board.name))
    }

    #[test]
    fn an_unmounted_drive_is_identified_by_its_usb_device() {
        let (pico, microbit) = (["2e8a", "0003", "E0C9"], ["0d28", "0204", "99063602"]);
        let whole = [("size", "131200")];
        let partitioned = [whole[0], ("sda1/partition", "1"), ("sda1/size", "131199")];
        assert_eq!(found(pico, &partitioned, "").unwrap(), "/dev/sda1 pico");
        assert_eq!(found(microbit, &whole, "").unwrap(), "/dev/sda microbit-v2");

        assert_eq!(found(pico, &partitioned, "/dev/sda1 /mnt vfat rw"), None);
        assert_eq!(found(microbit, &[("size", "0")], ""), None);
        assert_eq!(found(["0781", "5567", "1"], &whole, ""), None, "a stick");
    }
}
