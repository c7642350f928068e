//! Workspaces that a person keeps, and the files and changes in them.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{FileChange, HookInfo, Isolation, RunId, SessionId, Timestamp, WorkspaceId, words};

words! {
    WorkspaceAction {
        AddProject = "add-project",
        Archive = "archive",
        Restore = "restore",
        /// `run/start` with `builtin:merge`.
        Merge = "merge",
        Update = "update",
        Discard = "discard",
        Undo = "undo",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct WorkspaceView {
    pub id: WorkspaceId,
    pub name: String,
    /// Whether each project has a worktree of its own, or the folder is worked on in place.
    pub isolation: Isolation,
    /// Where its chats and terminals work.
    pub folder: PathBuf,
    pub projects: Vec<WorkspaceProject>,
    pub pinned: bool,
    pub archived: bool,
    /// Its worktrees are being made or set up.
    pub preparing: bool,
    /// Its own copies, in the order in which they run. An `id` is the name that the hook had in the library.
    #[serde(default)]
    pub hooks: Vec<HookInfo>,
    /// The run that it last started for its hooks for a new workspace.
    #[serde(default)]
    pub hook_run: Option<RunId>,
    pub warnings: Vec<String>,
    pub actions: Vec<WorkspaceAction>,
    pub created_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct WorkspaceProject {
    pub name: String,
    /// The person's own checkout.
    pub repo: PathBuf,
    /// There is no folder at `repo`. `project/relink` says where it went.
    #[serde(default)]
    pub missing: bool,
    /// Its worktree or, in place, `repo`.
    pub path: PathBuf,
    /// The branch that its work starts from and lands on. `None` in place.
    pub base: Option<String>,
    pub branch: Option<String>,
}

/// Anything that has files: `w1`, `r3`, or `s2` for the folder of a chat.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(untagged)]
pub enum PlaceId {
    Workspace(WorkspaceId),
    Run(RunId),
    Session(SessionId),
}

/// What differs between two trees of a project.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ProjectChanges {
    pub project: String,
    /// `None` once its worktree is gone.
    pub path: Option<PathBuf>,
    /// The git objects to give to `change/diff`.
    pub from: String,
    pub to: String,
    /// It can be more than the length of `files`.
    pub file_count: usize,
    pub added: u64,
    pub removed: u64,
    pub files: Vec<ChangedFile>,
    /// How many commits its base has that a workspace's worktree lacks.
    pub behind: u64,
    /// Paths of a workspace or chat that differ on disk and will not land: what changed while a set-up or check ran,
    /// and work inside submodules and nested repositories. At most 500.
    #[serde(default)]
    pub left_out: Vec<String>,
    /// Why nothing can be listed, such as a folder that is no repository.
    pub problem: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ChangedFile {
    #[serde(flatten)]
    pub change: FileChange,
    /// Stays the same for as long as this file's diff does.
    pub version: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum FileDiff {
    /// Unified hunks, from the first `@@` on. Empty when only the name or mode changed.
    Text {
        hunks: String,
    },
    Binary,
    TooLarge {
        limit: u64,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum FileContent {
    /// `cut` tells that the file goes on.
    Text {
        text: String,
        cut: bool,
    },
    Image {
        media_type: String,
        base64: String,
    },
    Binary {
        bytes: u64,
    },
    /// A symbolic link, which is not followed.
    Link {
        target: PathBuf,
    },
}

/// What is in a folder: folders first, then by name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct FolderView {
    pub path: PathBuf,
    pub parent: Option<PathBuf>,
    pub is_repo: bool,
    pub entries: Vec<FolderEntry>,
    /// How many more there are.
    pub omitted: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct FolderEntry {
    pub name: String,
    pub is_folder: bool,
    pub is_repo: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct EditorView {
    pub id: String,
    pub name: String,
}
