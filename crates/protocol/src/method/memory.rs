//! Parameters and results of the methods about a repository's learnings.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use super::Standpoint;
use crate::{Learning, Timestamp, words};

/// Makes a learning, or replaces the one with its namespace and key.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct MemoryStore {
    #[serde(flatten)]
    pub at: Standpoint,
    #[serde(flatten)]
    pub lesson: Lesson,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
pub struct Lesson {
    pub key: String,
    pub value: String,
    /// `default` if absent.
    #[serde(default)]
    pub namespace: Option<String>,
    #[serde(default)]
    pub tags: Vec<String>,
    /// Seconds until it expires.
    #[serde(default)]
    pub ttl: Option<u64>,
    /// Beside the files that the value names.
    #[serde(default)]
    pub cites: Vec<String>,
    /// Refuses a key that is taken.
    #[serde(default)]
    pub only_new: bool,
    /// For everyone at once, although it is made on a branch.
    #[serde(default)]
    pub everyone: bool,
    #[serde(default)]
    pub metadata: Option<Value>,
}

words! {
    StoreOutcome {
        Created = "created",
        Updated = "updated",
        /// Another learning said the same, and now has this key too.
        Merged = "merged",
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct StoredLearning {
    #[serde(flatten)]
    pub learning: Learning,
    pub outcome: StoreOutcome,
    /// How many secrets were taken out.
    pub redacted: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct MemoryGet {
    #[serde(flatten)]
    pub at: Standpoint,
    pub key: String,
    #[serde(default)]
    pub namespace: Option<String>,
    /// It does not count as a use.
    #[serde(default)]
    pub peek: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct MemorySearch {
    #[serde(flatten)]
    pub at: Standpoint,
    pub query: String,
    /// All if absent.
    #[serde(default)]
    pub namespace: Option<String>,
    #[serde(default)]
    pub tags: Vec<String>,
    #[serde(default)]
    pub limit: Option<usize>,
    /// The least score.
    #[serde(default)]
    pub threshold: Option<f32>,
}

/// Newest first.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct MemoryList {
    #[serde(flatten)]
    pub at: Standpoint,
    #[serde(default)]
    pub namespace: Option<String>,
    #[serde(default)]
    pub tags: Vec<String>,
    /// Also those of other branches, hidden ones and expired ones.
    #[serde(default)]
    pub all: bool,
    #[serde(default)]
    pub only_stale: bool,
    #[serde(default)]
    pub limit: Option<usize>,
    #[serde(default)]
    pub offset: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct LearningPage {
    pub learnings: Vec<Learning>,
    pub total: u64,
    /// Why some may be missing, such as a team file that cannot be read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[ts(as = "Option<Vec<String>>", optional)]
    pub warnings: Vec<String>,
}

/// Changes what is given. Any edit confirms the learning against its files as they are now.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct MemoryEdit {
    #[serde(flatten)]
    pub at: Standpoint,
    pub id: String,
    /// The `updated_at` that was shown. If it has changed since, the edit is refused.
    #[serde(default)]
    pub seen: Option<Timestamp>,
    #[serde(default)]
    pub value: Option<String>,
    #[serde(default)]
    pub tags: Option<Vec<String>>,
    #[serde(default)]
    pub cites: Option<Vec<String>>,
    /// Seconds from now, or 0 for never.
    #[serde(default)]
    pub ttl: Option<u64>,
    /// Gives one that is private or hidden to everyone.
    #[serde(default)]
    pub everyone: bool,
}

/// Answers with what was deleted.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct MemoryDelete {
    #[serde(flatten)]
    pub at: Standpoint,
    pub id: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct MemoryStats {
    #[serde(flatten)]
    pub at: Standpoint,
}

/// Counts what is seen from the folder, except where a field says otherwise.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct MemoryView {
    pub total: u64,
    pub namespaces: std::collections::BTreeMap<String, u64>,
    pub stale: u64,
    /// Private to this branch.
    pub private: u64,
    /// Not seen from here: other branches', hidden and expired ones.
    pub unseen: u64,
    pub with_vectors: u64,
    /// Corrections and mended failures that wait to be distilled.
    pub noticed: u64,
    pub bytes: u64,
    /// Such as that the team's file has lines that cannot be read.
    pub warnings: Vec<String>,
}
