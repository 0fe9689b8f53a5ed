//! Chooses the dev board that the user means, among all that is plugged in.
//!
//! A dev board shows as a debug probe, a drive or a serial port, and one rule chooses among each of
//! those: drop what is identified as another dev board, and require exactly one of the rest.
//! `flash` prefers a probe, and looks at the drives only if no probe is left or it does not open.
//!
//! No message here advises the user to leave an option out, since a command with fewer options may
//! write to another of the user's boards.

use std::fmt::Display;

use super::computer::Computer;
use super::dev_board::{self, DEV_BOARDS, DevBoard};
use super::drive::Drive;
use super::link::ports::Port;
use super::probe_id::{ChosenProbe, ProbeId};
use crate::base::failure::{Failure, Result};

/// What the user has said about the dev board, and the computer to look for it on.
pub struct Chooser<'a> {
    /// The computer that the dev boards are plugged into.
    pub computer: &'a dyn Computer,
    /// The value of `--board`.
    pub named: Option<&'static DevBoard>,
    /// The dev board that the image of `--elf` was made for. Unlike `--board`, it overrides no guess.
    pub images_board: Option<&'static DevBoard>,
    /// The value of `--probe`.
    pub selector: Option<&'a str>,
}

/// The way by which firmware gets onto a dev board.
pub enum Route {
    /// Through a debug probe.
    Probe(ChosenProbe),
    /// As a file on a drive.
    Drive(Drive),
}

/// One of the ways in which a dev board shows on the computer.
trait Connection: Display {
    /// The option that names one connection of this kind.
    const OPTION: &str;

    /// The dev board that it leads to, if that is known.
    fn dev_board(&self) -> Option<&'static DevBoard>;
}

impl Connection for ProbeId {
    const OPTION: &str = "--probe";

    fn dev_board(&self) -> Option<&'static DevBoard> {
        self.usual_dev_board()
    }
}

impl Connection for Drive {
    const OPTION: &str = "--drive";

    fn dev_board(&self) -> Option<&'static DevBoard> {
        Some(self.dev_board)
    }
}

impl Connection for Port {
    const OPTION: &str = "--port";

    fn dev_board(&self) -> Option<&'static DevBoard> {
        self.dev_board
    }
}

