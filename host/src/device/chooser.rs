//! Chooses the dev board that the user means, among all that is plugged in.
//!
//! There is one rule. List the dev boards, each once. Drop those that are identified as another than
//! the wanted one. Require exactly one, and only then take its probe, its drive or its port.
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

/// A probe, a drive or a port: the dev board that it identifies, and the option that names it.
type Connection = (Option<&'static DevBoard>, String);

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
        let (probes, mut drives) = (self.probes(), Drive::all(self.computer));
        drives.retain(|it| self.wants(it.dev_board));
        let listed = probes.as_deref().unwrap_or_default();
        let opens = |probe: &&ProbeId| self.computer.try_probe(probe).is_ok();
        let by_drive = |it: &Drive| (Some(it.dev_board), format!("--drive {}", quote(it.path())));
        let by_port = |it: &Port| (it.dev_board, "--drive PATH".into());
        self.refuse_several(&[
            Vec::from_iter(listed.iter().filter(opens).map(by_probe)),
            Vec::from_iter(drives.iter().map(by_drive)),
            Vec::from_iter(listed.iter().map(by_probe)),
            Vec::from_iter(self.ports(false).iter().map(by_port)),
        ])?;

        match (self.open(probes), drives.pop()) {
            // Nothing on USB shows that a Debug Probe is wired to this Pico, and not to another.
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
        self.refuse_several(&[probes.iter().flatten().map(by_probe).collect()])?;
        ChosenProbe::new(self.open(probes).map_err(Failure::Device)?, self.wanted)
    }

    /// For `send`: the path of the dev board's serial port. A port that identifies no dev board is
    /// offered, but never taken.
    pub fn port(&self) -> Result<String> {
        let ports = [self.ports(true), self.ports(false)];
        let by_port = |it: &Port| (it.dev_board, format!("--port {}", quote(&it.path)));
        self.refuse_several(&ports.each_ref().map(|it| it.iter().map(by_port).collect()))?;
        if let Some(port) = ports.into_iter().flatten().next() {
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

    /// Fails if `views` show several dev boards, with the command that picks each.
    ///
    /// A view holds one kind of connection, of which a dev board has at most one. So there are as
    /// many boards of a model as its fullest view shows. Among equals, the first view names them.
    fn refuse_several(&self, views: &[Vec<Connection>]) -> Result {
        let models = DEV_BOARDS.iter().map(Some).chain([None]);
        let by_model = Vec::from_iter(models.filter_map(|model| {
            let views = views
                .iter()
                .map(|view| Vec::from_iter(view.iter().filter(|it| it.0 == model)));
            views.rev().max_by_key(Vec::len)
        }));
        let boards = by_model.concat();
        if boards.len() <= 1 {
            return Ok(());
        }
        let is_name_enough = self.selector.is_none()
            && by_model.iter().all(|boards| boards.len() <= 1)
            && boards.iter().all(|(model, _)| model.is_some());
        let commands = boards.iter().map(|(model, option)| {
            let name = self.wanted.or(*model).map_or("NAME", |it| it.name);
            let option = if is_name_enough { "" } else { option };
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

    /// The ports that may be meant: those of the chips' own USB, or else those of their probes.
    fn ports(&self, is_native_usb: bool) -> Vec<Port> {
        let mut ports = self.computer.ports();
        ports.retain(|it| it.is_native_usb == is_native_usb);
        ports.retain(|it| it.dev_board.is_some_and(|it| self.wants(it)));
        ports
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
    let option = format!("--probe {}", quote(probe.selector()));
    (probe.usual_dev_board(), option)
}

fn list(connections: &[impl Display]) -> String {
    Vec::from_iter(connections.iter().map(ToString::to_string)).join(", ")
}
