//! A running process. When it ends, for whatever reason, so does all that it started.

use std::{
    fmt,
    sync::Arc,
    time::{Duration, Instant},
};

use crate::{Stderr, Stdin, Stdout, sys::tree::Tree};

/// The variable that marks a launch's descendants, as `<host>:<launch>`.
pub(crate) const OWNER: &str = "FLOWSMITH_OWNER";
/// The pause between looks at processes that are dying.
pub(crate) const PAUSE: Duration = Duration::from_millis(2);
/// How long a killed process may take to go. One that is stuck in the kernel is then left.
pub(crate) const PATIENCE: Duration = Duration::from_secs(3);

/// How a process ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    /// It exited with this code.
    Code(i32),
    /// This signal ended it.
    Signal(i32),
}

impl Exit {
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
        self.tree.id()
    }

    /// Waits until the root has exited and its descendants are gone. Safe to cancel and to repeat.
    pub async fn wait(&self) -> Exit {
        self.tree.wait().await
    }

    /// Sends TERM to the whole tree, and KILL to what is left after `grace`. Windows has no TERM, and kills at once.
    pub async fn stop(&self, grace: Duration) -> Exit {
        self.tree.stop(grace).await
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.tree.kill();
    }
}

impl Tree {
    pub async fn wait(&self) -> Exit {
        let mut exits = self.exit.subscribe();
        let exit = exits.wait_for(Option::is_some).await;
        exit.ok().and_then(|exit| *exit).expect("the tree holds the sender")
    }
}

/// Repeats `kill`, which says whether it hit anything, until it does not.
pub(crate) fn until_gone(mut kill: impl FnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while kill() && Instant::now() < deadline {
        std::thread::sleep(PAUSE);
    }
}
