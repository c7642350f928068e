//! Parameters and results of the methods about routing: who should take a task, and what finished tasks have taught.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Standpoint;
use crate::{FaultKind, Timestamp, words};

/// Given as the agent of a run or a message, it has routing choose one.
pub const AUTO_AGENT: &str = "auto";

words! {
    /// The kind of work that a task is.
    TaskRole {
        Architect = "architect",
        Coder = "coder",
        Tester = "tester",
        Reviewer = "reviewer",
        Researcher = "researcher",
        SecurityAuditor = "security-auditor",
        DatabaseDev = "database-dev",
        FrontendDev = "frontend-dev",
        CicdEngineer = "cicd-engineer",
        Coordinator = "coordinator",
    }
}

words! {
    /// How capable a model is, from least to most.
    ModelSize {
        Small = "small",
        Medium = "medium",
        Large = "large",
    }
}

words! {
    /// How a task ended, by its checks and a person's answers. What an agent says never changes it.
    TaskOutcome {
        /// Its checks passed, and a person approved it.
        Approved = "approved",
        /// Its checks passed, and no person judged it.
        Verified = "verified",
        /// A person said that it went well, with `route/learn`.
        Reported = "reported",
        /// Its checks failed, the agent gave up, or a person said that it failed.
        Failed = "failed",
        Discarded = "discarded",
        /// It landed and was taken back.
        Undone = "undone",
        /// Nothing proves it good or bad, so it teaches nothing.
        Unverified = "unverified",
        /// It was stopped, or something outside the work broke, such as a quota or the set-up. It teaches nothing.
        Interrupted = "interrupted",
    }
}

/// Starts no agent and teaches nothing.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct RouteAsk {
    #[serde(flatten)]
    pub at: Standpoint,
    pub task: String,
}

/// Who should take a task.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Route {
    pub role: TaskRole,
    /// The chance that `role` is right, from 0 to 1. A blind guess has 0.1.
    pub confidence: f64,
    /// The next likeliest roles, best first.
    pub alternatives: Vec<RoleChance>,
    /// `None` if no agent is installed.
    pub agent: Option<String>,
    pub size: ModelSize,
    /// What `size` means for this agent. With neither a model nor an effort, the agent's own default serves.
    pub model: Option<String>,
    pub effort: Option<String>,
    /// A few sentences: why this role, and why this agent and size.
    pub reason: String,
    /// False when it went by words alone, without the embedding model.
    pub embedded: bool,
}

impl Route {
    /// The agent with its model and effort, for a person.
    pub fn worker(&self) -> String {
        let agent = self.agent.as_deref().unwrap_or("none installed");
        let model = self.model.as_ref().map(|model| format!(" with {model}"));
        let effort = self.effort.as_ref().map(|effort| format!(" at {effort} effort"));
        format!("{agent}{}{}", model.unwrap_or_default(), effort.unwrap_or_default())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct RoleChance {
    pub role: TaskRole,
    pub confidence: f64,
}

/// Teaches a task's role, or how an agent did on it, or both. It answers with the task's route afterwards.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct RouteLearn {
    #[serde(flatten)]
    pub at: Standpoint,
    pub task: String,
    #[serde(default)]
    pub role: Option<TaskRole>,
    /// The agent that did the task.
    #[serde(default)]
    pub agent: Option<String>,
    /// The size of that agent's model, if it is known.
    #[serde(default)]
    pub size: Option<ModelSize>,
    /// Whether that agent failed. It needs `agent`.
    #[serde(default)]
    pub failed: bool,
}

/// The project's pattern bank, newest first.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct RoutePatterns {
    #[serde(flatten)]
    pub at: Standpoint,
    #[serde(default)]
    pub role: Option<TaskRole>,
}

/// A kind of task that the project has seen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct RoutePattern {
    /// The newest task of the kind, without secrets.
    pub task: String,
    pub role: TaskRole,
    /// Whether a person gave the role. Otherwise it is routing's own guess, which teaches no role.
    pub taught: bool,
    /// How many finished tasks it holds the results of.
    pub tasks: u32,
    pub results: Vec<PatternResult>,
    /// When it last learned something.
    pub at: Timestamp,
}

