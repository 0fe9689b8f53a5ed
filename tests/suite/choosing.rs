//! Which dev board `flash`, `logs` and `send` choose, on a simulated desk.

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::time::{Duration, Instant};

use marble_host::__private::{
    Chooser, Computer, DevBoard, DriveFile, Failure, Port, ProbeId, Route, ThisComputer, Volume,
};
use tempfile::TempDir;

use crate::support::drive_files::{self, File, drive};

/// Each case has what is plugged in, the command, and the outcome. The outcome is what is chosen,
/// or else the exit code and some words of the error. `--elf` is followed by the image's dev board.
#[rustfmt::skip]
const CASES: &[(&str, &str, &str)] = &[
    // One dev board.
    ("v2", "flash", "probe 9904AB as microbit-v2"),
    ("v2", "logs", "probe 9904AB as microbit-v2"),
    ("v2", "send", "port v2"),
    ("nucleo", "flash", "probe 066F as nucleo-f401re"),
    ("blank-pico", "flash", "drive of pico"),
    ("pico", "flash", "drive of pico"),
    ("pico", "send", "port pico"),
    ("pico", "logs", "3: no debug probe found"),
    ("pico-on-windows", "send", "port pico-on-windows"),
    ("pico debug-probe", "flash", "probe E661 as pico"),
    ("pico debug-probe", "send", "port pico"),
    ("debug-probe", "send", "port debug-probe"),
    // Nothing that is known.
    ("", "flash", "3: no debug probe found; no board's drive either: use a cable"),
    ("", "send", "3: no serial port found"),
    ("efi", "flash", "3: no board's drive either"),
    ("micropython", "send", "3: no known board found; plug one in, pass --emulate, or pass --port with one of: micropython"),
    ("micropython", "flash", "3: hold BOOTSEL"),
    // A micro:bit and a Pico.
    ("v2 blank-pico", "flash", "probe 9904AB as microbit-v2"),
    ("v2 blank-pico", "flash --board pico", "drive of pico"),
    ("v2 blank-pico", "flash --elf pico", "drive of pico"),
    ("v2 pico", "flash --board pico", "drive of pico"),
    ("v2 pico", "flash --board microbit-v2", "probe 9904AB as microbit-v2"),
    ("v2 pico", "send", "3: choose with --board or --port: v2 (microbit-v2), pico (pico)"),
    ("v2 pico", "send --board pico", "port pico"),
    ("v2 pico", "logs --board pico", "2: no pico's probe found, only 0d28:0204:9904AB (microbit-v2)"),
    ("v2 pico debug-probe", "logs --board pico", "probe E661 as pico"),
    ("v2 pico debug-probe", "send --board pico", "port pico"),
    ("v2 pico debug-probe", "flash", "3: several boards found"),
    // The wanted dev board is not there, or not the one behind `--probe`.
    ("v2", "flash --board pico", "2: (microbit-v2); no pico's drive either: use a cable that carries data; for a Pico, hold BOOTSEL"),
    ("v2", "flash --elf pico", "2: no pico's probe found"),
    ("v2", "flash --board microbit-v1", "2: only 0d28:0204:9904AB (microbit-v2)"),
    ("v2 blank-pico", "flash --board pico --probe 9904AB", "2: no pico's probe found"),
    ("nucleo", "send --board pico", "3: no pico found"),
    // Several probes.
    ("v1 v2", "flash", "3: choose with --board or --probe: 0d28:0204:9900AB (microbit-v1), 0d28"),
    ("v1 v2", "flash --board microbit-v1", "probe 9900AB as microbit-v1"),
    ("v1 v2", "logs --elf microbit-v2", "probe 9904AB as microbit-v2"),
    ("v1 v2", "flash --board pico", "3: no pico's probe found"),
    ("v2 nucleo", "flash --board microbit-v2", "probe 9904AB as microbit-v2"),
    ("v2 nucleo", "flash --board nucleo-f401re", "probe 066F as nucleo-f401re"),
    ("v2 nucleo", "flash --probe 0483", "probe 066F as nucleo-f401re"),
    ("v2 nucleo", "flash --probe 0D28:0204:9904ab", "probe 9904AB as microbit-v2"),
    ("v2 nucleo", "flash --probe 1366", "3: no such probe; pass --probe with one of: 0d28"),
    ("v2 other-v2", "flash --board microbit-v2", "3: choose with --probe: "),
    ("v2 other-v2", "flash --probe 9906CD", "probe 9906CD as microbit-v2"),
    ("v2 other-v2", "send --board microbit-v2", "3: choose with --port: "),
    ("blank-pico pico", "flash --board pico", "3: choose with --drive: "),
    // A probe that can be wired to anything.
    ("j-link", "flash", "3: can't tell the board behind 1366:0105:77 (j-link); pass --board"),
    ("j-link", "flash --elf nucleo-f401re", "probe 77 as nucleo-f401re"),
    ("j-link pico", "flash --board pico", "probe 77 as pico"),
    ("j-link v2", "flash --board pico", "probe 77 as pico"),
    ("j-link nucleo", "flash --board pico", "probe 77 as pico"),
    ("j-link nucleo", "flash --board black-pill", "3: several boards found"),
    ("nucleo", "flash --board black-pill", "probe 066F as black-pill"),
    ("nucleo v2 pico", "flash --board black-pill", "probe 066F as black-pill"),
    ("v2", "flash --board black-pill", "2: a black-pill has no drive, so it needs a probe"),
    ("nucleo", "flash --board microbit-v1", "probe 066F as microbit-v1"),
    ("nucleo v2", "flash --board microbit-v1", "3: no microbit-v1's probe found"),
    ("nucleo v2", "flash --board pico", "3: hold BOOTSEL"),
    ("nucleo", "flash --elf microbit-v1", "2: no microbit-v1's probe found"),
    ("debug-probe", "flash --board nucleo-f401re", "probe E661 as nucleo-f401re"),
    ("debug-probe nucleo", "flash --board pico", "probe E661 as pico"),
    ("nucleo blank-pico", "flash --board pico", "drive of pico"),
    ("nucleo blank-pico", "flash --board pico --probe 066F", "probe 066F as pico"),
    // Linux with no udev rules, where no probe opens.
    ("no-udev v2", "flash", "drive of microbit-v2"),
    ("no-udev v2", "logs", "3: permission denied"),
    ("no-udev v2", "flash --probe 9904AB", "3: permission denied"),
    ("no-udev v2 blank-pico", "flash", "3: choose with --board or --drive: "),
    ("no-udev v2 nucleo", "flash --board nucleo-f401re", "drive of nucleo-f401re"),
    ("no-udev debug-probe", "flash", "3: permission denied; no board's drive either"),
];

