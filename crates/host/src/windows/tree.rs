//! A launch and its descendants, as a job object that none of them may leave.
//!
//! Only we hold the job, and the system kills its members when it is closed. So however we end, nothing is left for a
//! guard or a later start to find.
#![allow(unsafe_code)]

use std::{
    io,
    os::windows::io::{AsHandle, AsRawHandle, OwnedHandle},
    ptr,
    sync::Arc,
    thread,
    time::Duration,
};

use tokio::sync::watch;
use windows_sys::Win32::System::JobObjects::*;

use super::{
    check,
    spawn::{Child, Streams, owned, spawn},
};
use crate::{
    Error, Exit, Host, Launch, Leftover, Result,
    process::{OWNER, until_gone},
};

/// The exit code of a process that we end: what a shell reports for KILL.
const KILLED: u32 = 137;
const WAITER_STACK: usize = 64 * 1024;

/// There are no strays to adopt: an orphan stays in its job.
pub fn adopt_strays() -> Result<()> {
    Ok(())
}

/// The jobs of an earlier host were closed with it, so it has left nothing.
impl Host {
    pub fn sweep(&self) {}

    pub fn sweep_beside(&self, _daemon: Option<u32>) {}

    pub fn leftovers(&self, _daemon: Option<u32>) -> Option<Vec<Leftover>> {
        Some(Vec::new())
    }
}

/// A started process and all that descends from it.
#[derive(Debug)]
pub(crate) struct Tree {
    root: Child,
    job: OwnedHandle,
    /// Set once the job is empty.
    pub exit: watch::Sender<Option<Exit>>,
}

impl Tree {
    pub(super) fn start(launch: Launch, host: &str, streams: Streams<'_>) -> Result<Arc<Self>> {
        let launch = launch.var(OWNER, format!("{host}:{}", uuid::Uuid::new_v4().simple()));
        let failed = |source| Error::Spawn { program: launch.name(), source };
        let job = new_job().map_err(failed)?;
        let start = |launch: &Launch| spawn(launch, streams, Some(job.as_handle()));
        let root = match &launch.confined {
            Some(confined) => confined.start(&launch, start)?,
            None => start(&launch)?,
        };
        let tree = Arc::new(Self { root, job, exit: watch::Sender::new(None) });
        let ward = tree.clone();
        let supervise = move || {
            let exit = ward.root.wait();
            ward.kill();
            ward.exit.send_replace(Some(exit));
        };
        thread::Builder::new().stack_size(WAITER_STACK).spawn(supervise).map_err(failed)?;
        Ok(tree)
    }

    pub fn id(&self) -> u32 {
        self.root.id
    }

    /// Nothing asks a program without a window to end, so waiting would gain nothing.
    pub async fn stop(&self, _grace: Duration) -> Exit {
        self.terminate();
        self.wait().await
    }

    /// Blocks until it is gone, and so holds no file open.
    pub fn kill(&self) {
        until_gone(|| {
            self.terminate();
            self.lives()
        });
    }

    fn terminate(&self) {
        // SAFETY: the handle is open. It has every right to the job, so the call has no way to fail.
        unsafe { TerminateJobObject(self.job.as_raw_handle(), KILLED) };
    }

    fn lives(&self) -> bool {
        let mut counts = JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
        let (job, size) = (self.job.as_raw_handle(), size_of_val(&counts) as u32);
        // SAFETY: the structure is the one of this class, with its size.
        unsafe {
            let class = JobObjectBasicAccountingInformation;
            QueryInformationJobObject(job, class, (&raw mut counts).cast(), size, ptr::null_mut());
        }
        counts.ActiveProcesses > 0
    }
}

fn new_job() -> io::Result<OwnedHandle> {
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    // A crash must end a process, and not leave it waiting behind a dialog.
    limits.BasicLimitInformation.LimitFlags =
        JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
    // SAFETY: the handle is new, and the structure is the one of this class, with its size.
    unsafe {
        let job = owned(CreateJobObjectW(ptr::null(), ptr::null()))?;
        let (class, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
        check(SetInformationJobObject(
            job.as_raw_handle(),
            class,
            (&raw const limits).cast(),
            size,
        ))?;
        Ok(job)
    }
}
