//! Child processes that never outlive the command.

use std::io;
#[cfg(unix)]
use std::os::unix::process::CommandExt;
#[cfg(windows)]
use std::os::windows::process::CommandExt;
use std::process::{self, Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

#[cfg(unix)]
use rustix::process::{Pid, Signal};

use super::stop::{CleanUp, CriticalSection};

/// A process that is ended, and waited for, when this is dropped or a signal stops `marble`.
pub struct Child {
    process: Arc<Mutex<process::Child>>,
    _clean_up: CleanUp,
}

impl Child {
    /// Starts a program that is ended by killing its process group.
    #[cfg(unix)]
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        die_with_parent(&mut command);
        Self::start(command, |process| {
            // This fails only if the group has gone already.
            let _ = rustix::process::kill_process_group(Pid::from_child(process), Signal::KILL);
        })
    }

    /// Starts a program that cleans up and exits when its standard input closes. That pipe closes
    /// however `marble` ends, even if it is killed.
    pub fn spawn_helper(mut command: Command) -> io::Result<Self> {
        command.stdin(Stdio::piped());
        Self::start(command, |process| drop(process.stdin.take()))
    }

    fn start(mut command: Command, end: fn(&mut process::Child)) -> io::Result<Self> {
        // In a group of its own, the child gets neither Ctrl-C nor Ctrl-Z from the terminal.
        #[cfg(unix)]
        command.process_group(0);
        #[cfg(windows)]
        command.creation_flags(windows_sys::Win32::System::Threading::CREATE_NEW_PROCESS_GROUP);
        let mut section = CriticalSection::enter();
        let process = Arc::new(Mutex::new(command.spawn()?));
        let shared = Arc::clone(&process);
        let _clean_up = section.clean_up(move || {
            let mut process = shared.lock().unwrap_or_else(PoisonError::into_inner);
            end(&mut process);
            let _ = process.wait();
        });
        Ok(Self { process, _clean_up })
    }

    /// The process, with its pipes. A signal's clean-up waits for as long as this is held.
    pub fn process(&self) -> MutexGuard<'_, process::Child> {
        self.process.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The child's exit status, if it has ended.
    #[cfg(unix)]
    pub fn try_wait(&mut self) -> io::Result<Option<process::ExitStatus>> {
        self.process().try_wait()
    }
}

/// Makes sure that the exit status of a child can be had.
///
/// If the parent of `marble` ignores SIGCHLD, `marble` inherits that. The kernel then discards each
/// child as it ends, and waiting for one fails.
#[cfg(unix)]
#[allow(unsafe_code)]
pub fn keep_exit_statuses() {
    // SAFETY: `SIG_DFL` is not a function, so this installs no code that could run in a handler.
    unsafe { libc::signal(libc::SIGCHLD, libc::SIG_DFL) };
}

/// Has the kernel kill the child if its parent dies with no chance to clean up. Only Linux can.
#[cfg(unix)]
#[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
pub fn die_with_parent(command: &mut Command) {
    #[cfg(target_os = "linux")]
    #[allow(unsafe_code)]
    // SAFETY: between fork and exec, a closure must not allocate or take a lock. This one only
    // makes a system call.
    unsafe {
        let signal = Some(Signal::KILL);
        command.pre_exec(move || Ok(rustix::process::set_parent_process_death_signal(signal)?));
    }
}
