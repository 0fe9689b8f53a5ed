//! Chooses the dev board that the user means, among all that is plugged in.
//!
//! There is one rule. List the dev boards, each once. Drop those that are known to be of a
//! different model than the wanted one. Require exactly one, and only then take its probe, its
//! drive or its port.
//!
//! No message here advises the user to leave an option out, since a command with fewer options may
//! write to another of the user's boards.

use std::fmt::Display;

use super::computer::Computer;
use super::dev_board::{DEV_BOARDS, DevBoard};
use super::drive::Drive;
use super::link::ports::Port;
use super::probe_id::{ChosenProbe, ProbeId};
use crate::base::failure::{Failure, Result};
use crate::base::shell::quote;

/// What the user has said about the dev board, and the computer to look for it on.
pub struct Chooser<'a> {
    /// The computer that the dev boards are plugged into.
    pub computer: &'a dyn Computer,
    /// The dev board that `--board` names, or else the one that the image was made for.
    pub wanted: Option<&'static DevBoard>,
    /// The value of `--probe`.
    pub selector: Option<&'a str>,
    /// The user's command without the options that choose, such as `flash --elf my.elf`.
    pub command: String,
}

/// The way by which firmware gets onto a dev board.
pub enum Route {
    /// Through a debug probe.
    Probe(ChosenProbe),
    /// As a file on a drive.
    Drive(Drive),
}

/// A probe, a drive or a port that may be the one that the user means.
#[derive(Clone)]
struct Connection {
    /// The model of dev board that it belongs to, if it shows that.
    model: Option<&'static DevBoard>,
    /// The option that picks it, such as `--port /dev/ttyACM0`.
    option: String,
}

/// The dev boards that are plugged in, each by one of its connections.
///
/// One board may show up as a probe, a drive and a port at once, and nothing says which of those belong
/// together. But it has at most one of each kind. So two micro:bit probes and one micro:bit drive are
/// two micro:bits: for each model, the kind with the most connections counts the boards.
#[derive(Default)]
struct Census {
    boards: Vec<Connection>,
}

impl Census {
    /// Counts all `connections` of one kind. If they show no more boards of a model than an earlier kind
    /// did, that earlier kind goes on naming the boards.
    fn add_kind(&mut self, connections: impl Iterator<Item = Connection>) {
        let connections = Vec::from_iter(connections);
        let mut boards = Vec::new();
        for model in DEV_BOARDS.iter().map(Some).chain([None]) {
            let known = of_model(&self.boards, model);
            let shown = of_model(&connections, model);
            boards.extend(if shown.len() > known.len() {
                shown
            } else {
                known
            });
        }
        self.boards = boards;
    }

    /// Whether each board is of a known model, and the only one of that model.
    fn are_models_distinct(&self) -> bool {
        let is_unique = |board: &Connection| of_model(&self.boards, board.model).len() == 1;
        self.boards
            .iter()
            .all(|board| board.model.is_some() && is_unique(board))
    }
}

fn of_model(connections: &[Connection], model: Option<&DevBoard>) -> Vec<Connection> {
    connections
        .iter()
        .filter(|it| it.model == model)
        .cloned()
        .collect()
}

