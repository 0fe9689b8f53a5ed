//! A Linux computer in QEMU, with `marble` installed and a blank emulated Pico on its USB port.

use std::fs::{self, File};
use std::io::Write;
use std::process::{Command, Stdio};

use marble_tests::boards;
use tempfile::TempDir;

use crate::support::images::image;
use crate::support::marble::{MARBLE, Ran, Running};

/// The guest has no network, and no disk but the Pico's.
const QEMU_OPTIONS: &str = "-accel tcg -m 512 -nodefaults -nic none -display none -no-reboot \
    -serial stdio -initrd initramfs -device qemu-xhci \
    -chardev socket,id=pico,path=pico.sock -device usb-redir,chardev=pico";

/// `no_timer_check` keeps the kernel from giving up on a timer that a busy host delivers late.
const KERNEL_OPTIONS: &str = "panic=-1 mitigations=off no_timer_check";

/// The computer. Its working folder holds `pico.elf`, `examples.txt` and `records.txt`.
pub struct Guest {
    qemu: Running,
    pico: Running,
    _folder: TempDir,
}

impl Guest {
    /// Boots it, and waits until Linux has found the Pico's drive. Nothing mounts that yet.
    pub fn boot() -> Self {
        let (checkout, folder) = (boards::checkout(), tempfile::tempdir().unwrap());
        let command = |program: &str| {
            let mut command = Command::new(program);
            command.current_dir(&folder);
            command.stdin(Stdio::piped()).stdout(Stdio::piped());
            command
        };

        fs::write(folder.path().join("pico.elf"), &image("pico").elf).unwrap();
        let packed = command("bash")
            .arg(checkout.join("tests/rigs/linux/pack"))
            .args([MARBLE, "pico.elf"])
            .arg(checkout.join("firmware/examples.txt"))
            .arg(boards::folder().join("records.txt"))
            .stdout(File::create(folder.path().join("initramfs")).unwrap())
            .status();
        assert!(packed.unwrap().success(), "tests/setup installs the guest");

        let script = checkout.join("tests/rigs/pico/usbredir.mjs");
        let mut pico = Running::start(command("node").arg(script).arg("pico.sock"));
        assert_eq!(pico.read_line(), "listening");

        let qemu = Running::start(
            command("qemu-system-x86_64")
                .args(QEMU_OPTIONS.split_whitespace())
                .args(["-append", KERNEL_OPTIONS, "-kernel"])
                .arg(checkout.join("target/rigs/linux/vmlinuz")),
        );
        let mut guest = Self {
            qemu,
            pico,
            _folder: folder,
        };
        guest.read_reply().success();
        guest.run("await test -e /dev/sda1").success();
        guest
    }

    /// Runs one line in the guest's shell, which has the functions of `tests/rigs/linux/init`.
    pub fn run(&mut self, command: &str) -> Ran {
        writeln!(self.qemu.0.stdin.as_mut().unwrap(), "{command}").unwrap();
        self.read_reply()
    }

    /// From now on, the Pico takes nothing that is written to its serial port.
    pub fn make_pico_ignore_input(&mut self) {
        writeln!(self.pico.0.stdin.as_mut().unwrap()).unwrap();
        assert_eq!(self.pico.read_line(), "ignoring input");
    }

    fn read_reply(&mut self) -> Ran {
        let (mut out, mut err) = (String::new(), String::new());
        loop {
            let line = self.qemu.read_line();
            match line.split_once(' ').unwrap_or((&line, "")) {
                ("out", text) => out.extend([text, "\n"]),
                ("err", text) => err.extend([text, "\n"]),
                ("exit", code) => {
                    let code = code.parse().ok();
                    return Ran { code, out, err };
                }
                _ => panic!("the guest has stopped, or said {line:?}, after:\n{out}{err}"),
            }
        }
    }
}
