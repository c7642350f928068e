//! Finds processes and their descendants.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(not(any(target_os = "linux", target_os = "macos")), path = "other.rs")]
mod table;

use std::collections::HashSet;

use rustix::process::Pid;

pub(crate) use self::table::{adopt, adopted, everyone};

/// One process, as it was when read.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Entry {
    pub pid: Pid,
    pub parent: i32,
    pub session: i32,
    /// When it started, in a unit of the system's own. With the pid, it identifies the process.
    pub started: u64,
    /// It has exited and only waits to be reaped.
    pub dead: bool,
}

impl Entry {
    pub fn is_same(&self, other: &Self) -> bool {
        (self.pid, self.started) == (other.pid, other.started)
    }
}

/// The living processes of `table` that `seed` picks, and their descendants.
pub(crate) fn families(table: &[Entry], seed: impl Fn(&Entry) -> bool) -> Vec<Entry> {
    let mut found: Vec<Entry> = table.iter().copied().filter(seed).collect();
    let mut seen: HashSet<Pid> = found.iter().map(|entry| entry.pid).collect();
    let mut next = 0;
    while let Some(&parent) = found.get(next) {
        let is_child = |entry: &&Entry| {
            entry.parent == parent.pid.as_raw_pid() && entry.started >= parent.started
        };
        found.extend(table.iter().filter(is_child).filter(|entry| seen.insert(entry.pid)));
        next += 1;
    }
    found.retain(|entry| !entry.dead);
    found
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
fn owner_among<'a>(mut variables: impl Iterator<Item = &'a [u8]>) -> Option<String> {
    let value = variables.find_map(|variable| {
        variable.strip_prefix(crate::process::OWNER.as_bytes())?.strip_prefix(b"=")
    })?;
    Some(String::from_utf8_lossy(value).into_owned())
}
