//! What tells one debug probe from another, and how `--probe` names one. This needs no probe-rs.

use std::fmt;

use super::dev_board::{DevBoard, UsbIds};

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

    /// Whether `text` is any start of the probe's selector, or its serial number alone.
    pub(super) fn matches(&self, text: &str) -> bool {
        let selector = self.selector().to_lowercase();
        selector.starts_with(&text.to_lowercase()) || self.serial_number.as_deref() == Some(text)
    }

    /// The dev board that usually has this probe.
    pub(super) fn usual_dev_board(&self) -> Option<&'static DevBoard> {
        DevBoard::behind_probe(self.ids, self.serial_number.as_deref())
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
    /// Whether the dev board came from `--board`, which is trusted. Otherwise the chip's id register
    /// has to confirm it.
    pub is_named_by_user: bool,
}
