//! Works out which dev board is behind a debug probe, and attaches to its chip.

use probe_rs::config::Registry;
use probe_rs::probe::list::Lister;
use probe_rs::probe::{DebugProbeInfo, Probe};
use probe_rs::{MemoryInterface, Permissions, Session};

use super::choice::{self, NoTarget};
use super::watchdog::Watchdog;
use super::{advice, cause, stm32};
use crate::base::failure::{Failure, Result};
use crate::base::terminal;
use crate::device::dev_board::{self, DEV_BOARDS, DevBoard};

/// A probe, and the dev board that it is wired to.
pub struct Target {
    probe: DebugProbeInfo,
    pub dev_board: &'static DevBoard,
    /// Whether the board came from `--board`, which is trusted. Otherwise it is a guess, which the
    /// chip's id register has to confirm.
    is_named_by_user: bool,
}

impl Target {
    /// Finds the `wanted` probe, or the only one. The dev board is the one that the user `named`,
    /// or else the one that usually has this probe, or else the one that the image was made for.
    pub fn find(
        wanted: Option<&str>,
        named: Option<&'static DevBoard>,
        images_board: Option<&'static DevBoard>,
    ) -> Result<Self, NoTarget> {
        let probe = match wanted.and_then(choice::on_socket) {
            Some(probe) => probe,
            None => choice::choose(&Lister::new().list_all_with_access(), wanted)?,
        };
        let watchdog = Watchdog::start();
        let opened = probe.open().map(drop);
        drop(watchdog);
        opened.map_err(|error| NoTarget::NoUsableProbe(advice::cant_open(&probe, &error)))?;
        let usual = choice::dev_board_behind(&probe);
        // A probe whose serial number identifies a board is soldered to that board, so any other
        // name must be a mistake.
        if let (Some(named), Some(usual)) = (named, usual)
            && !usual.probe_serial_prefixes.is_empty()
            && named != usual
        {
            let (usual, named) = (usual.name, named.name);
            return Err(Failure::Usage(format!(
                "this is a {usual}, not a {named}; leave out --board"
            ))
            .into());
        }
        let dev_board = named.or(usual).or(images_board).ok_or_else(|| {
            let (probe, names) = (choice::describe(&probe), dev_board::names(DEV_BOARDS));
            Failure::Device(format!(
                "can't tell the board behind {probe}; pass --board with one of: {names}"
            ))
        })?;
        Ok(Self {
            probe,
            dev_board,
            is_named_by_user: named.is_some(),
        })
    }

    /// Attaches to the chip, which halts it for a moment. A locked chip is erased if `may_erase`.
    pub(super) fn attach(&self, may_erase: bool, watchdog: &Watchdog) -> Result<Session> {
        let chip = Registry::from_builtin_families().get_target_by_name(self.dev_board.chip);
        let mut chip = chip.map_err(|error| Failure::Device(cause(&error)))?;
        let may_be_asleep = self.dev_board.is_unreachable_asleep;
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
        let cant_reach =
            |error| Failure::Device(advice::cant_reach(&self.probe, self.dev_board, &error));
        let mut session = attached.map_err(cant_reach)?;
        if !self.is_named_by_user
            && let Some(expected) = &self.dev_board.chip_id
        {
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
        let probe = self.probe.open();
        probe.map_err(|error| Failure::Device(advice::cant_open(&self.probe, &error)))
    }

    fn wrong_chip(&self, id: u32, expected: u32) -> Failure {
        let DevBoard { name, chip, .. } = self.dev_board;
        Failure::Device(format!(
            "the chip's id is {id:#x}, but a {name}'s {chip} has {expected:#x}; \
             pass --board if it is another of ours, or see \"Add a board\" in docs/boards.md"
        ))
    }
}
