//! The daemon's parent. However the daemon ends, nothing that it started is left.

use std::{
    ffi::OsStr,
    process::{Child, Command},
};

use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, wait};
use tokio::signal::unix::{SignalKind, signal};

use super::{
    census::{self, Entry},
    desktop::is_keeper,
    tree::signal_all,
};
use crate::{Error, Exit, Result, process::until_gone};

/// Runs `program` with our environment and streams, passes TERM and INT on to it, and after its end
/// kills every descendant but the person's windows. Returns its exit code as a shell would.
///
/// Call it outside any runtime, as the only job of this process.
pub fn guard(
    program: impl AsRef<OsStr>,
    args: impl IntoIterator<Item = impl AsRef<OsStr>>,
) -> Result<i32> {
    let program = program.as_ref();
    census::adopt().map_err(Error::system("adopt orphaned processes"))?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build();
    let exit = runtime.map_err(Error::system("start a runtime"))?.block_on(async {
        let watch = |kind| signal(kind).map_err(Error::system("watch signals"));
        let mut exits = watch(SignalKind::child())?;
        let mut terminate = watch(SignalKind::terminate())?;
        let mut interrupt = watch(SignalKind::interrupt())?;
        let mut hangup = watch(SignalKind::hangup())?;
        #[allow(clippy::disallowed_methods)]
        let child: Child = Command::new(program).args(args).spawn().map_err(|source| {
            Error::Spawn { program: program.to_string_lossy().into_owned(), source }
        })?;
        let ward = Pid::from_child(&child);
        loop {
            if let Some(exit) = reap(ward) {
                return Ok(exit);
            }
            let forward = tokio::select! {
                _ = exits.recv() => continue,
                _ = terminate.recv() => Signal::TERM,
                _ = hangup.recv() => Signal::TERM,
                _ = interrupt.recv() => Signal::INT,
            };
            // The ward is unreaped, so the pid is still its own; if it has just exited, we see that next.
            let _ = kill_process(ward, forward);
        }
    })?;
    let us = getpid();
    until_gone(|| {
        let is_left = |entry: &Entry| entry.parent == us.as_raw_pid() && !is_keeper(entry);
        signal_all(&census::families(&census::everyone(), is_left), Signal::KILL);
        reap(us);
        census::adopted().into_iter().filter_map(Entry::read).any(|entry| !is_keeper(&entry))
    });
    Ok(exit.code())
}

/// Reaps every child that has exited, and says how `ward` ended if it is one of them.
fn reap(ward: Pid) -> Option<Exit> {
    let mut exit = None;
    while let Ok(Some((pid, status))) = wait(WaitOptions::NOHANG) {
        if pid == ward {
            exit = Some(Exit::of(status));
        }
    }
    exit
}