/// The dev board that the manual adds as its example, which has no probe and no drive of its own.
static BLACK_PILL: DevBoard = DevBoard {
    name: "black-pill",
    chip: "STM32F411CE",
    target: "thumbv7em-none-eabihf",
    flash: 0x0800_0000..0x0808_0000,
    ram: 0x2000_0000..0x2002_0000,
    has_boot2: false,
    probe_usb_ids: &[],
    probe_serial_prefixes: &[],
    chip_id: None,
    can_unlock: false,
    is_unreachable_asleep: true,
    native_usb_ids: None,
    drive: None,
    qemu: None,
};

/// A FAT partition that only root may read.
const EFI: &str = "/boot/efi";

/// A computer that can only be looked at.
#[derive(Default)]
struct Desk {
    probes: Vec<ProbeId>,
    ports: Vec<Port>,
    drives: Vec<TempDir>,
    has_efi: bool,
    are_probes_forbidden: bool,
}

impl Desk {
    fn with(things: &str) -> Self {
        const DAPLINK: (u16, u16) = (0x0d28, 0x0204);
        let mut desk = Self::default();
        for name in things.split_whitespace() {
            let own_port = |product, serial| {
                Port::on_usb(name.into(), (0x2e8a, 0x000a), Some(product), Some(serial))
            };
            match name {
                "v1" => desk.plug_probe(name, DAPLINK, "9900AB", drive_files::V1),
                "v2" => desk.plug_probe(name, DAPLINK, "9904AB", drive_files::V2),
                "other-v2" => desk.plug_probe(name, DAPLINK, "9906CD", drive_files::V2),
                "nucleo" => desk.plug_probe(name, (0x0483, 0x374b), "066F", drive_files::NUCLEO),
                "debug-probe" => desk.plug_probe(name, (0x2e8a, 0x000c), "E661", &[]),
                "j-link" => desk.plug_probe(name, (0x1366, 0x0105), "77", &[]),
                "blank-pico" => desk.drives.push(drive(drive_files::PICO)),
                "pico" => desk.ports.push(own_port("marble", "marble")),
                "pico-on-windows" => desk.ports.push(own_port("USB Serial Device", "MARBLE")),
                "micropython" => desk.ports.push(own_port("Board in FS mode", "E661")),
                "efi" => desk.has_efi = true,
                "no-udev" => desk.are_probes_forbidden = true,
                _ => panic!("there is no {name}"),
            }
        }
        desk
    }

