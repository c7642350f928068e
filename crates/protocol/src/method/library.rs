//! Parameters and results of the methods about the libraries of workflows, stages and hooks.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::WorkflowSource;
use crate::words;

words! {
    LibraryKind {
        Workflow = "workflow",
        Stage = "stage",
        Hook = "hook",
        /// A shipped workflow to start one's own from. It can only be read.
        Template = "template",
    }
}

/// Names a file of a library.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct LibraryKey {
    pub kind: LibraryKind,
    pub source: WorkflowSource,
    pub name: String,
    /// For `project`: a folder in the repository, or a workspace's.
    #[serde(default)]
    pub folder: Option<PathBuf>,
}

/// The person's own and the shipped ones and, with a folder, its project's.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct LibraryList {
    pub folder: Option<PathBuf>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct LibraryEntry {
    pub kind: LibraryKind,
    pub source: WorkflowSource,
    pub name: String,
    pub title: Option<String>,
    pub description: Option<String>,
    /// `None` for a shipped one.
    pub path: Option<PathBuf>,
    /// A staged workflow's stages, by title.
    pub stages: Vec<String>,
    /// For a hook: its moment.
    pub when: Option<crate::HookMoment>,
    /// For a stage: the listed workflows that refer to it.
    pub used_by: Vec<String>,
    /// Such as that a stage which it refers to has been deleted.
    #[serde(default)]
    pub warnings: Vec<String>,
    /// Why it cannot be used.
    pub problem: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct LibraryRead {
    #[serde(flatten)]
    pub key: LibraryKey,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct LibraryFile {
    pub text: String,
    pub digest: String,
}

/// What is wrong with a text, were it saved there. Changes nothing.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct LibraryCheck {
    #[serde(flatten)]
    pub key: LibraryKey,
    pub text: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct LibraryProblem {
    pub line: u64,
    pub column: u64,
    pub message: String,
}

/// Refuses a text with problems, a name that is taken in any letter case, and a file that has changed since it was read.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct LibraryWrite {
    #[serde(flatten)]
    pub key: LibraryKey,
    pub text: String,
    /// Of the file that it replaces; absent for a new one.
    pub digest: Option<String>,
    /// The name that it had, for a rename.
    pub was: Option<String>,
}

/// Workflows that refer to a deleted stage go on with its last version.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct LibraryDelete {
    #[serde(flatten)]
    pub key: LibraryKey,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct LibraryDeleted {
    /// A copy of the file, from which it can be got back.
    pub kept: PathBuf,
}
