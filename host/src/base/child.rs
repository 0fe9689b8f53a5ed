//! Child processes that never outlive the command.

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

/// The children that are running.
static RUNNING: Mutex<Vec<u32>> = Mutex::new(Vec::new());

pub type Pipes = (Option<ChildStdout>, Option<ChildStderr>);

/// A process that is killed, with all that it started, when this is dropped or `marble` is told
/// to stop.
pub struct Child(system::Process);

impl Child {
    pub fn spawn(command: Command) -> io::Result<Self> {
        static REGISTERED: Once = Once::new();
        let mut section = CriticalSection::enter();
        REGISTERED.call_once(|| section.on_signal(kill_all));
        let child = system::spawn(command)?;
        running().push(child.id());
        Ok(Self(child))
    }

    pub fn take_pipes(&mut self) -> Pipes {
        system::take_pipes(&mut self.0)
    }

    pub fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        self.0.try_wait()
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        let _section = CriticalSection::enter();
        let mut running = running();
        // Both fail only if the process has gone already.
        let _ = system::kill(&mut self.0);
        let _ = self.0.wait();
        running.retain(|&id| id != self.0.id());
        if running.is_empty() {
            system::kill_orphans();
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
