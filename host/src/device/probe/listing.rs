//! Lists the debug probes that are plugged in, and finds probe-rs's driver for the chosen one.

use probe_rs::probe::DebugProbeInfo;
use probe_rs::probe::glasgow::GlasgowFactory;
use probe_rs::probe::list::{Accessibility, Lister};

use super::advice;
use super::watchdog::Watchdog;
use crate::device::probe_id::ProbeId;

/// Every probe, including those that the user may not open.
pub fn list() -> Vec<ProbeId> {
    let listed = Lister::new().list_all_with_access();
    listed.iter().map(|probe| identify(&probe.info)).collect()
}

/// Opens the probe and closes it again. The error says why it does not open, and what to do.
pub fn try_open(probe: &ProbeId) -> Result<(), String> {
    let driver = driver_for(probe)?;
    let _watchdog = Watchdog::start();
    let opened = driver.open().map(drop);
    opened.map_err(|error| advice::cant_open(probe, &error))
}

/// What probe-rs needs in order to open the probe.
pub(super) fn driver_for(probe: &ProbeId) -> Result<DebugProbeInfo, String> {
    if probe.is_on_socket() {
        let ((vendor, product), socket) = (probe.ids, probe.serial_number.clone());
        let (name, factory) = (&probe.name, &GlasgowFactory);
        return Ok(DebugProbeInfo::new(
            name, vendor, product, socket, factory, None, false,
        ));
    }
    let mut listed = Lister::new().list_all_with_access().into_iter();
    match listed.find(|it| identify(&it.info) == *probe) {
        Some(found) if found.accessibility == Accessibility::Accessible => Ok(found.info),
        Some(_) => Err(advice::denied(probe)),
        None => Err(format!("the probe {probe} has gone; plug it in again")),
    }
}

fn identify(probe: &DebugProbeInfo) -> ProbeId {
    ProbeId {
        ids: (probe.vendor_id, probe.product_id),
        serial_number: probe.serial_number.clone(),
        name: probe.identifier.clone(),
    }
}
