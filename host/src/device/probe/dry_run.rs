//! Runs probe-rs's loader against a chip's real memory map and flash algorithm, with no chip.

use std::error::Error;
use std::sync::Arc;

use probe_rs::architecture::arm::sequences::ArmDebugSequence;
use probe_rs::architecture::arm::{ArmDebugInterface, ArmError, FullyQualifiedApAddress};
use probe_rs::config::{DebugSequence, Registry};
use probe_rs::flashing::DownloadOptions;
use probe_rs::integration::FakeProbe;
use probe_rs::{CoreType, Permissions};

use super::cause;
use super::download::load;
use crate::base::failure::{Failure, Result};
use crate::device::dev_board::DevBoard;
use crate::device::image::Image;

/// Succeeds if probe-rs would accept `image` for the chip of `dev_board`.
pub fn dry_run(dev_board: &DevBoard, image: &Image) -> Result {
    load_into_fake_probe(dev_board, image).map_err(|error| {
        Failure::Device(format!(
            "the {} would not take the image: {}",
            dev_board.chip,
            cause(&*error)
        ))
    })
}

fn load_into_fake_probe(dev_board: &DevBoard, image: &Image) -> Result<(), Box<dyn Error>> {
    let mut chip = Registry::from_builtin_families().get_target_by_name(dev_board.chip)?;
    chip.debug_sequence = DebugSequence::Arm(Arc::new(AbsentCore));
    let mut session = FakeProbe::new()
        .into_probe()
        .attach(chip, Permissions::new())?;
    let mut options = DownloadOptions::new();
    options.dry_run = true;
    Ok(load(&mut session, image, options)?)
}

/// A debug sequence that keeps probe-rs from touching the core. The chips' own sequences do not
/// work with the fake probe: it panics in the nRF52's, never finishes the RP2040's, and prints to
/// standard output in the others.
#[derive(Debug)]
struct AbsentCore;

impl ArmDebugSequence for AbsentCore {
    fn debug_core_start(
        &self,
        _: &mut dyn ArmDebugInterface,
        _: &FullyQualifiedApAddress,
        _: CoreType,
        _: Option<u64>,
        _: Option<u64>,
    ) -> Result<(), ArmError> {
        Ok(())
    }

    fn on_attach(
        &self,
        _: &mut dyn ArmDebugInterface,
        _: &FullyQualifiedApAddress,
        _: CoreType,
    ) -> Result<(), ArmError> {
        Err(ArmError::CoreDisabled)
    }
}
