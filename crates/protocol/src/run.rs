//! What clients see of a run.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    Changes, Confinement, DocumentView, EntrantView, EvidenceView, GateView, HookInfo, HookView,
    Landing, LaneView, LogId, ReviewView, Ribbon, RunId, SessionId, StageInfo, StageView,
    Timestamp, Usage, Verification, WorkspaceId, method::Route, words,
};

words! {
    RunStatus {
        Running = "running",
        /// At least one gate is open. Other lanes may still be working.
        Waiting = "waiting",
        Done = "done",
        Failed = "failed",
        Aborted = "aborted",
    }
}

impl RunStatus {
    pub fn has_ended(self) -> bool {
        matches!(self, Self::Done | Self::Failed | Self::Aborted)
    }
}

words! {
    StepStatus {
        Pending = "pending",
        Running = "running",
        Waiting = "waiting",
        Done = "done",
        Failed = "failed",
        Skipped = "skipped",
        /// It ran, and an earlier step has been sent back since.
        Stale = "stale",
    }
}

words! {
    StepKind {
        Agent = "agent",
        Run = "run",
        Check = "check",
        Action = "action",
        Gate = "gate",
        Wait = "wait",
        Call = "call",
        Group = "group",
    }
}

words! {
    #[derive(Default)]
    Isolation {
        #[default]
        Worktree = "worktree",
        /// In the folder itself.
        None = "none",
    }
}

words! {
    /// What becomes of uncommitted changes when a worktree is made.
    Dirty {
        Include = "include",
        Omit = "omit",
    }
}

words! {
    /// Where a run's work is.
    WorkState {
        /// In its worktrees, or in the folder itself.
        Open = "open",
        Merged = "merged",
        Discarded = "discarded",
        /// The worktrees are gone and the branches remain.
        Cleaned = "cleaned",
    }
}

