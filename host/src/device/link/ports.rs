//! The serial ports of this computer, and which of them lead to known boards.

use marble_firmware::__private::USB_NAME;
use serialport::{SerialPortInfo, SerialPortType};

use crate::base::failure::{Failure, Result};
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
        let mut strings = [product, serial_number].into_iter().flatten();
        // Many devices share the ids of the firmware's own port, so its name has to match too.
        // Windows replaces the product's name, which is why the serial number repeats it.
        let has_our_name = strings.any(|it| it.eq_ignore_ascii_case(USB_NAME));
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

/// Every port, with the known boards first.
pub fn list() -> Vec<Port> {
    // A failure to list the ports is no error, because `--port` can still open one.
    describe(serialport::available_ports().unwrap_or_default())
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

/// The path of the only known board among `ports`, or of the only `wanted` one.
pub fn choose(ports: &[Port], wanted: Option<&DevBoard>) -> Result<String> {
    let is_match = |port: &&Port| {
        port.dev_board
            .is_some_and(|dev_board| wanted.is_none_or(|wanted| wanted == dev_board))
    };
    let names = |ports: Vec<&Port>| {
        let names = ports.iter().map(|port| match port.dev_board {
            Some(dev_board) => format!("{} ({})", port.path, dev_board.name),
            None => port.path.clone(),
        });
        names.collect::<Vec<_>>().join(", ")
    };
    let mut matches: Vec<_> = ports.iter().filter(is_match).collect();
    // A Pico on its own cable and on a Debug Probe is one board with two ports.
    if let [one, other] = matches[..]
        && one.is_native_usb != other.is_native_usb
        && one.dev_board == other.dev_board
    {
        matches.retain(|port| port.is_native_usb);
    }
    let wanted = wanted.map_or("known board", |dev_board| dev_board.name);
    Err(Failure::Device(match matches.as_slice() {
        [only] => return Ok(only.path.clone()),
        [] if ports.is_empty() => {
            "no serial port found; plug in a board, or pass --port or --emulate".into()
        }
        [] => format!(
            "no {wanted} found; plug one in, pass --emulate, or pass --port with one of: {}",
            names(ports.iter().collect())
        ),
        _ => format!(
            "several boards found; pass --port with one of: {}",
            names(matches)
        ),
    }))
}

#[cfg(test)]
mod tests {
    use marble_firmware::__private::USB_IDS;

    use super::*;

    fn port(path: &str, dev_board: &str) -> Port {
        Port {
            path: path.into(),
            dev_board: DevBoard::named(dev_board),
            is_native_usb: false,
            usb: None,
        }
    }

    fn refusal(ports: &[Port]) -> String {
        match choose(ports, None) {
            Err(Failure::Device(message)) => message,
            other => panic!("expected a refusal, got {other:?}"),
        }
    }

    #[test]
    fn the_only_known_board_is_chosen() {
        assert_eq!(
            choose(&[port("COM1", ""), port("COM12", "pico")], None).unwrap(),
            "COM12"
        );
    }

    #[test]
    fn a_board_name_settles_a_choice() {
        let ports = [port("a", "microbit-v2"), port("b", "pico")];
        assert_eq!(choose(&ports, DevBoard::named("pico")).unwrap(), "b");
        assert!(refusal(&ports).ends_with("--port with one of: a (microbit-v2), b (pico)"));
    }

    #[test]
    fn an_unknown_port_is_offered_but_never_taken() {
        assert!(refusal(&[port("/dev/ttyS0", "")]).ends_with("one of: /dev/ttyS0"));
        assert!(refusal(&[]).starts_with("no serial port found"));
    }

    #[test]
    fn a_picos_own_port_is_identified_by_its_strings_and_preferred() {
        let usb = |path: &str, product, serial| {
            Port::on_usb(path.into(), USB_IDS, Some(product), Some(serial))
        };
        assert!(refusal(&[usb("a", "Pico", "E661")]).starts_with("no known board"));
        // Windows has its own name for the product.
        for own in [
            usb("b", "marble", "marble"),
            usb("b", "USB Serial Device", "MARBLE"),
        ] {
            assert_eq!(choose(&[port("a", "pico"), own], None).unwrap(), "b");
        }
    }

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
