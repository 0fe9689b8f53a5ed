//! What tells one debug probe from another, and how `--probe` names one. This needs no probe-rs.

use std::fmt;

use super::dev_board::{self, DEV_BOARDS, DevBoard, UsbIds};
use crate::base::failure::{Failure, Result};

/// A debug probe, as its USB device describes it.
#[derive(Clone, Debug, PartialEq)]
pub struct ProbeId {
    /// The vendor id and the product id.
    pub ids: UsbIds,
    /// The serial number, or `unix:PATH` for a probe on a socket.
    pub serial_number: Option<String>,
    /// The product's name.
    pub name: String,
}

impl ProbeId {
    /// The probe that `selector` names, if it has probe-rs's form for a Glasgow probe on a socket:
    /// `VID:PID:unix:PATH`. Such a probe is never listed.
    pub(super) fn on_socket(selector: &str) -> Option<Self> {
        let mut parts = selector.splitn(3, ':');
        let mut id = || u16::from_str_radix(parts.next()?, 16).ok();
        let probe = Self {
            ids: (id()?, id()?),
            serial_number: parts.next().map(Into::into),
            name: "Glasgow".into(),
        };
        probe.is_on_socket().then_some(probe)
    }

    pub(super) fn is_on_socket(&self) -> bool {
        (self.serial_number.as_ref()).is_some_and(|it| it.starts_with("unix:"))
    }

    /// The value of `--probe` that names this probe in full.
    pub(super) fn selector(&self) -> String {
        let ids = format!("{:04x}:{:04x}", self.ids.0, self.ids.1);
        match &self.serial_number {
            Some(serial_number) => format!("{ids}:{serial_number}"),
            None => ids,
        }
    }

    /// Whether a user who wants this dev board, and gives this `--probe`, may mean this probe. One
    /// that comes with another dev board has to be named.
    pub(super) fn may_be_meant(&self, wanted: Option<&DevBoard>, selector: Option<&str>) -> bool {
        let fits =
            (wanted.zip(self.usual_dev_board())).is_none_or(|(wanted, usual)| wanted == usual);
        selector.map_or(fits, |it| {
            self.matches(it) && (fits || self.can_be_rewired())
        })
    }

    /// Whether `text` is any start of the probe's selector, or its serial number alone.
    fn matches(&self, text: &str) -> bool {
        let selector = self.selector().to_lowercase();
        selector.starts_with(&text.to_lowercase()) || self.serial_number.as_deref() == Some(text)
    }

    /// The dev board that usually has this probe.
    pub(super) fn usual_dev_board(&self) -> Option<&'static DevBoard> {
        DevBoard::behind_probe(self.ids, self.serial_number.as_deref())
    }

    /// Whether the probe could lead to another chip than its usual one, as an ST-LINK can. One whose
    /// serial number identifies a dev board is soldered to that board's chip.
    pub(super) fn can_be_rewired(&self) -> bool {
        (self.usual_dev_board()).is_none_or(|it| it.probe_serial_prefixes.is_empty())
    }
}

impl fmt::Display for ProbeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.usual_dev_board().map_or(&*self.name, |it| it.name);
        write!(f, "{} ({name})", self.selector())
    }
}

/// A probe that opens, and the dev board that is taken to be behind it.
pub struct ChosenProbe {
    /// The probe.
    pub id: ProbeId,
    /// The dev board.
    pub dev_board: &'static DevBoard,
}

impl ChosenProbe {
    /// The probe with the `wanted` dev board behind it, or else with its usual one.
    pub(super) fn new(id: ProbeId, wanted: Option<&'static DevBoard>) -> Result<Self> {
        match wanted.or(id.usual_dev_board()) {
            Some(dev_board) => Ok(Self { id, dev_board }),
            None => Err(Failure::Device(format!(
                "can't tell the board behind {id}; pass --board with one of: {}",
                dev_board::names(DEV_BOARDS)
            ))),
        }
    }

    /// Whether the dev board has a serial port that `--board` finds: its own, or its usual probe's.
    #[must_use]
    pub fn has_known_port(&self) -> bool {
        self.dev_board.native_usb_ids.is_some() || self.id.usual_dev_board() == Some(self.dev_board)
    }
}
