//! Killing a child with all its descendants, on Windows.
//!
//! Each child runs in a job object, which holds all that it starts, even after the child has ended.

use std::io;
use std::process::Command;

use process_wrap::std::{ChildWrapper, CommandWrap, JobObject};

use super::Pipes;

pub(super) type Process = Box<dyn ChildWrapper>;

pub(super) fn spawn(command: Command) -> io::Result<Process> {
    CommandWrap::from(command).wrap(JobObject).spawn()
}

pub(super) fn take_pipes(child: &mut Process) -> Pipes {
    (child.stdout().take(), child.stderr().take())
}

pub(super) fn kill(child: &mut Process) -> io::Result<()> {
    child.kill()
}

/// Kills a process tree by its id, for the signal handler, which has no access to the job object.
pub(super) fn kill_group(id: u32) {
    let _ = Command::new("taskkill")
        .args(["/F", "/T", "/PID", &id.to_string()])
        .output();
}

/// No process can leave a job object, so there are no orphans to find.
pub(super) fn kill_orphans() {}
