//! Attaches to the chip behind the chosen debug probe.

use probe_rs::config::Registry;
use probe_rs::probe::{DebugProbeInfo, Probe};
use probe_rs::{MemoryInterface, Permissions, Session};

use super::watchdog::Watchdog;
use super::{advice, cause, listing, stm32};
use crate::base::failure::{Failure, Result};
use crate::base::terminal;
use crate::device::dev_board::DevBoard;
use crate::device::probe_id::ChosenProbe;

/// A probe with its driver, and the dev board that it is wired to.
pub struct Target {
    pub(super) probe: ChosenProbe,
    driver: DebugProbeInfo,
}

impl Target {
    pub fn new(probe: ChosenProbe) -> Result<Self> {
        let driver = listing::driver_for(&probe.id).map_err(Failure::Device)?;
        Ok(Self { probe, driver })
    }

    /// Attaches to the chip, which halts it for a moment. A locked chip is erased if `may_erase`.
    pub(super) fn attach(&self, may_erase: bool, watchdog: &Watchdog) -> Result<Session> {
        let chip = Registry::from_builtin_families().get_target_by_name(self.probe.dev_board.chip);
        let mut chip = chip.map_err(|error| Failure::Device(cause(&error)))?;
        let may_be_asleep = self.probe.dev_board.is_unreachable_asleep;
        if may_be_asleep {
            stm32::keep_debug_in_sleep(&mut chip);
        }
        let permissions = || match Permissions::new() {
            permissions if may_erase => permissions.allow_erase_all(),
            permissions => permissions,
        };

        let mut attached = self.open(watchdog)?.attach(chip.clone(), permissions());
        if attached.is_err() && may_be_asleep {
            match self.open(watchdog)?.attach_under_reset(chip, permissions()) {
                Ok(session) => {
                    terminal::note("the chip was asleep, so it was reset to reach it");
                    attached = Ok(session);
                }
                // When this fails, probe-rs leaves the reset line held, which would stop the board.
                Err(_) => _ = self.open(watchdog)?.target_reset_deassert(),
            }
        }
        watchdog.feed();
        let cant_reach = |error| Failure::Device(advice::cant_reach(&self.probe, &error));
        let mut session = attached.map_err(cant_reach)?;
        if let Some(expected) = &self.probe.dev_board.chip_id {
            let id = session
                .core(0)
                .and_then(|mut core| core.read_word_32(expected.address));
            let id = id.map_err(cant_reach)? & expected.mask;
            if id != expected.value {
                return Err(self.wrong_chip(id, expected.value));
            }
        }
        Ok(session)
    }

    fn open(&self, watchdog: &Watchdog) -> Result<Probe> {
        watchdog.feed();
        let probe = self.driver.open();
        probe.map_err(|error| Failure::Device(advice::cant_open(&self.probe.id, &error)))
    }

    fn wrong_chip(&self, id: u32, expected: u32) -> Failure {
        let DevBoard { name, chip, .. } = self.probe.dev_board;
        Failure::Device(format!(
            "the chip's id is {id:#x}, but a {name}'s {chip} has {expected:#x}, \
             so this is another board; see \"Add a board\" in docs/boards.md"
        ))
    }
}
