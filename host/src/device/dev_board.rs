//! The dev boards that the firmware runs on. Everything the host knows of them is in this table.

use std::ops::Range;

use super::image::Form;

/// Where to go from here, for whoever has one that is not in the table.
pub const UNKNOWN_DEV_BOARD: &str = "a board that marble has no image for; see \"Add a board\" in \
    docs/boards.md, or docs/embedding.md to put the service into your own firmware";

/// One dev board.
#[derive(Debug)]
pub struct DevBoard {
    /// The name of its binary, its feature and its memory map.
    pub name: &'static str,
    /// Its chip, as probe-rs names it.
    pub chip: &'static str,
    /// Its Rust target.
    pub target: &'static str,
    /// The chip's flash.
    pub flash: Range<u64>,
    /// The chip's RAM.
    pub ram: Range<u64>,
    /// The vendor and product ids of its probe, which is also its serial bridge.
    pub usb_ids: &'static [(u16, u16)],
    /// What tells it from other boards with those ids.
    pub identity: Identity,
    /// What its drive takes.
    pub form: Form,
    /// What tells its drive from others.
    pub drive_sign: DriveSign,
    /// Whether probe-rs can unlock its chip, by erasing it.
    pub can_unlock: bool,
    /// How QEMU runs it, if it does.
    pub qemu: Option<Qemu>,
}

/// What tells a board from others behind the same kind of probe.
#[derive(Debug)]
pub enum Identity {
    /// The probe's serial number starts with one of these.
    SerialNumber(&'static [&'static str]),
    /// The word at `address` in the chip, under `mask`, is `value`.
    ChipId {
        /// Of an identification register.
        address: u64,
        /// Leaves out the revision.
        mask: u32,
        /// The part number.
        value: u32,
    },
}

/// What the files on a dev board's drive say.
#[derive(Clone, Copy, Debug)]
pub enum DriveSign {
    /// The `Board-ID` in `INFO_UF2.TXT`. Such a drive is the chip's own, and goes for good once it
    /// is flashed.
    Uf2BoardId(&'static str),
    /// The `Unique ID` in `DETAILS.TXT` starts with one of these.
    UniqueId(&'static [&'static str]),
    /// Either of these.
    StLink {
        /// The start of the `code` in `MBED.HTM`.
        code: &'static str,
        /// The end of the drive's label.
        chip: &'static str,
    },
}

/// A QEMU machine that runs a board's image unchanged.
#[derive(Debug)]
pub struct Qemu {
    /// For `-machine`.
    pub machine: &'static str,
    /// Which of its serial ports the firmware uses, from 0.
    pub serial_port: usize,
}

const KIB: u64 = 1024;
const RAM: u64 = 0x2000_0000;
const MICROBIT_V1: &[&str] = &["9900", "9901"];
const MICROBIT_V2: &[&str] = &["9903", "9904", "9905", "9906"];
const DAPLINK: &[(u16, u16)] = &[(0x0d28, 0x0204)];

/// Every board. The first is the emulator's default.
pub static DEV_BOARDS: &[DevBoard] = &[
    DevBoard {
        name: "microbit-v1",
        chip: "nRF51822_xxAA",
        target: "thumbv6m-none-eabi",
        flash: 0..256 * KIB,
        ram: RAM..RAM + 16 * KIB,
        usb_ids: DAPLINK,
        identity: Identity::SerialNumber(MICROBIT_V1),
        form: Form::Hex,
        drive_sign: DriveSign::UniqueId(MICROBIT_V1),
        can_unlock: false,
        qemu: Some(Qemu {
            machine: "microbit",
            serial_port: 0,
        }),
    },
    DevBoard {
        name: "microbit-v2",
        chip: "nRF52833_xxAA",
        target: "thumbv7em-none-eabihf",
        flash: 0..512 * KIB,
        ram: RAM..RAM + 128 * KIB,
        usb_ids: DAPLINK,
        identity: Identity::SerialNumber(MICROBIT_V2),
        form: Form::Hex,
        drive_sign: DriveSign::UniqueId(MICROBIT_V2),
        can_unlock: true,
        qemu: None,
    },
    DevBoard {
        name: "nucleo-f401re",
        chip: "STM32F401RE",
        target: "thumbv7em-none-eabihf",
        flash: 0x0800_0000..0x0800_0000 + 512 * KIB,
        ram: RAM..RAM + 96 * KIB,
        usb_ids: &[(0x0483, 0x374b), (0x0483, 0x374a), (0x0483, 0x3752)],
        identity: Identity::ChipId {
            address: 0xe004_2000, // DBGMCU_IDCODE
            mask: 0xfff,
            value: 0x433,
        },
        form: Form::Bin,
        drive_sign: DriveSign::StLink {
            code: "0720",
            chip: "F401RE",
        },
        can_unlock: false,
        qemu: Some(Qemu {
            machine: "netduinoplus2",
            serial_port: 1,
        }),
    },
    DevBoard {
        name: "pico",
        chip: "RP2040",
        target: "thumbv6m-none-eabi",
        flash: 0x1000_0000..0x1000_0000 + 2048 * KIB,
        ram: RAM..RAM + 264 * KIB,
        usb_ids: &[(0x2e8a, 0x000c)],
        identity: Identity::ChipId {
            address: 0x4000_0000, // SYSINFO.CHIP_ID
            mask: 0x0fff_ffff,
            value: 0x0000_2927,
        },
        form: Form::Uf2,
        drive_sign: DriveSign::Uf2BoardId("RPI-RP2"),
        can_unlock: false,
        qemu: None,
    },
];

impl DevBoard {
    /// The board with this name.
    #[must_use]
    pub fn named(name: &str) -> Option<&'static Self> {
        DEV_BOARDS.iter().find(|dev_board| dev_board.name == name)
    }

    /// The board that a USB device belongs to, as far as the device itself tells.
    #[must_use]
    pub fn on_usb(vendor: u16, product: u16, serial_number: Option<&str>) -> Option<&'static Self> {
        let serial_number = serial_number.unwrap_or_default();
        DEV_BOARDS.iter().find(|dev_board| {
            dev_board.usb_ids.contains(&(vendor, product))
                && match dev_board.identity {
                    Identity::SerialNumber(starts) => {
                        starts.iter().any(|it| serial_number.starts_with(it))
                    }
                    Identity::ChipId { .. } => true,
                }
        })
    }
}

/// The names of some boards, for a message.
pub fn names(dev_boards: impl IntoIterator<Item = &'static DevBoard>) -> String {
    let names: Vec<_> = dev_boards
        .into_iter()
        .map(|dev_board| dev_board.name)
        .collect();
    names.join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn usb_devices_name_their_boards() {
        let name = |vendor, product, serial| Some(DevBoard::on_usb(vendor, product, serial)?.name);
        assert_eq!(name(0x0d28, 0x0204, Some("99000000")), Some("microbit-v1"));
        assert_eq!(name(0x0d28, 0x0204, Some("99043602")), Some("microbit-v2"));
        assert_eq!(name(0x0483, 0x374b, None), Some("nucleo-f401re"));
        assert_eq!(name(0x2e8a, 0x000c, Some("E661")), Some("pico"));
        assert_eq!(
            name(0x0d28, 0x0204, Some("02400000")),
            None,
            "another DAPLink board"
        );
        assert_eq!(name(0x0403, 0x6001, None), None);
    }
}
