//! Finds and measures the processes of a run, through `/proc`.
//!
//! A process may leave the program's group, as a daemon does. But the watcher is a subreaper, so
//! such a process becomes the watcher's child when its parent dies, and is still found.

use std::fs;
use std::time::Duration;

use rustix::param::{clock_ticks_per_second, page_size};
use rustix::process::{Pid, getpid};

use crate::check::limits::Usage;

/// The children of this process, which include the orphans of the run.
pub fn adopted() -> Vec<Pid> {
    children(getpid())
}

/// What `program`, the orphans and all their descendants use.
pub fn sample(program: Pid) -> Usage {
    let orphans = adopted().into_iter().filter(|&id| id != program);
    let mut pending = Vec::from_iter(orphans.chain([program]).map(|id| (id, None)));
    let (mut ticks, mut pages) = (0, 0);
    // A parent is read before its children, so a child that it reaps meanwhile never counts twice.
    while let Some((id, parents_size)) = pending.pop() {
        let Some((time, size)) = read_stat(id) else {
            continue;
        };
        ticks += time;
        // `system` and its like start a child in the parent's own memory, until it calls `exec`.
        if Some(size) != parents_size {
            pages += size.resident_pages;
        }
        pending.extend(children(id).into_iter().map(|child| (child, Some(size))));
    }
    Usage {
        time: Duration::from_millis(ticks * 1000 / clock_ticks_per_second()),
        memory: pages * page_size() as u64,
    }
}

#[derive(Clone, Copy, PartialEq)]
struct Size {
    virtual_bytes: u64,
    resident_pages: u64,
}

/// The clock ticks that a process and its reaped children have used, and its size.
fn read_stat(id: Pid) -> Option<(u64, Size)> {
    let stat = fs::read(format!("/proc/{id}/stat")).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    // The second field is the name in parentheses, which may hold anything.
    let fields = Vec::from_iter(stat.rsplit_once(')')?.1.split_whitespace());
    // The numbers are those of the manual page proc_pid_stat(5).
    let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
    let size = Size {
        virtual_bytes: field(23)?,
        resident_pages: field(24)?,
    };
    Some(((14..=17).filter_map(field).sum(), size))
}

fn children(id: Pid) -> Vec<Pid> {
    let threads = fs::read_dir(format!("/proc/{id}/task"))
        .into_iter()
        .flatten();
    let lists: String = threads
        .filter_map(|thread| fs::read_to_string(thread.ok()?.path().join("children")).ok())
        .collect();
    let ids = lists.split_whitespace();
    ids.filter_map(|id| Pid::from_raw(id.parse().ok()?))
        .collect()
}
