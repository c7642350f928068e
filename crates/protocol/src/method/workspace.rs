//! Parameters of the methods about workspaces, their files and their changes.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Environment;
use crate::{Isolation, PlaceId, WorkspaceId};

/// With `worktree`, each of `folders` is a repository that gets a worktree. With `none` there is one folder, and one
/// that is already open is answered with its workspace.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct WorkspaceCreate {
    pub command: String,
    pub name: Option<String>,
    pub isolation: Isolation,
    pub folders: Vec<PathBuf>,
    /// Names in the library of hooks. The workspace keeps a copy of each.
    #[serde(default)]
    pub hooks: Vec<String>,
    pub env: Environment,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct WorkspaceList {}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct WorkspaceControl {
    pub command: String,
    pub workspace: WorkspaceId,
    pub action: WorkspaceChange,
    pub env: Environment,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum WorkspaceChange {
    Rename {
        name: String,
    },
    Pin {
        pinned: bool,
    },
    AddProject {
        folder: PathBuf,
    },
    /// Copies a hook of the library, in place of any copy with that name. One for a new workspace runs now.
    AddHook {
        name: String,
    },
    RemoveHook {
        name: String,
    },
    /// Pins what its worktrees hold, and removes them.
    Archive,
    /// Brings the worktrees back, at the same paths.
    Restore,
    /// Brings its worktrees up to their bases, and keeps their changes.
    Update,
    /// Takes back a project's changes to `paths`, or all of them. `to` is the tree that the person saw.
    Discard {
        project: String,
        to: String,
        paths: Option<Vec<String>>,
    },
    /// Takes back the last discard.
    Undo,
}

/// A run's or a worktree's changes against its base; in place, those that are not committed.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct ChangeList {
    pub of: PlaceId,
}

/// One file of a `change/list`.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct ChangeDiff {
    pub of: PlaceId,
    pub project: String,
    pub from: String,
    pub to: String,
    pub path: String,
    /// The path before a rename.
    pub old_path: Option<String>,
    /// The unchanged lines around each change; 3 when absent.
    pub context: Option<u32>,
}

/// A folder of a project. `path` is relative to it, and empty for its top.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct FileList {
    pub of: PlaceId,
    pub project: String,
    pub path: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct FileRead {
    pub of: PlaceId,
    pub project: String,
    pub path: String,
    /// A `from` or `to` of `change/list`, in place of the folder as it is.
    pub tree: Option<String>,
}

/// The files that are not ignored and whose paths best match, relative to where a chat there works.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct FileFind {
    pub of: PlaceId,
    pub query: String,
}

/// The folders in a folder, for choosing one. `path` may start with `~`, which is also what its absence means.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct FolderList {
    pub path: Option<PathBuf>,
}

/// Those that are installed.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct EditorList {}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct EditorOpen {
    pub editor: String,
    pub path: PathBuf,
}
