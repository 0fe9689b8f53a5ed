//! An emulated chip, as a debug port sees it.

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

/// Where flash algorithms run.
pub const RAM: Range<u32> = 0x2000_0000..0x3000_0000;

/// Memory can be reached at any time, and the rest only while the core stands still.
pub trait Chip: Send {
    fn read(&mut self, address: u32, size: u32) -> u32;
    fn write(&mut self, address: u32, size: u32, value: u32);
    fn register(&mut self, number: u32) -> u32;
    fn set_register(&mut self, number: u32, value: u32);
    fn run(&mut self);
    fn stop(&mut self);
    /// If it has, it stands still.
    fn has_hit_breakpoint(&mut self) -> bool;
    /// Runs the first instruction of a flash algorithm's function.
    fn enter_algorithm(&mut self);
    fn reset(&mut self);
    fn erase(&mut self);

    /// A blank chip's reset vector leads nowhere.
    fn can_run(&self, pc: u32) -> bool {
        pc < RAM.end
    }

    fn is_reachable_while_running(&self) -> bool {
        true
    }

    fn disable_debug_in_sleep(&mut self) {
        panic!("only an STM32 is out of reach in its sleep");
    }
}

/// The chip, in the current folder, and the path of its serial port.
pub fn start(dev_board: &str) -> (Box<dyn Chip>, String) {
    match dev_board {
        "microbit-v1" => qemu::start("microbit-v1", &[], nrf::Nrf::NRF51),
        "microbit-v2" => qemu::start("microbit-v1", nrf::ENLARGED, nrf::Nrf::NRF52),
        "nucleo-f401re" => qemu::start(dev_board, &[], stm32::Stm32::default()),
        "pico" => rp2040::start(),
        _ => panic!("no emulator for {dev_board}"),
    }
}

/// A core that never runs anything.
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

/// A socket on which each line gets one in reply.
struct LineSocket(BufReader<UnixStream>);

impl LineSocket {
    const TIMEOUT: Duration = Duration::from_secs(30);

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

    /// The reply's last word, as a number in hex, or 0.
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
