//! Other systems: no process is visible, so only process groups are stopped.

use std::io;

use rustix::process::{Pid, Signal};

use super::Entry;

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

    pub fn signal(&self, _: Signal) -> bool {
        false
    }
}

pub(crate) fn everyone() -> Vec<Entry> {
    Vec::new()
}

pub(crate) fn adopt() -> io::Result<bool> {
    Ok(false)
}

pub(crate) fn adopted() -> Vec<Pid> {
    Vec::new()
}
