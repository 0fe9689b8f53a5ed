//! Keeps an STM32 within reach of the probe after it has been flashed.
//!
//! A probe can't reach an STM32 that sleeps, unless the DBG_SLEEP bit of DBGMCU_CR is set. probe-rs
//! sets that bit when it attaches, and writes the register's old value back when it detaches. That
//! write comes after the reset, so it would clear the bit that the new firmware has just set.

use std::sync::Arc;

use probe_rs::architecture::arm::sequences::ArmDebugSequence;
use probe_rs::architecture::arm::{ArmDebugInterface, ArmError, FullyQualifiedApAddress};
use probe_rs::config::DebugSequence;
use probe_rs::{CoreType, Permissions, Target};

/// Replaces the chip's debug sequence with one that sets the bit, and restores nothing afterwards.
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
        // When it attaches under reset, probe-rs releases the reset line before it enables
        // debugging. The core would then ignore the request to halt at reset, and its firmware
        // would go back to sleep. So debugging is enabled here, while reset is still held.
        self.debug_core_start(interface, ap, CoreType::Armv7em, None, None)
    }
}
