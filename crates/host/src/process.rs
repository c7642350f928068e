//! A running process. When it ends, for whatever reason, so does all that it started.

use std::{
    fmt,
    sync::Arc,
    time::{Duration, Instant},
};

use rustix::process::{Signal, WaitStatus};
use tokio::{net::unix::pipe, signal::unix, time::sleep};

use crate::tree::{PATIENCE, PAUSE, Tree, until_gone};

/// The pipe to a process, an `AsyncWrite`. Dropping it ends the input.
pub type Stdin = pipe::Sender;
/// The pipe from a process, an `AsyncRead`.
pub type Stdout = pipe::Receiver;
/// The pipe of a process's errors, an `AsyncRead`.
pub type Stderr = pipe::Receiver;

/// How a process ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    /// It exited with this code.
    Code(i32),
    /// This signal ended it.
    Signal(i32),
}

impl Exit {
    pub(crate) fn of(status: WaitStatus) -> Self {
        status
            .terminating_signal()
            .map_or(Self::Code(status.exit_status().unwrap_or(-1)), Self::Signal)
    }

    /// Whether it exited with 0.
    pub fn success(self) -> bool {
        self == Self::Code(0)
    }

    /// The code as a shell reports it: a signal counts as 128 plus its number.
    pub fn code(self) -> i32 {
        match self {
            Self::Code(code) => code,
            Self::Signal(signal) => 128 + signal,
        }
    }
}

impl fmt::Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Code(code) => write!(f, "exit code {code}"),
            Self::Signal(signal) => write!(f, "signal {signal}"),
        }
    }
}

/// A started process with its descendants. Dropping it kills them all.
///
/// When the root exits, what it left behind is killed even if nobody waits, so its pipes always close.
#[derive(Debug)]
pub struct Process {
    /// Present if the launch asked for it.
    pub stdin: Option<Stdin>,
    /// Take it and read it: a process blocks on a full pipe.
    pub stdout: Option<Stdout>,
    /// Take it and read it: a process blocks on a full pipe.
    pub stderr: Option<Stderr>,
    pub(crate) tree: Arc<Tree>,
}

impl Process {
    /// The root's process id.
    pub fn id(&self) -> u32 {
        self.tree.root.as_raw_pid().unsigned_abs()
    }

    /// Waits until the root has exited and its descendants are gone. Safe to cancel and to repeat.
    pub async fn wait(&self) -> Exit {
        wait(&self.tree).await
    }

    /// Sends TERM to the whole tree, and KILL to what is left after `grace`.
    pub async fn stop(&self, grace: Duration) -> Exit {
        stop(&self.tree, grace).await
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        until_gone(|| self.tree.signal(Signal::KILL));
        self.tree.reap();
    }
}

async fn wait(tree: &Tree) -> Exit {
    let mut exits = tree.exit.subscribe();
    let exit = exits.wait_for(Option::is_some).await;
    exit.ok().and_then(|exit| *exit).expect("the tree holds the sender")
}

pub(crate) async fn stop(tree: &Tree, grace: Duration) -> Exit {
    *tree.grace.lock() = Instant::now().checked_add(grace);
    tree.signal(Signal::TERM);
    if tokio::time::timeout(grace, wait(tree)).await.is_err() {
        tree.signal(Signal::KILL);
    }
    wait(tree).await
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
