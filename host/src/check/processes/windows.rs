//! A program with all that it starts, on Windows.
//!
//! The watcher puts itself in a job object, so the job's other processes are those of the run. None
//! can leave it, and Windows kills them all if the watcher dies.
//!
//! What they use is read from the system's list of processes. The job's own accounts would count
//! committed memory, which a JVM has much of, and Wine keeps none.

#![allow(unsafe_code)]

use std::collections::HashMap;
use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::process::{self, Child, Command, ExitStatus};
use std::sync::OnceLock;
use std::time::Duration;
use std::{io, ptr};

use windows_sys::Wdk::System::SystemInformation::{
    NtQuerySystemInformation, SystemProcessInformation,
};
use windows_sys::Win32::Foundation::STATUS_INFO_LENGTH_MISMATCH;
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION,
    JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOBOBJECT_EXTENDED_LIMIT_INFORMATION,
    JobObjectBasicProcessIdList, JobObjectExtendedLimitInformation, QueryInformationJobObject,
    SetInformationJobObject,
};
use windows_sys::Win32::System::ProcessStatus::{GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS};
use windows_sys::Win32::System::Threading::{
    GetCurrentProcess, INFINITE, OpenProcess, PROCESS_SYNCHRONIZE, PROCESS_TERMINATE,
    TerminateProcess, WaitForSingleObject,
};
use windows_sys::Win32::System::WindowsProgramming::SYSTEM_PROCESS_INFORMATION;

use super::limits::Usage;

/// How often to call [`Processes::sample`], which takes some milliseconds.
pub const SAMPLE_INTERVAL: Duration = Duration::from_millis(15);

/// The processes of one run. They have to be the only ones below this process.
pub struct Processes {
    job: &'static OwnedHandle,
    program: Child,
    /// The processor time of each process when it was last seen, by its id.
    times: HashMap<u32, Duration>,
}

impl Processes {
    pub fn spawn(mut command: Command, _limits: Usage) -> io::Result<Self> {
        static JOB: OnceLock<Option<OwnedHandle>> = OnceLock::new();
        let job = JOB.get_or_init(join_job).as_ref();
        Ok(Self {
            job: job.ok_or_else(|| io::Error::other("Windows refused a job object"))?,
            program: command.spawn()?,
            times: HashMap::new(),
        })
    }

    /// The program's exit status, when it has ended. What it started may still be running.
    pub fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        self.program.try_wait()
    }

    /// The time that has been used so far, and the memory that is in use now.
    pub fn sample(&mut self) -> io::Result<Usage> {
        let (ids, mut memory) = (self.ids(), 0);
        for (id, usage) in all_processes()? {
            if ids.contains(&id) {
                let time = self.times.entry(id).or_default();
                *time = usage.time.max(*time);
                memory += usage.memory;
            }
        }
        let time = self.times.values().sum();
        Ok(Usage { time, memory })
    }

    /// Kills them all. Returns their total time, and the most memory that the program held.
    pub fn kill(self) -> Usage {
        // The list is read again each time, because a process may start another as it is killed.
        while self.ids().into_iter().any(terminate) {}
        let mut counters = PROCESS_MEMORY_COUNTERS::default();
        let size = size_of_val(&counters) as u32;
        // SAFETY: the handle is open, and `counters` comes with its size.
        unsafe { GetProcessMemoryInfo(self.program.as_raw_handle(), &raw mut counters, size) };
        Usage {
            time: self.times.values().sum(),
            memory: counters.PeakWorkingSetSize as u64,
        }
    }

    /// The ids of the processes in the job, other than this one.
    fn ids(&self) -> Vec<u32> {
        /// `JOBOBJECT_BASIC_PROCESS_ID_LIST`, with room for more than one id.
        #[repr(C)]
        struct List([u32; 2], [usize; 1024]);

        let mut list = List([0; 2], [0; 1024]);
        // SAFETY: the handle is open, and `list` comes with its size.
        unsafe {
            QueryInformationJobObject(
                self.job.as_raw_handle(),
                JobObjectBasicProcessIdList,
                (&raw mut list).cast(),
                size_of::<List>() as u32,
                ptr::null_mut(),
            );
        }
        let List([_, count], ids) = list;
        let ids = ids.into_iter().take(count as usize).map(|id| id as u32);
        ids.filter(|&id| id != process::id()).collect()
    }
}

/// Puts this process in a job whose processes are all killed when the returned handle is closed.
fn join_job() -> Option<OwnedHandle> {
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    // Without the second flag, a program that crashes can wait in an error dialog until it times out.
    limits.BasicLimitInformation.LimitFlags =
        JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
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

/// Kills a process and waits for its end. Returns false if it has gone, or can't be killed.
fn terminate(id: u32) -> bool {
    // SAFETY: the new handle is null or has no other owner, and is open while it is used.
    unsafe {
        let process = OpenProcess(PROCESS_TERMINATE | PROCESS_SYNCHRONIZE, 0, id);
        OwnedHandle::try_from(HandleOrNull::from_raw_handle(process)).is_ok_and(|process| {
            TerminateProcess(process.as_raw_handle(), 1) != 0
                && WaitForSingleObject(process.as_raw_handle(), INFINITE) == 0
        })
    }
}

/// The id of every process on the system, with what it uses.
fn all_processes() -> io::Result<Vec<(u32, Usage)>> {
    let mut list = vec![0_u64; 1 << 17];
    loop {
        let (start, size) = (list.as_mut_ptr().cast(), size_of_val(&*list) as u32);
        // SAFETY: `list` comes with its size.
        match unsafe { NtQuerySystemInformation(SystemProcessInformation, start, size, &mut 0) } {
            0 => break,
            STATUS_INFO_LENGTH_MISMATCH => list.resize(2 * list.len(), 0),
            status => {
                return Err(io::Error::other(format!(
                    "no list of processes ({status:#x})"
                )));
            }
        }
    }
    let mut processes = Vec::new();
    let mut next = list.as_ptr().cast::<SYSTEM_PROCESS_INFORMATION>();
    loop {
        // SAFETY: the list starts with an entry, and each entry says where in it the next one is.
        let entry = unsafe { next.read_unaligned() };
        // The last 16 of these bytes are the user time and the kernel time, in units of 100 ns.
        let (times, _) = entry.Reserved1[32..].as_chunks();
        let time = times.iter().copied().map(u64::from_le_bytes).sum::<u64>();
        let usage = Usage {
            time: Duration::from_micros(time / 10),
            memory: entry.WorkingSetSize as u64,
        };
        processes.push((entry.UniqueProcessId.addr() as u32, usage));
        match entry.NextEntryOffset {
            0 => return Ok(processes),
            offset => next = next.wrapping_byte_add(offset as usize),
        }
    }
}
