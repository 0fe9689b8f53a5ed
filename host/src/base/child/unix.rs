//! Killing a child with all its descendants, on Unix.
//!
//! Each child leads a process group of its own, and the whole group is killed. A descendant may
//! leave that group, as a daemon does. So on Linux `marble` is also a subreaper: such a process
//! becomes `marble`'s child when its parent dies, and [`kill_orphans`] finds it. The process-wrap
//! crate, which serves on Windows, would let that process go.

use std::os::unix::process::CommandExt;
use std::process::{Command, ExitStatus};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::{fs, io};

use rustix::process::{self, Pid, Signal, WaitOptions};

use super::Pipes;

/// An environment variable that every descendant of a child inherits. It holds `marble`'s process
/// id and the child's number, as in `4711.3`.
const OWNER_VARIABLE: &str = "MARBLE_CHILD";

/// Whether this process already had children when it became `marble`. The shell command
/// `exec marble > >(sort)` leaves it one. Such children and their orphans must not be killed, so
/// then only processes that have [`OWNER_VARIABLE`] are. This is set when the first child starts.
static HAS_INHERITED_CHILDREN: OnceLock<bool> = OnceLock::new();

pub(super) struct Process {
    child: std::process::Child,
    /// Its value of [`OWNER_VARIABLE`].
    tag: String,
}

impl Process {
    pub(super) fn id(&self) -> u32 {
        self.child.id()
    }

    pub(super) fn wait(&mut self) -> io::Result<ExitStatus> {
        self.child.wait()
    }
}

pub(super) fn spawn(mut command: Command) -> io::Result<Process> {
    HAS_INHERITED_CHILDREN.get_or_init(|| {
        let has_any = !children().is_empty();
        #[cfg(target_os = "linux")]
        let _ = process::set_child_subreaper(Some(process::getpid()));
        has_any
    });
    static STARTED: AtomicU64 = AtomicU64::new(0);
    let tag = format!("{}{}", tag_prefix(), STARTED.fetch_add(1, Relaxed));
    command.process_group(0).env(OWNER_VARIABLE, &tag);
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
    let child = command.spawn()?;
    Ok(Process { child, tag })
}

pub(super) fn try_wait(process: &mut Process) -> io::Result<Option<ExitStatus>> {
    process.child.try_wait()
}

pub(super) fn take_pipes(process: &mut Process) -> Pipes {
    (process.child.stdout.take(), process.child.stderr.take())
}

pub(super) fn kill(process: &mut Process) -> io::Result<()> {
    kill_group(process.id());
    process.child.kill()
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
    let is_ours = |tag: String| tag.starts_with(&tag_prefix());
    kill_children(&[], |child| {
        !has_inherited_children || tag_of(child).is_some_and(is_ours)
    });
}

/// Kills only the orphans of `ended`, because those of a `running` child may still be of use to it.
pub(super) fn kill_orphans_of(ended: &Process, running: &[u32]) {
    kill_children(running, |child| {
        tag_of(child).is_some_and(|tag| tag == ended.tag)
    });
}

/// Kills each child that `is_doomed`, and reaps any that is dead, except those that are `spared`.
fn kill_children(spared: &[u32], is_doomed: impl Fn(Pid) -> bool) {
    // The list is read again each time, because a process that dies leaves its own children to us.
    // One that can't be killed stays in the list, so `tried` is what ends the loop.
    let mut tried = Vec::from_iter(
        spared
            .iter()
            .filter_map(|id| Pid::from_raw(id.cast_signed())),
    );
    while let Some(child) = children().into_iter().find(|child| !tried.contains(child)) {
        let is_killed = is_doomed(child) && process::kill_process(child, Signal::KILL).is_ok();
        let options = if is_killed {
            WaitOptions::empty()
        } else {
            WaitOptions::NOHANG
        };
        let _ = process::waitpid(Some(child), options);
        tried.push(child);
    }
}

/// How the tag of each of this process's children starts.
fn tag_prefix() -> String {
    format!("{}.", std::process::id())
}

/// The value of [`OWNER_VARIABLE`] in a process.
fn tag_of(child: Pid) -> Option<String> {
    let environment = fs::read(format!("/proc/{}/environ", child.as_raw_nonzero())).ok()?;
    let environment = String::from_utf8_lossy(&environment);
    let mut variables = environment.split('\0').filter_map(|it| it.split_once('='));
    let (_, tag) = variables.find(|(name, _)| *name == OWNER_VARIABLE)?;
    Some(tag.into())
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
