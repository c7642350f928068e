//! Staged workflows: stages and hooks as files and launches give them, and as a run shows them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{LogId, SessionId, StepStatus, Tier, Usage, Verification, words};

words! {
    #[derive(Default)]
    StageScope {
        /// One agent, which sees every project.
        #[default]
        Root = "root",
        /// One agent for each project.
        Projects = "projects",
    }
}

words! {
    Lens {
        Correctness = "correctness",
        Security = "security",
        Performance = "performance",
        Conventions = "conventions",
    }
}

words! {
    /// What a hook's agent may use.
    Grant {
        Read = "read",
        Grep = "grep",
        Edit = "edit",
        Bash = "bash",
        /// Writing the repository's own files.
        Git = "git",
        Web = "web",
        /// The MCP servers that the person has set up.
        Mcp = "mcp",
    }
}

words! {
    HookMoment {
        BeforeRun = "before-run",
        AfterStage = "after-stage",
        /// After the last stage, before the work is checked and shown for landing.
        AfterRun = "after-run",
        NewWorkspace = "new-workspace",
    }
}

words! {
    #[derive(Default)]
    Landing {
        #[default]
        Merge = "merge",
        PullRequest = "pull-request",
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Worker {
    pub agent: Option<String>,
    pub model: Option<String>,
}

/// What a launch changes of one stage. What is absent stays as the file has it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct StageChoice {
    pub agent: Option<String>,
    pub model: Option<String>,
    pub tier: Option<Tier>,
    pub gate: Option<bool>,
    pub scope: Option<StageScope>,
    pub projects: Option<Vec<String>>,
    pub lenses: Option<Vec<Lens>>,
    /// By project or lens.
    pub lanes: BTreeMap<String, Worker>,
}

/// What a launch changes of a staged workflow.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Tailoring {
    /// The stages to run, in this order.
    pub order: Option<Vec<String>>,
    /// Stages and hooks to leave out.
    pub without: Vec<String>,
    /// The only projects that stages may write, unless `stages` gives one its own.
    #[ts(optional)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub write_in: Option<Vec<String>>,
    pub stages: BTreeMap<String, StageChoice>,
    pub hooks: BTreeMap<String, Worker>,
    /// Whether the run goes on by itself between gates.
    pub auto: Option<bool>,
}

/// A stage, with its library entry and the launch's choices applied.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct StageInfo {
    pub id: String,
    pub title: String,
    pub description: Option<String>,
    /// `None` for the run's own.
    pub agent: Option<String>,
    pub model: Option<String>,
    pub tier: Tier,
    pub skills: Vec<String>,
    /// It waits for a person even when the run goes on by itself.
    pub gate: bool,
    pub scope: StageScope,
    /// Those that get a lane or, at the root, that it may write.
    pub projects: Vec<String>,
    /// Relative to the run's folder.
    pub document: Option<String>,
    pub contract: bool,
    /// Empty unless it is a review.
    pub lenses: Vec<Lens>,
    pub lanes: BTreeMap<String, Worker>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct StageView {
    #[serde(flatten)]
    pub info: StageInfo,
    pub status: StepStatus,
    /// One at the root, or one for each project or lens.
    pub workers: Vec<WorkerView>,
    /// The handoff note that it was left with.
    pub note: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct WorkerView {
    /// Its project or lens.
    pub lane: Option<String>,
    pub agent: String,
    pub model: Option<String>,
    pub status: StepStatus,
    /// Its conversation, with every follow-up and send-back.
    pub session: Option<SessionId>,
    /// The latest turn.
    pub log: Option<LogId>,
    /// After a rollback its result still held, so it did not run again.
    pub reused: bool,
    /// Follow-ups that wait for the present turn.
    pub queued: Vec<String>,
    pub usage: Usage,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct HookInfo {
    pub id: String,
    pub title: String,
    pub when: HookMoment,
    /// For `after-stage`.
    pub stage: Option<String>,
    /// `None` for an agent's hook.
    pub command: Option<String>,
    pub agent: Option<String>,
    pub model: Option<String>,
    pub tools: Vec<Grant>,
    pub skills: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct HookView {
    #[serde(flatten)]
    pub info: HookInfo,
    pub status: StepStatus,
    /// One line on what it did.
    pub report: Option<String>,
    pub log: Option<LogId>,
}

/// "Step 2 of 5: Design, claude".
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Ribbon {
    /// From 1.
    pub number: usize,
    pub total: usize,
    pub stage: String,
    pub title: String,
    pub agents: Vec<String>,
}

/// `run/document` gives its text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct DocumentView {
    /// Relative to the run's folder.
    pub path: String,
    pub file: std::path::PathBuf,
    pub stage: String,
    pub contract: bool,
    /// Its stage has been left. Until then a person may edit the file.
    pub sealed: bool,
    /// Changes with the text.
    pub digest: String,
}

/// What one project's agent is told of its part.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Brief {
    pub project: String,
    #[serde(default)]
    pub text: String,
    #[serde(default)]
    pub skip: bool,
}

/// What Next passes on, unless the person edits it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Handover {
    /// The next stage's id; `None` after the last.
    pub to: Option<String>,
    pub note: String,
    /// When the next stage has a lane for each project.
    pub briefs: Vec<Brief>,
    /// The stage that a send-back goes to.
    pub back_to: Option<String>,
}

words! {
    /// The worst comes first. `blocker` and `major` must be fixed, and the others are advice.
    Severity {
        Blocker = "blocker",
        Major = "major",
        Minor = "minor",
        Note = "note",
    }
}

words! {
    Verdict {
        CanMerge = "can-merge",
        MustFix = "must-fix",
        /// A lens gave no report, and the others found nothing that must be fixed.
        Incomplete = "incomplete",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Finding {
    /// From 1, worst first.
    pub number: usize,
    /// `None` when the path names no project.
    pub project: Option<String>,
    /// Relative to the project.
    pub file: String,
    /// In the new version of the file; `None` for the file as a whole.
    pub line: Option<u32>,
    pub severity: Severity,
    pub title: String,
    /// What each lens said of it.
    pub detail: String,
    pub lenses: Vec<Lens>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct LensView {
    pub lens: Lens,
    /// `None` if it gave no report.
    pub summary: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ReviewView {
    pub stage: String,
    pub verdict: Verdict,
    /// The work has changed since, or the review is to run again.
    pub stale: bool,
    pub findings: Vec<Finding>,
    pub lenses: Vec<LensView>,
    /// The stage that `fix` sends findings to.
    pub fixer: Option<String>,
}

/// One agent of a race, with a worktree of each repository.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct EntrantView {
    /// As it was entered: `AGENT` or `AGENT:MODEL`, with `-2` and so on for a repeat.
    pub name: String,
    pub agent: String,
    pub model: Option<String>,
    /// From 1, once all have finished. One that changed nothing has none.
    pub rank: Option<usize>,
    /// Names in the run's `projects`.
    pub projects: Vec<String>,
    pub status: StepStatus,
    pub verification: Verification,
    pub size: crate::ChangeSize,
    pub usage: Usage,
    /// The time of its turns and checks.
    pub duration_ms: u64,
    pub won: bool,
}
