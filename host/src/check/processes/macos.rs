//! Finds and measures the processes of a run, through libproc.

#![allow(unsafe_code)]

use std::mem;
use std::time::Duration;

use mach2::mach_time::mach_timebase_info;
use rustix::process::Pid;

use crate::check::limits::Usage;

/// macOS has no subreapers, so a process that leaves the program's group is lost from sight.
pub fn adopted() -> Vec<Pid> {
    Vec::new()
}

/// What the processes in the group of `program` use.
pub fn sample(program: Pid) -> Usage {
    let mut ids = [0; 1024];
    let mut tick = mach_timebase_info { numer: 1, denom: 1 };
    // SAFETY: both pointers are to local variables, and the list comes with its size in bytes.
    unsafe {
        let size = size_of_val(&ids) as i32;
        libc::proc_listpgrppids(program.as_raw_pid(), ids.as_mut_ptr().cast(), size);
        mach_timebase_info(&raw mut tick);
    }
    let mut usage = Usage::default();
    for id in ids.into_iter().take_while(|&id| id != 0) {
        // SAFETY: the structure holds only integers, and comes with its size. If the process has
        // gone, it stays all zeros.
        let task = unsafe {
            let mut task = mem::zeroed::<libc::proc_taskinfo>();
            let size = size_of_val(&task) as i32;
            libc::proc_pidinfo(id, libc::PROC_PIDTASKINFO, 0, (&raw mut task).cast(), size);
            task
        };
        let ticks = task.pti_total_user + task.pti_total_system;
        usage.time += Duration::from_nanos(ticks) * tick.numer / tick.denom;
        usage.memory += task.pti_resident_size;
    }
    usage
}
