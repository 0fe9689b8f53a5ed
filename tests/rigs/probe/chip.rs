//! The interface that a debug port needs from an emulated chip, and the choice of an emulator for
//! each dev board.

mod nrf;
mod qemu;
mod rp2040;
mod stm32;

use std::io::{BufRead, BufReader, Write};
use std::ops::Range;
use std::os::unix::net::UnixStream;
use std::thread;
use std::time::Duration;

pub const LR: u32 = 14;
pub const PC: u32 = 15;
pub const XPSR: u32 = 16;

/// The address range of RAM. Only flash algorithms run there, so a program counter in this range
/// means that one is running.
pub const RAM: Range<u32> = 0x2000_0000..0x3000_0000;

/// An emulated chip. Its memory can be read and written at any time, in units of `size` bytes. Its
/// registers can be used, and it can be reset or erased, only while the core is stopped.
pub trait Chip: Send {
    fn read(&mut self, address: u32, size: u32) -> u32;
    fn write(&mut self, address: u32, size: u32, value: u32);
    fn register(&mut self, number: u32) -> u32;
    fn set_register(&mut self, number: u32, value: u32);
    fn run(&mut self);
    fn stop(&mut self);
    /// Whether the running core has reached a breakpoint. If so, the core is now stopped.
    fn has_hit_breakpoint(&mut self) -> bool;
    /// Runs the first instruction of a flash algorithm's function.
    fn enter_algorithm(&mut self);
    fn reset(&mut self);
    fn erase(&mut self);

    /// Whether the core can run from `pc`. A blank chip's reset vector points at no memory, so it
    /// can't.
    fn can_run(&self, pc: u32) -> bool {
        pc < RAM.end
    }

    /// Whether the debug port can reach memory while the firmware runs, and so mostly sleeps.
    fn is_reachable_while_running(&self) -> bool {
        true
    }

    /// Acts as if the firmware slept with the debug clock off, until the flash is next programmed.
    fn disable_debug_in_sleep(&mut self) {
        panic!("only an STM32 is out of reach in its sleep");
    }
}

/// Starts the emulator for `dev_board` in the current folder. Returns the chip and the path of its
/// serial port.
pub fn start(dev_board: &str) -> (Box<dyn Chip>, String) {
    match dev_board {
        "microbit-v1" => qemu::start("microbit-v1", &[], nrf::Nrf::NRF51),
        "microbit-v2" => qemu::start("microbit-v1", nrf::ENLARGED, nrf::Nrf::NRF52),
        "nucleo-f401re" => qemu::start(dev_board, &[], stm32::Stm32::default()),
        "pico" => rp2040::start(),
        _ => panic!("no emulator for {dev_board}"),
    }
}

/// A core that never runs anything. It stands behind the RP2040's two other debug ports.
pub struct IdleCore;

impl Chip for IdleCore {
    fn read(&mut self, _: u32, _: u32) -> u32 {
        0
    }
    fn write(&mut self, _: u32, _: u32, _: u32) {}
    fn register(&mut self, _: u32) -> u32 {
        0
    }
    fn set_register(&mut self, _: u32, _: u32) {}
    fn run(&mut self) {}
    fn stop(&mut self) {}
    fn has_hit_breakpoint(&mut self) -> bool {
        false
    }
    fn enter_algorithm(&mut self) {}
    fn reset(&mut self) {}
    fn erase(&mut self) {}
}

/// A connection to an emulator that replies to each line with one line, `OK` or `OK 0xNUMBER`.
struct LineSocket(BufReader<UnixStream>);

impl LineSocket {
    const TIMEOUT: Duration = Duration::from_secs(30);

    /// Connects to the socket at `path`, and retries until the emulator has created it.
    fn connect(path: &str) -> Self {
        const TRIES: u32 = 3000;
        let attempt = |_| {
            thread::sleep(Self::TIMEOUT / TRIES);
            UnixStream::connect(path).ok()
        };
        let socket = (0..TRIES).find_map(attempt).expect("the emulator's socket");
        socket.set_read_timeout(Some(Self::TIMEOUT)).unwrap();
        Self(BufReader::new(socket))
    }

    /// Sends `line`, and returns the number in the reply, or 0 if the reply has none.
    fn ask(&mut self, line: &str) -> u32 {
        let mut reply = String::new();
        self.0
            .get_mut()
            .write_all(format!("{line}\n").as_bytes())
            .unwrap();
        self.0.read_line(&mut reply).unwrap();
        assert!(reply.starts_with("OK"), "{line}: {reply}");
        let number = reply.trim_end().split_once(" 0x");
        number.map_or(0, |(_, hex)| u32::from_str_radix(hex, 16).unwrap())
    }
}
