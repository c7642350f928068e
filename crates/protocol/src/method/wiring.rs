//! Wiring a project's own agent sessions to Flowsmith, and taking that back.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Standpoint, Transfer};

/// Tells what `wiring/apply` would do, and writes nothing.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct WiringPlan {
    /// Anywhere in the project.
    #[serde(flatten)]
    pub at: Standpoint,
    /// Only these agents. Without any: those that are installed or wired already, and for `remove` all.
    #[serde(default)]
    pub agents: Vec<String>,
    /// Takes the wiring back.
    #[serde(default)]
    pub remove: bool,
    /// The Flowsmith that the agents are to start. The daemon's own by default.
    #[serde(default)]
    pub program: Option<PathBuf>,
}

/// Carries a plan out. Sent again, it finds nothing to do.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct WiringApply {
    #[serde(flatten)]
    pub plan: WiringPlan,
    /// Of the plan that a person saw. If the plan is now another, nothing is written.
    #[serde(default)]
    pub digest: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct WiringView {
    /// The top of the project.
    pub root: PathBuf,
    /// Whether `changes` have been made.
    pub applied: bool,
    /// What the agents start: `flowsmith`, or its absolute path.
    pub command: String,
    pub project: ProjectTraits,
    /// The agents that the plan is for.
    pub agents: Vec<WiredAgent>,
    /// Empty when all is as it should be.
    pub changes: Vec<WiringChange>,
    /// The tools whose set-up is replaced: "MoFlo", "Claude Flow".
    pub migrates: Vec<String>,
    /// The import of those tools' learnings.
    pub learnings: Option<Transfer>,
    /// What was left alone and why, and what the person has to do themselves.
    pub notes: Vec<String>,
    pub digest: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
pub struct ProjectTraits {
    /// The commonest first.
    pub languages: Vec<String>,
    /// Numbers of files.
    pub docs: u64,
    pub tests: u64,
    /// The commands that `flowsmith check` runs.
    pub checks: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct WiredAgent {
    pub id: String,
    /// Its program is on the PATH.
    pub installed: bool,
    /// Its files name Flowsmith: before the changes in a plan, and after them once applied.
    pub wired: bool,
}

/// What happens to one file.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct WiringChange {
    /// From `root`, or absolute for a file outside the project.
    pub path: PathBuf,
    pub action: WiringAction,
    /// The agents that read it.
    pub agents: Vec<String>,
    /// What changes in it, a phrase each.
    pub parts: Vec<String>,
    /// The file that is written, if `path` leads there through a symbolic link.
    pub target: Option<PathBuf>,
}

crate::words! {
    WiringAction {
        Create = "create",
        Update = "update",
        Delete = "delete",
    }
}
