//! Reads processes from `/proc`. A reused pid is never signalled.

use std::{fs, io};

use rustix::{
    io::Errno,
    process::{
        Pid, PidfdFlags, Signal, getpid, kill_process, pidfd_open, pidfd_send_signal,
        set_child_subreaper,
    },
};

use super::{Entry, owner_among};

impl Entry {
    pub fn read(pid: Pid) -> Option<Self> {
        let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
        // The name comes first and may hold anything, brackets included.
        let fields = str::from_utf8(stat.rsplit(|&byte| byte == b')').next()?).ok()?;
        let fields: Vec<&str> = fields.split_ascii_whitespace().take(20).collect();
        let [state, parent, _, session, .., threads, _, started] = fields[..] else { return None };
        Some(Self {
            pid,
            parent: parent.parse().ok()?,
            session: session.parse().ok()?,
            started: started.parse().ok()?,
            // A process whose first thread has ended shows as a zombie while the others run.
            dead: matches!(state, "Z" | "X") && matches!(threads, "0" | "1"),
        })
    }

    /// The owner's mark that the process inherited, unless it cleared or hid its environment.
    pub fn owner(&self) -> Option<String> {
        let environment = fs::read(format!("/proc/{}/environ", self.pid)).ok()?;
        owner_among(environment.split(|&byte| byte == 0))
    }

    pub fn name(&self) -> Option<String> {
        let name = fs::read(format!("/proc/{}/comm", self.pid)).ok()?;
        Some(String::from_utf8_lossy(name.trim_ascii_end()).into_owned())
    }

    /// Whether its output or its errors go to one of the pipes with these inodes.
    pub fn writes_to(&self, pipes: &[u64]) -> bool {
        let mut targets =
            [1, 2].into_iter().flat_map(|fd| fs::read_link(format!("/proc/{}/fd/{fd}", self.pid)));
        targets
            .any(|target| pipes.iter().any(|pipe| *target.as_os_str() == *format!("pipe:[{pipe}]")))
    }

    /// Sends `signal`, and says whether the process was there to take it.
    pub fn signal(&self, signal: Signal) -> bool {
        // The handle is taken first, so what is checked is what is signalled.
        let handle = pidfd_open(self.pid, PidfdFlags::empty());
        if !Self::read(self.pid).is_some_and(|now| now.is_same(self)) {
            return false;
        }
        match handle {
            Ok(handle) => pidfd_send_signal(handle, signal).is_ok(),
            Err(Errno::SRCH) => false,
            // Old kernels and some containers have no pidfd.
            Err(_) => kill_process(self.pid, signal).is_ok(),
        }
    }
}

/// Every process that we can see.
pub(crate) fn everyone() -> Vec<Entry> {
    let names = fs::read_dir("/proc").into_iter().flatten().flatten();
    names.filter_map(|name| Entry::read(parse_pid(name.file_name().to_str()?)?)).collect()
}

/// Makes this process the parent of its orphaned descendants, and says whether the system can.
pub(crate) fn adopt() -> io::Result<bool> {
    set_child_subreaper(Some(getpid()))?;
    Ok(true)
}

/// Children of this process, among them all that it adopted.
pub(crate) fn adopted() -> Vec<Pid> {
    let us = getpid();
    // The kernel hands orphans to the first thread.
    match fs::read_to_string(format!("/proc/{us}/task/{us}/children")) {
        Ok(list) => list.split_ascii_whitespace().filter_map(parse_pid).collect(),
        // That file is an option of the kernel's build.
        Err(_) => everyone()
            .iter()
            .filter(|entry| entry.parent == us.as_raw_pid())
            .map(|entry| entry.pid)
            .collect(),
    }
}

fn parse_pid(text: &str) -> Option<Pid> {
    Pid::from_raw(text.parse().ok()?)
}
