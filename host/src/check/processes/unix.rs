//! A program with all that it starts, on Unix.
//!
//! The program leads a process group, which is killed as a whole. What the processes use is sampled
//! while they run, and `wait4` gives the exact figures for each that has ended.

#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(not(target_os = "macos"), path = "linux.rs")]
mod system;

use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus};
use std::time::Duration;
use std::{io, mem};

use rustix::process::{self, Pid, Resource, Rlimit, Signal};

use super::limits::{MB, Usage};
use crate::base::child;

/// How often to call [`Processes::sample`]. A runaway gains about 10 MB in this time.
pub const SAMPLE_INTERVAL: Duration = Duration::from_millis(5);

/// The unit of `ru_maxrss`, in bytes.
const RSS_UNIT: u64 = if cfg!(target_os = "macos") { 1 } else { 1024 };

/// How far a stack may grow. As on the judge, that is all the memory that the problems allow.
///
/// The limit has to be a number. With none, glibc gives each new thread only 2 MB, where a shell's
/// usual limit gives it 8. With one, a thread reserves that much address space.
const STACK: u64 = 512 * MB;

/// The processes of one run. They have to be the only ones below this process.
pub struct Processes {
    program: Pid,
    has_program_ended: bool,
    /// What the processes that were reaped here have used.
    reaped: Usage,
}

impl Processes {
    pub fn spawn(mut command: Command, limits: Usage) -> io::Result<Self> {
        #[cfg(target_os = "linux")]
        process::set_child_subreaper(Some(process::getpid()))?;
        child::die_with_parent(command.process_group(0));
        // The kernel's limit on time ends a runaway even if its watcher is stopped or killed too.
        let seconds = limits.time.as_secs_f64().ceil() as u32;
        let exactly = |limit| Rlimit {
            current: Some(limit),
            maximum: Some(limit),
        };
        let mut stack = process::getrlimit(Resource::Stack);
        if !is_address_space_limited() {
            stack = raised(stack);
        }
        let settings = [
            (Resource::Cpu, exactly(u64::from(seconds) + 1)),
            (Resource::Stack, stack),
            (Resource::Core, exactly(0)),
        ];
        #[allow(unsafe_code)]
        // SAFETY: between fork and exec, a closure must not allocate or take a lock. This one only
        // makes system calls.
        unsafe {
            command.pre_exec(move || {
                for (resource, limit) in settings {
                    // Where the system has a stricter limit, this fails and that one stays.
                    let _ = process::setrlimit(resource, limit);
                }
                Ok(())
            });
        }
        Ok(Self {
            program: Pid::from_child(&command.spawn()?),
            has_program_ended: false,
            reaped: Usage::default(),
        })
    }

    /// The program's exit status, once, when it has ended. What it started may still be running.
    pub fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        self.reap(self.program, libc::WNOHANG)
    }

    /// The time that has been used so far, and the memory that is in use now.
    pub fn sample(&mut self) -> io::Result<Usage> {
        Ok(system::sample(self.program))
    }

    /// Kills them all. Returns their total time, and the most memory that any one of them held.
    pub fn kill(mut self) -> Usage {
        let _ = process::kill_process_group(self.program, Signal::KILL);
        let is_killed = |id: &Pid| process::kill_process(*id, Signal::KILL).is_ok();
        if !self.has_program_ended && is_killed(&self.program) {
            let _ = self.reap(self.program, 0);
        }
        // The list is read again each time, because a process that dies leaves its children to us.
        while let Some(orphan) = system::adopted().into_iter().find(is_killed)
            && self.reap(orphan, 0).is_ok()
        {}
        self.reaped
    }

    #[allow(unsafe_code)]
    fn reap(&mut self, id: Pid, options: i32) -> io::Result<Option<ExitStatus>> {
        // SAFETY: `rusage` holds only integers, so all zeros is a valid one.
        let (mut status, mut used) = (0, unsafe { mem::zeroed::<libc::rusage>() });
        // SAFETY: both pointers are to local variables of the right type.
        match unsafe { libc::wait4(id.as_raw_pid(), &raw mut status, options, &raw mut used) } {
            0 => return Ok(None),
            ..0 => return Err(io::Error::last_os_error()),
            _ => self.has_program_ended |= id == self.program,
        }
        for time in [used.ru_utime, used.ru_stime] {
            self.reaped.time += Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
        }
        self.reaped.memory = self.reaped.memory.max(used.ru_maxrss as u64 * RSS_UNIT);
        Ok(Some(ExitStatus::from_raw(status)))
    }
}

/// Whether `ulimit -v` or `ulimit -d` is set. Both count the stack that each thread reserves, so
/// with [`STACK`] a program could start only a few threads.
fn is_address_space_limited() -> bool {
    let limits = [Resource::As, Resource::Data].map(process::getrlimit);
    limits.iter().any(|limit| limit.current.is_some())
}

/// The `inherited` limit on the stack, raised to [`STACK`] as far as the system allows. It is never
/// lowered, and the program stays free to raise it further.
fn raised(inherited: Rlimit) -> Rlimit {
    let wanted = STACK.min(inherited.maximum.unwrap_or(u64::MAX));
    Rlimit {
        // `None` stands for no limit, and stays as it is.
        current: inherited.current.map(|current| current.max(wanted)),
        maximum: inherited.maximum,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_on_the_stack_is_only_ever_raised() {
        for (current, maximum, expected) in [
            (Some(8 * MB), None, Some(512 * MB)),
            (Some(8 * MB), Some(64 * MB), Some(64 * MB)),
            (Some(900 * MB), None, Some(900 * MB)),
            (None, None, None),
        ] {
            let limit = raised(Rlimit { current, maximum });
            assert_eq!((limit.current, limit.maximum), (expected, maximum));
        }
    }
}
