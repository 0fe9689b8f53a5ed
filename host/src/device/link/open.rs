//! Opens serial ports, for the command and for its tests alike.

use std::path::Path;
use std::{env, fs};

use serialport::SerialPortBuilder;

/// The settings with which to open the port at `path`, for a line that runs at `baud_rate`.
#[must_use]
pub fn port_settings(path: &str, baud_rate: u32) -> SerialPortBuilder {
    // A port may be reached through a link, such as socat makes.
    let device = fs::read_link(path).unwrap_or_else(|_| path.into());
    let baud_rate = baud_rate_to_request(env::consts::OS, &device, baud_rate);
    // Some bridges pass nothing until DTR is set.
    #[allow(clippy::disallowed_methods)]
    serialport::new(path, baud_rate).dtr_on_open(true)
}

/// A pseudo-terminal on macOS refuses the call that sets a baud rate, and the serialport crate then
/// fails to open it. A rate of 0 skips that call. Anywhere else, 0 would hang the line up.
fn baud_rate_to_request(system: &str, device: &Path, baud_rate: u32) -> u32 {
    let number = device.to_str().and_then(|it| it.strip_prefix("/dev/ttys"));
    let is_pseudo_terminal = number.is_some_and(|it| it.parse::<u32>().is_ok());
    if system == "macos" && is_pseudo_terminal {
        0
    } else {
        baud_rate
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_pseudo_terminal_on_macos_is_opened_with_no_baud_rate() {
        for (system, device, expected) in [
            ("macos", "/dev/ttys003", 0),
            ("macos", "/dev/cu.usbmodem1102", 115_200),
            ("macos", "/dev/tty.usbserial-0001", 115_200),
            ("linux", "/dev/pts/3", 115_200),
            ("linux", "/dev/ttys0", 115_200),
            ("windows", "COM12", 115_200),
        ] {
            let rate = baud_rate_to_request(system, Path::new(device), 115_200);
            assert_eq!(rate, expected, "{device} on {system}");
        }
    }
}
