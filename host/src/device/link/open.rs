//! Opens serial ports, for the command and for its tests alike.

use std::fs;

use serialport::SerialPortBuilder;

/// The settings with which to open the port at `path`, for a line that runs at `baud_rate`.
#[must_use]
pub fn port_settings(path: &str, baud_rate: u32) -> SerialPortBuilder {
    // Only macOS needs to look behind a link, such as socat makes. On Windows, `read_link` would
    // open COM1 to COM9 a second time.
    let baud_rate = if cfg!(target_os = "macos") && is_macos_pseudo_terminal(path) {
        0
    } else {
        baud_rate
    };
    // Some bridges pass nothing until DTR is set.
    #[allow(clippy::disallowed_methods)]
    serialport::new(path, baud_rate).dtr_on_open(true)
}

/// A pseudo-terminal on macOS refuses the call that sets a baud rate, and the serialport crate then
/// fails to open it. A rate of 0 skips that call. Anywhere else, 0 would hang the line up.
fn is_macos_pseudo_terminal(path: &str) -> bool {
    let device = fs::read_link(path).unwrap_or_else(|_| path.into());
    let number = device.to_str().and_then(|it| it.strip_prefix("/dev/ttys"));
    number.is_some_and(|it| it.parse::<u32>().is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pseudo_terminal_of_macos_is_told_from_its_real_ports() {
        assert!(is_macos_pseudo_terminal("/dev/ttys003"));
        assert!(!is_macos_pseudo_terminal("/dev/cu.usbmodem1102"));
        assert!(!is_macos_pseudo_terminal("/dev/tty.usbserial-0001"));
    }
}
