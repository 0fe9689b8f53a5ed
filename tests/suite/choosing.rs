//! Which dev board `flash`, `logs` and `send` choose, on a simulated desk.

use std::ffi::OsString;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use marble_host::__private::{
    Chooser, Computer, DEV_BOARDS, DevBoard, Drive, DriveFile, Failure, Greeting, Port, ProbeId,
    Route, ThisComputer, Volume,
};
use tempfile::TempDir;

use crate::support::drive_files::{self, File, drive};

/// Each case has what is plugged in, the command, and the outcome. The outcome is what is chosen,
/// or else some words of the error after a `!`. `--board` stands for an image's dev board too.
#[rustfmt::skip]
const CASES: &[(&str, &str, &str)] = &[
    // One dev board.
    ("v2", "flash", "probe 9904AB as microbit-v2"),
    ("v2", "logs", "probe 9904AB as microbit-v2"),
    ("v2", "send", "port v2"),
    ("nucleo", "flash", "probe 066F as nucleo-f401re"),
    ("blank-pico", "flash", "drive blank-pico"),
    ("pico", "flash", "drive pico"),
    ("pico", "send", "port pico"),
    ("pico", "logs", "!no debug probe found"),
    ("pico-on-windows", "send", "port pico-on-windows"),
    ("older-pico-on-windows", "flash", "drive older-pico-on-windows"),
    ("pico debug-probe", "flash", "probe E661 as pico"),
    ("blank-pico debug-probe", "flash", "drive blank-pico"),
    ("blank-pico debug-probe", "flash --probe E661", "probe E661 as pico"),
    ("pico debug-probe", "send", "port pico"),
    ("debug-probe", "send", "port debug-probe"),
    // Nothing that is known.
    ("", "flash", "!no debug probe found; no board's drive either: use a cable"),
    ("", "send", "!no serial port found"),
    ("efi", "flash", "!no board's drive either"),
    ("micropython", "send", "!no known board found; plug one in, pass --emulate, or pass --port with one of: micropython"),
    ("micropython", "flash", "!hold BOOTSEL"),
    // A micro:bit and a Pico.
    ("v2 blank-pico", "flash", "!run `marble flash --board microbit-v2` or `marble flash --board pico`"),
    ("v2 blank-pico", "flash --board pico", "drive blank-pico"),
    ("v2 blank-pico", "send", "port v2"),
    ("v2 hidden-pico", "flash", "!RPI-RP2 gives \"permission denied\""),
    ("v2 blank-pico-2", "flash", "!a board that marble has no image for"),
    ("v2 blank-pico-2", "flash --board microbit-v2", "probe 9904AB as microbit-v2"),
    ("v2 pico", "flash --board microbit-v2", "probe 9904AB as microbit-v2"),
    ("v2 pico", "send", "!run `marble send --board microbit-v2` or `marble send --board pico`"),
    ("v2 pico", "logs", "probe 9904AB as microbit-v2"),
    ("v2 pico", "logs --board pico", "!no pico's probe found, only 0d28:0204:9904AB (microbit-v2)"),
    ("v2 pico debug-probe", "logs --board pico", "probe E661 as pico"),
    ("v2 pico debug-probe", "send --board pico", "port pico"),
    // The wanted dev board is not there.
    ("v2", "flash --board pico", "!(microbit-v2); no pico's drive either: use a cable that carries data; for a Pico, hold BOOTSEL"),
    ("v2", "flash --board microbit-v1", "!only 0d28:0204:9904AB (microbit-v2)"),
    ("v2", "flash --board black-pill", "!a black-pill has no drive, so it needs a probe"),
    ("nucleo", "flash --board microbit-v1", "!no microbit-v1's probe found, only 0483:374b:066F"),
    ("nucleo", "flash --board black-pill", "!(nucleo-f401re); if one is wired to it, pass --probe"),
    ("debug-probe", "flash --board nucleo-f401re", "!no nucleo-f401re's probe found"),
    ("nucleo", "send --board pico", "!no pico found"),
    // Two of a kind.
    ("v2 other-v2", "flash", "!--board microbit-v2 --probe 0d28:0204:9904AB` or `marble flash --board microbit-v2 --probe 0d28:0204:9906CD`"),
    ("v2 other-v2", "flash --probe 9906CD", "probe 9906CD as microbit-v2"),
    ("v2 other-v2", "send --board microbit-v2", "!--board microbit-v2 --port other-v2`"),
    ("blank-pico pico", "flash --board pico", "!`marble flash --board pico --drive pico`"),
    ("blank-pico pico debug-probe", "flash", "!several boards found"),
    ("nucleo other-nucleo", "flash --board nucleo-f401re", "!several boards found"),
    // `--probe`.
    ("v2 nucleo", "flash --probe 0483", "probe 066F as nucleo-f401re"),
    ("v2 nucleo", "flash --probe 0D28:0204:9904ab", "probe 9904AB as microbit-v2"),
    ("v2 nucleo", "flash --probe 1366", "!no board's probe matches 1366, among 0d28"),
    ("v1 v2", "flash --probe 0d28", "!--board microbit-v1 --probe 0d28:0204:9900AB`"),
    ("v1 v2", "flash --probe 0d28 --board microbit-v1", "probe 9900AB as microbit-v1"),
    ("nucleo", "flash --board black-pill --probe 0483", "probe 066F as black-pill"),
    ("nucleo blank-pico", "flash --board pico --probe 066F", "probe 066F as pico"),
    ("v2 blank-pico", "flash --board pico --probe 9904AB", "!no pico's probe matches"),
    // A probe that identifies no dev board.
    ("j-link", "flash", "!can't tell the board behind 1366:0105:77 (j-link); pass --board"),
    ("j-link", "flash --board nucleo-f401re", "probe 77 as nucleo-f401re"),
    ("j-link v2", "flash", "!or `marble flash --board NAME --probe 1366:0105:77`"),
    ("j-link v2", "send", "port v2"),
    ("j-link pico", "flash --board pico", "!--drive pico` or `marble flash --board pico --probe 1366:0105:77`"),
    ("j-link nucleo", "flash --board black-pill", "probe 77 as black-pill"),
    // Linux with no udev rules, where no probe opens.
    ("no-udev v2", "flash", "drive v2"),
    ("no-udev v2", "logs", "!permission denied"),
    ("no-udev v2", "flash --probe 9904AB", "!permission denied"),
    ("no-udev debug-probe", "flash", "!permission denied; no board's drive either"),
    ("no-udev v2 debug-probe", "flash", "!several boards found"),
];

