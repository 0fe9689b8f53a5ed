//! What the drives of dev boards hold, and folders that stand in for those drives.

use std::fs;

use tempfile::TempDir;

/// The name and the text of a file on a drive.
pub type File = (&'static str, &'static str);

pub const PICO: &[File] = &[(
    "INFO_UF2.TXT",
    "UF2 Bootloader v3.0\nModel: Raspberry Pi RP2\nBoard-ID: RPI-RP2\n",
)];
pub const PICO_2: &[File] = &[("INFO_UF2.TXT", "UF2 Bootloader v1.0\nBoard-ID: RP2350\n")];
pub const FIRST_V1: &[File] = &[
    ("DETAILS.TXT", "Version: 0234\r\n"),
    ("MICROBIT.HTM", "replace(\"/device?mbedcode=99000234\");"),
];
pub const V1: &[File] = &[(
    "DETAILS.TXT",
    "# DAPLink\r\nUnique ID: 99000000\r\nDaplink Mode: Interface\r\n",
)];
pub const V2: &[File] = &[(
    "details.txt",
    "# DAPLink\r\nUnique ID: 99063602\r\nDaplink Mode: Interface\r\n",
)];
pub const PROBE_UPDATE: &[File] = &[(
    "DETAILS.TXT",
    "# DAPLink\r\nUnique ID: 99063602\r\nDaplink Mode: Bootloader\r\n",
)];
pub const NUCLEO: &[File] = &[("MBED.HTM", "url=/device/?code=07200221")];
pub const OTHER_NUCLEO: &[File] = &[("MBED.HTM", "url=/device/?code=07400221")];

/// A plain folder with these files.
pub fn drive(files: &[File]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}
