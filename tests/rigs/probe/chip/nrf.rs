//! The micro:bits' chips. QEMU emulates the nRF51 with its flash controller. It has no nRF52833, so
//! an nRF51 with more memory stands in for that.

use super::RAM;
use super::qemu::{Qemu, Quirks};

/// QEMU's options for an nRF51 with as much flash and RAM as an nRF52833.
pub const ENLARGED: &[&str] = &[
    "-global",
    "nrf51-soc.flash-size=524288",
    "-global",
    "nrf51-soc.sram-size=131072",
];

const NVMC_CONFIG: u32 = 0x4001_e504;
const NVMC_ERASE_ALL: u32 = 0x4001_e50c;
const MAY_ERASE: u32 = 2;

/// The nRF52's alias of its RAM, into which probe-rs loads the flash algorithm.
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

    /// The emulated core is always a Cortex-M0, which can't run the nRF52's Cortex-M4 image.
    fn can_run_firmware(&self) -> bool {
        !self.is_nrf52
    }
}
