//! Killing a child with all its descendants, on Windows.
//!
//! Each child runs in a job object, which holds all that it starts, even after the child has ended.
//! `marble` itself is in an outer job, which Windows kills when `marble` ends in any way.

use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::process::{Command, ExitStatus};
use std::sync::OnceLock;
use std::{io, ptr};

use process_wrap::std::{ChildWrapper, CommandWrap, JobObject};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation,
    SetInformationJobObject,
};
use windows_sys::Win32::System::Threading::GetCurrentProcess;

use super::Pipes;

pub(super) type Process = Box<dyn ChildWrapper>;

pub(super) fn spawn(command: Command) -> io::Result<Process> {
    static OUTER_JOB: OnceLock<Option<OwnedHandle>> = OnceLock::new();
    OUTER_JOB.get_or_init(join_outer_job);
    CommandWrap::from(command).wrap(JobObject).spawn()
}

/// Puts `marble` in a job whose processes are all killed when the returned handle is closed.
///
/// A child's own job can't do this. The child is created suspended, and joins that job a moment
/// later. If `marble` were killed in between, the child would stay suspended for ever. A child is
/// in its parent's job from the start.
#[allow(unsafe_code)]
fn join_outer_job() -> Option<OwnedHandle> {
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
    // SAFETY: the new handle is null or has no other owner, and `limits` has the type and the size
    // that its information class asks for.
    unsafe {
        let job = HandleOrNull::from_raw_handle(CreateJobObjectW(ptr::null(), ptr::null()));
        let job = OwnedHandle::try_from(job).ok()?;
        let has_joined = SetInformationJobObject(
            job.as_raw_handle(),
            JobObjectExtendedLimitInformation,
            ptr::from_ref(&limits).cast(),
            size_of_val(&limits) as u32,
        ) != 0
            && AssignProcessToJobObject(job.as_raw_handle(), GetCurrentProcess()) != 0;
        has_joined.then_some(job)
    }
}

/// Asks the program itself. Its job would say that it runs for as long as any helper of it does.
pub(super) fn try_wait(child: &mut Process) -> io::Result<Option<ExitStatus>> {
    child.inner_mut().try_wait()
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

pub(super) fn kill_orphans_of(_: &Process, _running: &[u32]) {}
