//! `marble ports`: lists the serial ports, and names the dev boards among them.

use std::io::{self, Write};

use crate::base::failure::{Failure, Result};
use crate::base::terminal::{self, printable};
use crate::device::link::ports;

pub fn run() -> Result {
    let ports = ports::list();
    if ports.is_empty() {
        terminal::note("no serial port found; plug in a board, with a cable that carries data");
    }
    let width = ports.iter().map(|port| port.path.len()).max().unwrap_or(0);
    for port in ports {
        let dev_board = port.dev_board.map_or("-", |dev_board| dev_board.name);
        let line = format!(
            "{:width$}  {dev_board:13}  {}",
            port.path,
            port.usb.unwrap_or_default()
        );
        writeln!(io::stdout(), "{}", printable(line.trim_end())).map_err(Failure::Output)?;
    }
    Ok(())
}
