//! Checks a workflow file into a [`Plan`], and decides what a run or session does next.
//!
//! Nothing here reads a clock, a disk or a random source. State is a fold over events, so a replay repeats no
//! decision and no effect.

mod choice;
mod deferred;
mod nested;
pub mod run;
pub mod session;
mod shell;
mod template;
mod text;
mod workflow;

use std::path::{Path, PathBuf};

pub use deferred::Deferred;
pub use flowsmith_protocol::Capability;
use flowsmith_protocol::{GateId, RunId, SessionId, Timestamp, WorkspaceId};
use serde::{Deserialize, Serialize};
pub use shell::Shell;
pub use text::{closest, digest, headline, parse_time, suggestion, tail};
pub use workflow::*;

/// The last ids given out. They are shared by all runs and sessions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Ids {
    pub run: u64,
    pub workspace: u64,
    pub gate: u64,
    pub session: u64,
}

impl Ids {
    pub fn next_run(&mut self) -> RunId {
        self.run += 1;
        RunId(self.run)
    }

    pub fn next_workspace(&mut self) -> WorkspaceId {
        self.workspace += 1;
        WorkspaceId(self.workspace)
    }

    fn next_gate(&mut self) -> GateId {
        self.gate += 1;
        GateId(self.gate)
    }

    pub fn next_session(&mut self) -> SessionId {
        self.session += 1;
        SessionId(self.session)
    }
}

/// What a decision may know of the world.
#[derive(Debug)]
pub struct Context<'a> {
    pub now: Timestamp,
    pub ids: &'a mut Ids,
}

/// What an input led to. The events are already applied: store them, or drop the state and replay it.
#[derive(Debug)]
pub struct Decision<E> {
    pub events: Vec<E>,
    /// A refusal can come with events: a void approval is refused, and also starts the checks again.
    pub reply: Result<(), flowsmith_protocol::rpc::Error>,
}

/// Follows a folder that has moved from `from` to `to`.
pub fn relink(path: &mut PathBuf, from: &Path, to: &Path) {
    if let Ok(rest) = path.strip_prefix(from) {
        *path = to.iter().chain(rest).collect();
    }
}
