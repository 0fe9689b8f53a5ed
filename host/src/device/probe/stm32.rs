//! A probe can't reach an STM32 that sleeps, unless DBGMCU_CR has DBG_SLEEP set.

use std::sync::Arc;

use probe_rs::architecture::arm::sequences::ArmDebugSequence;
use probe_rs::architecture::arm::{ArmDebugInterface, ArmError, FullyQualifiedApAddress};
use probe_rs::config::DebugSequence;
use probe_rs::{CoreType, Permissions, Target};

/// probe-rs sets the bit when it attaches, and puts the old value back when it leaves: after the
/// reset, and so over what the new firmware has set. This keeps the first half only.
pub(super) fn keep_debug_in_sleep(chip: &mut Target) {
    if let DebugSequence::Arm(sequence) = &mut chip.debug_sequence {
        *sequence = Arc::new(KeepDebugInSleep(Arc::clone(sequence)));
    }
}

#[derive(Debug)]
struct KeepDebugInSleep(Arc<dyn ArmDebugSequence>);

impl ArmDebugSequence for KeepDebugInSleep {
    fn debug_device_unlock(
        &self,
        interface: &mut dyn ArmDebugInterface,
        ap: &FullyQualifiedApAddress,
        permissions: &Permissions,
    ) -> Result<(), ArmError> {
        self.0.debug_device_unlock(interface, ap, permissions)?;
        // Under reset, probe-rs lets go before it enables debugging. Until that is on the core
        // ignores the request to halt at reset, and runs its firmware back to sleep.
        self.debug_core_start(interface, ap, CoreType::Armv7em, None, None)
    }
}
