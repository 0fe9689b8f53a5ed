//! Builds a dev board's firmware with cargo.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use super::sources::Sources;
use crate::base::failure::{Failure, Result};
use crate::base::terminal;
use crate::device::dev_board::DevBoard;

/// Builds the firmware for `dev_board`, and returns the path of the ELF file.
pub(super) fn build(dev_board: &DevBoard, sources: &Sources) -> Result<PathBuf> {
    require_target(dev_board.target, &sources.folder)?;

    let subject = format!(
        "the firmware for {} from {}",
        dev_board.name, sources.description
    );
    let spinner = terminal::spinner(terminal::printable(&format!("building {subject}")));
    let arguments = [
        "build",
        "--quiet",
        "--release",
        "--message-format=json-render-diagnostics",
        "--package",
        "marble-firmware",
        "--bin",
        dev_board.name,
        "--features",
        dev_board.name,
        "--target",
        dev_board.target,
    ];
    let output = run("CARGO", "cargo", &arguments, &sources.folder)?;
    drop(spinner);

    let messages = String::from_utf8_lossy(&output.stdout);
    let executable = messages.lines().find_map(|message| {
        let message: serde_json::Value = serde_json::from_str(message).ok()?;
        Some(PathBuf::from(message["executable"].as_str()?))
    });
    executable
        .filter(|_| output.status.success())
        .ok_or_else(|| {
            String::from_utf8_lossy(&output.stderr)
                .lines()
                .for_each(terminal::note);
            Failure::Device(format!(
                "can't build {subject}; mend the errors above, or pass --elf"
            ))
        })
}

/// Fails with the command that installs `target`, which says more than cargo's own error would.
fn require_target(target: &str, workspace: &Path) -> Result {
    let output = run(
        "RUSTC",
        "rustc",
        &["--print", "target-libdir", "--target", target],
        workspace,
    )?;
    if Path::new(String::from_utf8_lossy(&output.stdout).trim()).is_dir() {
        return Ok(());
    }
    Err(Failure::Device(format!(
        "the Rust target {target} is not installed; run `rustup target add {target}`"
    )))
}

/// Runs `tool` in `folder`. As with cargo itself, the environment `variable` can name another.
fn run(variable: &str, tool: &str, arguments: &[&str], folder: &Path) -> Result<Output> {
    let program = env::var_os(variable);
    let mut command = Command::new(program.as_deref().unwrap_or(OsStr::new(tool)));
    let output = command
        .args(arguments)
        .current_dir(folder)
        .stdin(Stdio::null())
        .output();
    output.map_err(|error| {
        Failure::Device(format!(
            "can't run {tool} to build the firmware ({error}); install Rust with rustup, or pass --elf"
        ))
    })
}
