//! Child processes that never outlive the command.
//!
//! A child is killed, with everything that it started, when its [`Child`] is dropped or a signal
//! stops `marble`. Children start and end only in a critical section, so the signal handler always
//! sees the true list of them. The `system` module has what differs between Unix and Windows.

#[cfg(unix)]
#[path = "child/unix.rs"]
mod system;
#[cfg(windows)]
#[path = "child/windows.rs"]
mod system;

use std::io;
use std::process::{ChildStderr, ChildStdout, Command, ExitStatus};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use super::stop::CriticalSection;

/// The process ids of the children that are running.
static RUNNING: Mutex<Vec<u32>> = Mutex::new(Vec::new());

/// A child's standard output and standard error, where they were piped.
pub type Pipes = (Option<ChildStdout>, Option<ChildStderr>);

/// A process that is killed, with all that it started, when this is dropped or `marble` is told
/// to stop.
pub struct Child(system::Process);

impl Child {
    /// Starts `command`.
    pub fn spawn(command: Command) -> io::Result<Self> {
        static REGISTERED: Once = Once::new();
        let mut section = CriticalSection::enter();
        REGISTERED.call_once(|| std::mem::forget(section.clean_up(kill_all)));
        let child = system::spawn(command)?;
        running().push(child.id());
        Ok(Self(child))
    }

    /// Takes the pipes out of the child. A second call finds none.
    pub fn take_pipes(&mut self) -> Pipes {
        system::take_pipes(&mut self.0)
    }

    /// The child's exit status, if it has ended. What it started may still be running.
    pub fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        system::try_wait(&mut self.0)
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        let _section = CriticalSection::enter();
        let mut running = running();
        // These two calls fail only if the process has gone already.
        let _ = system::kill(&mut self.0);
        let _ = self.0.wait();
        running.retain(|&id| id != self.0.id());
        if running.is_empty() {
            system::kill_orphans();
        } else {
            system::kill_orphans_of(&self.0, &running);
        }
    }
}

fn kill_all() {
    running().iter().copied().for_each(system::kill_group);
    system::kill_orphans();
}

fn running() -> MutexGuard<'static, Vec<u32>> {
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}
