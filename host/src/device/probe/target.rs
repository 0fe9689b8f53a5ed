//! The board behind a probe, and a session with its chip.

use probe_rs::architecture::arm::ArmError;
use probe_rs::probe::DebugProbeInfo;
use probe_rs::probe::list::Lister;
use probe_rs::{Error, MemoryInterface, Permissions, Session};

use super::{causes, choice};
use crate::base::failure::{Failure, Result};
use crate::device::dev_board::{self, DEV_BOARDS, DevBoard, Identity};

/// A probe, and the board that it is wired to.
pub struct Target {
    probe: DebugProbeInfo,
    pub dev_board: &'static DevBoard,
}

impl Target {
    /// Finds the probe. The board is the `named` one, or else what the probe or the chip tells.
    pub fn find(probe: Option<&str>, named: Option<&'static DevBoard>) -> Result<Self> {
        let probe = choice::choose(&Lister::new().list_all_with_access(), probe)?;
        let usual = choice::dev_board_behind(&probe);
        let unknown = || {
            let (probe, names) = (choice::describe(&probe), dev_board::names(DEV_BOARDS));
            Failure::Device(format!(
                "can't tell the board behind {probe}; pass --board with one of: {names}"
            ))
        };
        let dev_board = named.or(usual).ok_or_else(unknown)?;
        let target = Self {
            probe: probe.clone(),
            dev_board,
        };

        match (named, usual.map(|usual| (usual.name, &usual.identity))) {
            // Such a probe is soldered to its board.
            (Some(named), Some((usual, Identity::SerialNumber(_)))) if named.name != usual => {
                Err(Failure::Usage(format!(
                    "this is a {usual}, not a {}; leave out --board",
                    named.name
                )))
            }
            (
                None,
                Some((
                    _,
                    &Identity::ChipId {
                        address,
                        mask,
                        value,
                    },
                )),
            ) => {
                let mut session = target.attach(false)?;
                let id = session
                    .core(0)
                    .and_then(|mut core| core.read_word_32(address));
                if id.is_ok_and(|id| id & mask == value) {
                    Ok(target)
                } else {
                    Err(unknown())
                }
            }
            _ => Ok(target),
        }
    }

    /// Connects to the chip. A locked one is erased if `may_erase`, and refused if not.
    pub(super) fn attach(&self, may_erase: bool) -> Result<Session> {
        let probe = self.probe.open().map_err(|error| {
            let (probe, reason) = (choice::describe(&self.probe), causes(&error));
            Failure::Device(format!(
                "can't open the probe {probe} ({reason}); close any debugger that uses it"
            ))
        })?;
        let permissions = Permissions::new();
        let permissions = if may_erase {
            permissions.allow_erase_all()
        } else {
            permissions
        };
        let chip = self.dev_board.chip;
        probe.attach(chip, permissions).map_err(|error| {
            Failure::Device(match error {
                Error::MissingPermissions(_) | Error::Arm(ArmError::MissingPermissions(_)) => format!(
                    "the {chip} is locked; `marble flash --erase-locked` unlocks it by erasing all that it holds"
                ),
                _ => format!("can't reach the {chip} ({}); check its power and wiring, and --board", causes(&error)),
            })
        })
    }
}
