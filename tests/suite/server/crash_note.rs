//! What the firmware makes of the RAM in which it expects a crash note. After a reflash, that RAM
//! holds whatever the earlier firmware left there.

use std::io::Write;
use std::process::{Command, Stdio};

use marble_host::__private::Format;

use crate::support::images::{image, saved};
use crate::support::marble::Running;

const PANIC: u32 = 0xc4a5_0001;

/// The first line that the micro:bit v1 sends, if it starts with these words in place of its note
/// and is asked for its version.
fn first_line(words: [u32; 10]) -> String {
    let image = image("microbit-v1");
    let (flash, note) = (
        saved(&Format::Bin.encode(image)),
        saved(words.map(u32::to_le_bytes).as_flattened()),
    );
    let address = image.symbol("MARBLE_CRASH_NOTE").unwrap();
    let loader = format!(
        "loader,file={},addr={address},force-raw=on",
        note.path().display()
    );
    let mut qemu = Command::new("qemu-system-arm");
    qemu.args("-machine microbit -display none -monitor none -serial stdio".split(' '));
    qemu.args(["-device", &loader, "-kernel"]).arg(flash.path());
    let mut qemu = Running::start(qemu.stdin(Stdio::piped()).stdout(Stdio::piped()));
    let stdin = qemu.0.stdin.as_mut().unwrap();
    stdin.write_all(b"version\n").unwrap();
    qemu.read_line()
}

#[test]
#[ignore = "needs QEMU and an Arm target; tests/run installs them"]
fn a_note_of_any_bits_does_no_harm() {
    // As a pointer or a length, this value would fault.
    const WILD: u32 = 0xe0f0_f0f0;

    let mut note = [WILD; 10];
    assert!(first_line(note).starts_with("marble "));
    note[0] = PANIC;
    assert!(first_line(note).starts_with("error: the firmware crashed"));
}
