//! A model of an Arm debug access port (ADIv5).
//!
//! Each SWD transfer names a register of either the debug port or an access port. The debug port's
//! SELECT register chooses the access port and its bank of registers. Access port 0 reaches memory:
//! TAR holds an address, and a transfer of DRW reads or writes there. Access port 1 is the nRF52's
//! control port, which works even on a locked chip, and unlocks it by erasing it.

use crate::cpu::Cpu;

/// One SWD transfer.
#[derive(Clone, Copy)]
pub struct Request {
    /// Whether the register belongs to the selected access port, and not to the debug port.
    pub is_ap: bool,
    pub register: u32,
    /// The value to write, or `None` for a read.
    pub write: Option<u32>,
}

// The debug port's registers.
const DPIDR: u32 = 0x0;
const CTRL_STAT: u32 = 0x4;
const SELECT: u32 = 0x8;
const RDBUFF: u32 = 0xc;
const POWER_REQUESTS: u32 = 0x5000_0000;

// The memory access port's registers, and then two fields of CSW.
const CSW: u32 = 0x00;
const TAR: u32 = 0x04;
const DRW: u32 = 0x0c;
const BANKED: std::ops::Range<u32> = 0x10..0x20;
const BASE: u32 = 0xf8;
const IDR: u32 = 0xfc;
const DEVICE_ENABLED: u32 = 0x40;
const AUTO_INCREMENT: u32 = 0x30;

// The control port's registers.
const ERASE_ALL: u32 = 0x04;
const IS_UNLOCKED: u32 = 0x0c;

pub struct Dap {
    /// The id that selects this port on an SWD line with several ports, or 0 if it is alone.
    pub target_id: u32,
    pub cpu: Cpu,
    pub is_locked: bool,
    control: u32,
    select: u32,
    /// The result of the last read of an access port. Such reads are posted: each returns the
    /// result of the one before, and RDBUFF returns the last.
    posted: u32,
    csw: u32,
    tar: u32,
}

impl Dap {
    pub fn new(target_id: u32, cpu: Cpu) -> Self {
        Self {
            target_id,
            cpu,
            is_locked: false,
            control: 0,
            select: 0,
            posted: 0,
            csw: 0x2300_0052,
            tar: 0,
        }
    }

    /// Performs a transfer. Returns the value read (0 for a write), or `None` if the transfer
    /// fails.
    pub fn transfer(&mut self, request: Request) -> Option<u32> {
        if !request.is_ap {
            return Some(self.debug_port(request));
        }
        let register = self.select & 0xf0 | request.register;
        let value = match self.select >> 24 {
            0 if self.is_locked => return None,
            0 => self.memory_port(register, request.write)?,
            1 => self.control_port(register, request.write),
            _ => 0,
        };
        Some(match request.write {
            Some(_) => 0,
            None => std::mem::replace(&mut self.posted, value),
        })
    }

    fn debug_port(&mut self, request: Request) -> u32 {
        match (request.register, request.write, self.select & 0xf) {
            (DPIDR, None, _) if self.target_id == 0 => return 0x0bb1_1477,
            (DPIDR, None, _) => return 0x0bc1_2477,
            (CTRL_STAT, None, 2) => return self.target_id & 0x0fff_ffff,
            (CTRL_STAT, None, 3) => return self.target_id & 0xf000_0000,
            // Each power-up request is acknowledged at once, in the bit above the request's.
            (CTRL_STAT, None, _) => return self.control | (self.control & POWER_REQUESTS) << 1,
            (RDBUFF, None, _) => return self.posted,
            (CTRL_STAT, Some(value), _) => self.control = value & (POWER_REQUESTS | 0xf00),
            (SELECT, Some(value), _) => self.select = value,
            _ => {}
        }
        0
    }

    fn memory_port(&mut self, register: u32, write: Option<u32>) -> Option<u32> {
        let size = 1 << (self.csw & 7);
        match (register, write) {
            (DRW, _) => {
                let address = self.tar;
                if self.csw & AUTO_INCREMENT != 0 {
                    // The address wraps at a 1 KiB boundary, as it may on a real chip.
                    self.tar = address & !0x3ff | address.wrapping_add(size) & 0x3ff;
                }
                return self.access(address, size, write);
            }
            _ if BANKED.contains(&register) => {
                return self.access(self.tar & !0xf | register & 0xc, 4, write);
            }
            (CSW, Some(value)) => self.csw = value,
            (TAR, Some(value)) => self.tar = value,
            _ => {}
        }
        Some(match register {
            CSW => self.csw | DEVICE_ENABLED,
            TAR => self.tar,
            BASE => 0xe00f_f003,
            IDR => 0x0477_0021,
            _ => 0,
        })
    }

    /// Reads or writes memory. A byte or a halfword travels in the part of the 32-bit word that
    /// matches its address.
    fn access(&mut self, address: u32, size: u32, write: Option<u32>) -> Option<u32> {
        if !self.cpu.is_reachable() {
            return None;
        }
        let (shift, mask) = (8 * (address % 4), u32::MAX >> (32 - 8 * size));
        let Some(value) = write else {
            return Some(self.cpu.read(address, size) << shift);
        };
        self.cpu.write(address, size, value >> shift & mask);
        Some(0)
    }

    fn control_port(&mut self, register: u32, write: Option<u32>) -> u32 {
        if (register, write) == (ERASE_ALL, Some(1)) {
            self.cpu.erase();
            self.is_locked = false;
        }
        match register {
            IS_UNLOCKED => (!self.is_locked).into(),
            IDR => 0x0288_0000,
            _ => 0,
        }
    }
}
