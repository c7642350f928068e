//! Agents, their tiers, and how a turn can end.

use std::{ops::AddAssign, path::PathBuf};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Timestamp, method::RunRequest, words};

words! {
    /// What an agent may do, from least to most.
    #[derive(Default)]
    Tier {
        ReadOnly = "read-only",
        #[default]
        WorkspaceWrite = "workspace-write",
        FullAccess = "full-access",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct AgentView {
    pub id: String,
    /// The maker's name for it, such as "Claude Code".
    pub name: String,
    pub installed: bool,
    pub version: Option<String>,
    pub path: Option<PathBuf>,
    /// The command that installs it.
    pub install: Option<String>,
    /// Whether the CLI has credentials, which may still be stale. `None` when it does not tell.
    #[serde(default)]
    pub signed_in: Option<bool>,
    /// A sentence that says how to sign in.
    #[serde(default)]
    pub sign_in: Option<String>,
}

/// A model that an agent offers.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct ModelView {
    /// What a turn names it by.
    pub id: String,
    pub name: String,
    pub description: Option<String>,
    /// The agent's own words for how hard it can think.
    pub efforts: Vec<String>,
    /// Whether a turn that names no model gets it.
    pub is_default: bool,
}

/// What one turn used, or the sum over several.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Usage {
    /// All input, cached input included.
    pub input_tokens: u64,
    pub cached_tokens: u64,
    pub output_tokens: u64,
    /// `None` when the CLI reports no cost.
    pub usd: Option<f64>,
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.input_tokens = self.input_tokens.saturating_add(other.input_tokens);
        self.cached_tokens = self.cached_tokens.saturating_add(other.cached_tokens);
        self.output_tokens = self.output_tokens.saturating_add(other.output_tokens);
        self.usd = self.usd.into_iter().chain(other.usd).reduce(|a, b| a + b);
    }
}

/// How full the agent's context is, in tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct ContextFill {
    pub used: u64,
    pub window: Option<u64>,
}

/// What lets a CLI continue its own conversation in a new process.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct NativeSession {
    pub id: String,
    /// The CLI's running totals, for those that report usage only as a sum over the conversation.
    #[serde(default)]
    pub totals: Usage,
}

words! {
    FaultKind {
        NotInstalled = "not-installed",
        NotSignedIn = "not-signed-in",
        /// A spent quota, credit or rate limit.
        Quota = "quota",
        Overloaded = "overloaded",
        ContextFull = "context-full",
        /// Silent for longer than the limit.
        Stalled = "stalled",
        /// The process ended, or could not start, before the turn did.
        Exited = "exited",
        /// The turn ended with no text and no tool call that completed.
        Empty = "empty",
        /// The model or the CLI declined to go on.
        Refused = "refused",
        Other = "other",
    }
}

/// Why a turn failed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Fault {
    pub kind: FaultKind,
    /// A sentence for a person that names the agent and the cause.
    pub message: String,
    /// What to do next.
    pub hint: Option<String>,
    /// When a quota comes back, if the CLI says.
    pub resets_at: Option<Timestamp>,
}

impl Fault {
    pub fn new(kind: FaultKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), hint: None, resets_at: None }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum TurnOutcome {
    Done,
    Failed { fault: Fault },
    Interrupted,
}

/// The most of a reply that is kept beside its turn. The transcript has all of it.
pub const MAX_REPLY_BYTES: usize = 1 << 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct TurnEnd {
    pub outcome: TurnOutcome,
    /// The agent's last message: the final [`MAX_REPLY_BYTES`] of it at most.
    pub text: String,
    pub usage: Usage,
    pub context: Option<ContextFill>,
}

impl TurnEnd {
    /// An end with no reply and no usage.
    pub fn bare(outcome: TurnOutcome) -> Self {
        Self { outcome, text: String::new(), usage: Usage::default(), context: None }
    }
}

/// Something that an agent needs from a person before it can go on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Ask {
    Permission {
        /// One line, such as "Run `cargo test`".
        title: String,
        /// The whole command, diff or arguments.
        detail: String,
        /// Whether the CLI can remember a yes for the rest of its session.
        can_remember: bool,
    },
    /// A person picks an option or answers in their own words.
    Question { text: String, options: Vec<String> },
    /// Leave to start a run. A person who has started it themselves answers with its id.
    Proposal { title: String, detail: String, request: Box<RunRequest> },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Reply {
    Allow { remember: bool },
    Deny { message: Option<String> },
    Answer { text: String },
}

words! {
    /// How well our own sandbox holds some work, from best to worst.
    Confinement {
        Confined = "confined",
        /// By Landlock alone.
        Partly = "partly-confined",
        Unconfined = "unconfined",
    }
}

/// One of an account's usage limits, as its CLI reported it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct QuotaWindow {
    /// How long the window is, if the CLI says.
    pub minutes: Option<u64>,
    pub used_percent: f64,
    pub resets_at: Option<Timestamp>,
}
