//! The dev boards that the firmware runs on.
//!
//! Everything that the `marble` command knows about a particular dev board is in [`DEV_BOARDS`].
//! No other code tests for a board's name, so a new row is all that a new board needs here.

use std::ops::Range;

use marble_firmware::__private::USB_IDS;

/// The end of a message for someone whose dev board is not in the table.
pub const UNKNOWN_DEV_BOARD: &str = "a board that marble has no image for; see \"Add a board\" in \
    docs/boards.md, or docs/embedding.md to put the service into your own firmware";

/// The vendor id and the product id of a USB device.
pub type UsbIds = (u16, u16);

/// One dev board.
#[derive(Debug)]
pub struct DevBoard {
    /// The value of `--board`, which also names the board's binary, feature and memory map.
    pub name: &'static str,
    /// The chip, as probe-rs names it.
    pub chip: &'static str,
    /// The Rust target that the firmware is built for.
    pub target: &'static str,
    /// The addresses of the chip's flash.
    pub flash: Range<u64>,
    /// The addresses of the chip's RAM.
    pub ram: Range<u64>,
    /// Whether flash starts with an RP2040's second-stage bootloader, ahead of the vector table.
    pub has_boot2: bool,
    /// The debug probes that usually come with this board, and that carry its serial line. With
    /// any other probe, the user has to pass `--board`.
    pub probe_usb_ids: &'static [UsbIds],
    /// How the serial number of the board's built-in probe starts, where different boards share
    /// a kind of probe. An empty list accepts any serial number.
    pub probe_serial_prefixes: &'static [&'static str],
    /// The register that must confirm the chip before a probe writes to it.
    pub chip_id: Option<ChipId>,
    /// Whether probe-rs can unlock the chip by erasing it.
    pub can_unlock: bool,
    /// Whether a probe can't reach the chip while it sleeps, as with an STM32.
    pub is_unreachable_asleep: bool,
    /// The ids of a serial port that the firmware itself provides over the chip's USB.
    pub native_usb_ids: Option<UsbIds>,
    /// The USB drive through which the board can be flashed with no probe, if it has one.
    pub drive: Option<DriveKind>,
    /// How QEMU runs the board's image, if it can.
    pub qemu: Option<Qemu>,
}

/// An identification register, and what it holds on the right chip.
#[derive(Debug)]
pub struct ChipId {
    /// The register's address.
    pub address: u64,
    /// The bits to compare, which leave out the chip's revision.
    pub mask: u32,
    /// The expected value of those bits.
    pub value: u32,
}

/// What provides a dev board's drive. It decides how the drive is identified, which file format
/// it takes, and what it does after a copy.
#[derive(Clone, Copy, Debug)]
pub enum DriveKind {
    /// A UF2 bootloader in the chip. The drive goes away for good once it has a whole image.
    Uf2 {
        /// The `Board-ID` in `INFO_UF2.TXT`.
        board_id: &'static str,
        /// The family id that every block of a UF2 file must carry.
        family: u32,
        /// The bootloader's USB ids, which identify the drive before it is mounted.
        usb_ids: UsbIds,
    },
    /// A DAPLink probe, which takes Intel HEX and then restarts its drive. The board's id is one
    /// of [`DevBoard::probe_serial_prefixes`].
    DapLink,
    /// An ST-LINK probe, which takes a flat binary and then restarts its drive.
    StLink {
        /// The start of the `code` in `MBED.HTM`.
        board_id: &'static str,
        /// The end of the drive's label, such as `NOD_F401RE`.
        label_suffix: &'static str,
    },
}

/// A QEMU machine that runs a dev board's image unchanged.
#[derive(Debug)]
pub struct Qemu {
    /// The value of QEMU's `-machine` option.
    pub machine: &'static str,
    /// Which of the machine's serial ports the firmware uses, counted from 0.
    pub serial_port: usize,
}

const KIB: u64 = 1024;
const RAM: u64 = 0x2000_0000;
const DAPLINK: &[UsbIds] = &[(0x0d28, 0x0204)];

