//! The STM32F401. QEMU models its flash as a ROM, so the flash algorithm runs but changes nothing.
//! This module watches the algorithm's calls, and erases or programs the memory itself.

use super::qemu::{Qemu, Quirks};
use super::{LR, PC};

const FLASH: u32 = 0x0800_0000;
const DBGMCU_IDCODE: u32 = 0xe004_2000;
const DBGMCU_CR: u32 = 0xe004_2004;
const DBG_SLEEP: u32 = 1;

/// The size of each of the first four sectors. No image reaches beyond those.
const SECTOR: u32 = 16 * 1024;

// The offsets of the functions in probe-rs's flash algorithm, from the BKPT that they return to.
const ERASE_SECTOR: u32 = 4 + 0x88;
const PROGRAM_PAGE: u32 = 4 + 0xd4;

pub struct Stm32 {
    id: u32,
    /// The value of DBGMCU_CR, which a reset does not clear.
    debug_control: u32,
    /// Whether the flash holds firmware that sets DBG_SLEEP as it starts. QEMU ignores the
    /// firmware's own write to DBGMCU_CR, so the bit is set here at each reset.
    firmware_sets_dbg_sleep: bool,
}

impl Default for Stm32 {
    fn default() -> Self {
        Self {
            id: 0x1000_6433,
            debug_control: 0,
            firmware_sets_dbg_sleep: false,
        }
    }
}

impl Quirks for Stm32 {
    fn erase(&mut self, qemu: &mut Qemu) {
        (0..4).for_each(|sector| erase_sector(qemu, FLASH + sector * SECTOR));
    }

    fn on_call(&mut self, qemu: &mut Qemu) {
        let [address, length, source] = [0, 1, 2].map(|number| qemu.register(number));
        match qemu.register(PC).wrapping_sub(qemu.register(LR) & !1) {
            ERASE_SECTOR => erase_sector(qemu, address),
            PROGRAM_PAGE => {
                self.firmware_sets_dbg_sleep = true;
                let [old, new] =
                    [address, source].map(|at| qemu.ask(&format!("m{at:x},{length:x}")));
                // Programming only clears bits.
                let digits =
                    |hex: &str| Vec::from_iter(hex.chars().filter_map(|it| it.to_digit(16)));
                let both = digits(&old).into_iter().zip(digits(&new));
                let hex: String = both.map(|(old, new)| format!("{:x}", old & new)).collect();
                qemu.ask(&format!("M{address:x},{length:x}:{hex}"));
            }
            _ => {}
        }
    }

    fn on_reset(&mut self) {
        if self.firmware_sets_dbg_sleep {
            self.debug_control |= DBG_SLEEP;
        }
    }

    fn missing_register(&mut self, address: u32) -> Option<&mut u32> {
        match address {
            DBGMCU_IDCODE => Some(&mut self.id),
            DBGMCU_CR => Some(&mut self.debug_control),
            _ => None,
        }
    }

    fn is_reachable_while_running(&self) -> bool {
        self.debug_control & DBG_SLEEP != 0
    }

    fn disable_debug_in_sleep(&mut self) {
        (self.debug_control, self.firmware_sets_dbg_sleep) = (0, false);
    }
}

fn erase_sector(qemu: &mut Qemu, start: u32) {
    for address in (start..start + SECTOR).step_by(1024) {
        qemu.ask(&format!("M{address:x},400:{}", "ff".repeat(1024)));
    }
}
