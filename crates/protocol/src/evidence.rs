//! What is known about a project's work: its changes, and the checks that ran on them.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{LogId, words};

words! {
    /// What the checks prove about the current tree. What an agent says never changes it.
    Verification {
        Verified = "verified",
        Failed = "failed",
        Stale = "stale",
        Unverified = "unverified",
    }
}

words! {
    CheckStatus {
        Passed = "passed",
        Failed = "failed",
        /// Its last result is for another tree.
        Stale = "stale",
        /// It has no result yet.
        Pending = "pending",
    }
}

/// The latest word on one check of one project.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct EvidenceView {
    pub command: String,
    pub status: CheckStatus,
    /// The git tree that the check began on.
    pub tree: Option<String>,
    pub exit_code: Option<i32>,
    pub duration_ms: Option<u64>,
    /// The end of a failed check's output.
    pub output: Option<String>,
    pub log: Option<LogId>,
    /// For a failed check: whether it also fails without the run's changes, when that is known.
    pub fails_on_base: Option<bool>,
}

words! {
    ChangeKind {
        Added = "added",
        Modified = "modified",
        Deleted = "deleted",
        Renamed = "renamed",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct FileChange {
    pub path: String,
    pub kind: ChangeKind,
    /// The path before a rename.
    pub from: Option<String>,
    /// Lines added and removed; `None` for a binary file.
    pub added: Option<u64>,
    pub removed: Option<u64>,
}

/// The most entries in each list of [`Changes`].
pub const MAX_LISTED_FILES: usize = 500;

/// A project's work against its base.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Changes {
    pub file_count: usize,
    pub added: u64,
    pub removed: u64,
    pub files: Vec<FileChange>,
    /// Tests, and files that say what a check runs, that the base has and the work edits or deletes.
    pub tests: Vec<FileChange>,
    /// Paths that will not land as they are in the worktree: what checks and set-up wrote, work inside submodules,
    /// and what git does not see, such as new ignored files.
    pub left_out: Vec<String>,
}
