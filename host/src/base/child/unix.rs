//! Each child leads a process group. On Linux, a descendant that has left the group comes to
//! `marble` when its parent dies, and is killed too; process-wrap would let that one go.

use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::OnceLock;
use std::{fs, io};

use rustix::process::{self, Pid, Signal, WaitOptions};

use super::Pipes;

/// In the environment of all that `marble` starts, with its process id.
const OWNER_VARIABLE: &str = "MARBLE_PID";

/// Whether the process had children before it became `marble`, as after a shell's `> >(sort)`.
/// Those and their orphans are not ours to kill. It is unset until a child has been started.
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
    command.spawn()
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

pub(super) fn kill_orphans() {
    let Some(&has_inherited_children) = HAS_INHERITED_CHILDREN.get() else {
        return;
    };
    // Each one that dies may leave us more. One that we may not kill stays in the list.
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

/// Empty where there is no `/proc`.
fn children() -> Vec<Pid> {
    let threads = fs::read_dir("/proc/self/task").into_iter().flatten();
    let lists: String = threads
        .filter_map(|thread| fs::read_to_string(thread.ok()?.path().join("children")).ok())
        .collect();
    let ids = lists.split_whitespace();
    ids.filter_map(|id| Pid::from_raw(id.parse().ok()?))
        .collect()
}
