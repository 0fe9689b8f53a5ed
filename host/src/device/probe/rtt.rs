//! Follows a running dev board's log through its debug probe.
//!
//! The firmware writes its log into a ring buffer in RAM (RTT), which is polled while the core
//! runs. If the chip stops answering, the session is dropped and a new one is attached, because
//! probe-rs does not reconnect by itself.

use std::io::{self, Write};
use std::thread;
use std::time::{Duration, Instant};

use probe_rs::rtt::{self, Rtt};
use probe_rs::{Core, CoreStatus, MemoryInterface, Session};

use super::stamp::Stamp;
use super::watchdog::Watchdog;
use super::{Target, advice, cause};
use crate::base::failure::{Failure, Result};
use crate::base::terminal::{self, printable};
use crate::base::{stop, time_limit};
use crate::device::image::Image;
use crate::device::log_decoder::LogDecoder;

const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// How long the log may be unreadable before that is an error. A reset hides it only for a moment.
const LOG_START_TIMEOUT: Duration = Duration::from_secs(2);

/// How long to keep trying to reach a lost chip. A micro:bit's probe powers the debug port down for
/// as long as the RESET button is held.
const REATTACH_TIMEOUT: Duration = Duration::from_secs(20);

/// Why a session ended.
enum SessionEnd {
    /// The chip no longer answers, but may again.
    Lost(probe_rs::Error),
    /// The command has to end.
    Failed(Failure),
}

impl From<probe_rs::Error> for SessionEnd {
    fn from(error: probe_rs::Error) -> Self {
        Self::Lost(error)
    }
}

/// Prints log lines until the user stops it. A chip that is running is not reset.
pub fn follow_logs(target: &Target, image: &Image) -> Result {
    let mut decoder = LogDecoder::new(image)?;
    let watchdog = Watchdog::start();
    // Ctrl-C must not end the process at once: closing the session leaves the chip as it was found.
    stop::defer(None);
    let mut session = target.attach(false, &watchdog)?;
    let mut lost_since = None;
    loop {
        let Err(end) = follow_session(
            target,
            session,
            image,
            &mut decoder,
            &watchdog,
            &mut lost_since,
        );
        let error = match end {
            SessionEnd::Lost(error) => error,
            SessionEnd::Failed(failure) => return Err(failure),
        };
        let since = *lost_since.get_or_insert_with(|| {
            terminal::note("lost the chip, as when RESET is held; attaching again");
            Instant::now()
        });
        session = loop {
            if stop::is_requested() {
                return Err(Failure::Interrupted);
            }
            if since.elapsed() > time_limit::named("reattach", REATTACH_TIMEOUT) {
                return Err(Failure::Device(format!(
                    "the chip has not come back ({}); check its power and wiring",
                    cause(&error)
                )));
            }
            thread::sleep(10 * POLL_INTERVAL);
            if let Ok(session) = target.attach(false, &watchdog) {
                break session;
            }
        };
    }
}

/// Prints log lines for as long as this session lasts. Clears `lost_since` whenever the log has
/// been read, so that each loss of the chip gets the whole timeout.
fn follow_session(
    target: &Target,
    mut session: Session,
    image: &Image,
    decoder: &mut LogDecoder,
    watchdog: &Watchdog,
    lost_since: &mut Option<Instant>,
) -> Result<std::convert::Infallible, SessionEnd> {
    let fail = |reason: &str| {
        let flash = advice::flash_command(&target.probe);
        SessionEnd::Failed(Failure::Device(format!("{reason}, or run `{flash}`")))
    };
    let mut core = session.core(0)?;
    if !chip_holds_image(&mut core, image, watchdog)? {
        return Err(fail(
            "the board runs other firmware; pass its image as --elf",
        ));
    }
    let mut last_seen = Instant::now();
    while !stop::is_requested() {
        watchdog.feed();
        reset_if_halted(&mut core)?;
        let mut bytes = [0; 1024];
        let read = Rtt::attach_at(&mut core, decoder.control_block).and_then(|mut rtt| {
            rtt.up_channel(0)
                .map_or(Ok(0), |channel| channel.read(&mut core, &mut bytes))
        });
        match read {
            Ok(length) => {
                let lines = decoder.decode(&bytes[..length]);
                let print = |line: &String| writeln!(io::stdout(), "{}", printable(line));
                let printed = watchdog.paused(|| lines.iter().try_for_each(print));
                printed.map_err(|error| SessionEnd::Failed(Failure::Output(error)))?;
                (last_seen, *lost_since) = (Instant::now(), None);
            }
            Err(rtt::Error::Probe(error)) => return Err(SessionEnd::Lost(error)),
            Err(_) if last_seen.elapsed() > LOG_START_TIMEOUT => {
                return Err(fail(
                    "the firmware has not started its log; reset the board",
                ));
            }
            Err(_) => {}
        }
        thread::sleep(POLL_INTERVAL);
    }
    Err(SessionEnd::Failed(Failure::Interrupted))
}

/// Whether the chip's flash holds `image`. The log of any other image would be decoded wrongly.
fn chip_holds_image(
    core: &mut Core<'_>,
    image: &Image,
    watchdog: &Watchdog,
) -> Result<bool, probe_rs::Error> {
    let mut read = |address, length| {
        watchdog.feed();
        let mut found = vec![0; length];
        core.read(address, &mut found).map(|()| found)
    };
    for (address, expected) in &image.segments {
        if read(*address, expected.len())? != *expected {
            return Ok(false);
        }
    }
    let Some(stamp) = Stamp::of(image) else {
        return Ok(true);
    };
    let matches = stamp.matches(&read(stamp.address, stamp.bytes.len())?);
    Ok(matches.unwrap_or_else(|| {
        terminal::note(
            "the code matches, but its log strings can't be checked \
             until it is flashed through a probe",
        );
        true
    }))
}

/// A halted core logs nothing. It is reset rather than resumed, because it may have been halted
/// inside a flash algorithm.
fn reset_if_halted(core: &mut Core<'_>) -> Result<(), probe_rs::Error> {
    if matches!(core.status()?, CoreStatus::Halted(_)) {
        terminal::note("the core was halted, so it was reset");
        core.reset()?;
    }
    Ok(())
}