    /// Plugs in a probe with its serial port, and with its drive if that has any `files`.
    fn plug_probe(&mut self, name: &str, ids: (u16, u16), serial_number: &str, files: &[File]) {
        self.probes.push(ProbeId {
            ids,
            serial_number: Some(serial_number.into()),
            name: name.into(),
        });
        self.ports
            .push(Port::on_usb(name.into(), ids, None, Some(serial_number)));
        self.drives
            .extend((!files.is_empty()).then(|| drive(files)));
    }

    /// What `command` chooses, in the words of [`CASES`].
    fn choice(&self, command: &str) -> Result<String, Failure> {
        let words = Vec::from_iter(command.split(' '));
        let option = |name| words.windows(2).find(|it| it[0] == name).map(|it| it[1]);
        let chooser = Chooser {
            computer: self,
            named: option("--board").map(|it| DevBoard::named(it).unwrap_or(&BLACK_PILL)),
            images_board: option("--elf").map(|it| DevBoard::named(it).unwrap()),
            selector: option("--probe"),
        };
        let route = match words[0] {
            "send" => return Ok(format!("port {}", chooser.port()?)),
            "logs" => Route::Probe(chooser.probe()?),
            _ => chooser.probe_or_drive()?,
        };
        Ok(match route {
            Route::Drive(drive) => format!("drive of {}", drive.dev_board.name),
            Route::Probe(probe) => {
                let serial_number = probe.id.serial_number.unwrap();
                format!("probe {serial_number} as {}", probe.dev_board.name)
            }
        })
    }
}

impl Computer for Desk {
    fn system(&self) -> &'static str {
        "linux"
    }

    fn probes(&self) -> Result<Vec<ProbeId>, String> {
        Ok(self.probes.clone())
    }

    fn try_probe(&self, _: &ProbeId) -> Result<(), String> {
        if self.are_probes_forbidden {
            return Err("permission denied".into());
        }
        Ok(())
    }

    fn ports(&self) -> Vec<Port> {
        self.ports.clone()
    }

    fn volumes(&self) -> Vec<Volume> {
        let drives = self.drives.iter().map(|it| Volume::at(it.path()));
        drives
            .chain(self.has_efi.then(|| Volume::at(EFI)))
            .collect()
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        if folder == Path::new(EFI) {
            return Err(ErrorKind::PermissionDenied.into());
        }
        ThisComputer.list(folder)
    }

    fn create(&self, _: &Path) -> io::Result<Box<dyn DriveFile + '_>> {
        unreachable!("choosing writes nothing")
    }

    fn request_bootloader(&self, _: &str) -> io::Result<()> {
        unreachable!("choosing restarts nothing")
    }

    fn greet(&self, _: &str) -> Result<(), Failure> {
        unreachable!("choosing opens no port")
    }

    fn now(&self) -> Instant {
        unreachable!("choosing does not wait")
    }

    fn sleep(&self, _: Duration) {
        unreachable!("choosing does not wait")
    }
}

#[test]
fn each_desk_and_command_gives_its_outcome() {
    for (things, command, expected) in CASES {
        let (code, message) = match Desk::with(things).choice(command) {
            Ok(choice) => {
                assert_eq!(choice, *expected, "`{command}` with {things}");
                continue;
            }
            Err(Failure::Usage(message)) => ("2: ", message),
            Err(Failure::Device(message)) => ("3: ", message),
            Err(other) => panic!("{other:?}"),
        };
        let is_expected = expected
            .strip_prefix(code)
            .is_some_and(|it| message.contains(it));
        assert!(is_expected, "`{command}` with {things}: {code}{message}");
    }
}

/// Only a probe that can be wired to anything may be taken for another dev board than its own.
#[test]
fn on_no_desk_of_known_boards_is_another_chosen_than_the_wanted_one() {
    let things = ["v1", "v2", "blank-pico", "pico", "no-udev"];
    for subset in 0..1 << things.len() {
        let present = (things.iter().enumerate()).filter(|(index, _)| subset >> index & 1 == 1);
        let present = Vec::from_iter(present.map(|(_, &name)| name)).join(" ");
        let desk = Desk::with(&present);
        for (wanted, choices) in [
            (
                "microbit-v1",
                &["probe 9900AB as microbit-v1", "drive of microbit-v1"][..],
            ),
            ("nucleo-f401re", &[]),
            ("pico", &["drive of pico"]),
        ] {
            for option in ["--board", "--elf"] {
                match desk.choice(&format!("flash {option} {wanted}")) {
                    Ok(choice) => assert!(choices.contains(&&*choice), "{present}: {choice}"),
                    Err(failure) => {
                        let advice = failure.into_message();
                        assert!(!advice.contains("leave out") && !advice.contains("marble flash"));
                    }
                }
            }
        }
    }
}
