//! Parameters and results of the methods about runs and gates.

use std::{collections::BTreeMap, path::PathBuf};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Environment;
use crate::{
    Answer, Continuity, Dirty, GateId, Landing, RunId, SessionId, Tailoring, Tier, WorkspaceId,
    words,
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct RunRequest {
    /// Where the caller stands. A workflow's path is relative to it, and it is the repository when `repos` is empty.
    pub folder: PathBuf,
    pub task: String,
    /// A name or a file; `default` when absent. `flowsmith check` runs `builtin:check`.
    pub workflow: Option<String>,
    pub repos: Vec<PathBuf>,
    /// Gives the folder, the repositories and their bases. `dirty` is then about the workspace's own changes.
    pub workspace: Option<WorkspaceId>,
    /// The branch to start from and land on, in place of each repository's current one.
    pub base: Option<String>,
    pub agent: Option<String>,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub tier: Option<Tier>,
    #[serde(flatten)]
    pub continuity: Continuity,
    /// From `--arg K=V`, as typed.
    pub args: BTreeMap<String, String>,
    /// Words that the client did not know, for the workflow's own flags: `["--ticket", "12", "--quick"]`.
    /// One word that is neither a flag nor a flag's value is the task, when `task` is empty.
    pub flags: Vec<String>,
    pub dirty: Option<Dirty>,
    pub tailoring: Tailoring,
    /// In place of the workflow's own way.
    pub landing: Option<Landing>,
    /// The chat that it is started from. Its first stage is told the end of that conversation.
    pub chat: Option<SessionId>,
    /// Nobody is there to ask, so a question that has a default takes it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[ts(as = "Option<bool>", optional)]
    pub unattended: bool,
    /// Each limit holds where it is below the workflow's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub budget: Option<RunBudget>,
    pub env: Environment,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct RunBudget {
    pub turns: Option<u32>,
    pub minutes: Option<f64>,
    pub usd: Option<f64>,
}

/// Makes every check that `run/start` makes, and changes nothing.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct RunPlan {
    /// A stage's missing agent or skill is a warning, so that a client can offer another choice.
    #[serde(default)]
    #[ts(optional)]
    pub lenient: Option<bool>,
    #[serde(flatten)]
    pub request: RunRequest,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct RunStart {
    pub command: String,
    #[serde(flatten)]
    pub request: RunRequest,
}

/// Newest first.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct RunList {
    pub limit: Option<usize>,
}

/// Looks at the run's folders first, so that an edit shows as `stale`.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct RunGet {
    pub run: RunId,
}

/// As `run/get`; `run/changed` then follows each change for as long as the connection lasts.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct RunWatch {
    pub run: RunId,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct RunLogs {
    pub run: RunId,
}

/// The run's work as a unified diff, a page at a time. With several projects, paths start with the project's name.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct RunDiff {
    pub run: RunId,
    /// The last page's `next`; absent for the first page.
    pub cursor: Option<String>,
    /// Whether to include the contents of binary files, as `git apply` needs them.
    #[serde(default)]
    pub binary: bool,
    /// In a race: one entrant's work alone, by its name or rank. Without it, the winner's, or until then everyone's.
    #[serde(default)]
    pub entrant: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct DiffPage {
    pub text: String,
    pub next: Option<String>,
}

/// The text of one of the run's `documents`, as later agents get it.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct RunDocument {
    pub run: RunId,
    pub path: String,
}

/// Answers once the action is complete: the processes are gone, the worktrees removed or back.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct RunControl {
    pub command: String,
    pub run: RunId,
    pub action: Control,
    /// For `resume` and `rewind`.
    pub env: Environment,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Control {
    /// Stops, and keeps the worktrees and branches.
    Abort,
    /// Lets the running steps finish, and starts no other.
    Pause,
    /// Goes on after a pause, or from where a failed or aborted run stopped. Finished steps stay finished.
    Resume,
    /// Whether a staged run goes on by itself between gates.
    Auto { on: bool },
    /// A follow-up for the agent of the present stage, in its own conversation. Without `lane`, each lane gets it.
    Say {
        message: String,
        #[serde(default)]
        lane: Option<String>,
    },
    /// Sends findings of the review, by number, to the stage that wrote the code. Without any, those that must be fixed.
    Fix {
        #[serde(default)]
        findings: Vec<usize>,
        #[serde(default)]
        message: Option<String>,
    },
    /// Runs a step or stage and all after it again, on the files as they are.
    Rewind { step: String, message: Option<String> },
    /// Stops, and removes the worktrees and branches.
    Discard,
    /// Takes back the last merge, discard or clean-up.
    Undo,
}

/// Removes the worktrees of runs that ended at least this long ago. Their branches stay.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct RunClean {
    pub older_than_ms: u64,
    /// Also deletes their logs, for good.
    #[serde(default)]
    #[ts(optional)]
    pub logs: Option<bool>,
    #[serde(default)]
    pub dry_run: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Cleaned {
    pub run: RunId,
    pub paths: Vec<PathBuf>,
    /// Why the worktrees were left alone.
    pub kept: Option<String>,
    /// The size of the worktrees. What git does not hold of them is kept for `undo`.
    #[serde(default)]
    pub bytes: u64,
    #[serde(default)]
    pub log_bytes: u64,
}

/// Every open gate, of runs and of sessions.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct GateList {}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct GateAnswer {
    pub command: String,
    pub gate: GateId,
    pub answer: Answer,
    /// For a run that lost its environment in a restart.
    pub env: Environment,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Answered {
    pub gate: GateId,
    pub run: Option<RunId>,
    pub session: Option<SessionId>,
}

/// Puts a question about a run's work to a read-only agent. The gate stays open, and nothing runs again.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct GateAsk {
    pub command: String,
    pub gate: GateId,
    pub question: String,
    pub env: Environment,
}

/// Those that a run in `folder` can name: the project's, then the person's, then the shipped ones.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct WorkflowList {
    pub folder: PathBuf,
    /// Only the one that a run would get for this name or file, which may be a part.
    #[serde(default)]
    #[ts(optional)]
    pub only: Option<String>,
}

words! {
    WorkflowSource {
        Project = "project",
        User = "user",
        BuiltIn = "built-in",
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct WorkflowView {
    /// What `run/start` takes.
    pub name: String,
    pub description: Option<String>,
    pub source: WorkflowSource,
    pub needs_task: bool,
    /// Its stages, by title.
    #[serde(default)]
    pub stages: Vec<String>,
    pub args: Vec<WorkflowArg>,
    /// Why it cannot be used.
    pub problem: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct WorkflowArg {
    pub name: String,
    /// Its `type` in the file.
    pub kind: String,
    pub description: Option<String>,
    /// As it would be typed. Without one, a value is required.
    pub default: Option<String>,
    /// The values that it may have. Without any, all of its type.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[ts(as = "Option<Vec<String>>", optional)]
    pub options: Vec<String>,
}

/// Makes a sample repository with a workspace, and starts a run in it with the scripted agent.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct DemoStart {
    pub command: String,
    pub env: Environment,
}
