//! Parameters and results of the methods that turn what happened into learnings.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Standpoint;
use crate::{Learning, SessionId, Timestamp, words};

words! {
    NoticedKind {
        /// The person put an agent right.
        Correction = "correction",
        /// A command failed, and later passed.
        Mended = "mended",
    }
}

/// A moment that may hold a lesson. Noticing one spends no token.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Noticed {
    pub id: u64,
    pub kind: NoticedKind,
    pub text: String,
    pub session: Option<SessionId>,
    pub at: Timestamp,
}

/// Answers with the queue, oldest first, after dropping those named.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct MemoryQueue {
    #[serde(flatten)]
    pub at: Standpoint,
    #[serde(default)]
    pub dismiss: Vec<u64>,
}

/// Has an agent distil lessons, which spends its tokens. It answers when they are stored.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct MemoryMeditate {
    #[serde(flatten)]
    pub at: Standpoint,
    /// Without one: the queue, or if that is empty the folder's latest chat.
    #[serde(default)]
    pub session: Option<SessionId>,
    #[serde(default)]
    pub agent: Option<String>,
    #[serde(default)]
    pub model: Option<String>,
    /// Answers with what would be sent, and starts no agent.
    #[serde(default)]
    pub dry_run: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Meditation {
    pub agent: String,
    /// The agent's session; none in a dry run.
    pub session: Option<SessionId>,
    pub prompt: String,
    pub learnings: Vec<Learning>,
}
