//! Reads the user's processes through `libproc` and `sysctl`.
#![allow(unsafe_code)]

use std::{ffi::c_int, io, mem::MaybeUninit, ptr};

use rustix::process::{Pid, Signal, getsid, kill_process};

use super::{Entry, owner_among};

/// Asks `proc_pidinfo` for processes that wait to be reaped too.
const WITH_ZOMBIES: u64 = 1;
/// Room for processes that start between counting and listing.
const SPARE: usize = 256;

impl Entry {
    pub fn read(pid: Pid) -> Option<Self> {
        let info = info(pid)?;
        Some(Self {
            pid,
            parent: info.pbi_ppid.try_into().ok()?,
            // One that has exited is in no session.
            session: getsid(Some(pid)).unwrap_or(pid).as_raw_pid(),
            started: info.pbi_start_tvsec * 1_000_000 + info.pbi_start_tvusec,
            dead: info.pbi_status == libc::SZOMB,
        })
    }

    /// The owner's mark that the process inherited, unless it cleared its environment or the system hides it.
    pub fn owner(&self) -> Option<String> {
        // A count of arguments, the program's path and padding, the arguments, and then the variables.
        let block = start_block(self.pid)?;
        let (count, rest) = block.split_first_chunk()?;
        let words = rest.split(|&byte| byte == 0).skip(1).skip_while(|word| word.is_empty());
        owner_among(words.skip(c_int::from_ne_bytes(*count).try_into().ok()?))
    }

    pub fn name(&self) -> Option<String> {
        let name = info(self.pid)?.pbi_comm.map(|letter| letter as u8);
        Some(String::from_utf8_lossy(name.split(|&byte| byte == 0).next()?).into_owned())
    }

    /// The two ends of a pipe share no number here, so nothing is found this way.
    pub fn writes_to(&self, _: &[u64]) -> bool {
        false
    }

    /// Sends `signal`, and says whether the process was there to take it.
    pub fn signal(&self, signal: Signal) -> bool {
        Self::read(self.pid).is_some_and(|now| now.is_same(self))
            && kill_process(self.pid, signal).is_ok()
    }
}

/// Every process that we can see.
pub(crate) fn everyone() -> Vec<Entry> {
    // SAFETY: with no buffer it only counts.
    let count = unsafe { libc::proc_listallpids(ptr::null_mut(), 0) };
    let mut pids: Vec<c_int> = vec![0; usize::try_from(count).unwrap_or(0) + SPARE];
    // SAFETY: it writes at most the given number of bytes, which the buffer has.
    unsafe { libc::proc_listallpids(pids.as_mut_ptr().cast(), size_of_val(&*pids) as c_int) };
    pids.into_iter().filter_map(Pid::from_raw).filter_map(Entry::read).collect()
}

/// Orphans always go to launchd.
pub(crate) fn adopt() -> io::Result<bool> {
    Ok(false)
}

pub(crate) fn adopted() -> Vec<Pid> {
    Vec::new()
}

fn info(pid: Pid) -> Option<libc::proc_bsdinfo> {
    let mut info = MaybeUninit::<libc::proc_bsdinfo>::zeroed();
    let size = size_of_val(&info) as c_int;
    // SAFETY: it writes at most `size` bytes, and any bytes are a value of this structure.
    unsafe {
        let (pid, place) = (pid.as_raw_pid(), info.as_mut_ptr().cast());
        let written = libc::proc_pidinfo(pid, libc::PROC_PIDTBSDINFO, WITH_ZOMBIES, place, size);
        (written == size).then(|| info.assume_init())
    }
}

/// What the process was given at its `exec`.
fn start_block(pid: Pid) -> Option<Vec<u8>> {
    let mut name = [libc::CTL_KERN, libc::KERN_PROCARGS2, pid.as_raw_pid()];
    let mut size = 0;
    // SAFETY: the name has three parts. With no buffer, only the size is written.
    let asked = unsafe {
        libc::sysctl(name.as_mut_ptr(), 3, ptr::null_mut(), &mut size, ptr::null_mut(), 0)
    };
    // With too little room it gives the block's end, and says nothing.
    size += libc::PATH_MAX as usize;
    let mut block = vec![0u8; size];
    let place = block.as_mut_ptr().cast();
    // SAFETY: it writes at most `size` bytes, which the block has.
    let read = unsafe { libc::sysctl(name.as_mut_ptr(), 3, place, &mut size, ptr::null_mut(), 0) };
    block.truncate(size);
    (asked == 0 && read == 0).then_some(block)
}
