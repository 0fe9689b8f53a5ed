//! The SWD line from the probe to the chip, and the commands with which a test inspects the chip or
//! injects a fault.
//!
//! | command | does |
//! |---|---|
//! | `state` | replies with the core's state, `debugged` or `free`, and the wire's state |
//! | `connections` | replies with the number of times that a client has connected |
//! | `cut` | makes every transfer fail |
//! | `freeze` | makes the probe itself hang |
//! | `mend` | undoes `cut` or `freeze` |
//! | `after CALLS COMMAND` | runs the command after that many more calls of the flash algorithm |
//! | `press`, `release` | works a micro:bit's RESET button, which also powers the debug port down |
//! | `halt` | leaves the core halted, as a debugger does if it is killed |
//! | `lock` | turns on an nRF52's access protection |
//! | `doze` | makes an STM32's firmware sleep without DBG_SLEEP, until it is replaced |
//! | `peek ADDRESS`, `poke ADDRESS WORD` | reads or writes a word of memory; numbers are in hex |
//! | `stick ADDRESS WORD` | makes the probe read this word there, whatever the chip holds |

use crate::chip::{self, IdleCore};
use crate::cpu::{Cpu, State};
use crate::dap::{Dap, Request};

/// The ids of the debug ports that share an RP2040's SWD line: its two cores and its rescue port.
const RP2040_PORTS: [u32; 3] = [0x0100_2927, 0x1100_2927, 0xf100_2927];

/// The first 13 bits of a write to TARGETSEL. No port acknowledges that write, so probe-rs sends it
/// as raw bits and not as a transfer.
const SELECT_TARGET: u32 = 0x1f99;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum WireState {
    Whole,
    Cut,
    Frozen,
}

pub struct Rig {
    /// The debug ports on the line. The first one leads to the emulated core.
    ports: Vec<Dap>,
    selected: usize,
    last_sequence: u32,
    connections: u32,
    wire: WireState,
    /// Whether a transfer to an access port has failed on this connection. All further transfers
    /// then fail too, because probe-rs's driver loses its place in a batch that fails. A real debug
    /// port also stays down until the next attach.
    is_down: bool,
    /// A command that `after` has deferred, with the count of calls at which it is due.
    deferred: Option<(u32, String)>,
}

impl Rig {
    /// Starts the chip of `dev_board`. Also returns the path of the chip's serial port.
    pub fn new(dev_board: &str) -> (Self, String) {
        let (chip, port) = chip::start(dev_board);
        let mut ports = vec![Dap::new(0, Cpu::new(chip))];
        if dev_board == "pico" {
            ports[0].target_id = RP2040_PORTS[0];
            let idle = |&id| Dap::new(id, Cpu::new(Box::new(IdleCore)));
            ports.extend(RP2040_PORTS[1..].iter().map(idle));
        }
        let rig = Self {
            ports,
            selected: 0,
            last_sequence: 0,
            connections: 0,
            wire: WireState::Whole,
            is_down: false,
            deferred: None,
        };
        (rig, port)
    }

    pub fn connect(&mut self) {
        self.is_down = false;
        self.connections += 1;
    }

    pub fn is_frozen(&self) -> bool {
        self.wire == WireState::Frozen
    }

    pub fn hold_reset(&mut self, is_held: bool) {
        match (is_held, &mut self.ports[0].cpu) {
            (true, cpu) => cpu.hold_in_reset(),
            (false, cpu) if cpu.state == State::InReset => cpu.reset(),
            (false, _) => {}
        }
    }

    /// Takes raw bits that were sent on the line. The only ones that matter are a write to
    /// TARGETSEL, which selects a port and arrives in two pieces.
    pub fn sequence(&mut self, bits: u32) {
        if self.last_sequence & 0x1fff == SELECT_TARGET {
            let id = self.last_sequence >> 13 | bits << 19;
            let port = self.ports.iter().position(|port| port.target_id == id);
            self.selected = port.unwrap_or(self.ports.len());
        }
        self.last_sequence = bits;
    }

    pub fn transfer(&mut self, request: Request) -> Option<u32> {
        let calls = self.ports[0].cpu.calls;
        if let Some((_, command)) = self.deferred.take_if(|(due, _)| calls >= *due) {
            self.execute(&command);
        }
        let port = self.ports.get_mut(self.selected);
        let result = port
            .filter(|_| self.wire != WireState::Cut && !self.is_down)
            .and_then(|port| port.transfer(request));
        self.is_down |= result.is_none() && request.is_ap;
        result
    }

    /// Executes one of the commands in the module's table, and returns its reply.
    pub fn execute(&mut self, command: &str) -> String {
        let hex = |word| u32::from_str_radix(word, 16).unwrap();
        let cpu = &mut self.ports[0].cpu;
        match command.split(' ').collect::<Vec<_>>()[..] {
            ["state"] => {
                let debug = if cpu.is_debugged() {
                    "debugged"
                } else {
                    "free"
                };
                return format!("{:?} {debug} {:?}", cpu.state, self.wire);
            }
            ["connections"] => return self.connections.to_string(),
            ["cut"] => self.wire = WireState::Cut,
            ["freeze"] => self.wire = WireState::Frozen,
            ["mend"] => self.wire = WireState::Whole,
            ["after", calls, deferred] => {
                self.deferred = Some((cpu.calls + calls.parse::<u32>().unwrap(), deferred.into()));
            }
            ["press"] => {
                (self.wire, self.is_down) = (WireState::Cut, true);
                self.hold_reset(true);
            }
            ["release"] => {
                self.wire = WireState::Whole;
                self.hold_reset(false);
            }
            ["halt"] => cpu.halt_and_abandon(),
            ["lock"] => self.ports[0].is_locked = true,
            ["doze"] => cpu.chip.disable_debug_in_sleep(),
            ["peek", address] => return format!("{:08x}", cpu.chip.read(hex(address), 4)),
            ["poke", address, word] => cpu.chip.write(hex(address), 4, hex(word)),
            ["stick", address, word] => _ = cpu.words.insert(hex(address), hex(word)),
            _ => panic!("unknown command {command:?}"),
        }
        "ok".into()
    }
}
