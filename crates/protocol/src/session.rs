//! What clients see of a session.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{ContextFill, Fault, GateView, LogId, RunId, SessionId, Tier, Usage, words};

words! {
    TurnStatus {
        Running = "running",
        Waiting = "waiting",
        Done = "done",
        Failed = "failed",
        Interrupted = "interrupted",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SessionView {
    pub id: SessionId,
    pub seq: u64,
    pub folder: PathBuf,
    /// Set when a run's step owns the session.
    pub run: Option<RunId>,
    /// The latest turn. Turns count from 1, and turn `n` has the log `ID/n`.
    pub turn: TurnView,
    /// The open ones.
    pub gates: Vec<GateView>,
    /// The sum over all turns.
    pub usage: Usage,
    pub context: Option<ContextFill>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TurnView {
    pub number: u32,
    pub agent: String,
    pub model: Option<String>,
    pub tier: Tier,
    pub status: TurnStatus,
    /// The agent's last message, once the turn has ended.
    pub text: String,
    pub fault: Option<Fault>,
    pub usage: Usage,
    pub log: LogId,
}
