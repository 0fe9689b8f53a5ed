//! An RP2040 in rp2040js, through `tests/rigs/pico/debug.mjs`.

use std::process::{Child, Command};

use marble_host::__private::Pty;
use marble_tests::boards::checkout;

use super::{Chip, LineSocket};

struct Rp2040 {
    socket: LineSocket,
    /// The Node process and its serial port. Node exits by itself when the socket closes.
    _held: (Child, Pty),
}

pub fn start() -> (Box<dyn Chip>, String) {
    let (pty, line) = Pty::open().unwrap();
    let mut node = Command::new("node");
    node.arg(checkout().join("tests/rigs/pico/debug.mjs"))
        .arg("core");
    node.stdin(line.try_clone().unwrap()).stdout(line);
    let (port, _held) = (pty.path.clone(), (node.spawn().unwrap(), pty));
    let socket = LineSocket::connect("core");
    (Box::new(Rp2040 { socket, _held }), port)
}

impl Chip for Rp2040 {
    fn read(&mut self, address: u32, size: u32) -> u32 {
        self.socket.ask(&format!("read {address} {size}"))
    }

    fn write(&mut self, address: u32, size: u32, value: u32) {
        self.socket.ask(&format!("write {address} {size} {value}"));
    }

    fn register(&mut self, number: u32) -> u32 {
        self.socket.ask(&format!("register {number}"))
    }

    fn set_register(&mut self, number: u32, value: u32) {
        self.socket.ask(&format!("setRegister {number} {value}"));
    }

    fn run(&mut self) {
        self.socket.ask("run");
    }

    fn stop(&mut self) {
        self.socket.ask("stop");
    }

    fn has_hit_breakpoint(&mut self) -> bool {
        self.socket.ask("isHalted") != 0
    }

    fn enter_algorithm(&mut self) {
        self.socket.ask("step");
    }

    fn reset(&mut self) {
        self.socket.ask("reset");
    }

    fn erase(&mut self) {
        self.socket.ask("erase");
    }
}