impl Chooser<'_> {
    /// The path of the dev board's serial port. A port that identifies no dev board is offered, but
    /// never taken.
    pub fn port(&self) -> Result<String> {
        let all = self.computer.ports();
        let known = all
            .iter()
            .filter(|it| it.dev_board.is_some() && !is_second_port(it, &all));
        if let Some(port) = self.only(known.cloned().collect(), |_| false)? {
            return Ok(port.path);
        }
        let wanted = self.wanted().map_or("known board", |it| it.name);
        Err(Failure::Device(if all.is_empty() {
            "no serial port found; plug in a board, or pass --port or --emulate".into()
        } else {
            format!(
                "no {wanted} found; plug one in, pass --emulate, or pass --port with one of: {}",
                list(&all)
            )
        }))
    }

    /// The dev board's debug probe.
    pub fn probe(&self) -> Result<ChosenProbe> {
        self.usable_probe()?
    }

    /// The dev board's debug probe if one opens, and otherwise its drive.
    pub fn probe_or_drive(&self) -> Result<Route> {
        let no_probe = match self.usable_probe()? {
            Err(failure) if self.selector.is_none() => failure,
            probe => return probe.map(Route::Probe),
        };
        if let Some(drive) = self.only(Drive::all(self.computer), |_| false)? {
            return Ok(Route::Drive(drive));
        }
        let no_drive = Drive::why_none(self.computer, self.wanted());
        Err(match no_probe {
            Failure::Usage(reason) => Failure::Usage(format!("{reason}; {no_drive}")),
            other => Failure::Device(format!("{}; {no_drive}", other.into_message())),
        })
    }

    fn wanted(&self) -> Option<&'static DevBoard> {
        self.named.or(self.images_board)
    }

    /// The rule. It drops what leads to another dev board than the wanted one, unless the user has
    /// `overridden` that, and fails if more than one is left.
    fn only<T: Connection>(
        &self,
        mut found: Vec<T>,
        overridden: impl Fn(&T) -> bool,
    ) -> Result<Option<T>> {
        found.retain(|it| match (self.wanted(), it.dev_board()) {
            (Some(wanted), Some(its)) => wanted == its || overridden(it),
            _ => true,
        });
        if found.len() <= 1 {
            return Ok(found.pop());
        }
        let board = if self.wanted().is_none() {
            "--board or "
        } else {
            ""
        };
        Err(Failure::Device(format!(
            "several boards found; unplug all but one, or choose with {board}{}: {}",
            T::OPTION,
            list(&found)
        )))
    }

    /// The inner error says why no probe can be used, which leaves the drives to try. The outer one
    /// ends the command.
    fn usable_probe(&self) -> Result<Result<ChosenProbe>> {
        let selected = match self.selected_probes() {
            Ok(selected) => selected,
            Err(failure) => return Ok(Err(failure)),
        };
        let overridden = |probe: &ProbeId| self.overrides(probe, &selected);
        let Some(id) = self.only(selected.clone(), overridden)? else {
            return Ok(Err(self.why_no_probe(&selected)));
        };
        if let Err(reason) = self.computer.try_probe(&id) {
            return Ok(Err(Failure::Device(reason)));
        }
        let dev_board = self.wanted().or(id.usual_dev_board()).ok_or_else(|| {
            Failure::Device(format!(
                "can't tell the board behind {id}; pass --board with one of: {}",
                dev_board::names(DEV_BOARDS)
            ))
        })?;
        Ok(Ok(ChosenProbe {
            id,
            dev_board,
            is_named_by_user: self.named.is_some(),
        }))
    }

    /// The probes that match `--probe`, or all of them.
    fn selected_probes(&self) -> Result<Vec<ProbeId>> {
        let all = self.computer.probes().map_err(Failure::Device)?;
        let Some(selector) = self.selector else {
            return Ok(all);
        };
        let matching = all.iter().filter(|it| it.matches(selector)).cloned();
        let selected = Vec::from_iter(matching.chain(ProbeId::on_socket(selector)));
        if selected.is_empty() && !all.is_empty() {
            return Err(Failure::Device(format!(
                "no such probe; pass --probe with one of: {}",
                list(&all)
            )));
        }
        Ok(selected)
    }

    /// Whether `--board` overrides the dev board that usually has `probe`, one of the `selected`.
    ///
    /// A probe whose serial number identifies a dev board is soldered to it. Any other can be wired
    /// to anything, as an ST-LINK to a Black Pill, so its usual dev board is only a guess. That guess
    /// still stands if the named dev board is likelier to be elsewhere.
    fn overrides(&self, probe: &ProbeId, selected: &[ProbeId]) -> bool {
        let (Some(named), Some(usual)) = (self.named, probe.usual_dev_board()) else {
            return false;
        };
        let is_guess = usual.probe_serial_prefixes.is_empty();
        let is_likelier_elsewhere = || match selected {
            // A Nucleo is left alone when the Pico beside it is meant.
            [_] => {
                self.selector.is_none()
                    && Drive::all(self.computer)
                        .iter()
                        .any(|it| it.dev_board == named)
            }
            // Among several probes, a dev board that comes with its own is not behind another's.
            _ => !named.probe_usb_ids.is_empty(),
        };
        is_guess && !is_likelier_elsewhere()
    }

    /// The failure when none of the `selected` probes is left.
    fn why_no_probe(&self, selected: &[ProbeId]) -> Failure {
        let Some(wanted) = self.wanted().filter(|_| !selected.is_empty()) else {
            return Failure::Device("no debug probe found".into());
        };
        let reason = format!("no {}'s probe found, only {}", wanted.name, list(selected));
        // Naming another board than the only one there is bad usage.
        match selected {
            [_] => Failure::Usage(reason),
            _ => Failure::Device(reason),
        }
    }
}

/// Whether `port` is the only probe's port of a dev board that has a port of its own among `all`. A
/// Pico on its own cable and on a Debug Probe is one board with two ports.
fn is_second_port(port: &Port, all: &[Port]) -> bool {
    let same_board = all.iter().filter(|it| it.dev_board == port.dev_board);
    let (own, probes): (Vec<_>, Vec<_>) = same_board.partition(|it| it.is_native_usb);
    !port.is_native_usb && own.len() == 1 && probes.len() == 1
}

fn list(connections: &[impl Connection]) -> String {
    Vec::from_iter(connections.iter().map(ToString::to_string)).join(", ")
}
