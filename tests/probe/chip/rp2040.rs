//! An RP2040 in rp2040js, through `tests/pico/debug.mjs`.

use std::process::{Child, Command};

use marble_host::__private::Pty;
use marble_tests::boards::checkout;

use super::{Chip, Dialogue};

struct Rp2040 {
    dialogue: Dialogue,
    /// Node ends when the dialogue does.
    _held: (Child, Pty),
}

pub fn start() -> (Box<dyn Chip>, String) {
    let (pty, line) = Pty::open().unwrap();
    let mut node = Command::new("node");
    node.arg(checkout().join("tests/pico/debug.mjs"))
        .arg("core");
    node.stdin(line.try_clone().unwrap()).stdout(line);
    let (port, _held) = (pty.path.clone(), (node.spawn().unwrap(), pty));
    let dialogue = Dialogue::connect("core");
    (Box::new(Rp2040 { dialogue, _held }), port)
}

impl Chip for Rp2040 {
    fn read(&mut self, address: u32, size: u32) -> u32 {
        self.dialogue.ask(&format!("read {address} {size}"))
    }

    fn write(&mut self, address: u32, size: u32, value: u32) {
        self.dialogue
            .ask(&format!("write {address} {size} {value}"));
    }

    fn register(&mut self, number: u32) -> u32 {
        self.dialogue.ask(&format!("register {number}"))
    }

    fn set_register(&mut self, number: u32, value: u32) {
        self.dialogue.ask(&format!("setRegister {number} {value}"));
    }

    fn run(&mut self) {
        self.dialogue.ask("run");
    }

    fn stop(&mut self) {
        self.dialogue.ask("stop");
    }

    fn has_hit_breakpoint(&mut self) -> bool {
        self.dialogue.ask("isHalted") != 0
    }

    fn enter_algorithm(&mut self) {
        self.dialogue.ask("step");
    }

    fn reset(&mut self) {
        self.dialogue.ask("reset");
    }

    fn erase(&mut self) {
        self.dialogue.ask("erase");
    }
}
