//! What a caller gives a turn, and what passes between them while it runs.

use std::{ffi::OsString, path::PathBuf, time::Duration};

use flowsmith_agents::{Mcp, Spec};
use flowsmith_host::{Confined, Env};
use flowsmith_protocol::{
    Ask, ContextFill, Grant, Item, NativeSession, QuotaWindow, Reply, SessionId, Tier,
};

#[derive(Clone, Debug)]
pub struct Turn {
    pub session: SessionId,
    pub agent: Spec,
    pub model: Option<String>,
    /// How hard the model thinks, by the agent's own word for it.
    pub effort: Option<String>,
    pub tier: Tier,
    /// Our sandbox. The driver adds the CLI's own state to its fence.
    pub confined: Option<Confined>,
    /// Whether commands that the sandbox holds go ahead without a prompt.
    pub unasked: bool,
    pub mcp: Option<Mcp>,
    /// Whether the CLI may start sub-agents of its own.
    pub sub_agents: bool,
    /// All that it may use beside our server, with none of its own skills. `None` leaves it everything.
    pub granted: Option<Vec<Grant>>,
    /// The only parts of `cwd` that its edits may be in. Commands are held to them by `confined` alone.
    pub writes: Option<Vec<PathBuf>>,
    /// Folders outside `cwd` that it may read unasked.
    pub readable: Vec<PathBuf>,
    pub cwd: PathBuf,
    pub env: Env,
    /// Laid over `env`.
    pub extra_env: Vec<(OsString, OsString)>,
    pub prompt: String,
    /// Files that go with the prompt, which the fence lets the agent read.
    pub attachments: Vec<PathBuf>,
    /// The last [`Update::Native`] of this session and agent. Without it a new conversation begins.
    pub native: Option<NativeSession>,
    /// Put in front of the prompt when there is no native session, or the CLI rejects it.
    pub summary: Option<String>,
    /// How long the agent may make no progress. Time spent waiting for a person does not count.
    pub stall: Duration,
    /// Whether the process stays for the session's next turn, if this one is done.
    pub keep_warm: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Update {
    Items(Vec<Item>),
    /// Sent when the conversation gets an id, and at the end if its totals changed. The last one counts.
    Native(NativeSession),
    /// Sent whenever the CLI reports it, also in the middle of a turn.
    Context(ContextFill),
    /// The steps of the agent's own plan that are not done.
    OpenSteps(Vec<String>),
    Quota(Vec<QuotaWindow>),
    /// The key is unique within the turn.
    Asked {
        key: String,
        ask: Ask,
    },
    /// Sent for every ask that gets no reply, before the turn returns.
    Withdrawn {
        key: String,
    },
}

/// Once every sender of these is gone, nobody can answer, and whatever the agent asks is denied.
#[derive(Clone, Debug, PartialEq)]
pub enum Control {
    Reply { key: String, reply: Reply },
    Interrupt,
}
