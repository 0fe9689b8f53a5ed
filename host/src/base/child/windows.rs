//! A job object holds all that a child starts, even after the child itself has ended.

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

/// For the signal handler, which knows only the id.
pub(super) fn kill_group(id: u32) {
    let _ = Command::new("taskkill")
        .args(["/F", "/T", "/PID", &id.to_string()])
        .output();
}

pub(super) fn kill_orphans() {}