/// How one agent did on a pattern's tasks. Work that was sent back counts partly as each.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct PatternResult {
    pub agent: String,
    pub size: Option<ModelSize>,
    pub successes: f64,
    pub failures: f64,
}

/// Merges patterns that say the same, and drops stale ones.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct RouteConsolidate {
    #[serde(flatten)]
    pub at: Standpoint,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Consolidated {
    pub merged: usize,
    pub pruned: usize,
    pub kept: usize,
}

/// Copies patterns between projects and files. Doing it again changes nothing.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct RouteTransfer {
    #[serde(flatten)]
    pub at: Standpoint,
    /// A project's folder or a file of patterns; this project when absent.
    #[serde(default)]
    pub from: Option<PathBuf>,
    /// A project's folder or a file to write; this project when absent.
    #[serde(default)]
    pub to: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Transferred {
    /// How many patterns the source has.
    pub patterns: usize,
    /// How many of them were written to the file, or were news to the project.
    pub added: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct RouteStats {
    /// The project; without it, all projects together.
    #[serde(default)]
    pub folder: Option<PathBuf>,
}

/// What routing has seen, over the tasks that it still keeps.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct RoutingView {
    /// Each agent's totals, busiest first.
    pub agents: Vec<AgentRecord>,
    /// Each agent's totals for each day (UTC) on which it finished a task, oldest first.
    pub days: Vec<AgentDay>,
    /// The newest 50 tasks, newest first.
    pub recent: Vec<Trajectory>,
    /// Those with a failure since their last success. Only for one project.
    pub breakers: Vec<BreakerView>,
    pub pins: Vec<RoutePin>,
    pub patterns: usize,
    /// Which parts are switched on in the settings.
    pub parts: RoutingParts,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct AgentRecord {
    pub agent: String,
    #[serde(flatten)]
    pub totals: TaskTotals,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct AgentDay {
    pub agent: String,
    /// The start of the day.
    pub day: Timestamp,
    #[serde(flatten)]
    pub totals: TaskTotals,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct TaskTotals {
    /// Also those that are neither successes nor failures.
    pub tasks: u32,
    pub successes: u32,
    pub failures: u32,
    /// Successes over successes and failures; `None` when there are neither.
    pub success_rate: Option<f64>,
    /// How many times work was sent back.
    pub sent_back: u32,
    /// The sum over the `priced` tasks. `None` when no cost was reported, which is not the same as free.
    pub usd: Option<f64>,
    /// How many tasks had a reported cost.
    pub priced: u32,
    /// The mean time of the tasks whose time is known.
    pub mean_ms: Option<u64>,
}

/// A finished task.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Trajectory {
    /// Names the task once and for all. A run's begins with its id and `-`.
    pub source: String,
    /// Its beginning, without secrets.
    pub task: String,
    pub role: TaskRole,
    pub agent: String,
    pub model: Option<String>,
    /// `None` when the model's size is not known.
    pub size: Option<ModelSize>,
    pub outcome: TaskOutcome,
    /// Why the agent's last turn failed, if it did.
    pub fault: Option<FaultKind>,
    pub sent_back: u32,
    /// How many files it changed.
    pub files: u32,
    pub usd: Option<f64>,
    /// How long the agent worked.
    pub duration_ms: Option<u64>,
    pub at: Timestamp,
}

words! {
    BreakerState {
        /// It is still chosen.
        Closed = "closed",
        /// It is passed over, for a larger size or another agent.
        Open = "open",
        /// It has rested, and may be tried. A success closes it, and a failure opens it again.
        HalfOpen = "half-open",
    }
}

/// The circuit breaker of one agent at one size.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct BreakerView {
    pub agent: String,
    /// `None` for an agent's default model, of unknown size.
    pub size: Option<ModelSize>,
    pub state: BreakerState,
    /// In a row.
    pub failures: u32,
    /// When an open one may be tried again.
    pub until: Option<Timestamp>,
}

/// What the settings fix for a role.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct RoutePin {
    pub role: TaskRole,
    pub agent: Option<String>,
    pub size: Option<ModelSize>,
    pub model: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct RoutingParts {
    /// Whether finished tasks are kept at all.
    pub learn: bool,
    pub bank: bool,
    pub adapter: bool,
    pub penalty: bool,
    pub breaker: bool,
}
