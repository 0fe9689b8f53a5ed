//! A model of a Cortex-M's debug registers, which the emulators lack.
//!
//! A debugger halts, steps and resumes the core through DHCSR, reads why it halted in DFSR, and
//! moves core registers through DCRSR and DCRDR. Accesses to those are handled here, and all others
//! go to the chip. The emulator must be running exactly when the [`State`] is `Running`, because it
//! takes most commands only while it is stopped.

use std::collections::HashMap;

use crate::chip::{Chip, PC, RAM};

const AIRCR: u32 = 0xe000_ed0c;
const DFSR: u32 = 0xe000_ed30;
const DHCSR: u32 = 0xe000_edf0;
const DCRSR: u32 = 0xe000_edf4;
const DCRDR: u32 = 0xe000_edf8;
const DEMCR: u32 = 0xe000_edfc;
const FP_CTRL: u32 = 0xe000_2000;

// Bits of DHCSR.
const DEBUG_ENABLED: u32 = 1;
const HALT: u32 = 2;
const STEP: u32 = 4;

// Bits of DFSR, which say why the core halted.
const HALT_REQUEST: u32 = 1;
const BREAKPOINT: u32 = 2;
const VECTOR_CATCH: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Running,
    Halted,
    /// The core has nothing valid to run, as on a blank chip. The emulator is kept stopped, because
    /// QEMU aborts on a real lock-up.
    LockedUp,
    InReset,
}

pub struct Cpu {
    pub chip: Box<dyn Chip>,
    pub state: State,
    /// How many calls of the flash algorithm's functions the debugger has started.
    pub calls: u32,
    /// Words that are read and written here, and never reach the chip.
    pub words: HashMap<u32, u32>,
    /// The control bits that were last written to DHCSR.
    control: u32,
    /// Whether the core has been reset since DHCSR was last read.
    was_reset: bool,
}

impl Cpu {
    pub fn new(chip: Box<dyn Chip>) -> Self {
        let comparators = (0..4).map(|index| FP_CTRL + 8 + 4 * index);
        let plain = [DFSR, DCRDR, DEMCR, FP_CTRL].into_iter().chain(comparators);
        let mut cpu = Self {
            chip,
            state: State::Halted,
            calls: 0,
            words: plain.map(|address| (address, 0)).collect(),
            control: 0,
            was_reset: false,
        };
        cpu.erase();
        cpu
    }

    pub fn is_debugged(&self) -> bool {
        self.control & DEBUG_ENABLED != 0
    }

    pub fn is_reachable(&self) -> bool {
        self.state != State::Running || self.chip.is_reachable_while_running()
    }

    pub fn read(&mut self, address: u32, size: u32) -> u32 {
        match (address, self.words.get(&address)) {
            (DHCSR, _) => self.status(),
            // The breakpoint unit reports its enable bit and four comparators.
            (FP_CTRL, Some(word)) => word & 1 | 4 << 4,
            (_, Some(&word)) => word,
            (_, None) => self.chip.read(address, size),
        }
    }

    pub fn write(&mut self, address: u32, size: u32, value: u32) {
        match (address, self.words.get_mut(&address)) {
            // Writes to DHCSR and AIRCR count only with the right key in their upper half.
            (DHCSR, _) if value >> 16 == 0xa05f => self.command(value & 0xf),
            (DCRSR, _) => self.move_register(value & 0x7f, value & 1 << 16 != 0),
            (AIRCR, _) if value == 0x05fa_0004 => self.reset(),
            (DFSR, Some(word)) => *word &= !value,
            (_, Some(word)) => *word = value,
            (_, None) => self.chip.write(address, size, value),
        }
    }

    pub fn erase(&mut self) {
        self.halt(HALT_REQUEST);
        self.chip.erase();
        self.reset();
    }

    pub fn hold_in_reset(&mut self) {
        self.halt(HALT_REQUEST);
        self.state = State::InReset;
    }

    pub fn reset(&mut self) {
        self.halt(HALT_REQUEST);
        self.chip.reset();
        self.was_reset = true;
        self.words.insert(DFSR, 0);
        // Bit 0 of DEMCR asks the core to halt at its reset vector.
        if self.is_debugged() && self.words[&DEMCR] & 1 != 0 {
            self.halt(VECTOR_CATCH);
        } else {
            self.resume();
        }
    }

    /// Leaves the core halted with debugging enabled, as a debugger does if it is killed.
    pub fn halt_and_abandon(&mut self) {
        self.command(DEBUG_ENABLED | HALT);
    }

    fn halt(&mut self, reason: u32) {
        if self.state == State::Running {
            self.chip.stop();
        }
        self.state = State::Halted;
        *self.words.entry(DFSR).or_default() |= reason;
    }

    fn resume(&mut self) {
        let pc = self.chip.register(PC);
        // A flash algorithm ends in a breakpoint, which is a fault if no debugger is attached.
        let can_run = self.chip.can_run(pc) && (self.is_debugged() || !RAM.contains(&pc));
        self.state = if can_run {
            self.chip.run();
            State::Running
        } else {
            State::LockedUp
        };
    }

    /// Acts on the control bits of a write to DHCSR.
    fn command(&mut self, control: u32) {
        self.control = control;
        match (self.state, control & (DEBUG_ENABLED | HALT | STEP)) {
            (State::InReset, _) => {}
            (State::Halted, bits) if bits == DEBUG_ENABLED | STEP => self.step(),
            (State::Halted, bits) if bits & HALT == 0 => self.resume(),
            (State::Running | State::LockedUp, bits) if bits & HALT != 0 => self.halt(HALT_REQUEST),
            _ => {}
        }
    }

    /// Steps one instruction, but only in a flash algorithm. probe-rs steps before every run.
    /// Elsewhere the step makes no difference, and it may meet a WFI, from which QEMU's step never
    /// returns.
    fn step(&mut self) {
        if RAM.contains(&self.chip.register(PC)) {
            self.calls += 1;
            self.chip.enter_algorithm();
        }
        self.halt(HALT_REQUEST);
    }

    /// The value of DHCSR. Its status bits are 16 (a register transfer is complete), 17 (halted),
    /// 19 (locked up) and 25 (reset since the last read).
    fn status(&mut self) -> u32 {
        if self.state == State::Running && self.chip.has_hit_breakpoint() {
            self.state = State::Halted;
            self.halt(BREAKPOINT);
        }
        let state = match self.state {
            State::Running => 0,
            State::Halted => 1 << 17 | HALT,
            State::LockedUp => 1 << 19,
            State::InReset => 1 << 25,
        };
        let was_reset = u32::from(std::mem::take(&mut self.was_reset)) << 25;
        self.control & !HALT | 1 << 16 | state | was_reset
    }

    /// Copies DCRDR into a core register, or the register into DCRDR.
    fn move_register(&mut self, number: u32, is_write: bool) {
        let value = self.words.entry(DCRDR).or_default();
        match (number, is_write) {
            // QEMU's stub has nothing beyond xPSR, and probe-rs needs nothing beyond it.
            (17.., _) => *value = 0,
            (_, true) => self.chip.set_register(number, *value),
            (_, false) => *value = self.chip.register(number),
        }
    }
}
