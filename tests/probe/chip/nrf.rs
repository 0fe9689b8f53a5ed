//! The nRF51, whose flash controller QEMU has, and a larger one that stands for the nRF52833.

use super::RAM;
use super::qemu::{Qemu, Quirks};

pub const ENLARGED: &[&str] = &[
    "-global",
    "nrf51-soc.flash-size=524288",
    "-global",
    "nrf51-soc.sram-size=131072",
];

const NVMC_CONFIG: u32 = 0x4001_e504;
const NVMC_ERASE_ALL: u32 = 0x4001_e50c;
const MAY_ERASE: u32 = 2;

/// The nRF52's second view of its RAM, in which probe-rs loads the algorithm.
const CODE_RAM: std::ops::RangeInclusive<u32> = 0x0080_0000..=0x0082_0000;

pub struct Nrf {
    is_nrf52: bool,
}

impl Nrf {
    pub const NRF51: Self = Self { is_nrf52: false };
    pub const NRF52: Self = Self { is_nrf52: true };
}

impl Quirks for Nrf {
    fn erase(&mut self, qemu: &mut Qemu) {
        qemu.write(NVMC_CONFIG, 4, MAY_ERASE);
        qemu.write(NVMC_ERASE_ALL, 4, 1);
        qemu.write(NVMC_CONFIG, 4, 0);
    }

    fn map_address(&self, address: u32) -> u32 {
        if self.is_nrf52 && CODE_RAM.contains(&address) {
            address - CODE_RAM.start() + RAM.start
        } else {
            address
        }
    }

    /// The core is a Cortex-M0 either way.
    fn can_run_firmware(&self) -> bool {
        !self.is_nrf52
    }
}
