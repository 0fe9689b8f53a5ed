//! Copies an image to a drive, and finds out what came of it.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use super::{Computer, Drive, signs, wait_for};
use crate::base::failure::{Failure, Result};
use crate::device::dev_board::{DevBoard, DriveSign};
use crate::device::image::Image;
use crate::device::link::Device;

/// A dev board may restart as soon as it has this much left to take.
const LAST_BLOCK: usize = 512;

/// Gives what there is to say of a copy that did not fail.
pub fn install(computer: &impl Computer, drive: &Drive, image: &Image) -> Result<String> {
    let (folder, dev_board) = (drive.open(computer)?, drive.dev_board);
    let file = folder
        .join("marble")
        .with_extension(dev_board.form.extension());
    let failure = || signs::read(&folder, "FAIL.TXT");
    let is_mounted = || signs::dev_board_of(&folder).is_ok();

    let old_failure = failure();
    let bytes = dev_board.form.encode(image);
    copy(&bytes, &file, || {
        wait_for(|| (!is_mounted() || !file.exists()).then_some(())).is_some()
    })
    .map_err(|error| {
        let reason = failure().map_or_else(|| error.to_string(), |words| one_line(&words));
        Failure::Device(format!(
            "can't copy to {} ({reason}); plug the board in again, and retry",
            folder.display()
        ))
    })?;

    // A drive that has taken the file starts afresh without it, or goes away for good.
    let has_news = || !file.exists() || failure() != old_failure;
    let is_taken = wait_for(|| has_news().then_some(())).is_some();
    if is_taken && !matches!(dev_board.drive_sign, DriveSign::Uf2BoardId(_)) {
        wait_for(|| is_mounted().then_some(()));
    }
    if let Some(words) = failure().filter(|_| is_taken) {
        let words = one_line(&words);
        return Err(Failure::Device(format!(
            "the board refused the image; its FAIL.TXT says: {words}"
        )));
    }
    let outcome = if is_taken {
        greet(computer, dev_board)
    } else {
        "not verified: the drive has not taken the file yet; eject it, then try `marble send FILE`"
            .into()
    };
    Ok(format!("copied to {}; {outcome}", folder.display()))
}

/// A failure at the very end is none if the drive `has_vanished`.
fn copy(bytes: &[u8], path: &Path, has_vanished: impl FnOnce() -> bool) -> io::Result<()> {
    write(bytes, File::create(path)?, File::sync_all, has_vanished)
}

fn write<W: Write>(
    bytes: &[u8],
    mut file: W,
    sync: impl Fn(&W) -> io::Result<()>,
    has_vanished: impl FnOnce() -> bool,
) -> io::Result<()> {
    let (most, last) = bytes.split_at(bytes.len().saturating_sub(LAST_BLOCK));
    file.write_all(most)?;
    match file.write_all(last).and_then(|()| sync(&file)) {
        Err(_) if has_vanished() => Ok(()),
        result => result,
    }
}

fn greet(computer: &impl Computer, dev_board: &DevBoard) -> String {
    let mut outcome =
        "not verified: its serial port has not appeared; see `marble ports`".to_owned();
    // A new port may not open at once, and old firmware may still be leaving.
    wait_for(|| {
        let mut ports = computer.ports();
        let has_own = matches!(dev_board.drive_sign, DriveSign::Uf2BoardId(_));
        ports.retain(|port| {
            port.is_chips_own == has_own
                && port.dev_board.is_some_and(|it| it.name == dev_board.name)
        });
        outcome = match &ports[..] {
            [] => return None,
            [port] => match Device::on_port(&port.path) {
                Ok(_) => format!(
                    "the firmware answers on {}; now try `marble send FILE`",
                    port.path
                ),
                Err(failure) => {
                    outcome = format!("not verified: {}", failure.into_message());
                    return None;
                }
            },
            _ => "not verified: several such boards are plugged in".into(),
        };
        Some(())
    });
    outcome
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Copies 2,048 bytes to a drive that fails after `room` of them, or else at the sync.
    fn is_copied(room: usize, has_vanished: bool) -> bool {
        let gone = |_: &&mut [u8]| Err(io::ErrorKind::NotFound.into());
        write(&[0; 2048], &mut vec![0; room][..], gone, || has_vanished).is_ok()
    }

    #[test]
    fn only_a_drive_that_vanishes_at_the_end_is_no_error() {
        assert!(is_copied(2048, true) && is_copied(1536, true));
        assert!(!is_copied(2048, false) && !is_copied(1000, true));
    }
}
