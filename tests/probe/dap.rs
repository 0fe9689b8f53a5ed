//! An ADIv5 debug port, with a memory access port and the nRF52's control port behind it.

use crate::cpu::Cpu;

/// One SWD transfer.
#[derive(Clone, Copy)]
pub struct Request {
    pub is_ap: bool,
    pub register: u32,
    pub write: Option<u32>,
}

// The debug port's registers.
const DPIDR: u32 = 0x0;
const CTRL_STAT: u32 = 0x4;
const SELECT: u32 = 0x8;
const RDBUFF: u32 = 0xc;
const POWER_REQUESTS: u32 = 0x5000_0000;

// The memory port's.
const CSW: u32 = 0x00;
const TAR: u32 = 0x04;
const DRW: u32 = 0x0c;
const BANKED: std::ops::Range<u32> = 0x10..0x20;
const BASE: u32 = 0xf8;
const IDR: u32 = 0xfc;
const DEVICE_ENABLED: u32 = 0x40;
const AUTO_INCREMENT: u32 = 0x30;

// The control port's.
const ERASE_ALL: u32 = 0x04;
const IS_UNLOCKED: u32 = 0x0c;

pub struct Dap {
    /// What selects it on a line that it shares, or 0.
    pub target_id: u32,
    pub cpu: Cpu,
    pub is_locked: bool,
    control: u32,
    select: u32,
    /// A read of an access port gives the result of the one before.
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

    /// `None` if the transfer fails.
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
            // Each request for power is granted at once, in the next bit.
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
                    // It wraps at 1 KiB, as a real one may.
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

    /// A narrow value travels in the byte lanes of its address.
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
