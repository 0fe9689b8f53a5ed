//! Chooses one of the debug probes that are plugged in.

use probe_rs::probe::glasgow::GlasgowFactory;
use probe_rs::probe::list::{Accessibility, ProbeListItem};
use probe_rs::probe::{DebugProbeInfo, DebugProbeSelector};

use crate::base::failure::Failure;
use crate::device::dev_board::DevBoard;

/// What to do on Linux about a probe that the user may not open.
pub(super) const UDEV_RULES: &str = "install probe-rs's udev rules and plug it in again";

/// Why no probe and dev board could be settled on.
pub enum NoTarget {
    /// There is no probe, or it won't open. Flashing can still go through a drive.
    NoUsableProbe(String),
    /// Any other failure, which ends the command.
    Other(Failure),
}

impl From<Failure> for NoTarget {
    fn from(failure: Failure) -> Self {
        Self::Other(failure)
    }
}

impl From<NoTarget> for Failure {
    fn from(no_target: NoTarget) -> Self {
        match no_target {
            NoTarget::NoUsableProbe(reason) => Self::Device(reason),
            NoTarget::Other(failure) => failure,
        }
    }
}

/// The only probe, or the only one that matches `wanted`, the value of `--probe`. That value is
/// the probe's `VID:PID:SERIAL`, any start of that, or its serial number alone.
pub(super) fn choose(
    probes: &[ProbeListItem],
    wanted: Option<&str>,
) -> Result<DebugProbeInfo, NoTarget> {
    let is_wanted = |probe: &&ProbeListItem| {
        wanted.is_none_or(|wanted| {
            selector(&probe.info)
                .to_lowercase()
                .starts_with(&wanted.to_lowercase())
                || probe.info.serial_number.as_deref() == Some(wanted)
        })
    };
    let matches: Vec<_> = probes.iter().filter(is_wanted).collect();
    Err(NoTarget::NoUsableProbe(match matches.as_slice() {
        [only] if only.accessibility == Accessibility::Accessible => return Ok(only.info.clone()),
        [only] => format!(
            "permission denied for the probe {}; {UDEV_RULES}",
            describe(&only.info)
        ),
        [] if probes.is_empty() => "no debug probe found".into(),
        [] => format!("no such probe; pass --probe with one of: {}", list(probes)),
        _ => {
            let reason = format!(
                "several probes found; pass --probe with one of: {}",
                list(matches)
            );
            return Err(Failure::Device(reason).into());
        }
    }))
}

/// The probe that `wanted` names, if it has probe-rs's form for a Glasgow probe on a socket:
/// `VID:PID:unix:PATH`. Such a probe is never listed, so it has to be described by hand.
pub(super) fn on_socket(wanted: &str) -> Option<DebugProbeInfo> {
    let selector: DebugProbeSelector = wanted.parse().ok()?;
    let socket = selector
        .serial_number
        .filter(|it| it.starts_with("unix:"))?;
    let (vendor, product) = (selector.vendor_id, selector.product_id);
    let factory = &GlasgowFactory;
    Some(DebugProbeInfo::new(
        "Glasgow",
        vendor,
        product,
        Some(socket),
        factory,
        None,
        false,
    ))
}

/// The dev board that usually has this probe.
pub(super) fn dev_board_behind(probe: &DebugProbeInfo) -> Option<&'static DevBoard> {
    let ids = (probe.vendor_id, probe.product_id);
    DevBoard::behind_probe(ids, probe.serial_number.as_deref())
}

/// The probe as messages show it: its value for `--probe`, then its dev board or its own name.
pub(super) fn describe(probe: &DebugProbeInfo) -> String {
    let name =
        dev_board_behind(probe).map_or(probe.identifier.as_str(), |dev_board| dev_board.name);
    format!("{} ({name})", selector(probe))
}

fn selector(probe: &DebugProbeInfo) -> String {
    let ids = format!("{:04x}:{:04x}", probe.vendor_id, probe.product_id);
    match &probe.serial_number {
        Some(serial_number) => format!("{ids}:{serial_number}"),
        None => ids,
    }
}

fn list<'a>(probes: impl IntoIterator<Item = &'a ProbeListItem>) -> String {
    let probes: Vec<_> = probes
        .into_iter()
        .map(|probe| describe(&probe.info))
        .collect();
    probes.join(", ")
}

#[cfg(test)]
pub(super) mod tests {
    use probe_rs::probe::cmsisdap::CmsisDapFactory;

    use super::*;

    pub fn probe(vendor: u16, product: u16, serial_number: &str) -> ProbeListItem {
        let serial_number = Some(serial_number.to_owned());
        let info = DebugProbeInfo::new(
            "Probe",
            vendor,
            product,
            serial_number,
            &CmsisDapFactory,
            None,
            false,
        );
        ProbeListItem::accessible(info)
    }

    fn outcome(probes: &[ProbeListItem], wanted: Option<&str>) -> String {
        match choose(probes, wanted) {
            Ok(probe) => describe(&probe),
            Err(no_target) => Failure::from(no_target).into_message(),
        }
    }

    #[test]
    fn the_only_probe_is_taken() {
        assert_eq!(
            outcome(&[probe(0x0d28, 0x0204, "9904AB")], None),
            "0d28:0204:9904AB (microbit-v2)"
        );
        assert!(outcome(&[], None).starts_with("no debug probe found"));
    }

    #[test]
    fn several_probes_are_listed_until_one_is_named() {
        let probes = [probe(0x0d28, 0x0204, "9900AB"), probe(0x1366, 0x0105, "77")];
        assert_eq!(
            outcome(&probes, None),
            "several probes found; pass --probe with one of: \
             0d28:0204:9900AB (microbit-v1), 1366:0105:77 (Probe)"
        );
        for wanted in ["1366:0105:77", "1366:0105", "77"] {
            assert_eq!(outcome(&probes, Some(wanted)), "1366:0105:77 (Probe)");
        }
        assert!(outcome(&probes, Some("0483")).starts_with("no such probe"));
    }

    #[test]
    fn a_forbidden_probe_gets_advice() {
        let mut forbidden = probe(0x0483, 0x374b, "1");
        forbidden.accessibility = Accessibility::PermissionDenied;
        assert!(outcome(&[forbidden], None).contains("udev rules"));
    }
}
