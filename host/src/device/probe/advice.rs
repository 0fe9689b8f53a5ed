//! Turns probe-rs's errors into messages that say what to do, when a probe won't open or a chip
//! won't answer.

use std::io::ErrorKind::PermissionDenied;

use probe_rs::Error;
use probe_rs::architecture::arm::ArmError;
use probe_rs::probe::{DebugProbeError, ProbeCreationError};

use super::cause;
use crate::base::shell::quote;
use crate::device::dev_board::DriveKind;
use crate::device::probe_id::{ChosenProbe, ProbeId};

/// The command that flashes the dev board behind `probe`, whatever else is plugged in.
pub(super) fn flash_command(probe: &ChosenProbe) -> String {
    let (selector, name) = (quote(probe.id.selector()), probe.dev_board.name);
    format!("marble flash --probe {selector} --board {name}")
}

/// The message for a probe that Linux does not let the user open.
pub(super) fn denied(probe: &ProbeId) -> String {
    format!(
        "permission denied for the probe {probe}, or for its hidraw node; \
         install probe-rs's udev rules and plug it in again"
    )
}

/// The message for a probe that is listed but does not open.
pub(super) fn cant_open(probe: &ProbeId, error: &DebugProbeError) -> String {
    use DebugProbeError::{ProbeCouldNotBeCreated, Usb};

    let reason = cause(error);
    let is_denied = match error {
        // The probe has just been listed, so it exists. On Linux, probe-rs reports it as not found
        // when the user may not open its hidraw node.
        ProbeCouldNotBeCreated(ProbeCreationError::NotFound) => cfg!(target_os = "linux"),
        ProbeCouldNotBeCreated(ProbeCreationError::Usb(error)) | Usb(error) => {
            error.kind() == PermissionDenied && cfg!(target_os = "linux")
        }
        _ => false,
    };
    if is_denied {
        return denied(probe);
    }
    let remedy = update_advice(probe, &reason).unwrap_or("close any debugger that uses it");
    format!("can't open the probe {probe} ({reason}); {remedy}")
}

/// The message for a chip that does not answer through an open probe.
pub(super) fn cant_reach(probe: &ChosenProbe, error: &Error) -> String {
    let chip = probe.dev_board.chip;
    if is_locked(error) {
        // Owners of locked micro:bits report that copying any image to the drive unlocks them.
        let by_drive = match probe.dev_board.drive {
            Some(DriveKind::DapLink) => ", and so does `marble flash --drive PATH` on its drive",
            _ => "",
        };
        return format!(
            "the {chip} is locked; `{} --erase-locked` unlocks it \
             by erasing all that it holds{by_drive}",
            flash_command(probe)
        );
    }
    let reason = cause(error);
    let remedy =
        update_advice(&probe.id, &reason).unwrap_or("check its power and wiring, and --board");
    format!("can't reach the {chip} ({reason}); {remedy}")
}

/// probe-rs asks for permission to erase only when the chip is locked and erasing would unlock it.
fn is_locked(error: &Error) -> bool {
    matches!(
        error,
        Error::MissingPermissions(_) | Error::Arm(ArmError::MissingPermissions(_))
    )
}

/// How to update the probe, if `reason` says that its firmware is too old. The error's text is
/// searched because probe-rs keeps its type private. The vendors are Raspberry Pi and ST.
fn update_advice(probe: &ProbeId, reason: &str) -> Option<&'static str> {
    reason.contains("outdated").then_some(match probe.ids.0 {
        0x2e8a => {
            "hold the probe's own BOOTSEL button while you plug it in, \
             and copy Raspberry Pi's latest debugprobe.uf2 to its drive"
        }
        0x0483 => "update it with ST's firmware upgrade tool, STSW-LINK007",
        _ => "update the probe's firmware with its maker's tool",
    })
}

#[cfg(test)]
mod tests {
    use std::{fmt, io};

    use probe_rs::probe::ProbeError;

    use super::*;
    use crate::device::dev_board::DevBoard;

    /// Stands in for the private error types of probe-rs's drivers.
    #[derive(Debug)]
    struct Outdated;

    impl fmt::Display for Outdated {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("The firmware on the probe is outdated")
        }
    }

    impl std::error::Error for Outdated {}
    impl ProbeError for Outdated {}

    fn probe(ids: (u16, u16), serial_number: &str) -> ProbeId {
        ProbeId {
            ids,
            serial_number: Some(serial_number.into()),
            name: "Probe".into(),
        }
    }

    fn chosen(id: ProbeId, dev_board: &str) -> ChosenProbe {
        ChosenProbe {
            id,
            dev_board: DevBoard::named(dev_board).unwrap(),
        }
    }

    fn advice(vendor: u16, error: ProbeCreationError) -> String {
        cant_open(&probe((vendor, 1), "7"), &error.into())
    }

    #[test]
    fn an_outdated_probe_is_told_how_to_update() {
        assert!(advice(0x2e8a, Outdated.into()).ends_with("debugprobe.uf2 to its drive"));
        assert!(advice(0x0483, Outdated.into()).ends_with("STSW-LINK007"));
        let at_attach = Error::Probe(Outdated.into());
        let nucleo = chosen(probe((0x0483, 1), "7"), "nucleo-f401re");
        let advice = cant_reach(&nucleo, &at_attach);
        assert!(advice.ends_with("STSW-LINK007"));
    }

    #[test]
    fn a_locked_microbit_is_offered_both_ways_to_unlock_it() {
        let locked = Error::MissingPermissions("erase_all".into());
        let microbit = chosen(probe((0x0d28, 0x0204), "9904"), "microbit-v2");
        let advice = cant_reach(&microbit, &locked);
        assert!(
            advice.contains("--probe 0d28:0204:9904 --board microbit-v2 --erase-locked`")
                && advice.contains("--drive PATH")
        );
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_denied_node_needs_udev_rules() {
        let denied = ProbeCreationError::Usb(PermissionDenied.into());
        for error in [ProbeCreationError::NotFound, denied] {
            assert!(advice(0x0d28, error).contains("udev rules"));
        }
    }

    #[test]
    fn only_a_busy_probe_blames_a_debugger() {
        let busy = ProbeCreationError::Usb(io::ErrorKind::ResourceBusy.into());
        assert!(advice(0x0d28, busy).ends_with("close any debugger that uses it"));
    }
}
