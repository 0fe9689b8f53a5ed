//! A chip in QEMU. Its core is controlled through the GDB stub. Its memory is reached through
//! qtest, QEMU's protocol for testing devices, because the stub can neither write to a peripheral
//! nor read while the core runs.

use std::path::Path;
use std::thread;
use std::time::Duration;

use marble_host::__private::{DevBoard, Machine};

use super::{Chip, LR, LineSocket, PC, RAM, XPSR};

/// Supplies what QEMU's model of one kind of chip lacks.
pub trait Quirks: Send + 'static {
    fn erase(&mut self, qemu: &mut Qemu);

    /// Called just before a function of the flash algorithm runs.
    fn on_call(&mut self, _qemu: &mut Qemu) {}

    fn on_reset(&mut self) {}

    /// Translates an address on the real chip to the address in QEMU's model.
    fn map_address(&self, address: u32) -> u32 {
        address
    }

    /// The stored value of the register at this address, if it is one that QEMU lacks.
    fn missing_register(&mut self, _address: u32) -> Option<&mut u32> {
        None
    }

    fn can_run_firmware(&self) -> bool {
        true
    }

    fn is_reachable_while_running(&self) -> bool {
        true
    }

    fn disable_debug_in_sleep(&mut self) {
        panic!("only an STM32 is out of reach in its sleep");
    }
}

pub struct Qemu {
    machine: Machine,
    bus: LineSocket,
}

impl Qemu {
    pub fn read(&mut self, address: u32, size: u32) -> u32 {
        self.bus.ask(&format!("read{} {address:#x}", width(size)))
    }

    pub fn write(&mut self, address: u32, size: u32, value: u32) {
        self.bus
            .ask(&format!("write{} {address:#x} {value:#x}", width(size)));
    }

    pub fn register(&mut self, number: u32) -> u32 {
        let hex = self.ask(&format!("p{:x}", stub_number(number)));
        u32::from_str_radix(&hex, 16).unwrap().swap_bytes()
    }

    pub fn ask(&mut self, command: &str) -> String {
        self.machine.debugger.ask(command).unwrap()
    }
}

/// The suffix of qtest's commands for an access of `size` bytes.
fn width(size: u32) -> char {
    ['b', 'w', 'l'][size.ilog2() as usize]
}

/// The GDB stub's number for a core register. It differs from the debug port's only for xPSR.
fn stub_number(register: u32) -> u32 {
    if register == XPSR { 25 } else { register }
}

struct QemuChip<Q> {
    qemu: Qemu,
    quirks: Q,
    /// The address of the stub's breakpoint, while one is set. A flash algorithm returns to a BKPT
    /// instruction, which QEMU would treat as a fault, so the stub has to stop the core there
    /// first.
    breakpoint: Option<u32>,
}

/// Runs the machine that `marble emulate` would for `dev_board`, with no image.
pub fn start(dev_board: &str, options: &[&str], quirks: impl Quirks) -> (Box<dyn Chip>, String) {
    let machine = DevBoard::named(dev_board).unwrap().qemu.as_ref().unwrap();
    let bus = "-accel tcg -qtest unix:bus,server=on,wait=off -qtest-log none";
    let options: Vec<_> = bus.split(' ').chain(options.iter().copied()).collect();
    let machine = Machine::start(machine, Path::new("."), &options).unwrap();
    let (port, bus) = (machine.port().to_owned(), LineSocket::connect("bus"));
    let mut qemu = Qemu { machine, bus };
    // The stub refuses to read single registers until it has been asked for their description.
    qemu.ask("qXfer:features:read:target.xml:0,ffb");
    let breakpoint = None;
    (
        Box::new(QemuChip {
            qemu,
            quirks,
            breakpoint,
        }),
        port,
    )
}

impl<Q: Quirks> QemuChip<Q> {
    fn clear_breakpoint(&mut self) {
        if let Some(address) = self.breakpoint.take() {
            self.qemu.ask(&format!("z0,{address:x},2"));
        }
    }
}

impl<Q: Quirks> Chip for QemuChip<Q> {
    fn read(&mut self, address: u32, size: u32) -> u32 {
        let modelled = self.quirks.missing_register(address).copied();
        modelled.unwrap_or_else(|| self.qemu.read(self.quirks.map_address(address), size))
    }

    fn write(&mut self, address: u32, size: u32, value: u32) {
        match self.quirks.missing_register(address) {
            Some(word) => *word = value,
            None => self
                .qemu
                .write(self.quirks.map_address(address), size, value),
        }
    }

    fn register(&mut self, number: u32) -> u32 {
        self.qemu.register(number)
    }

    fn set_register(&mut self, number: u32, value: u32) {
        let (number, value) = (
            stub_number(number),
            self.quirks.map_address(value).swap_bytes(),
        );
        self.qemu.ask(&format!("P{number:x}={value:08x}"));
    }

    fn run(&mut self) {
        if RAM.contains(&self.qemu.register(PC)) {
            let address = *self.breakpoint.insert(self.qemu.register(LR) & !1);
            self.qemu.ask(&format!("Z0,{address:x},2"));
        }
        self.qemu.machine.debugger.resume().unwrap();
    }

    fn stop(&mut self) {
        self.qemu.machine.debugger.halt().unwrap();
        self.clear_breakpoint();
    }

    fn has_hit_breakpoint(&mut self) -> bool {
        if self.breakpoint.is_none() {
            return false;
        }
        // The core has to be halted to be checked, so it is first given time to make progress.
        thread::sleep(Duration::from_micros(500));
        // The stop reply `T05` means a breakpoint, and not the halt that is asked for here.
        let has_hit = self
            .qemu
            .machine
            .debugger
            .halt()
            .unwrap()
            .starts_with("T05");
        if has_hit {
            self.clear_breakpoint();
        } else {
            self.qemu.machine.debugger.resume().unwrap();
        }
        has_hit
    }

    fn enter_algorithm(&mut self) {
        self.quirks.on_call(&mut self.qemu);
        self.qemu.ask("s");
    }

    fn reset(&mut self) {
        let command: String = "system_reset"
            .bytes()
            .map(|byte| format!("{byte:02x}"))
            .collect();
        self.qemu.ask(&format!("qRcmd,{command}"));
        self.quirks.on_reset();
    }

    fn erase(&mut self) {
        self.quirks.erase(&mut self.qemu);
    }

    fn can_run(&self, pc: u32) -> bool {
        RAM.contains(&pc) || pc < RAM.start && self.quirks.can_run_firmware()
    }

    fn is_reachable_while_running(&self) -> bool {
        self.quirks.is_reachable_while_running()
    }

    fn disable_debug_in_sleep(&mut self) {
        self.quirks.disable_debug_in_sleep();
    }
}
