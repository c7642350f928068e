//! Parameters and results of the methods about sessions that the user began in their own terminal.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Standpoint;
use crate::{Timestamp, Verification, words};

words! {
    /// The agents whose hooks we answer.
    HookAgent {
        Claude = "claude",
        Codex = "codex",
    }
}

words! {
    /// How much of a context is in use: under 40%, under 60%, under 80%, or more.
    #[derive(Default)]
    Bracket {
        #[default]
        Fresh = "FRESH",
        Moderate = "MODERATE",
        Depleted = "DEPLETED",
        Critical = "CRITICAL",
    }
}

words! {
    /// What can refuse an agent's step. Each is a key of `gates` in the settings.
    HookGate {
        Guard = "guard",
        MemoryFirst = "memory_first",
        TaskFirst = "task_first",
        CheckBeforePr = "check_before_pr",
        CheckBeforeStop = "check_before_stop",
    }
}

words! {
    OutsideStatus {
        Working = "working",
        /// The agent has asked for the user, in its terminal.
        Waiting = "waiting",
        /// Its turn is over, or nothing has been heard of it for a quarter of an hour.
        Idle = "idle",
        Ended = "ended",
    }
}

/// What a hook wants of the daemon.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "wish", rename_all = "snake_case")]
pub enum Wish {
    /// Refreshes the index and takes in the team's learnings, behind the answer.
    Start,
    /// The learnings for a prompt, less those whose marks are `known`.
    Recall { text: String, known: Vec<String>, with_route: bool },
    /// The best learnings and passages for a prompt.
    Hits { text: String },
    /// Learns from the session's journal, behind the answer.
    Digest,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct OutsideAsk {
    #[serde(flatten)]
    pub at: Standpoint,
    pub agent: HookAgent,
    /// The agent's own id for the session.
    pub session: String,
    /// How long the hook waits. Passages that would come too late are left out.
    pub patience_ms: u64,
    #[serde(flatten)]
    pub wish: Wish,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Told {
    /// For the agent's context. It may be empty.
    pub text: String,
    /// One for each learning in it.
    pub marks: Vec<String>,
}

/// Newest first.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct OutsideList {
    /// Only those in this folder or below it.
    #[serde(default)]
    pub folder: Option<PathBuf>,
    /// 20 by default.
    #[serde(default)]
    pub limit: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct OutsideSession {
    pub agent: HookAgent,
    /// The agent's own id, which `import/session` takes.
    pub id: String,
    pub folder: PathBuf,
    pub model: Option<String>,
    /// The start of its first prompt.
    pub title: String,
    pub status: OutsideStatus,
    /// What it waits for.
    pub notice: Option<String>,
    pub started_at: Timestamp,
    pub updated_at: Timestamp,
    pub prompts: u32,
    pub subagents: u32,
    pub compactions: u32,
    /// Learnings that it was given.
    pub recalled: u32,
    pub context: Option<ContextBracket>,
    /// As of its last edit or the end of its last turn that edited. `None` if that is not known.
    pub verification: Option<Verification>,
    /// The most used first.
    pub tools: Vec<ToolTally>,
    /// The 100 most edited, then most read. Paths inside `folder` are relative.
    pub files: Vec<FileTally>,
    /// The last 20, oldest first.
    pub refusals: Vec<HookRefusal>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ContextBracket {
    pub tokens: u64,
    pub limit: u64,
    pub bracket: Bracket,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct ToolTally {
    pub name: String,
    pub calls: u32,
    pub failures: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct FileTally {
    pub path: String,
    pub reads: u32,
    pub edits: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct HookRefusal {
    pub at: Timestamp,
    pub gate: HookGate,
    /// The command or the tool.
    pub subject: String,
}
