//! Handles Ctrl-C, Ctrl-\, and the other signals that ask `marble` to stop.
//!
//! Until something in this module is used, a signal has its default effect. From then on a handler
//! runs on a thread of its own. It waits for the current [`CriticalSection`] to end, runs the
//! registered clean-ups, and exits. The main thread gets no further than the end of that section,
//! so it can't undo a clean-up, or take a child that was killed for one that crashed.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard, Once, OnceLock, PoisonError};
use std::{io, process, thread};

use super::failure::INTERRUPTED;
use super::terminal;

/// The work of each [`CleanUp`], by its number.
type CleanUps = BTreeMap<u64, Box<dyn FnOnce() + Send>>;

/// What to do before exiting. Whoever holds this lock is in a critical section.
static CLEAN_UPS: Mutex<CleanUps> = Mutex::new(BTreeMap::new());
static IS_EXITING: AtomicBool = AtomicBool::new(false);

/// The state of [`defer`], which lets a process finish what it is busy with.
static IS_DEFERRED: AtomicBool = AtomicBool::new(false);
static IS_REQUESTED: AtomicBool = AtomicBool::new(false);
static DEFERRAL_MESSAGE: OnceLock<&str> = OnceLock::new();

/// While this is held, a signal does not end the process.
///
/// Critical sections must be short, and they don't nest: entering a second one would deadlock.
#[must_use]
pub struct CriticalSection {
    clean_ups: MutexGuard<'static, CleanUps>,
    /// Fields are dropped in order, so this takes effect after the lock has been released.
    _on_leaving: YieldToHandler,
}

/// When dropped, this stops the thread for good if a signal is ending the process.
struct YieldToHandler;

impl Drop for YieldToHandler {
    fn drop(&mut self) {
        while IS_EXITING.load(SeqCst) {
            thread::park();
        }
    }
}

impl CriticalSection {
    /// Starts a critical section. If the handler is already cleaning up, it never returns.
    pub fn enter() -> Self {
        install_handler();
        Self::lock()
    }

    /// Registers `work`, which runs inside a critical section and so must not enter another.
    pub fn clean_up(&mut self, work: impl FnOnce() + Send + 'static) -> CleanUp {
        static REGISTERED: AtomicU64 = AtomicU64::new(0);
        let number = REGISTERED.fetch_add(1, SeqCst);
        self.clean_ups.insert(number, Box::new(work));
        CleanUp(number)
    }

    fn lock() -> Self {
        Self {
            clean_ups: CLEAN_UPS.lock().unwrap_or_else(PoisonError::into_inner),
            _on_leaving: YieldToHandler,
        }
    }
}

/// Work that is done once: when this is dropped, or else before a signal ends the process. Then the
/// oldest is done first. Dropping this enters a critical section.
#[must_use]
pub struct CleanUp(u64);

impl Drop for CleanUp {
    fn drop(&mut self) {
        let mut section = CriticalSection::enter();
        if let Some(work) = section.clean_ups.remove(&self.0) {
            work();
        }
    }
}

/// From now on, the first signal only shows `message` and sets `is_requested`. A second signal
/// ends the process as usual.
pub fn defer(message: Option<&'static str>) {
    if let Some(message) = message {
        DEFERRAL_MESSAGE.get_or_init(|| message);
    }
    IS_DEFERRED.store(true, SeqCst);
    install_handler();
}

/// Whether a signal has come since [`defer`] was called.
#[cfg(feature = "flash")]
pub fn is_requested() -> bool {
    IS_REQUESTED.load(SeqCst)
}

fn handle_signal() {
    if IS_DEFERRED.load(SeqCst) && !IS_REQUESTED.swap(true, SeqCst) {
        if let Some(message) = DEFERRAL_MESSAGE.get() {
            terminal::note(message);
        }
        return;
    }
    IS_EXITING.store(true, SeqCst);
    let mut section = CriticalSection::lock();
    while let Some((_, work)) = section.clean_ups.pop_first() {
        work();
    }
    process::exit(INTERRUPTED.into());
}

fn install_handler() {
    static INSTALLED: Once = Once::new();
    // If this fails, signals keep their default effect, and the command can still do its work.
    INSTALLED.call_once(|| drop(listen()));
}

#[cfg(unix)]
fn listen() -> io::Result<()> {
    use libc::{SIG_IGN, SIGHUP, SIGINT, SIGQUIT, SIGTERM};

    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGQUIT, SIGTERM])?;
    // A hang-up that `nohup` has set to be ignored stays ignored.
    #[allow(unsafe_code)]
    // SAFETY: `SIG_IGN` is not a function, so this installs no code that could run in a handler.
    if unsafe { libc::signal(SIGHUP, SIG_IGN) } != SIG_IGN {
        signals.add_signal(SIGHUP)?;
    }
    thread::Builder::new().spawn(move || signals.forever().for_each(|_| handle_signal()))?;
    Ok(())
}

#[cfg(windows)]
fn listen() -> io::Result<()> {
    ctrlc::set_handler(handle_signal).map_err(io::Error::other)
}
