//! Parameters and results of the methods that move learnings in and out.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Standpoint;
use crate::words;

words! {
    ExportKind {
        /// Merges everyone's learnings into a file, for another machine.
        Sync = "sync",
        /// The same, into the repository's team file.
        Team = "team",
        /// All that is stored, for `restore`.
        Backup = "backup",
        /// All that is stored, as documented JSON.
        Full = "full",
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct MemoryExport {
    #[serde(flatten)]
    pub at: Standpoint,
    pub kind: ExportKind,
    /// `team` and `backup` have a default.
    #[serde(default)]
    pub path: Option<PathBuf>,
}

words! {
    ImportKind {
        /// Merges a file of any kind that is known: ours, or MoFlo's database or lines.
        File = "file",
        /// Replaces all learnings with a backup's, after a backup of the present ones.
        Restore = "restore",
        /// Whatever MoFlo has in the repository, with its settings.
        Moflo = "moflo",
        /// Claude Code's notes for the project.
        Claude = "claude",
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct MemoryImport {
    #[serde(flatten)]
    pub at: Standpoint,
    pub kind: ImportKind,
    #[serde(default)]
    pub path: Option<PathBuf>,
    #[serde(default)]
    pub dry_run: bool,
}

/// What an export did to its file, or an import to the learnings.
#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
pub struct Transfer {
    pub paths: Vec<PathBuf>,
    pub added: u64,
    pub updated: u64,
    pub deleted: u64,
    pub unchanged: u64,
    pub skipped: u64,
    /// Why each was skipped, which settings were taken, and the like.
    pub notes: Vec<String>,
}