/// A dev board that a user might add, which has no probe and no drive of its own.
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

/// A computer that can only be looked at. Each port and each drive is named after its board.
struct Desk {
    probes: Vec<ProbeId>,
    ports: Vec<Port>,
    /// The folders that drives are mounted on. Those that don't exist may not be read.
    drives: Vec<PathBuf>,
    media: TempDir,
    are_probes_forbidden: bool,
}

impl Desk {
    fn with(things: &str) -> Self {
        const DAPLINK: (u16, u16) = (0x0d28, 0x0204);
        const ST_LINK: (u16, u16) = (0x0483, 0x374b);
        let mut desk = Self {
            probes: Vec::new(),
            ports: Vec::new(),
            drives: Vec::new(),
            media: tempfile::tempdir().unwrap(),
            are_probes_forbidden: false,
        };
        for name in things.split_whitespace() {
            let own_port = |product, serial| {
                Port::on_usb(name.into(), (0x2e8a, 0x000a), Some(product), Some(serial))
            };
            match name {
                "v1" => desk.plug_probe(name, DAPLINK, "9900AB", drive_files::V1),
                "v2" => desk.plug_probe(name, DAPLINK, "9904AB", drive_files::V2),
                "other-v2" => desk.plug_probe(name, DAPLINK, "9906CD", drive_files::V2),
                "nucleo" => desk.plug_probe(name, ST_LINK, "066F", drive_files::NUCLEO),
                "other-nucleo" => desk.plug_probe(name, ST_LINK, "0670", drive_files::OTHER_NUCLEO),
                "debug-probe" => desk.plug_probe(name, (0x2e8a, 0x000c), "E661", &[]),
                "j-link" => desk.plug_probe(name, (0x1366, 0x0105), "77", &[]),
                "blank-pico" => desk.plug_drive(name, drive_files::PICO),
                "blank-pico-2" => desk.plug_drive(name, drive_files::PICO_2),
                "hidden-pico" => desk.drives.push(desk.media.path().join("RPI-RP2")),
                "efi" => desk.drives.push(desk.media.path().join("efi")),
                "pico" => desk.ports.push(own_port("marble", "marble_E660")),
                "pico-on-windows" => desk.ports.push(own_port("USB Serial", "MARBLE_E660")),
                "older-pico-on-windows" => desk.ports.push(own_port("USB Serial", "MARBLE")),
                "micropython" => desk.ports.push(own_port("Board in FS mode", "E661")),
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
        if !files.is_empty() {
            self.plug_drive(name, files);
        }
    }

    fn plug_drive(&mut self, name: &str, files: &[File]) {
        let folder = self.media.path().join(name);
        fs::rename(drive(files).keep(), &folder).unwrap();
        self.drives.push(folder);
    }

    /// What `command` chooses, in the words of [`CASES`], or else its error.
    fn choice(&self, command: &str) -> Result<String, String> {
        let option = |name: &str| {
            let (_, rest) = command.split_once(&format!("{name} "))?;
            Some(rest.split(" --").next()?.trim_matches(['\'', '"']))
        };
        let chooser = Chooser {
            computer: self,
            wanted: option("--board").map(|it| DevBoard::named(it).unwrap_or(&BLACK_PILL)),
            selector: option("--probe"),
            command: command.split(" --").next().unwrap().into(),
        };
        let describe = |route| match route {
            Route::Drive(drive) => format!("drive {}", drive.path().file_name().unwrap().display()),
            Route::Probe(probe) => {
                let serial_number = probe.id.serial_number.unwrap();
                format!("probe {serial_number} as {}", probe.dev_board.name)
            }
        };
        let choice = match (command.split(' ').next(), option("--drive")) {
            (Some("send"), _) => chooser.port().map(|port| format!("port {port}")),
            (Some("logs"), _) => chooser.probe().map(Route::Probe).map(describe),
            (_, Some(path)) => Drive::at(self, Path::new(path), chooser.wanted)
                .map(Route::Drive)
                .map(describe),
            (_, None) => chooser.probe_or_drive().map(describe),
        };
        choice.map_err(|failure| match failure {
            Failure::Device(message) => message,
            other => panic!("{other:?} has the wrong exit code"),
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
        self.drives.iter().map(Volume::at).collect()
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        if !folder.exists() {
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

    fn greet(&self, _: &str) -> Greeting {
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
        let outcome = Desk::with(things).choice(command);
        let is_expected = match (&outcome, expected.strip_prefix('!')) {
            (Ok(choice), _) => choice == expected,
            (Err(message), words) => words.is_some_and(|it| message.contains(it)),
        };
        assert!(is_expected, "`{command}` with {things}: {outcome:?}");
    }
}

#[test]
fn on_every_desk_flash_takes_the_only_board_that_fits_or_gives_a_command_for_each() {
    // Each board has its model, and its choice when its probe opens and when it does not.
    const BOARDS: [(&str, &str, [&str; 2]); 6] = [
        (
            "v1",
            "microbit-v1",
            ["probe 9900AB as microbit-v1", "drive v1"],
        ),
        (
            "v2",
            "microbit-v2",
            ["probe 9904AB as microbit-v2", "drive v2"],
        ),
        (
            "other-v2",
            "microbit-v2",
            ["probe 9906CD as microbit-v2", "drive other-v2"],
        ),
        (
            "nucleo",
            "nucleo-f401re",
            ["probe 066F as nucleo-f401re", "drive nucleo"],
        ),
        ("blank-pico", "pico", ["drive blank-pico"; 2]),
        ("pico", "pico", ["drive pico"; 2]),
    ];
    let names = DEV_BOARDS.iter().chain([&BLACK_PILL]).map(|it| it.name);
    let wishes = Vec::from_iter(names.map(Some).chain([None]));
    for subset in 0..1 << BOARDS.len() {
        let present = (BOARDS.iter().enumerate()).filter(|(index, _)| subset >> index & 1 == 1);
        let present = Vec::from_iter(present.map(|(_, board)| board));
        let things = Vec::from_iter(present.iter().map(|(name, ..)| *name)).join(" ");
        let mut desk = Desk::with(&things);
        for (wanted, is_forbidden) in wishes.iter().flat_map(|it| [(it, false), (it, true)]) {
            desk.are_probes_forbidden = is_forbidden;
            let fitting = present
                .iter()
                .filter(|(_, model, _)| wanted.is_none_or(|it| it == *model));
            let expected =
                Vec::from_iter(fitting.map(|(.., choices)| choices[usize::from(is_forbidden)]));
            let command = wanted.map_or("flash".into(), |it| format!("flash --board {it}"));
            let outcome = desk.choice(&command);
            assert_eq!(
                outcome.is_ok(),
                expected.len() == 1,
                "`{command}` with {things}"
            );
            let chosen = match outcome {
                Ok(choice) => vec![choice],
                Err(message) => {
                    let commands = message
                        .split('`')
                        .filter_map(|it| it.strip_prefix("marble "));
                    commands.map(|it| desk.choice(it).unwrap()).collect()
                }
            };
            assert_eq!(chosen, expected, "`{command}` with {things}");
        }
    }
}