words! {
    RunAction {
        Abort = "abort",
        Pause = "pause",
        Say = "say",
        Resume = "resume",
        Rewind = "rewind",
        Discard = "discard",
        Undo = "undo",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct RunView {
    pub id: RunId,
    /// Grows with every change; of two views of a run, the one with the larger number is newer.
    pub seq: u64,
    pub workflow: String,
    pub task: String,
    /// Names its own worktrees and ports.
    pub workspace: WorkspaceId,
    /// The session in which `gate/ask` is answered, once something has been asked.
    pub questions: Option<SessionId>,
    pub status: RunStatus,
    pub verification: Verification,
    pub work: WorkState,
    /// That of its least confined step.
    #[serde(default)]
    pub confinement: Confinement,
    /// What the run itself is doing outside any step, such as "Preparing the worktree".
    pub activity: Option<String>,
    /// Why it failed, or what holds it up.
    pub error: Option<String>,
    pub hint: Option<String>,
    /// It cannot record its progress, as on a full disk, and goes on by itself once it can.
    #[serde(default)]
    pub held_up: bool,
    pub warnings: Vec<String>,
    /// Flat and in order, nested steps included. A step inside `for_each` appears once per lane.
    pub steps: Vec<StepView>,
    /// Empty unless its workflow has stages.
    #[serde(default)]
    pub stages: Vec<StageView>,
    #[serde(default)]
    pub hooks: Vec<HookView>,
    /// The stage that is under way, or the next, or else the last.
    #[serde(default)]
    pub ribbon: Option<Ribbon>,
    /// Whether it goes on by itself between gates.
    #[serde(default)]
    pub auto: bool,
    #[serde(default)]
    pub documents: Vec<DocumentView>,
    /// The newest review that has reported.
    #[serde(default)]
    pub review: Option<ReviewView>,
    /// Of a race, best first once they are ranked.
    #[serde(default)]
    pub entrants: Vec<EntrantView>,
    /// The chat that it was started from.
    #[serde(default)]
    pub chat: Option<SessionId>,
    #[serde(default)]
    pub landing: Landing,
    /// For a workflow that keeps one.
    #[serde(default)]
    pub record: Option<Box<crate::RunRecord>>,
    /// The open ones.
    pub gates: Vec<GateView>,
    /// The delegates of the agents that are at work.
    #[serde(default)]
    pub delegates: Vec<LaneView>,
    /// The runs that its `run.start` steps have started or taken up. Their open gates are among its own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[ts(as = "Option<Vec<RunId>>", optional)]
    pub children: Vec<RunId>,
    pub worktrees: Vec<WorktreeView>,
    pub projects: Vec<ProjectView>,
    /// The first and last port set aside for this workspace.
    pub ports: Option<(u16, u16)>,
    pub turns: u32,
    pub usage: Usage,
    pub actions: Vec<RunAction>,
    pub started_at: Timestamp,
    pub ended_at: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct StepView {
    pub id: String,
    pub status: StepStatus,
    pub attempts: u32,
    pub kind: StepKind,
    /// How many groups it is inside.
    pub depth: usize,
    /// The project or item of each `for_each` around it, joined by `/`.
    pub lane: Option<String>,
    /// The agent, command or action.
    pub title: String,
    /// What its workflow calls it for people. Such steps are the outline of a long run.
    #[serde(default)]
    pub heading: Option<String>,
    /// What a running step is doing now, such as "Checking the merged tree".
    pub activity: Option<String>,
    pub error: Option<String>,
    /// The newest attempt that failed. It stays while the step is tried again.
    pub last_failure: Option<FailedAttempt>,
    pub session: Option<SessionId>,
    /// The sum over an agent step's attempts.
    #[serde(default)]
    pub usage: Usage,
    /// For a group: whether its steps, or its lanes, run side by side.
    #[serde(default)]
    pub parallel: bool,
    /// For a group: whether it has a `for_each`, and whether it has a `repeat`.
    #[serde(default)]
    pub for_each: bool,
    #[serde(default)]
    pub repeats: bool,
    /// The steps of its group that it waits for.
    #[serde(default)]
    pub depends_on: Vec<String>,
    /// For a `repeat` group that has begun: its present or last round, from 1.
    pub round: Option<u32>,
    /// The newest of its logs.
    pub log: Option<LogId>,
    pub started_at: Option<Timestamp>,
    pub ended_at: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct FailedAttempt {
    pub attempt: u32,
    /// The first line of its error.
    pub error: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct WorktreeView {
    pub project: String,
    pub path: PathBuf,
    pub branch: String,
    /// False before it is made and after it is removed.
    pub present: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ProjectView {
    pub name: String,
    /// The person's own checkout.
    pub repo: PathBuf,
    /// The branch that the work starts from and lands on.
    pub base: Option<String>,
    /// The tree that `evidence` is judged against.
    pub tree: Option<String>,
    /// As of the last gate, landing or `git.changed` step.
    pub changes: Option<Changes>,
    pub evidence: Vec<EvidenceView>,
    /// The commit that landed on `base`.
    pub landed: Option<String>,
    /// Whether `changes` holds work that has not landed.
    #[serde(default)]
    pub unmerged: bool,
    /// How its last merge was taken back.
    pub undone: Option<String>,
    /// The address of the pull request that was opened for it.
    #[serde(default)]
    pub pull_request: Option<String>,
}

/// A line in a list of runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct RunSummary {
    pub id: RunId,
    pub workflow: String,
    pub task: String,
    pub status: RunStatus,
    /// As last seen; `run/get` looks at the tree again.
    pub verification: Verification,
    pub work: WorkState,
    pub isolation: Isolation,
    #[serde(default)]
    pub confinement: Confinement,
    pub repos: Vec<PathBuf>,
    /// The workspace that it was started in or, in an overview, the one that has its repository open in place.
    #[serde(default)]
    pub started_in: Option<WorkspaceId>,
    /// The step that is running or waiting.
    #[serde(default)]
    pub step: Option<String>,
    #[serde(default)]
    pub ribbon: Option<Ribbon>,
    /// The chat that it was started from.
    #[serde(default)]
    pub chat: Option<SessionId>,
    /// Its changes as last seen, over all projects.
    #[serde(default)]
    pub size: ChangeSize,
    #[serde(default)]
    pub usage: Usage,
    pub ports: Option<(u16, u16)>,
    pub started_at: Timestamp,
    pub ended_at: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct ChangeSize {
    pub files: usize,
    pub added: u64,
    pub removed: u64,
}

/// What a start would do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct RunPreview {
    pub workflow: String,
    pub task: String,
    pub isolation: Isolation,
    #[serde(default)]
    pub confinement: Confinement,
    /// The agents that its steps use.
    pub agents: Vec<String>,
    /// What `auto` stands for, and why, if the request, the settings or a step has it as the agent.
    #[serde(default)]
    #[ts(optional = nullable)]
    pub route: Option<Route>,
    pub projects: Vec<ProjectPreview>,
    pub steps: Vec<StepView>,
    #[serde(default)]
    pub stages: Vec<StageInfo>,
    #[serde(default)]
    pub hooks: Vec<HookInfo>,
    #[serde(default)]
    pub auto: bool,
    /// `None` if it lands nothing.
    #[serde(default)]
    pub landing: Option<Landing>,
    /// The names of a race's entrants.
    #[serde(default)]
    pub entrants: Vec<String>,
    #[serde(default)]
    pub advice: Vec<crate::LaunchAdvice>,
    /// Unfinished runs with a record in these repositories, newest first, which could go on in its place.
    #[serde(default)]
    pub resumable: Vec<RunSummary>,
    /// Of each step that has any.
    #[serde(default)]
    pub permissions: Vec<crate::StepPermit>,
    /// Those that its steps name, and that neither the store nor the environment has.
    #[serde(default)]
    pub credentials: Vec<String>,
    #[serde(default)]
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ProjectPreview {
    pub name: String,
    pub repo: PathBuf,
    pub base: Option<String>,
    pub setup: Option<String>,
    /// The project's own checks, when the workflow runs them.
    pub checks: Option<Vec<String>>,
    /// True when the checks come from the project's files and not from its config.
    pub detected: bool,
}

/// One log of a run, for listing in order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct LogEntry {
    pub log: LogId,
    /// `None` for set-up.
    pub step: Option<String>,
    pub lane: Option<String>,
    pub attempt: u32,
    pub title: String,
}
