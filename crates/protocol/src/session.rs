//! What clients see of a session.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    Confinement, ContextFill, Fault, GateView, LogId, RunId, SessionId, Tier, Timestamp, Usage,
    words,
};

words! {
    TurnStatus {
        /// It waits for the turns before it.
        Queued = "queued",
        Running = "running",
        Waiting = "waiting",
        Done = "done",
        Failed = "failed",
        Interrupted = "interrupted",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct SessionView {
    pub id: SessionId,
    pub seq: u64,
    pub folder: PathBuf,
    /// Set when a run's step owns the session.
    pub run: Option<RunId>,
    /// Set for a delegate.
    pub parent: Option<SessionId>,
    /// The turn that was asked for, or the latest. Turns count from 1, and turn `n` has the log `ID/n`.
    pub turn: TurnView,
    /// How many messages wait behind the latest turn.
    pub queued: usize,
    /// Those messages, in order.
    pub queue: Vec<TurnView>,
    /// The delegates of the latest turn.
    pub lanes: Vec<LaneView>,
    /// The open ones, its lanes' too.
    pub gates: Vec<GateView>,
    /// The sum over all turns.
    pub usage: Usage,
    pub context: Option<ContextFill>,
    /// One more than the number of handoffs.
    pub generation: u32,
    pub notes: Notes,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct TurnView {
    pub number: u32,
    pub agent: String,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub tier: Tier,
    pub confinement: Confinement,
    pub status: TurnStatus,
    /// The agent's last message, once the turn has ended.
    pub text: String,
    pub fault: Option<Fault>,
    pub usage: Usage,
    pub log: LogId,
    /// The message as it was typed, without its middle if it is over 32 KiB. The log has all that the agent was told.
    pub message: String,
    pub attachments: Vec<PathBuf>,
    pub orchestrates: bool,
    /// The id of the command that sent it.
    pub command: Option<String>,
    pub started_at: Option<Timestamp>,
    pub ended_at: Option<Timestamp>,
}

/// A delegate: a session of its own, which `session/interrupt` stops.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct LaneView {
    pub session: SessionId,
    pub agent: String,
    pub tier: Tier,
    /// The first line of it.
    pub task: String,
    pub status: TurnStatus,
    pub log: LogId,
}

/// Where the work stands, in the words of the agents that had it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Notes {
    pub summary: String,
    pub decisions: Vec<String>,
    pub open_steps: Vec<String>,
}

/// How work goes on past a full context or a spent quota. What is absent comes from the last turn, or the settings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Continuity {
    /// By default a run hands off without asking, and a chat asks.
    pub auto_handoff: Option<bool>,
    pub handoff_max: Option<u32>,
    /// How full a context is, in percent, when it is handed off unasked. 75 by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub handoff_at: Option<u8>,
    /// With `false`, a full context is neither handed off nor asked about.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub context_guard: Option<bool>,
    /// The agents to go on with when a quota is spent, in order.
    pub failover: Option<Vec<String>>,
    /// Whether to wait for a spent quota to come back.
    pub park: Option<bool>,
}

impl Continuity {
    /// A session itself remembers `auto_handoff`.
    #[must_use]
    pub fn or_from(self, last: &Self) -> Self {
        let failover = self.failover.or_else(|| last.failover.clone());
        Self {
            handoff_max: self.handoff_max.or(last.handoff_max),
            handoff_at: self.handoff_at.or(last.handoff_at),
            context_guard: self.context_guard.or(last.context_guard),
            failover,
            park: self.park.or(last.park),
            ..self
        }
    }
}

/// What one agent used in one session, in the quarter of an hour from `at`. Delegates have records of their own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Spending {
    pub at: Timestamp,
    pub session: SessionId,
    pub run: Option<RunId>,
    pub agent: String,
    pub usage: Usage,
}

/// What was stored without a label ran without a sandbox.
impl Default for Confinement {
    fn default() -> Self {
        Self::Unconfined
    }
}
