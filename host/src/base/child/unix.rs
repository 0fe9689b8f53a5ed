//! Killing a child with all its descendants, on Unix.
//!
//! Each child leads a process group of its own, and the whole group is killed. A descendant may
//! leave that group, as a daemon does. So on Linux `marble` is also a subreaper: such a process
//! becomes `marble`'s child when its parent dies, and [`kill_orphans`] finds it. The process-wrap
//! crate, which serves on Windows, would let that process go.

use std::os::unix::process::CommandExt;
use std::process::{Command, ExitStatus};
use std::sync::OnceLock;
use std::{fs, io};

use rustix::process::{self, Pid, Signal, WaitOptions};

use super::Pipes;

/// An environment variable that holds `marble`'s process id. Every descendant inherits it.
const OWNER_VARIABLE: &str = "MARBLE_PID";

/// Whether this process already had children when it became `marble`. The shell command
/// `exec marble > >(sort)` leaves it one. Such children and their orphans must not be killed, so
/// then only processes that have [`OWNER_VARIABLE`] are. This is set when the first child starts.
static HAS_INHERITED_CHILDREN: OnceLock<bool> = OnceLock::new();

pub(super) type Process = std::process::Child;

pub(super) fn spawn(mut command: Command) -> io::Result<Process> {
    HAS_INHERITED_CHILDREN.get_or_init(|| {
        let has_any = !children().is_empty();
        #[cfg(target_os = "linux")]
        let _ = process::set_child_subreaper(Some(process::getpid()));
        has_any
    });
    command
        .process_group(0)
        .env(OWNER_VARIABLE, std::process::id().to_string());
    // No handler runs if `marble` gets SIGKILL, so the kernel is asked to kill the child then.
    #[cfg(target_os = "linux")]
    #[allow(unsafe_code)]
    // SAFETY: between fork and exec, a closure must not allocate or take a lock. This one only
    // makes a system call.
    unsafe {
        command.pre_exec(|| {
            Ok(process::set_parent_process_death_signal(Some(
                Signal::KILL,
            ))?)
        });
    }
    command.spawn()
}

pub(super) fn try_wait(child: &mut Process) -> io::Result<Option<ExitStatus>> {
    child.try_wait()
}

pub(super) fn take_pipes(child: &mut Process) -> Pipes {
    (child.stdout.take(), child.stderr.take())
}

pub(super) fn kill(child: &mut Process) -> io::Result<()> {
    kill_group(child.id());
    child.kill()
}

pub(super) fn kill_group(id: u32) {
    if let Some(group) = Pid::from_raw(id.cast_signed()) {
        let _ = process::kill_process_group(group, Signal::KILL);
    }
}

/// Kills the descendants that left their process group and have become `marble`'s own children.
pub(super) fn kill_orphans() {
    let Some(&has_inherited_children) = HAS_INHERITED_CHILDREN.get() else {
        return;
    };
    // The list is read again each time, because a process that dies leaves its own children to us.
    // One that can't be killed stays in the list, so `tried` is what ends the loop.
    let mut tried = Vec::new();
    while let Some(child) = children().into_iter().find(|child| !tried.contains(child)) {
        let is_ours = !has_inherited_children || has_our_variable(child);
        if is_ours && process::kill_process(child, Signal::KILL).is_ok() {
            let _ = process::waitpid(Some(child), WaitOptions::empty());
        }
        tried.push(child);
    }
}

fn has_our_variable(child: Pid) -> bool {
    let environment = fs::read(format!("/proc/{}/environ", child.as_raw_nonzero()));
    let ours = format!("{OWNER_VARIABLE}={}", std::process::id());
    environment.is_ok_and(|all| all.split(|&byte| byte == 0).any(|it| it == ours.as_bytes()))
}

/// The children of this process. The list is empty on a system that has no `/proc`.
fn children() -> Vec<Pid> {
    let threads = fs::read_dir("/proc/self/task").into_iter().flatten();
    let lists: String = threads
        .filter_map(|thread| fs::read_to_string(thread.ok()?.path().join("children")).ok())
        .collect();
    let ids = lists.split_whitespace();
    ids.filter_map(|id| Pid::from_raw(id.parse().ok()?))
        .collect()
}
