//! Parameters and results of the methods about sessions, their logs and their tools.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Environment;
use crate::{Continuity, Item, LogId, SessionId, Tier, Timestamp, WorkspaceId};

/// Starts a turn, or queues it behind the one that is running, and answers at once with that turn. What is absent
/// carries over from the session's last message.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct SessionSend {
    pub command: String,
    /// Absent for a new session in `folder`.
    pub session: Option<SessionId>,
    pub folder: PathBuf,
    pub message: String,
    pub agent: Option<String>,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub tier: Option<Tier>,
    /// Images and other files. They are copied.
    #[serde(default)]
    pub attachments: Vec<PathBuf>,
    /// The agent only reads, and has delegates do the work.
    pub orchestrate: Option<bool>,
    #[serde(flatten)]
    pub continuity: Continuity,
    pub env: Environment,
}

/// The chats, newest first, without the sessions of runs and delegates.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct SessionList {
    pub limit: Option<usize>,
}

/// `session/changed` follows each change for as long as the connection lasts.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct SessionWatch {
    pub session: SessionId,
    /// The turn to show, in place of the latest.
    pub turn: Option<u32>,
}

/// Answers once the turn has ended.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct SessionInterrupt {
    pub session: SessionId,
}

/// Reads a log from a cursor. The reader sets the pace, so nothing piles up for a slow one.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct LogRead {
    pub log: LogId,
    /// 0, or an earlier page's `next`.
    #[serde(default)]
    pub cursor: u64,
    /// Skips to about this many bytes before the end, if that is past `cursor`.
    pub tail: Option<u64>,
    /// Reads the page that ends here, in place of the one at `cursor`: an earlier page's `start`, or any number
    /// past the end for the last page. It never waits.
    pub before: Option<u64>,
    /// With nothing to read yet, waits until there is or the log ends.
    #[serde(default)]
    pub wait: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct LogPage {
    pub items: Vec<Item>,
    /// Where `items` begin; 0 at the top of the log.
    pub start: u64,
    pub next: u64,
    /// Nothing follows, now or later.
    pub ended: bool,
}

/// The tools that the caller has, as MCP offers them.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct ToolList {
    /// Outside a turn: the folder whose memory and search tools are meant. A turn's token ignores it.
    #[serde(default)]
    #[ts(optional)]
    pub at: Option<super::Standpoint>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct ToolView {
    pub name: String,
    pub description: String,
    /// The JSON Schema of its arguments.
    pub schema: serde_json::Value,
}

/// For an agent in a turn, or with `at` for one that a person runs.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[ts(rename = "ToolCallParams")]
pub struct ToolCall {
    pub name: String,
    #[serde(default)]
    pub arguments: serde_json::Value,
    /// As in `tool/list`.
    #[serde(default)]
    #[ts(optional)]
    pub at: Option<super::Standpoint>,
}

/// Oldest first.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct UsageList {
    #[serde(default)]
    pub since: Timestamp,
}

/// The last `limit` turns that have begun and are numbered below `before`, oldest first. Their `text` is empty, since
/// their logs have it. `limit` is at most 500.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct SessionTurns {
    pub session: SessionId,
    pub before: Option<u32>,
    pub limit: usize,
}

/// Takes a queued message back, and answers with that turn and its whole message. Its number is not used again.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct SessionUnqueue {
    pub session: SessionId,
    pub turn: u32,
}

/// What is absent stays as it is. An empty title goes back to the start of the first message.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct SessionEdit {
    pub session: SessionId,
    pub title: Option<String>,
    pub archived: Option<bool>,
}

/// The chats, archived ones too, that have every word in their title or in one exchange. With no words, all of them.
/// Most recently active first.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct SessionSearch {
    pub query: String,
    pub workspace: Option<WorkspaceId>,
    pub limit: usize,
}

/// Stores a file for `session/send` to attach, and answers with its path. To go on with a large one, send each
/// further part with that path and the number of bytes before it.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct AttachmentUpload {
    pub name: String,
    pub base64: String,
    pub append: Option<(PathBuf, u64)>,
}

/// `path` is an upload, or one of a turn's `attachments`.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct AttachmentRead {
    pub path: PathBuf,
}
