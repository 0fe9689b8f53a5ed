//! Builds the images of `tests/benches/cortex-m0`, and runs them on QEMU's micro:bit. An image takes texts, and
//! answers in words.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use marble_host::__private::Image;
use marble_tests::boards;

const TARGET: &str = "thumbv6m-none-eabi";

/// An image that sends nothing for this long has crashed or hangs.
const TIMEOUT: Duration = Duration::from_secs(60);

/// With `-icount shift=6` an instruction takes 64 ns, and a tick of TIMER0 takes 62.5.
const TICKS_PER_INSTRUCTION: f64 = 1.024;

/// The instructions that run in this many `ticks` of TIMER0.
pub fn instructions(ticks: u32) -> u32 {
    (f64::from(ticks) / TICKS_PER_INSTRUCTION).round() as u32
}

/// Builds an image in the release profile, with these `settings` added to that. Returns its path.
pub fn build(name: &str, settings: &[&str]) -> PathBuf {
    let out = Path::new(env!("CARGO_TARGET_TMPDIR")).join("chip");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--quiet", "--release", "--bin", name]);
    for setting in settings {
        cargo.arg(format!("--config=profile.release.{setting}"));
    }
    let status = cargo
        .args(["--target", TARGET, "--target-dir"])
        .arg(&out)
        .current_dir(boards::checkout().join("tests/benches/cortex-m0"))
        .status();
    assert!(
        status.unwrap().success(),
        "is the target there? `rustup target add {TARGET}`"
    );
    out.join(TARGET).join("release").join(name)
}

/// The bytes of a section of `image`, or 0 if it has no such section.
pub fn section_size(image: &Image, name: &str) -> u32 {
    let range = image.section(name).unwrap_or_default();
    (range.end - range.start) as u32
}

/// The flash that an image's code and data take.
pub fn code_size(image: &Image) -> u32 {
    let sizes = [".text", ".rodata", ".data"].map(|name| section_size(image, name));
    sizes.iter().sum()
}

pub struct Microbit {
    qemu: Child,
    /// The words that the image sends. A thread reads them, so that waiting for one can time out.
    words: Receiver<u32>,
}

impl Microbit {
    pub fn boot(elf: &Path) -> Self {
        let mut qemu = Command::new("qemu-system-arm");
        qemu.args([
            "-machine", "microbit", "-display", "none", "-monitor", "none", "-serial", "stdio",
        ]);
        qemu.args(["-icount", "shift=6", "-kernel"])
            .arg(elf)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut qemu = qemu
            .spawn()
            .expect("qemu-system-arm, which tests/run installs");
        let (mut uart, (sender, words)) = (qemu.stdout.take().unwrap(), mpsc::channel());
        thread::spawn(move || {
            let mut bytes = [0; 4];
            while uart.read_exact(&mut bytes).is_ok() {
                _ = sender.send(u32::from_le_bytes(bytes));
            }
        });
        Self { qemu, words }
    }

    pub fn send(&mut self, text: &str) {
        write!(self.qemu.stdin.as_mut().unwrap(), "{text}\0").unwrap();
    }

    pub fn read_word(&mut self) -> u32 {
        self.words
            .recv_timeout(TIMEOUT)
            .expect("the image has stopped answering")
    }
}

impl Drop for Microbit {
    fn drop(&mut self) {
        let _ = self.qemu.kill();
        let _ = self.qemu.wait();
    }
}
