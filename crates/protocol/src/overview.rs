//! All of a person's work at a glance. It is made from stored views, and runs no git command.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{GateView, RunSummary, SessionId, Timestamp, TurnStatus, WorkspaceId, WorkspaceView};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Overview {
    pub workspaces: Vec<WorkspaceView>,
    /// Most recently active first: all that are at work, and the latest others.
    pub chats: Vec<ChatSummary>,
    /// Newest first: all that have not ended, and the latest others.
    pub runs: Vec<RunSummary>,
    /// Every open one, oldest first. A delegate's names the chat that it works for.
    pub gates: Vec<GateView>,
}

/// A line in a list of chats.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ChatSummary {
    pub id: SessionId,
    /// The start of its first message, unless a person has named it.
    pub title: String,
    pub folder: PathBuf,
    /// The one whose folder it is in.
    pub workspace: Option<WorkspaceId>,
    /// Of its latest turn.
    pub agent: String,
    pub status: TurnStatus,
    pub turns: u32,
    pub archived: bool,
    pub updated_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ChatMatch {
    pub chat: ChatSummary,
    /// The latest turn that matches. `None` when only the title does.
    pub turn: Option<u32>,
    /// The words around the match.
    pub excerpt: String,
}
