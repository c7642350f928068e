//! Starts a process that is meant to outlive us: the daemon.

use std::{fs::File, os::windows::io::AsHandle, path::Path};

use super::spawn::{Child, Streams, spawn};
use crate::{Error, Exit, Launch, NULL_DEVICE, Result, open_private};

/// A process that goes on when this value, or this process, is gone.
#[derive(Debug)]
pub struct Detached(pub(super) Child);

impl Detached {
    /// Its process id.
    pub fn id(&self) -> u32 {
        self.0.id
    }

    /// How it ended, if it has. Never blocks.
    pub fn exited(&mut self) -> Option<Exit> {
        self.0.exit_within(0)
    }
}

/// Starts `launch` on a hidden console of its own, with no input, its output appended to `log` (private), and none
/// of our handles. Needs no runtime.
pub fn spawn_detached(launch: &Launch, log: &Path) -> Result<Detached> {
    let output = open_private(log, File::options().create(true).append(true))
        .map_err(Error::file("open", log))?;
    let input = File::open(NULL_DEVICE).map_err(Error::file("open", NULL_DEVICE))?;
    let streams = Streams::Handles([input.as_handle(), output.as_handle(), output.as_handle()]);
    spawn(launch, streams, None).map(Detached)
}
