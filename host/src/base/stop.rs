//! Ctrl-C and its like. They end the command at once, unless it is busy with a chip.

use std::process;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Once, OnceLock};

use super::failure::INTERRUPTED;
use super::{child, terminal};

static IS_DEFERRED: AtomicBool = AtomicBool::new(false);
static IS_REQUESTED: AtomicBool = AtomicBool::new(false);
static EXCUSE: OnceLock<&str> = OnceLock::new();
static TIDY_UP: OnceLock<Box<dyn Fn() + Send + Sync>> = OnceLock::new();

/// From now on, a signal takes the command's children with it.
pub(super) fn watch() {
    static HANDLER: Once = Once::new();
    // Without the handler, dropping a `Child` still kills it.
    HANDLER.call_once(|| keeping_nohup(|| drop(ctrlc::set_handler(on_signal))));
}

/// ctrlc takes over SIGHUP even where `nohup` has had it ignored.
#[cfg(unix)]
#[allow(unsafe_code)]
fn keeping_nohup(set_handler: impl FnOnce()) {
    // SAFETY: ignoring a signal runs no code.
    let ignore_hang_ups = || unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) };
    let were_ignored = ignore_hang_ups() == libc::SIG_IGN;
    set_handler();
    if were_ignored {
        ignore_hang_ups();
    }
}

#[cfg(not(unix))]
fn keeping_nohup(set_handler: impl FnOnce()) {
    set_handler();
}

fn on_signal() {
    if IS_DEFERRED.load(SeqCst) && !IS_REQUESTED.swap(true, SeqCst) {
        return EXCUSE.get().copied().map_or((), terminal::note);
    }
    // Held to the end, so that nothing new starts and no verdict is reached.
    let _children = child::kill_all();
    if let Some(tidy_up) = TIDY_UP.get() {
        tidy_up();
    }
    process::exit(INTERRUPTED.into());
}

/// From now on, a signal runs `work` once the children are gone. A command may have one such.
pub fn tidy_up_with(work: impl Fn() + Send + Sync + 'static) {
    TIDY_UP.get_or_init(|| Box::new(work));
    watch();
}

/// From now on, the first signal only sets [`is_requested`], and shows the `excuse`.
#[cfg(feature = "flash")]
pub fn defer(excuse: Option<&'static str>) {
    if let Some(excuse) = excuse {
        EXCUSE.get_or_init(|| excuse);
    }
    IS_DEFERRED.store(true, SeqCst);
    watch();
}

#[cfg(feature = "flash")]
pub fn is_requested() -> bool {
    IS_REQUESTED.load(SeqCst)
}
