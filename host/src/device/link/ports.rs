//! The serial ports of this computer, and which of them lead to known boards.

use std::{fmt, fs};

use marble_firmware::__private::USB_NAME;
use serialport::{SerialPortInfo, SerialPortType};

use crate::device::dev_board::{DEV_BOARDS, DevBoard, UsbIds};

/// A serial port.
#[derive(Clone)]
pub struct Port {
    pub(crate) path: String,
    /// The dev board that the port leads to, if its USB device identifies one.
    pub(crate) dev_board: Option<&'static DevBoard>,
    /// Whether marble's firmware provides the port itself, as on a Pico's USB connector, and not a
    /// probe that is wired to the chip's UART.
    pub(crate) is_native_usb: bool,
    /// The ids and the name of the port's USB device, if it has one.
    pub(crate) usb: Option<String>,
}

impl Port {
    /// The port of a USB device with these ids and strings.
    #[must_use]
    pub fn on_usb(
        path: String,
        ids: UsbIds,
        product: Option<&str>,
        serial_number: Option<&str>,
    ) -> Self {
        let before_id = serial_number.and_then(|it| it.split('_').next());
        let mut names = [product, before_id].into_iter().flatten();
        // Many devices share the ids of the firmware's own port, so its name has to match too.
        // Windows replaces the product's name, so the serial number is `NAME_ID`.
        let has_our_name = names.any(|it| it.eq_ignore_ascii_case(USB_NAME));
        let mut dev_boards = DEV_BOARDS.iter();
        let native = dev_boards.find(|it| has_our_name && it.native_usb_ids == Some(ids));
        let ((vendor, id), name) = (ids, product.unwrap_or("USB device"));
        Self {
            path,
            dev_board: native.or_else(|| DevBoard::behind_probe(ids, serial_number)),
            is_native_usb: native.is_some(),
            usb: Some(format!("{vendor:04x}:{id:04x} {name}")),
        }
    }
}

impl fmt::Display for Port {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.dev_board {
            Some(dev_board) => write!(f, "{} ({})", self.path, dev_board.name),
            None => f.write_str(&self.path),
        }
    }
}

/// Every port, with the known boards first.
pub fn list() -> Vec<Port> {
    // A failure to list the ports is no error, because `--port` can still open one.
    describe(serialport::available_ports().unwrap_or_default())
}

/// Whether `path` is a port that marble's firmware provides itself.
pub fn is_native_usb(path: &str) -> bool {
    // Linux offers links to its ports. On Windows, following one would open the port.
    let target = cfg!(unix).then(|| fs::canonicalize(path).ok()).flatten();
    let path = target.as_deref().and_then(|it| it.to_str()).unwrap_or(path);
    list().iter().any(|it| it.is_native_usb && it.path == path)
}

/// Identifies the ports that the system has listed, and sorts the likeliest to the front.
fn describe(found: Vec<SerialPortInfo>) -> Vec<Port> {
    // macOS lists each port twice, as `tty.NAME` for dialling in and as `cu.NAME` for calling out.
    // Only the second opens without waiting for a carrier.
    let is_dial_in_twin = |port: &SerialPortInfo| {
        let name = port.port_name.strip_prefix("/dev/tty.");
        name.is_some_and(|name| {
            found
                .iter()
                .any(|it| it.port_name == format!("/dev/cu.{name}"))
        })
    };
    let ports = found
        .iter()
        .filter(|port| !is_dial_in_twin(port))
        .map(|port| {
            let path = port.port_name.clone();
            match &port.port_type {
                SerialPortType::UsbPort(usb) => Port::on_usb(
                    path,
                    (usb.vid, usb.pid),
                    usb.product.as_deref(),
                    usb.serial_number.as_deref(),
                ),
                _ => Port {
                    path,
                    dev_board: None,
                    is_native_usb: false,
                    usb: None,
                },
            }
        });
    let mut ports: Vec<_> = ports.collect();
    ports.sort_by_key(|port| {
        (
            port.dev_board.is_none(),
            port.usb.is_none(),
            port.path.clone(),
        )
    });
    ports
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn macos_twins_count_once() {
        let info = |name: &str| SerialPortInfo {
            port_name: name.into(),
            port_type: SerialPortType::Unknown,
        };
        let ports = describe(vec![info("/dev/tty.usbmodem1"), info("/dev/cu.usbmodem1")]);
        assert_eq!(
            ports.iter().map(|port| &port.path).collect::<Vec<_>>(),
            ["/dev/cu.usbmodem1"]
        );
    }
}
