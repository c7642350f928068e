//! Parameters and results of the methods about the home folder as a whole.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::words;

words! {
    DataKind {
        Worktrees = "worktrees",
        Kept = "kept",
        Logs = "logs",
        History = "history",
        Learnings = "learnings",
        Attachments = "attachments",
        Caches = "caches",
        Other = "other",
    }
}

/// Measures the home folder, which takes as long as listing every file in it.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct DataUsage {}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct DataPart {
    pub kind: DataKind,
    pub bytes: u64,
}

/// Writes everything that cannot be made again to a new file of the daemon's machine.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct DataExport {
    /// A file, or a folder for it. Without it, the person's `Downloads` or their own folder.
    pub path: Option<PathBuf>,
    /// With credentials, pairings and the files that `.worktreeinclude` copied.
    pub secrets: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
pub struct Exported {
    pub path: PathBuf,
    pub bytes: u64,
    /// Rows of the databases.
    pub records: u64,
    pub files: u64,
    pub worktrees: u64,
    pub secrets: bool,
    /// The secret files that were left out.
    pub withheld: Vec<PathBuf>,
    pub notes: Vec<String>,
}

/// Stops the daemon for a newer one, unless that would cut off work which cannot go on by itself. Gives that work, in words.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct DaemonRetire {}
