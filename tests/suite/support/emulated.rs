//! Starts a dev board's image in QEMU or in rp2040js, behind a pseudo-terminal.

use std::fs::File;
use std::os::fd::{FromRawFd, IntoRawFd};
use std::process::Command;

use marble_host::__private::Format;
use marble_tests::boards;
use serialport::{SerialPort, TTYPort};
use tempfile::NamedTempFile;

use super::images::{image, saved};
use super::line_ends::{Terminal, pty};
use super::marble::{Running, command};

/// An emulated dev board, which runs until this is dropped.
pub struct Emulated {
    pub port: String,
    pub process: Running,
    _held: Option<(TTYPort, NamedTempFile)>,
}

impl Emulated {
    pub fn start(name: &str) -> Self {
        match name {
            "pico" => Self::in_rp2040js("uart"),
            "pico over USB" => Self::in_rp2040js("usb"),
            _ => Self::in_qemu(&["--board", name]),
        }
    }

    pub fn in_qemu(options: &[&str]) -> Self {
        let mut process = Running::start(&mut command(&[&["emulate"], options].concat()));
        Self {
            port: process.read_line(),
            process,
            _held: None,
        }
    }

    fn in_rp2040js(line_name: &str) -> Self {
        let (flash, (line, port)) = (saved(&Format::Bin.encode(image("pico"))), pty());
        // SAFETY: the port gives up its descriptor, so the file is its only owner.
        let line = unsafe { File::from_raw_fd(line.into_raw_fd()) };
        let mut node = Command::new("node");
        node.arg(boards::checkout().join("tests/rigs/pico/run.mjs"))
            .arg(flash.path())
            .arg(line_name);
        let process = Running::start(node.stdin(line.try_clone().unwrap()).stdout(line));
        let path = port.name().unwrap();
        // Node takes longer to start than `marble send` would wait.
        Terminal::open(&path).ask("version\n");
        Self {
            port: path,
            process,
            _held: Some((port, flash)),
        }
    }
}
