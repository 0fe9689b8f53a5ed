//! Finds drives on macOS, and on Linux with its relatives WSL and ChromeOS.

use std::fs;
use std::path::{Path, PathBuf};

use super::Volume;
use crate::device::dev_board::DevBoard;

/// A dev board, and the block device that holds its drive.
type UsbDrive = (&'static DevBoard, PathBuf);

/// The drives that could be a dev board's. macOS mounts each by itself, and Linux may not.
pub fn list() -> Vec<Volume> {
    if cfg!(target_os = "macos") {
        return Vec::from_iter(entries(Path::new("/Volumes")).map(Volume::at));
    }
    let mount_table = fs::read("/proc/self/mounts").unwrap_or_default();
    let usb_drives = entries(Path::new("/sys/block")).filter_map(|disk| usb_drive(&disk));
    volumes(&String::from_utf8_lossy(&mount_table), usb_drives.collect())
}

/// The volumes in a mount table, which has the format of `fstab`, and then those of `usb_drives`
/// that are not in it.
fn volumes(mount_table: &str, mut usb_drives: Vec<UsbDrive>) -> Vec<Volume> {
    let mut volumes = Vec::new();
    for line in mount_table.lines() {
        let [source, folder, kind, options, ..] = line.split(' ').collect::<Vec<_>>()[..] else {
            continue;
        };
        let folder = PathBuf::from(folder.replace("\\040", " "));
        let usb = usb_drives.extract_if(.., |(_, device)| device == Path::new(source));
        let usb = usb.last();
        match kind {
            "vfat" | "msdos" => volumes.push(Volume {
                usb,
                ..Volume::at(folder)
            }),
            // A Windows drive has the first kind under WSL 1, and the second under WSL 2.
            _ if kind == "drvfs" || kind == "9p" && options.contains("aname=drvfs") => {
                let path = options.split_once("path=").map_or(source, |(_, it)| it);
                volumes.push(Volume {
                    windows_letter: path.split_once(':').and_then(|(it, _)| it.parse().ok()),
                    ..Volume::at(folder)
                });
            }
            // ChromeOS puts the drives that are shared with Linux inside one mount.
            "9p" if folder.ends_with("mnt/chromeos") => {
                volumes.extend(entries(&folder.join("removable")).map(Volume::at));
            }
            _ => {}
        }
    }
    volumes.extend(usb_drives.into_iter().map(|usb| Volume {
        usb: Some(usb),
        ..Volume::default()
    }));
    volumes
}

/// The dev board's drive that `disk`, a folder of `/sys/block`, stands for.
fn usb_drive(disk: &Path) -> Option<UsbDrive> {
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
    let partition = entries(&disk).find(|it| it.join("partition").exists());
    let volume = partition.unwrap_or(disk);
    let device = Path::new("/dev").join(volume.file_name()?);
    // While a probe restarts its drive, the disk stays but has no size.
    (attribute(&volume, "size")? != "0").then_some((dev_board, device))
}

/// The paths in a folder, or none if it can't be read.
fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.path())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_file_systems_that_could_be_a_dev_boards_are_listed() {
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
             drvfs /mnt/e 9p rw,dirsync,aname=drvfs;path=E:\\134;symlinkroot=/mnt/ 0 0\n\
             9p {} 9p rw,sync,dirsync,access=any,trans=fd 0 0\n",
            chromeos.display()
        );
        let pico = DevBoard::named("pico").unwrap();
        let [mounted, unmounted] = ["/dev/sdb1", "/dev/sdc1"].map(|it| (pico, PathBuf::from(it)));
        let found = volumes(&table, vec![mounted.clone(), unmounted.clone()]);
        let found = found.into_iter();
        assert_eq!(
            Vec::from_iter(found.map(|it| (it.folder, it.usb, it.windows_letter))),
            [
                (Some("/media/a b/RPI-RP2".into()), Some(mounted), None),
                (Some("/mnt/d".into()), None, Some('D')),
                (Some("/mnt/e".into()), None, Some('E')),
                (Some(shared), None, None),
                (None, Some(unmounted), None),
            ]
        );
    }

    /// What is found in a copy of `/sys` that has one USB disk, `sda`, with these `files`.
    fn found(usb: [&str; 3], files: &[(&str, &str)]) -> Option<String> {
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
        let (dev_board, device) = usb_drive(&link)?;
        Some(format!("{} {}", device.display(), dev_board.name))
    }

    #[test]
    fn a_drive_is_identified_by_its_usb_device() {
        let (pico, microbit) = (["2e8a", "0003", "E0C9"], ["0d28", "0204", "99063602"]);
        let whole = [("size", "131200")];
        let partitioned = [whole[0], ("sda1/partition", "1"), ("sda1/size", "131199")];
        assert_eq!(found(pico, &partitioned).unwrap(), "/dev/sda1 pico");
        assert_eq!(found(microbit, &whole).unwrap(), "/dev/sda microbit-v2");

        assert_eq!(found(microbit, &[("size", "0")]), None);
        assert_eq!(found(["0781", "5567", "1"], &whole), None, "a stick");
    }
}
