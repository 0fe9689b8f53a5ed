//! What is plugged in.

use std::fs;
use std::path::PathBuf;

use crate::device::link::ports::{self, Port};

/// Where drives and ports come and go.
pub trait Computer {
    /// The top folder of each mounted drive that a dev board could be.
    fn drives(&self) -> Vec<PathBuf>;

    /// Its serial ports.
    fn ports(&self) -> Vec<Port>;
}

pub struct ThisComputer;

impl Computer for ThisComputer {
    fn drives(&self) -> Vec<PathBuf> {
        if cfg!(windows) {
            let letters = ('D'..='Z').map(|letter| PathBuf::from(format!("{letter}:\\")));
            letters.filter(|root| root.is_dir()).collect()
        } else if cfg!(target_os = "macos") {
            let volumes = fs::read_dir("/Volumes").into_iter().flatten().flatten();
            volumes.map(|volume| volume.path()).collect()
        } else {
            let mounts = fs::read("/proc/self/mounts").unwrap_or_default();
            fat_mounts(&String::from_utf8_lossy(&mounts))
        }
    }

    fn ports(&self) -> Vec<Port> {
        ports::list()
    }
}

/// Other file systems are not looked at: a network's may hang, and none is a dev board's.
fn fat_mounts(table: &str) -> Vec<PathBuf> {
    let folders =
        table
            .lines()
            .filter_map(|mount| match mount.split(' ').collect::<Vec<_>>()[..] {
                [_, folder, "vfat" | "msdos", ..] => Some(folder.replace("\\040", " ").into()),
                _ => None,
            });
    folders.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_fat_drives_are_looked_at() {
        let table = "/dev/sda2 / ext4 rw 0 0\nhost:/x /net nfs4 rw 0 0\n\
                     /dev/sdb1 /media/a\\040b/RPI-RP2 vfat rw,flush 0 0\n";
        assert_eq!(fat_mounts(table), [PathBuf::from("/media/a b/RPI-RP2")]);
    }
}
