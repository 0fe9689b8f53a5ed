//! The Pico's image in virtual time, started by its real boot ROM.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::mem;
use std::process::Stdio;
use std::time::Duration;

use marble_host::__private::{Batcher, Format, Wire};
use marble_tests::boards;
use marble_tests::mock::with_crc;

use crate::support::client::{ask_all, random_boards};
use crate::support::images::{image, saved};
use crate::support::marble::{Running, marble, program, run};

/// The scenarios are listed only in `scenarios.mjs`, so this one test runs them all.
#[test]
#[ignore = "needs rp2040js, the boot ROM and an Arm target; tests/run installs them"]
fn every_scenario_passes_on_the_uf2_file_that_marble_writes() {
    let (elf, folder) = (saved(&image("pico").elf), tempfile::tempdir().unwrap());
    let uf2 = folder.path().join("marble.uf2");
    let [elf, uf2] = [elf.path(), &uf2].map(|path| path.to_str().unwrap());
    marble(&["image", "--elf", elf, uf2]).success();
    let (longest, _) = boards::set("records").swap_remove(0);
    let slowest_request = with_crc(&format!(
        "@1 solve 15644 none {}",
        longest.replace('\n', "/")
    ));

    let mut node = program("node");
    node.arg(boards::checkout().join("tests/rigs/pico/scenarios.mjs"));
    let ran = run(node.args([uf2, &slowest_request]), "");
    println!("{}{}", ran.out, ran.err);
    assert_eq!(ran.code, Some(0));
}

/// The Pico's USB port in `stepped.mjs`. As with `marble`'s own writes to such a port, a write only
/// queues its bytes. The host sees what has come back once in each frame of a millisecond.
struct UsbPort {
    rig: Running,
    unsent: String,
    unread: VecDeque<u8>,
    now: Duration,
}

impl Wire for &mut UsbPort {
    fn write(&mut self, piece: &[u8]) -> io::Result<()> {
        self.unsent
            .extend(piece.iter().map(|it| format!("{it:02x}")));
        Ok(())
    }

    fn read(&mut self, buffer: &mut [u8], _: Duration) -> io::Result<usize> {
        if self.unread.is_empty() {
            let input = self.rig.0.stdin.as_mut().unwrap();
            writeln!(input, "{}", mem::take(&mut self.unsent))?;
            let hex = self.rig.read_line();
            let byte = |start| u8::from_str_radix(&hex[start..][..2], 16).unwrap();
            self.unread.extend((0..hex.len()).step_by(2).map(byte));
            self.now += Duration::from_millis(1);
        }
        self.unread.read(buffer)
    }

    fn now(&self) -> Duration {
        self.now
    }
}

/// This is measured in virtual time, so it is the same on any computer.
#[test]
#[ignore = "needs rp2040js, the boot ROM and an Arm target; tests/run installs them"]
fn send_answers_at_least_4000_random_boards_a_second_over_usb() {
    let (flash, mut node) = (saved(&Format::Bin.encode(image("pico"))), program("node"));
    node.arg(boards::checkout().join("tests/rigs/pico/stepped.mjs"));
    let port = &mut UsbPort {
        rig: Running::start(node.arg(flash.path()).stdin(Stdio::piped())),
        unsent: String::new(),
        unread: VecDeque::new(),
        now: Duration::ZERO,
    };
    let asked = random_boards();
    let count = asked.len() as f64;
    ask_all(
        &mut Batcher::connect(&mut *port, 500_000_000).unwrap(),
        asked,
    )
    .unwrap();
    let rate = count / port.now.as_secs_f64();
    println!("{rate:.0} boards a second over USB");
    assert!(rate >= 4000.0, "{rate:.0} boards a second");
}