impl Chooser<'_> {
    /// For `flash`: the dev board's debug probe if that opens, and otherwise its drive.
    pub fn probe_or_drive(&self) -> Result<Route> {
        if self.selector.is_some() {
            return self.probe().map(Route::Probe);
        }
        // Someone who holds a BOOTSEL button means that board, even if marble can't write to it.
        if let (None, Some(reason)) = (self.wanted, Drive::unusable_bootloader(self.computer)) {
            let message = format!("{reason}; to flash another board, pass --board");
            return Err(Failure::Device(message));
        }
        let probes = self.probes();
        let mut drives = Drive::all(self.computer);
        drives.retain(|it| self.wants(it.dev_board));
        let listed_probes = probes.as_deref().unwrap_or_default();
        let opens = |probe: &&ProbeId| self.computer.try_probe(probe).is_ok();

        // The kinds come in the order in which they are worth advising. The probes come twice, because
        // one that does not open is worse advice than a drive, and yet shows that a board is there.
        let mut census = Census::default();
        census.add_kind(listed_probes.iter().filter(opens).map(by_probe));
        census.add_kind(drives.iter().map(by_drive));
        census.add_kind(listed_probes.iter().map(by_probe));
        // A probe's port shows a board whose drive is not mounted, and whose probe is not listed.
        census.add_kind(self.probe_ports().iter().map(by_unmounted_drive));
        self.refuse_several(&census)?;

        match (self.open(probes), drives.pop()) {
            // A bootloader's drive wins over a probe, because nothing on USB shows that a Debug Probe
            // is wired to this Pico, and not to another.
            (_, Some(drive)) if drive.is_bootloader() => Ok(Route::Drive(drive)),
            (Ok(probe), _) => ChosenProbe::new(probe, self.wanted).map(Route::Probe),
            (Err(_), Some(drive)) => Ok(Route::Drive(drive)),
            (Err(no_probe), None) => {
                let no_drive = Drive::why_none(self.computer, self.wanted);
                Err(Failure::Device(format!("{no_probe}; {no_drive}")))
            }
        }
    }

    /// For `logs` and `--probe`: the only debug probe that may be meant.
    pub fn probe(&self) -> Result<ChosenProbe> {
        let probes = self.probes();
        let mut census = Census::default();
        census.add_kind(probes.iter().flatten().map(by_probe));
        self.refuse_several(&census)?;
        ChosenProbe::new(self.open(probes).map_err(Failure::Device)?, self.wanted)
    }

    /// For `send`: the path of the dev board's serial port. A port that identifies no dev board is
    /// offered, but never taken.
    pub fn port(&self) -> Result<String> {
        let native_ports = self.native_ports();
        let probe_ports = self.probe_ports();
        let mut census = Census::default();
        census.add_kind(native_ports.iter().map(by_port));
        census.add_kind(probe_ports.iter().map(by_port));
        self.refuse_several(&census)?;

        if let Some(port) = native_ports.into_iter().chain(probe_ports).next() {
            return Ok(port.path);
        }
        let wanted = self.wanted.map_or("known board", |it| it.name);
        Err(Failure::Device(match &self.computer.ports()[..] {
            [] => "no serial port found; plug in a board, or pass --port or --emulate".into(),
            all => format!(
                "no {wanted} found; plug one in, pass --emulate, or pass --port with one of: {}",
                list(all)
            ),
        }))
    }

    /// Fails if the `census` has several dev boards, with the command that picks each.
    fn refuse_several(&self, census: &Census) -> Result {
        if census.boards.len() <= 1 {
            return Ok(());
        }
        let is_name_enough = self.selector.is_none() && census.are_models_distinct();
        let commands = census.boards.iter().map(|board| {
            let name = self.wanted.or(board.model).map_or("NAME", |it| it.name);
            let option = if is_name_enough { "" } else { &board.option };
            let command = format!("marble {} --board {name} {option}", self.command);
            format!("`{}`", command.trim_end())
        });
        Err(Failure::Device(format!(
            "several boards found; unplug all but one, or run {}",
            Vec::from_iter(commands).join(" or ")
        )))
    }

    fn wants(&self, dev_board: &DevBoard) -> bool {
        self.wanted.is_none_or(|it| it == dev_board)
    }

    /// The ports that may be meant, among those that a chip's own USB provides, as a Pico's does.
    fn native_ports(&self) -> Vec<Port> {
        self.wanted_ports().filter(|it| it.is_native_usb).collect()
    }

    /// The ports that may be meant, among those that a debug probe provides.
    fn probe_ports(&self) -> Vec<Port> {
        self.wanted_ports().filter(|it| !it.is_native_usb).collect()
    }

    fn wanted_ports(&self) -> impl Iterator<Item = Port> {
        let ports = self.computer.ports().into_iter();
        ports.filter(|port| port.dev_board.is_some_and(|it| self.wants(it)))
    }

    /// The probes that may be meant, of which there is at least one. The error says why there is none.
    fn probes(&self) -> Result<Vec<ProbeId>, String> {
        let mut all = self.computer.probes()?;
        all.extend(self.selector.and_then(ProbeId::on_socket));
        let mut probes = all.clone();
        probes.retain(|it| it.may_be_meant(self.wanted, self.selector));
        if !probes.is_empty() {
            return Ok(probes);
        }
        let (name, others) = (self.wanted.map_or("board", |it| it.name), list(&all));
        Err(match self.selector {
            _ if all.is_empty() => "no debug probe found".into(),
            Some(selector) => format!("no {name}'s probe matches {selector}, among {others}"),
            None if all.iter().any(ProbeId::can_be_rewired) => format!(
                "no {name}'s probe found, only {others}; if one is wired to it, pass --probe"
            ),
            None => format!("no {name}'s probe found, only {others}"),
        })
    }

    /// The only one of `probes`, if it opens.
    fn open(&self, probes: Result<Vec<ProbeId>, String>) -> Result<ProbeId, String> {
        let probe = probes?.remove(0);
        self.computer.try_probe(&probe).map(|()| probe)
    }
}

fn by_probe(probe: &ProbeId) -> Connection {
    Connection {
        model: probe.usual_dev_board(),
        option: format!("--probe {}", quote(probe.selector())),
    }
}

fn by_drive(drive: &Drive) -> Connection {
    Connection {
        model: Some(drive.dev_board),
        option: format!("--drive {}", quote(drive.path())),
    }
}

fn by_port(port: &Port) -> Connection {
    Connection {
        model: port.dev_board,
        option: format!("--port {}", quote(&port.path)),
    }
}

/// The drive of the board that has this `port`. Where it will be mounted is not known.
fn by_unmounted_drive(port: &Port) -> Connection {
    Connection {
        model: port.dev_board,
        option: "--drive PATH".into(),
    }
}

fn list(connections: &[impl Display]) -> String {
    Vec::from_iter(connections.iter().map(ToString::to_string)).join(", ")
}
