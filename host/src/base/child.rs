//! Child processes that never outlive the command.

use std::io;
use std::process::{self, Command};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::stop;

/// The children that are running, each the leader of its own process group.
static RUNNING: Mutex<Vec<u32>> = Mutex::new(Vec::new());

/// A process that is killed, with all that it started, when this is dropped or `marble` is told
/// to stop.
pub struct Child(pub process::Child);

impl Child {
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        stop::watch();
        system::adopt_orphans();
        system::isolate(command);
        let mut running = running();
        let child = command.spawn()?;
        running.push(child.id());
        Ok(Self(child))
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        let mut running = running();
        system::kill_group(self.0.id());
        // Both fail only if the process has gone already.
        let _ = self.0.kill();
        let _ = self.0.wait();
        running.retain(|&id| id != self.0.id());
        if running.is_empty() {
            system::kill_orphans();
        }
    }
}

/// No child starts or ends for as long as the result is held.
pub(super) fn kill_all() -> impl Sized {
    let running = running();
    running.iter().copied().for_each(system::kill_group);
    // With no child of ours, none is an orphan of ours.
    if !running.is_empty() {
        system::kill_orphans();
    }
    running
}

fn running() -> MutexGuard<'static, Vec<u32>> {
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(unix)]
mod system {
    use std::os::unix::process::CommandExt;
    use std::process::Command;

    use rustix::process::{self, Pid, Signal, WaitOptions};

    pub fn isolate(command: &mut Command) {
        command.process_group(0);
        // Covers the one signal that no handler sees: SIGKILL.
        #[cfg(target_os = "linux")]
        #[allow(unsafe_code)]
        // SAFETY: the closure makes one system call, and neither allocates nor locks.
        unsafe {
            command.pre_exec(|| {
                Ok(process::set_parent_process_death_signal(Some(
                    Signal::KILL,
                ))?)
            });
        }
    }

    pub fn kill_group(id: u32) {
        if let Some(group) = Pid::from_raw(id.cast_signed()) {
            let _ = process::kill_process_group(group, Signal::KILL);
        }
    }

    /// On Linux, a descendant that has left its process group comes to us when its parent dies.
    pub fn adopt_orphans() {
        #[cfg(target_os = "linux")]
        let _ = process::set_child_subreaper(Some(process::getpid()));
    }

    pub fn kill_orphans() {
        // Each one that dies may leave us more. One that we may not kill stays in the list.
        let mut tried = Vec::new();
        while let Some(child) = children().into_iter().find(|child| !tried.contains(child)) {
            if process::kill_process(child, Signal::KILL).is_ok() {
                let _ = process::waitpid(Some(child), WaitOptions::empty());
            }
            tried.push(child);
        }
    }

    /// Empty where there is no `/proc`.
    fn children() -> Vec<Pid> {
        let threads = std::fs::read_dir("/proc/self/task").into_iter().flatten();
        let lists: String = threads
            .filter_map(|thread| std::fs::read_to_string(thread.ok()?.path().join("children")).ok())
            .collect();
        let ids = lists.split_whitespace();
        ids.filter_map(|id| Pid::from_raw(id.parse().ok()?))
            .collect()
    }
}

#[cfg(windows)]
mod system {
    use std::process::Command;

    pub fn isolate(_: &mut Command) {}

    pub fn kill_group(id: u32) {
        let _ = Command::new("taskkill")
            .args(["/F", "/T", "/PID", &id.to_string()])
            .output();
    }

    pub fn adopt_orphans() {}

    pub fn kill_orphans() {}
}
