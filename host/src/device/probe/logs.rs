//! Follows a running board's log through its probe.

use std::error::Error;
use std::io::{self, Write};
use std::thread;
use std::time::Duration;

use probe_rs::MemoryInterface;
use probe_rs::rtt::Rtt;

use super::{Target, causes};
use crate::base::failure::{Failure, Result};
use crate::base::terminal::printable;
use crate::device::image::Image;
use crate::device::log_decoder::LogDecoder;

const POLL: Duration = Duration::from_millis(10);

/// A reset makes the log unreadable for a moment. This many failures in a row are something else.
const MAX_FAILURES: u32 = 100;

/// Prints log lines until it is stopped. It does not reset the board.
pub fn follow_logs(target: &Target, image: &Image) -> Result {
    let lost = |error: &dyn Error| {
        Failure::Device(format!(
            "can't read the log ({}); reset the board, and retry",
            causes(error)
        ))
    };
    let mut decoder = LogDecoder::new(image)?;
    let mut session = target.attach(false)?;
    let mut core = session.core(0).map_err(|error| lost(&error))?;

    // Another image's log would decode to the wrong words.
    for (address, expected) in &image.segments {
        let mut found = vec![0; expected.len()];
        core.read(*address, &mut found)
            .map_err(|error| lost(&error))?;
        if found != *expected {
            let reason =
                "the board runs other firmware; run `marble flash`, or pass its image as --elf";
            return Err(Failure::Device(reason.into()));
        }
    }

    let mut failures = 0;
    loop {
        let mut bytes = [0; 1024];
        let read = Rtt::attach_at(&mut core, decoder.control_block).and_then(|mut rtt| {
            rtt.up_channel(0)
                .map_or(Ok(0), |channel| channel.read(&mut core, &mut bytes))
        });
        match read {
            Ok(length) => {
                failures = 0;
                for line in decoder.decode(&bytes[..length]) {
                    writeln!(io::stdout(), "{}", printable(&line))?;
                }
            }
            Err(error) if failures >= MAX_FAILURES => return Err(lost(&error)),
            Err(_) => failures += 1,
        }
        thread::sleep(POLL);
    }
}
