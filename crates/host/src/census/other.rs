//! Systems without `/proc`: no process is visible, so only process groups are stopped.

use std::io;

use rustix::process::{Pid, Signal};

/// One process. None can be read here.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Entry {
    pub pid: Pid,
    pub parent: i32,
    pub session: i32,
    pub started: u64,
    pub dead: bool,
}

impl Entry {
    pub fn read(_: Pid) -> Option<Self> {
        None
    }

    pub fn owner(&self) -> Option<String> {
        None
    }

    pub fn name(&self) -> Option<String> {
        None
    }

    pub fn writes_to(&self, _: &[u64]) -> bool {
        false
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.pid == other.pid
    }

    pub fn signal(&self, _: Signal) -> bool {
        false
    }
}

pub(crate) fn everyone() -> Vec<Entry> {
    Vec::new()
}

pub(crate) fn families(_: &[Entry], _: impl Fn(&Entry) -> bool) -> Vec<Entry> {
    Vec::new()
}

pub(crate) fn adopt() -> io::Result<bool> {
    Ok(false)
}

pub(crate) fn adopted() -> Vec<Pid> {
    Vec::new()
}