/// Every dev board. The first is the default for the emulator and for a dry run.
pub static DEV_BOARDS: &[DevBoard] = &[
    DevBoard {
        name: "microbit-v1",
        chip: "nRF51822_xxAA",
        target: "thumbv6m-none-eabi",
        flash: 0..256 * KIB,
        ram: RAM..RAM + 16 * KIB,
        has_boot2: false,
        probe_usb_ids: DAPLINK,
        probe_serial_prefixes: &["9900", "9901"],
        chip_id: None,
        can_unlock: false,
        is_unreachable_asleep: false,
        native_usb_ids: None,
        drive: Some(DriveKind::DapLink),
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
        has_boot2: false,
        probe_usb_ids: DAPLINK,
        probe_serial_prefixes: &["9903", "9904", "9905", "9906"],
        chip_id: None,
        can_unlock: true,
        is_unreachable_asleep: false,
        native_usb_ids: None,
        drive: Some(DriveKind::DapLink),
        qemu: None,
    },
    DevBoard {
        name: "nucleo-f401re",
        chip: "STM32F401RE",
        target: "thumbv7em-none-eabihf",
        flash: 0x0800_0000..0x0800_0000 + 512 * KIB,
        ram: RAM..RAM + 96 * KIB,
        has_boot2: false,
        probe_usb_ids: &[(0x0483, 0x374b), (0x0483, 0x374a), (0x0483, 0x3752)],
        probe_serial_prefixes: &[],
        chip_id: Some(ChipId {
            address: 0xe004_2000, // DBGMCU_IDCODE
            mask: 0xfff,
            value: 0x433,
        }),
        can_unlock: false,
        is_unreachable_asleep: true,
        native_usb_ids: None,
        drive: Some(DriveKind::StLink {
            board_id: "0720",
            label_suffix: "F401RE",
        }),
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
        has_boot2: true,
        probe_usb_ids: &[(0x2e8a, 0x000c)],
        probe_serial_prefixes: &[],
        chip_id: Some(ChipId {
            address: 0x4000_0000, // SYSINFO.CHIP_ID
            mask: 0x0fff_ffff,
            value: 0x0000_2927,
        }),
        can_unlock: false,
        is_unreachable_asleep: false,
        native_usb_ids: Some(USB_IDS),
        drive: Some(DriveKind::Uf2 {
            board_id: "RPI-RP2",
            family: 0xe48b_ff56,
            usb_ids: (0x2e8a, 0x0003),
        }),
        qemu: None,
    },
];

impl DevBoard {
    /// The dev board with this name.
    #[must_use]
    pub fn named(name: &str) -> Option<&'static Self> {
        DEV_BOARDS.iter().find(|dev_board| dev_board.name == name)
    }

    /// The dev board that is usually behind the probe with these ids and this serial number.
    #[must_use]
    pub fn behind_probe(ids: UsbIds, serial_number: Option<&str>) -> Option<&'static Self> {
        let serial_number = serial_number.unwrap_or_default();
        DEV_BOARDS.iter().find(|dev_board| {
            let prefixes = dev_board.probe_serial_prefixes;
            dev_board.probe_usb_ids.contains(&ids)
                && (prefixes.is_empty() || prefixes.iter().any(|it| serial_number.starts_with(it)))
        })
    }

    /// The dev board whose drive a USB storage device would be, going by the device alone.
    #[must_use]
    pub fn behind_drive(ids: UsbIds, serial_number: Option<&str>) -> Option<&'static Self> {
        DEV_BOARDS.iter().find(|&dev_board| match dev_board.drive {
            Some(DriveKind::Uf2 { usb_ids, .. }) => usb_ids == ids,
            Some(_) => Self::behind_probe(ids, serial_number) == Some(dev_board),
            None => false,
        })
    }
}

/// Each row of the table has a name of its own.
impl PartialEq for DevBoard {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

/// The names of some dev boards, separated by commas.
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
    fn a_probe_identifies_its_usual_board() {
        let name = |ids, serial| Some(DevBoard::behind_probe(ids, serial)?.name);
        assert_eq!(name(DAPLINK[0], Some("99000000")), Some("microbit-v1"));
        assert_eq!(name(DAPLINK[0], Some("99043602")), Some("microbit-v2"));
        assert_eq!(name((0x0483, 0x374b), None), Some("nucleo-f401re"));
        assert_eq!(name((0x2e8a, 0x000c), Some("E661")), Some("pico"));
        assert_eq!(
            name(DAPLINK[0], Some("02400000")),
            None,
            "another DAPLink board"
        );
        assert_eq!(name((0x0403, 0x6001), None), None);
    }
}
