//! How a tree ends: by its root's exit, by a stop, or at once.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use rustix::process::{Signal, WaitStatus};
use tokio::{signal::unix, time::sleep};

use super::tree::Tree;
use crate::{
    Exit,
    process::{PATIENCE, PAUSE, until_gone},
};

impl Exit {
    pub(crate) fn of(status: WaitStatus) -> Self {
        status
            .terminating_signal()
            .map_or(Self::Code(status.exit_status().unwrap_or(-1)), Self::Signal)
    }
}

impl Tree {
    pub async fn stop(&self, grace: Duration) -> Exit {
        *self.grace.lock() = Instant::now().checked_add(grace);
        self.signal(Signal::TERM);
        if tokio::time::timeout(grace, self.wait()).await.is_err() {
            self.signal(Signal::KILL);
        }
        self.wait().await
    }

    /// Blocks until it is gone.
    pub fn kill(&self) {
        until_gone(|| self.signal(Signal::KILL));
        self.reap();
    }
}

/// Waits for the root's exit, ends what it left, and reaps it. `exits` must predate the root.
pub(crate) async fn supervise(tree: Arc<Tree>, mut exits: unix::Signal) {
    while !tree.root_exited() {
        if exits.recv().await.is_none() {
            return;
        }
    }
    let grace = *tree.grace.lock();
    while grace.is_some_and(|end| Instant::now() < end) && tree.lives() {
        sleep(10 * PAUSE).await;
    }
    let deadline = Instant::now() + PATIENCE;
    while tree.signal(Signal::KILL) && Instant::now() < deadline {
        sleep(PAUSE).await;
    }
    tree.reap();
}
