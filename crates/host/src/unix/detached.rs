//! Starts a process that is meant to outlive us: the daemon.

use std::{
    fs::{self, File},
    os::{
        fd::{AsFd, RawFd},
        unix::fs::OpenOptionsExt,
    },
    path::Path,
};

use rustix::process::{Pid, WaitOptions, waitpid};

use super::spawn::spawn;
use crate::{Error, Exit, Launch, Result};

/// A process that goes on when this value, or this process, is gone.
#[derive(Debug)]
pub struct Detached {
    pid: Pid,
    exit: Option<Exit>,
}

impl Detached {
    /// Its process id.
    pub fn id(&self) -> u32 {
        self.pid.as_raw_pid().unsigned_abs()
    }

    /// How it ended, if it has. Never blocks.
    pub fn exited(&mut self) -> Option<Exit> {
        if self.exit.is_none()
            && let Ok(Some((_, status))) = waitpid(Some(self.pid), WaitOptions::NOHANG)
        {
            self.exit = Some(Exit::of(status));
        }
        self.exit
    }
}

/// Starts `launch` in its own session, with no input, its output appended to `log` (mode 0600), and
/// none of our descriptors. Needs no runtime.
pub fn spawn_detached(launch: &Launch, log: &Path) -> Result<Detached> {
    let output = File::options()
        .create(true)
        .append(true)
        .mode(0o600)
        .open(log)
        .map_err(Error::file("open", log))?;
    let input = File::open("/dev/null").map_err(Error::file("open", "/dev/null"))?;
    // An inherited pipe would keep whoever reads it waiting for as long as the daemon lives.
    let open = fs::read_dir("/dev/fd").map_err(Error::file("list", "/dev/fd"))?;
    let mut close: Vec<RawFd> =
        open.filter_map(|name| name.ok()?.file_name().to_str()?.parse().ok()).collect();
    close.retain(|&descriptor| {
        descriptor > 2 && Path::new(&format!("/dev/fd/{descriptor}")).symlink_metadata().is_ok()
    });
    Ok(Detached {
        pid: spawn(launch, [input.as_fd(), output.as_fd(), output.as_fd()], &close)?,
        exit: None,
    })
}
